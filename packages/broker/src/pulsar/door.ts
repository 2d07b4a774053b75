import { createServer } from 'node:net';
import { type Clock, every, listen, type ListenAddress, type Logger } from '@geminga/runtime';
import type { Door, MessagingService } from '../door.ts';
import { Connection, type ConnectionContext } from './connection.ts';
import type { Opener } from './stand-ins.ts';

export interface PulsarDoorOptions {
  readonly service: MessagingService;
  /** Opens the producers and consumers of Go clients. By default, `service` does. */
  readonly goOpener?: Opener;
  readonly isReady: () => boolean;
  readonly address: ListenAddress;
  /** Without it there is one broker, and clients stay on the address they used, even through a port mapping. */
  readonly advertisedHost: string | undefined;
  readonly version: string;
  readonly keepAliveIntervalMs: number;
  readonly clock: Clock;
  readonly logger: Logger;
}

/** Serves Pulsar's binary protocol. */
export async function openPulsarDoor(options: PulsarDoorOptions): Promise<Door> {
  const { service, isReady, advertisedHost, clock, logger } = options;
  const server = createServer({ noDelay: true, pauseOnConnect: true });
  const port = await listen(server, options.address);
  const context: ConnectionContext = {
    service,
    goOpener: options.goOpener ?? service,
    clock,
    logger,
    serverVersion: `Geminga ${options.version}`,
    isReady,
    proxyAddress: advertisedHost === undefined ? `localhost:${port}` : undefined,
  };

  const connections = new Set<Connection>();
  server.on('connection', (socket) => {
    const connection = new Connection(socket, context);
    connections.add(connection);
    void connection.link.closed.then(() => connections.delete(connection));
  });
  server.on('error', (error) => logger.error({ err: error }, 'a Pulsar connection could not be accepted'));
  const keepAlive = every(clock, options.keepAliveIntervalMs, () => {
    for (const connection of connections) connection.checkAlive();
  });

  return {
    port,
    async close() {
      keepAlive.cancel();
      server.close();
      for (const { link } of connections) link.close();
      await Promise.all([...connections].map(({ link }) => link.closed));
    },
  };
}
