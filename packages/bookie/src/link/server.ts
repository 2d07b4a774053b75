import { createServer } from 'node:net';
import { GemingaError } from '@geminga/protocol';
import {
  ByteBudget,
  gauge,
  listen,
  type ListenAddress,
  Lobby,
  type Report,
  ThrottledWarnings,
} from '@geminga/runtime';
import type { PortProtocol, Tls } from '@geminga/runtime/tls';
import { MIB } from '../settings.ts';
import { FrameWriter } from './frames.ts';
import { writeRefusal } from './handshake.ts';
import { ServerConnection, type ServerContext } from './server-connection.ts';
import { send } from './wire.ts';

const UNSYNCED_BYTES_MAX = 64 * MIB;
const CONNECTIONS = gauge('geminga_bookie_connections', 'Open connections of the ledger link');

const LINK_PROTOCOL: PortProtocol = {
  refusePlaintext(socket) {
    const frames = new FrameWriter();
    writeRefusal(
      frames,
      new GemingaError('NotAllowed', 'it speaks TLS, so this process needs --tls-cert-file'),
    );
    send(frames, socket);
    socket.end().resume();
  },
};

export interface LinkServerOptions extends ServerContext {
  readonly address: ListenAddress;
  readonly tls?: Tls | undefined;
}

export interface LinkServer {
  /** The port that was bound, which differs from the one asked for when that was 0. */
  readonly port: number;
  report(report: Report): void;
  /** Answers the calls that it has accepted, for a short while at most, and closes every connection. */
  close(): Promise<void>;
}

/** Listens for the ledger link. docs/bookies.md describes its format. */
export async function serveLink(options: LinkServerOptions): Promise<LinkServer> {
  const shared = {
    writeBudget: new ByteBudget(UNSYNCED_BYTES_MAX),
    lobby: new Lobby(options.clock),
    warnings: new ThrottledWarnings(options.logger, options.clock),
  };
  const connections = new Set<ServerConnection>();
  const server = createServer({ pauseOnConnect: true }, (accepted) => {
    const connection = new ServerConnection(accepted, options, shared);
    connections.add(connection);
    connection.socket.on('close', () => connections.delete(connection));
  });
  const gate = options.tls?.guard(server, LINK_PROTOCOL);
  const port = await listen(server, options.address);
  server.on('error', (err) => options.logger.warn({ err }, 'the ledger link could not accept a connection'));

  return {
    port,
    report: (report) => report.add(CONNECTIONS, connections.size),
    async close() {
      // The server does not know of the sockets, whose handles were moved.
      const closing = [server, ...[...connections].map(({ socket }) => socket)].map(
        (each) => new Promise((resolve) => each.once('close', resolve)),
      );
      server.close();
      gate?.close();
      for (const connection of connections) connection.close();
      await Promise.all(closing);
    },
  };
}
