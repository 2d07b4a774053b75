import { constants, type Http2Server, type Http2Session, type ServerHttp2Stream } from 'node:http2';
import { GemingaError } from '@geminga/protocol';
import type { Clock } from '@geminga/runtime';
import { type Http2Connection, receiveConnections } from '@geminga/runtime/http2-connections';
import type { DoorBudgets } from '../door-budgets.ts';
import { Windows } from './windows.ts';

export const CALLS_PER_CONNECTION_MAX = 20_000;
/** A reset that has not left by then is stuck behind output that the client does not read. */
const RESET_MS_MAX = 1000;

/** What the gRPC door has room for. */
export class Capacity {
  readonly windows: Windows;
  private readonly connections: WeakMap<Http2Session, Http2Connection>;
  /** Of the connections on which a client has signed in. */
  private readonly callCounts = new WeakMap<Http2Session, { count: number }>();

  constructor(
    server: Http2Server,
    readonly budgets: DoorBudgets,
    readonly clock: Clock,
  ) {
    this.connections = receiveConnections(server, clock);
    this.windows = new Windows(server, budgets.input, clock);
  }

  /** Another member is never refused: its calls were counted where they came in. */
  admitMember({ session }: ServerHttp2Stream): void {
    if (session) this.connections.get(session)?.visit.leave();
  }

  /**
   * For an open call that has signed in. Throws if there is no place for it. HTTP/2's own limit on streams would
   * have the client wait for one without a word.
   */
  admitClient(stream: ServerHttp2Stream): void {
    const { session } = stream;
    if (!session) return;
    const own = this.callCounts.get(session) ?? this.seat(session);
    if (own.count >= CALLS_PER_CONNECTION_MAX)
      throw new GemingaError(
        'Throttled',
        `a connection has at most ${CALLS_PER_CONNECTION_MAX} calls at once`,
      );
    const { calls } = this.budgets;
    calls.take();
    own.count++;
    stream.once('close', () => {
      calls.release();
      if (--own.count === 0 && session.destroyed) this.dropSoon(session);
    });
  }

  /** Ends a call whose client does not read, and so could not be sent a status. */
  reset(stream: ServerHttp2Stream): void {
    const socket = stream.session && this.connections.get(stream.session)?.socket;
    if (!socket) return;
    const deadline = this.clock.after(RESET_MS_MAX, () => socket.destroy());
    stream.once('close', () => deadline.cancel());
    resetSoon(stream, this.clock);
  }

  /** A session that is destroyed, as by keep-alive, would wait for ever for a client that does not read. */
  private dropSoon(session: Http2Session): void {
    const socket = this.connections.get(session)?.socket;
    if (!socket || socket.destroyed) return;
    const deadline = this.clock.after(RESET_MS_MAX, () => socket.destroy());
    socket.once('close', () => deadline.cancel());
  }

  private seat(session: Http2Session): { count: number } {
    const { connections } = this.budgets;
    const connection = this.connections.get(session);
    const own = { count: 0 };
    if (!connection || connection.socket.destroyed) return own;
    try {
      connections.take();
    } catch (error) {
      // The next connection may lead to another broker.
      this.clock.defer(() => session.close());
      throw error;
    }
    connection.visit.leave();
    connection.socket.once('close', () => connections.release());
    this.callCounts.set(session, own);
    return own;
  }
}

/** Node 20 corrupts its heap if a stream is reset within an event of its session. */
export function resetSoon(stream: ServerHttp2Stream, clock: Clock): void {
  clock.defer(() => stream.close(constants.NGHTTP2_ENHANCE_YOUR_CALM));
}

/** A stream that is paused has no event for what arrives, though a window of it still does. Null is its end. */
export function watchArrivals(
  stream: ServerHttp2Stream,
  arrive: (chunk: Buffer | null, push: (chunk: Buffer | null) => boolean) => boolean,
): void {
  const push = stream.push.bind(stream);
  stream.push = (chunk: Buffer | null) => arrive(chunk, push);
}
