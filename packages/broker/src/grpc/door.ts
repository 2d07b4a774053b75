import { messagingService, REQUEST_BYTES_MAX } from '@geminga/protocol/grpc';
import type { Clock, ListenAddress, Logger } from '@geminga/runtime';
import { http2ServersOf } from '@geminga/runtime/http2-connections';
import { listenForGrpc } from '@geminga/runtime/standard-grpc';
import type { Tls } from '@geminga/runtime/tls';
import { Server } from '@grpc/grpc-js';
import type { AdminService } from '../admin/api.ts';
import { addAdminService } from '../admin/grpc.ts';
import { Reception, type SignInContext } from '../auth/sign-in/reception.ts';
import type { Broker } from '../broker.ts';
import { doorBudgets, type DoorBudgets } from '../door-budgets.ts';
import type { Door } from '../door.ts';
import type { PeerChannels } from '../peers/channels.ts';
import type { Addressee } from '../peers/proofs.ts';
import { addPeerService } from '../peers/service.ts';
import { Router } from '../routing/router.ts';
import type { CallContext } from './call.ts';
import { Capacity } from './capacity.ts';
import { withDecodedRequests } from './decoded.ts';
import { guardCalls } from './gate.ts';
import { divertCalls } from './http2-servers.ts';
import { weighPlainCall } from './plain-calls.ts';
import { addStandardServices } from './standard-services.ts';
import { streamHandlers } from './stream-handlers.ts';
import { unaryCalls } from './unary-calls.ts';

/** How long calls get to finish once the door is closing. */
const CLOSE_GRACE_MS = 1000;

export interface GrpcDoorOptions extends SignInContext {
  readonly service: Broker;
  readonly admin: AdminService;
  readonly peers: PeerChannels;
  readonly self: Addressee;
  /** Undefined only in standalone, whose clients then keep to the address that they came by. */
  readonly advertisedHost: string | undefined;
  readonly address: ListenAddress;
  readonly tls?: Tls | undefined;
  /** Shared with the other doors. By default it has its own. */
  readonly budgets?: DoorBudgets;
  readonly clock: Clock;
  readonly logger: Logger;
  /** A peer is pinged this often, and dropped if it takes as long again to answer. */
  readonly keepAliveIntervalMs: number;
}

/** Rejects as `net.Server.listen` does, for example with the code EADDRINUSE. */
export async function openGrpcDoor(options: GrpcDoorOptions): Promise<Door> {
  const { service, address, clock, logger, keepAliveIntervalMs } = options;
  const isAdvertised = options.advertisedHost !== undefined;
  const budgets = options.budgets ?? doorBudgets(clock);
  const router = new Router(service, options.peers, budgets, clock);
  const context: CallContext = { service, router, clock, logger };
  const server = new Server({
    'grpc.enable_channelz': 0,
    'grpc.keepalive_time_ms': keepAliveIntervalMs,
    'grpc.keepalive_timeout_ms': keepAliveIntervalMs,
    'grpc.max_receive_message_length': REQUEST_BYTES_MAX,
  });
  server.addService(withDecodedRequests(messagingService), { ...unaryCalls(context, isAdvertised) });
  const peerService = addPeerService(server, context);
  addAdminService(server, options.admin, service, isAdvertised, logger);
  const health = addStandardServices(server);

  const listening = listenForGrpc(server, address, logger, options.tls);
  // The HTTP/2 server exists from that call on, and has had no connection yet.
  const capacities = http2ServersOf(server).map((http2Server) => {
    const capacity = new Capacity(http2Server, budgets, clock);
    divertCalls(http2Server, streamHandlers(context, capacity), (stream) =>
      weighPlainCall(stream, capacity, logger),
    );
    guardCalls(http2Server, new Reception('grpc', options, clock), capacity, options.self, logger);
    return capacity;
  });
  const listener = await listening;

  return {
    port: listener.port,
    async close() {
      health.stopServing();
      const closed = listener.close();
      router.close();
      peerService.close();
      server.tryShutdown(() => undefined);
      const deadline = clock.after(CLOSE_GRACE_MS, () => listener.dropConnections());
      await closed;
      deadline.cancel();
      for (const { windows } of capacities) windows.close();
    },
  };
}
