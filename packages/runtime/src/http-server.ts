import { createServer, type RequestListener, type Server } from 'node:http';
import type { Socket } from 'node:net';
import type { Clock } from './clock.ts';
import { HANDSHAKE_MS_MAX, Lobby, type Visit } from './lobby.ts';

export const HTTP_HEADER_BYTES_MAX = 16 * 1024;
export const HTTP_REQUEST_MS_MAX = 30_000;
/** Sent ahead on one connection. Node would parse all that has arrived, and start on each. */
export const HTTP_PIPELINED_MAX = 16;
const CHECK_INTERVAL_MS = 5000;

export interface LimitedHttpServer {
  readonly server: Server;
  /** Keeps the connection from being dropped to make room for newer ones. */
  readonly signedIn: (socket: Socket) => void;
}

export function createLimitedHttpServer(clock: Clock, serve: RequestListener): LimitedHttpServer {
  const lobby = new Lobby(clock);
  const connections = new WeakMap<Socket, { readonly visit: Visit; unanswered: number }>();
  const server = createServer({
    maxHeaderSize: HTTP_HEADER_BYTES_MAX,
    headersTimeout: HANDSHAKE_MS_MAX,
    requestTimeout: HTTP_REQUEST_MS_MAX,
    connectionsCheckingInterval: CHECK_INTERVAL_MS,
  });
  server.on('connection', (socket: Socket) => {
    connections.set(socket, { visit: lobby.enter(socket), unanswered: 0 });
  });
  server.on('request', (request, response) => {
    const connection = connections.get(request.socket);
    if (!connection || ++connection.unanswered > HTTP_PIPELINED_MAX) return void request.socket.destroy();
    connection.visit.greeted();
    response.once('close', () => connection.unanswered--);
    serve(request, response);
  });
  return { server, signedIn: (socket) => connections.get(socket)?.visit.leave() };
}
