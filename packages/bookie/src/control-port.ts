import { describeProtoFile } from '@geminga/protocol/grpc';
import { type ListenAddress, type Logger, type Service, systemClock } from '@geminga/runtime';
import { http2ServersOf, receiveConnections } from '@geminga/runtime/http2-connections';
import { addHealthAndReflection, type Health, listenForGrpc } from '@geminga/runtime/standard-grpc';
import type { Tls } from '@geminga/runtime/tls';
import { Server } from '@grpc/grpc-js';

/** Nobody signs in here, and each request is a name. */
export const CONTROL_REQUEST_BYTES_MAX = 4096;
export const CONTROL_CALLS_MAX = 8;

export interface ControlPort extends Service {
  readonly port: number;
  readonly health: Health;
}

/** Serves gRPC's standard health and reflection. Rejects as `net.Server.listen` does. */
export async function openControlPort(
  address: ListenAddress,
  logger: Logger,
  tls?: Tls,
): Promise<ControlPort> {
  const server = new Server({
    'grpc.enable_channelz': 0,
    'grpc.max_receive_message_length': CONTROL_REQUEST_BYTES_MAX,
    'grpc.max_concurrent_streams': CONTROL_CALLS_MAX,
  });
  const health = addHealthAndReflection(server, {
    serviceNames: [],
    files: {},
    describe: describeProtoFile,
  });

  const listening = listenForGrpc(server, address, logger, tls);
  for (const http2Server of http2ServersOf(server)) receiveConnections(http2Server, systemClock);
  const listener = await listening;
  return {
    port: listener.port,
    health,
    close() {
      const closed = listener.close();
      server.forceShutdown();
      listener.dropConnections();
      return closed;
    },
  };
}
