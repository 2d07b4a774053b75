import type { Http2Server, Http2Session, ServerHttp2Stream } from 'node:http2';
import type { Clock, SharedBudget, Timer } from '@geminga/runtime';

/** What a peer can send ahead on one call, and so what a call that is not being read can hold. */
export const CALL_WINDOW_BYTES = 1024 * 1024;
export const NARROW_CALL_WINDOW_BYTES = 64 * 1024;
const CONNECTION_WINDOW_BYTES = 8 * 1024 * 1024;
const BULK_CALL_WINDOW_BYTES = 8 * 1024 * 1024;
const BULK_CONNECTION_WINDOW_BYTES = 32 * 1024 * 1024;
const FRAME_BYTES_MAX = 256 * 1024;
const NARROW_MS_MIN = 10_000;

const bulkSessions = new WeakSet<Http2Session>();

/**
 * HTTP/2's defaults let a producer send only 64 KiB per round trip, in frames of 16 KiB, so ours are wider. But
 * while so many calls are backed up that their windows would crowd the input budget, all go back to that size.
 */
export class Windows {
  private readonly sessions = new Set<Http2Session>();
  private readonly backedUpMax: number;
  private backedUp = 0;
  private wasCrowded = false;
  /** Set while they are narrow. */
  private review: Timer | undefined;

  constructor(
    private readonly server: Http2Server,
    input: SharedBudget,
    private readonly clock: Clock,
  ) {
    this.backedUpMax = input.fullBytes / 2 / CALL_WINDOW_BYTES;
    server.updateSettings({ initialWindowSize: CALL_WINDOW_BYTES, maxFrameSize: FRAME_BYTES_MAX });
    server.on('session', (session) => {
      session.setLocalWindowSize(CONNECTION_WINDOW_BYTES);
      this.sessions.add(session);
      session.on('close', () => this.sessions.delete(session));
    });
  }

  /** Of calls that have unread bytes and are not being read. */
  countBackedUp(change: 1 | -1): void {
    this.backedUp += change;
    if (this.backedUp < this.backedUpMax) return;
    this.wasCrowded = true;
    if (this.review) return;
    this.resize(NARROW_CALL_WINDOW_BYTES);
    this.reviewLater();
  }

  close(): void {
    this.review?.cancel();
  }

  private reviewLater(): void {
    this.wasCrowded = this.backedUp >= this.backedUpMax;
    this.review = this.clock.after(NARROW_MS_MIN, () => {
      if (this.wasCrowded) return this.reviewLater();
      this.review = undefined;
      this.resize(CALL_WINDOW_BYTES);
    });
  }

  private resize(initialWindowSize: number): void {
    this.server.updateSettings({ initialWindowSize });
    for (const session of this.sessions)
      if (!session.destroyed && !bulkSessions.has(session)) session.settings({ initialWindowSize });
  }
}

/**
 * For another cluster's connection. One of its groups fills the usual window, so each side would wait for the other
 * in turn. Node cannot widen the window of one call alone.
 */
export function widenForBulk({ session }: ServerHttp2Stream): void {
  if (!session || session.destroyed || bulkSessions.has(session)) return;
  bulkSessions.add(session);
  session.settings({ initialWindowSize: BULK_CALL_WINDOW_BYTES });
  session.setLocalWindowSize(BULK_CONNECTION_WINDOW_BYTES);
}
