import type { Http2Server, Http2Session } from 'node:http2';
import type { Socket } from 'node:net';
import type { Server } from '@grpc/grpc-js';
import type { Clock } from './clock.ts';
import { Lobby, type Visit } from './lobby.ts';

export const GRPC_HEADER_BYTES_MAX = 64 * 1024;

export interface Http2Connection {
  /** The session's own `socket` is a stand-in that cannot be destroyed. */
  readonly socket: Socket;
  readonly visit: Visit;
}

/** Those behind the connection injectors made so far. grpc-js has no options for what is done to them. */
export function http2ServersOf(server: Server): Http2Server[] {
  return [...(server as unknown as { http2Servers: Map<Http2Server, unknown> }).http2Servers.keys()];
}

/** Puts each new connection in a lobby. A channel may be idle for long before its first call, so settings greet. */
export function receiveConnections(
  server: Http2Server,
  clock: Clock,
): WeakMap<Http2Session, Http2Connection> {
  const lobby = new Lobby(clock);
  const connections = new WeakMap<Http2Session, Http2Connection>();
  server.updateSettings({ maxHeaderListSize: GRPC_HEADER_BYTES_MAX });
  server.prependListener('connection', (socket: Socket) => {
    const visit = lobby.enter(socket);
    // Node's own listener makes the session, before anything else can happen.
    server.once('session', (session) => {
      connections.set(session, { socket, visit });
      session.once('remoteSettings', () => visit.greeted());
    });
  });
  return connections;
}
