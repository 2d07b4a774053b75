/** One block: a lone message, whose sender is waiting for it. */
const BYTES_MAX = 4096;
const QUICK_MS = 1;
/** So slow writes can hold the event loop for a twentieth of the time at most. */
const BAN_FACTOR = 20;

/**
 * Says when a synced write may block the event loop. On a quick disk, the trip to the thread pool and back
 * takes as long as a small write itself, and twice its CPU.
 */
export class InlineWrites {
  /** Of the last small write. So a slow disk is found out in the thread pool, also with each new file. */
  private wasQuick = false;
  private bannedUntilMs = 0;

  suits(bytes: number, nowMs: number): boolean {
    return bytes <= BYTES_MAX && this.wasQuick && nowMs >= this.bannedUntilMs;
  }

  /** Call it for every write, wherever that ran. */
  note(bytes: number, startMs: number, endMs: number): void {
    if (bytes > BYTES_MAX) return;
    const tookMs = endMs - startMs;
    this.wasQuick = tookMs <= QUICK_MS;
    if (!this.wasQuick) this.bannedUntilMs = Math.max(this.bannedUntilMs, endMs + BAN_FACTOR * tookMs);
  }
}
