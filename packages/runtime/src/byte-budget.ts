/**
 * Counts the bytes that a queue holds. Taking always succeeds, since the bytes are in memory already:
 * whoever feeds the queue checks `exhausted` afterwards, and stops reading until there is room.
 */
export class ByteBudget {
  /** How many times it was used up with someone waiting. */
  waitCount = 0;
  private usedBytes = 0;
  private waiters: Set<() => void> | undefined;

  constructor(private readonly bytesMax: number) {}

  get exhausted(): boolean {
    return this.usedBytes >= this.bytesMax;
  }

  take(bytes: number): void {
    this.usedBytes += bytes;
  }

  release(bytes: number): void {
    this.usedBytes -= bytes;
    const { waiters } = this;
    if (!waiters || this.exhausted) return;
    this.waiters = undefined;
    for (const wake of waiters) wake();
  }

  /** Calls `wake` once, when a release leaves room. */
  whenRoom(wake: () => void): void {
    if (!this.waiters) this.waitCount++;
    (this.waiters ??= new Set()).add(wake);
  }
}
