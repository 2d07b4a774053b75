import { createServer, type Socket } from 'node:net';
import { describeProtoFile } from '@geminga/protocol/grpc';
import { listen, type ListenAddress, type Logger, type Service } from '@geminga/runtime';
import { addHealthAndReflection, type Health } from '@geminga/runtime/standard-grpc';
import { Server, ServerCredentials } from '@grpc/grpc-js';

export interface ControlPort extends Service {
  readonly port: number;
  readonly health: Health;
}

/** Serves gRPC's standard health and reflection. Rejects as `net.Server.listen` does. */
export async function openControlPort(address: ListenAddress, logger: Logger): Promise<ControlPort> {
  const server = new Server({ 'grpc.enable_channelz': 0 });
  const health = addHealthAndReflection(server, {
    serviceNames: [],
    descriptors: [],
    describe: describeProtoFile,
  });

  // grpc-js would print a failure to listen and reduce it to text, so the listening socket is ours.
  const injector = server.createConnectionInjector(ServerCredentials.createInsecure());
  const sockets = new Set<Socket>();
  const listener = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));
    injector.injectConnection(socket);
  });
  const port = await listen(listener, address);
  listener.on('error', (err) => logger.warn({ err }, 'cannot accept a gRPC connection'));

  return {
    port,
    health,
    close: () =>
      new Promise((resolve) => {
        listener.close(() => resolve());
        server.forceShutdown();
        for (const socket of sockets) socket.destroy();
      }),
  };
}
