import { createServer } from 'node:net';
import { ByteBudget, listen, type ListenAddress } from '@geminga/runtime';
import { MIB } from '../settings.ts';
import { ServerConnection, type ServerContext } from './server-connection.ts';

const UNSYNCED_BYTES_MAX = 64 * MIB;

export interface LinkServerOptions extends ServerContext {
  readonly address: ListenAddress;
}

export interface LinkServer {
  /** The port that was bound, which differs from the one asked for when that was 0. */
  readonly port: number;
  /** Answers the calls that it has accepted, for a short while at most, and closes every connection. */
  close(): Promise<void>;
}

/** Listens for the ledger link. docs/bookies.md describes its format. */
export async function serveLink(options: LinkServerOptions): Promise<LinkServer> {
  const writeBudget = new ByteBudget(UNSYNCED_BYTES_MAX);
  const connections = new Set<ServerConnection>();
  const server = createServer((socket) => {
    const connection = new ServerConnection(socket, options, writeBudget);
    connections.add(connection);
    socket.on('close', () => connections.delete(connection));
  });
  const port = await listen(server, options.address);
  server.on('error', (err) => options.logger.warn({ err }, 'the ledger link could not accept a connection'));

  return {
    port,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        for (const connection of connections) connection.close();
      }),
  };
}
