import { type MemberKey, StoredMemberKey } from '@geminga/metadata';
import {
  Closer,
  type Collector,
  formatAddress,
  type ListenAddress,
  openPort,
  type Service,
} from '@geminga/runtime';
import type { Tls } from '@geminga/runtime/tls';
import type { AdminService } from './admin/api.ts';
import { forwardOver } from './admin/grpc.ts';
import { createAdminService } from './admin/service.ts';
import { audited } from './auth/audited-admin.ts';
import { nodeProcess } from './balancer/index.ts';
import { Broker, type BrokerOptions } from './broker.ts';
import { doorBudgets, type DoorLimits } from './door-budgets.ts';
import type { Door } from './door.ts';
import { openGrpcDoor } from './grpc/door.ts';
import { openHttpDoor } from './http/door.ts';
import { reportLag } from './offload/lag-metrics.ts';
import { Offloader } from './offload/offloader.ts';
import type { BrokerEndpoints } from './ownership/records.ts';
import { endpointsAt, pulsarUrlAt } from './ownership/urls.ts';
import { PeerChannels } from './peers/channels.ts';
import { watchPeerOverGrpc } from './peers/watch.ts';
import { openPulsarDoor } from './pulsar/door.ts';
import { openerWithStandIns } from './pulsar/stand-ins.ts';

export interface BrokerServerOptions extends Omit<BrokerOptions, 'watchPeer'>, DoorLimits {
  readonly bind: string;
  /** Undefined only in standalone, whose clients then keep to the address that they came by. */
  readonly advertisedHost: string | undefined;
  readonly pulsarPort: number;
  /** Lets Pulsar clients through to the other brokers. Those that come to `port` are always told to go that way. */
  readonly pulsarRelay?: { readonly port: number | undefined };
  readonly grpcPort: number;
  readonly httpPort: number;
  /** With it, every door speaks TLS, and so do the connections to other brokers. */
  readonly tls?: Tls | undefined;
  /** Unless it is given, the server follows the one in `metadata` itself. */
  readonly memberKey?: MemberKey;
  readonly keepAliveIntervalMs: number;
  readonly version: string;
  /** Where the console's built files are. Without it, none is served. */
  readonly consoleDirectory?: string | undefined;
}

export interface BrokerServer extends Service {
  readonly broker: Broker;
  readonly admin: AdminService;
  readonly endpoints: BrokerEndpoints;
  readonly memberKey: MemberKey;
  readonly pulsarRelayUrl: string | undefined;
}

/** A broker with its three doors. */
export function startBrokerServer(options: BrokerServerOptions): Promise<BrokerServer> {
  const { bind, advertisedHost, pulsarRelay, tls, keepAliveIntervalMs, version, clock, logger } = options;
  return Closer.assemble(async (parts) => {
    const memberKey = options.memberKey ?? parts.add(await StoredMemberKey.open(options));
    const security = { memberKey, tls };
    // Forwarded calls finish while the doors close.
    const afterDoors = parts.add(new Closer());
    // The doors outlast the broker, so that clients still get the confirmations of what was in flight.
    const doors: Door[] = [];
    parts.add({ close: () => Promise.all(doors.map((door) => door.close())) });
    const openDoor = async (
      flag: string,
      port: number,
      open: (address: ListenAddress) => Promise<Door>,
    ): Promise<string> => {
      const door = await openPort(flag, { host: bind, port }, open);
      doors.push(door);
      return formatAddress({ host: advertisedHost ?? bind, port: door.port });
    };

    const broker = parts.add(
      await Broker.open({ probe: nodeProcess, ...options, watchPeer: watchPeerOverGrpc(clock, security) }),
    );
    const peers = afterDoors.add(new PeerChannels(broker.view.brokers, clock, security));
    const forward = forwardOver(peers);
    const admin = audited(createAdminService(broker, forward), options.audit);
    const { authenticator, audit } = options;
    const self = { memberKey, incarnation: broker.incarnation };
    const common = {
      service: broker,
      admin,
      self,
      tls,
      authenticator,
      audit,
      signInFailures: broker.metrics.counts.signInFailures,
      budgets: (broker.metrics.budgets = doorBudgets(clock, options)),
      metrics: options.metrics,
      keepAliveIntervalMs,
      clock,
      logger,
    };
    const forPulsar = {
      ...common,
      goOpener: openerWithStandIns(broker, peers, common.budgets),
      metadata: options.metadata,
      advertisedHost,
      brokers: pulsarRelay && broker.view.brokers,
      version,
      isReady: () => broker.isReady,
    };
    const pulsar = await openDoor('--pulsar-port', options.pulsarPort, (address) =>
      openPulsarDoor({ ...forPulsar, address }),
    );
    let pulsarRelayUrl: string | undefined;
    if (pulsarRelay?.port !== undefined) {
      const relay = await openDoor('--pulsar-relay-port', pulsarRelay.port, (address) =>
        openPulsarDoor({ ...forPulsar, address, relayPortOf: pulsar }),
      );
      pulsarRelayUrl = pulsarUrlAt(relay, tls !== undefined);
    }
    const grpc = await openDoor('--grpc-port', options.grpcPort, (address) =>
      openGrpcDoor({ ...common, address, peers, advertisedHost }),
    );
    const http = await openDoor('--http-port', options.httpPort, (address) =>
      openHttpDoor({
        ...common,
        consoleDirectory: options.consoleDirectory,
        address,
        advertisedHost,
        version,
        isReady: () => broker.isReady,
      }),
    );
    const endpoints = endpointsAt(pulsar, grpc, http, tls);
    await broker.join(http, endpoints, forward);
    const { view, locator, incarnation, tables: ownTables } = broker;
    const { tiering } = ownTables;
    parts.add(new Offloader({ ...options, id: http, incarnation, view, locator, peers, tiering, ownTables }));
    const reportStorage: Collector = (report) => {
      broker.topicContext.ledgers.report(report);
      return reportLag(report, ownTables.waiting, clock);
    };
    if (options.metrics) parts.add(options.metrics.register(reportStorage));
    return { broker, admin, endpoints, memberKey, pulsarRelayUrl, close: () => parts.close() };
  });
}
