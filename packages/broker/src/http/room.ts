import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { type SharedBudget, SMALL_SHARE_BYTES } from '@geminga/runtime';
import { Places } from '../door-budgets.ts';

/** Apart from the other doors' connections, so that a broker that has all of those can still be administered. */
export const HTTP_CONNECTIONS_MAX = 1024;

/** The connections on which a caller has signed in. */
export class SignedInConnections {
  private readonly places = new Places(HTTP_CONNECTIONS_MAX, 'HTTP connections, which is all that it takes');
  private readonly sockets = new WeakSet<Socket>();

  constructor(private readonly signedIn: (socket: Socket) => void) {}

  /** Throws if it is new, and there is no place for it. */
  admit({ socket }: IncomingMessage): void {
    if (this.sockets.has(socket) || socket.destroyed) return;
    this.places.take();
    this.sockets.add(socket);
    socket.once('close', () => this.places.release());
    this.signedIn(socket);
  }
}

/** Counts a large reply until it has left, and drops its connection if others need the room before that. */
export function weighReply(
  { req: { socket } }: ServerResponse,
  bytes: number,
  output: SharedBudget,
): () => void {
  if (bytes < SMALL_SHARE_BYTES || socket.destroyed) return () => undefined;
  const share = output.open({ roomMade: () => undefined, evicted: () => socket.destroy() });
  const release = (): void => {
    share.close();
    socket.off('close', release);
  };
  socket.on('close', release);
  share.hold(bytes);
  return release;
}
