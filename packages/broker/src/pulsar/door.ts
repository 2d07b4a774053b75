import { createServer, type Socket } from 'node:net';
import type { MetadataStore, Mirror } from '@geminga/metadata';
import {
  type Clock,
  every,
  formatAddress,
  isLoopback,
  listen,
  type ListenAddress,
  Lobby,
  type Logger,
  ThrottledWarnings,
} from '@geminga/runtime';
import { Reception, type SignInContext } from '../auth/sign-in/reception.ts';
import type { Tls } from '@geminga/runtime/tls';
import { doorBudgets, type DoorBudgets } from '../door-budgets.ts';
import type { Door, MessagingService } from '../door.ts';
import type { BrokerRecord } from '../ownership/records.ts';
import { pulsarUrlAt } from '../ownership/urls.ts';
import type { Addressee } from '../peers/proofs.ts';
import { Connection, type ConnectionContext } from './connection.ts';
import { FlushQueue } from './flush-queue.ts';
import { NamespaceWatches } from '../namespace-watches.ts';
import { Overdraft } from './overdraft.ts';
import type { Opener } from './stand-ins.ts';
import { PULSAR_PROTOCOL } from './tls.ts';

export interface PulsarDoorOptions extends SignInContext {
  readonly service: MessagingService;
  /** Watched for the topics that come and go. */
  readonly metadata: MetadataStore;
  /** Opens the producers and consumers of Go clients. By default, `service` does. */
  readonly goOpener?: Opener;
  readonly isReady: () => boolean;
  readonly address: ListenAddress;
  /** Who this broker is to those that relay to it. */
  readonly self: Addressee;
  readonly tls?: Tls | undefined;
  /** Without it there is one broker, and clients stay on the address they used, even through a port mapping. */
  readonly advertisedHost: string | undefined;
  /** Those that a client can be relayed to. Standalone has none. */
  readonly brokers?: Mirror<BrokerRecord>;
  /** Makes this the relay port, which keeps every client on its address: the broker's ordinary `host:port`. */
  readonly relayPortOf?: string;
  /** Shared with the other doors. By default it has its own. */
  readonly budgets?: DoorBudgets;
  readonly version: string;
  readonly keepAliveIntervalMs: number;
  readonly clock: Clock;
  readonly logger: Logger;
}

/** Serves Pulsar's binary protocol. */
export async function openPulsarDoor(options: PulsarDoorOptions): Promise<Door> {
  const { service, isReady, advertisedHost, brokers, relayPortOf, tls, clock, logger } = options;
  const server = createServer({ noDelay: true, pauseOnConnect: true });
  const port = await listen(server, options.address);
  const ownAddress = relayPortOf ?? formatAddress({ host: advertisedHost ?? 'localhost', port });
  const budgets = options.budgets ?? doorBudgets(clock);
  const context: ConnectionContext = {
    service,
    goOpener: options.goOpener ?? service,
    namespaceWatches: new NamespaceWatches(options),
    reception: new Reception('pulsar', options, clock),
    clock,
    flushes: new FlushQueue(clock),
    budgets,
    overdraft: new Overdraft(service.publishBudget, budgets.input),
    lobby: new Lobby(clock),
    logger,
    warnings: new ThrottledWarnings(logger, clock),
    serverVersion: `Geminga ${options.version}`,
    isReady,
    ownAddress,
    ownerUrl: advertisedHost === undefined ? pulsarUrlAt(ownAddress, tls !== undefined) : undefined,
    self: options.self,
    tls,
    brokers,
  };

  function keepsAddress({ localAddress = '' }: Socket): boolean {
    if (advertisedHost === undefined || relayPortOf !== undefined) return true;
    // That is where `kubectl port-forward` and ssh deliver clients that cannot reach the advertised hosts.
    return brokers !== undefined && isLoopback(localAddress) && !isLoopback(advertisedHost);
  }

  const connections = new Set<Connection>();
  server.on('connection', (socket) => {
    const connection = new Connection(socket, context, keepsAddress(socket));
    connections.add(connection);
    void connection.ended.then(() => connections.delete(connection));
  });
  const gate = tls?.guard(server, PULSAR_PROTOCOL);
  server.on('error', (error) => logger.error({ err: error }, 'a Pulsar connection could not be accepted'));
  const keepAlive = every(clock, options.keepAliveIntervalMs, () => {
    for (const connection of connections) connection.checkAlive();
  });

  return {
    port,
    async close() {
      keepAlive.cancel();
      server.close();
      gate?.close();
      await Promise.all([...connections].map((connection) => connection.close()));
    },
  };
}
