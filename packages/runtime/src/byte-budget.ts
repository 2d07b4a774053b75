/**
 * Counts the bytes that a queue holds. Taking always succeeds, since the bytes are in memory already:
 * whoever feeds the queue checks `exhausted` afterwards, and stops reading until there is room.
 */
export class ByteBudget {
  private usedBytes = 0;
  private readonly waiters = new Set<() => void>();

  constructor(private readonly bytesMax: number) {}

  get exhausted(): boolean {
    return this.usedBytes >= this.bytesMax;
  }

  take(bytes: number): void {
    this.usedBytes += bytes;
  }

  release(bytes: number): void {
    this.usedBytes -= bytes;
    if (this.exhausted || this.waiters.size === 0) return;
    const waiters = [...this.waiters];
    this.waiters.clear();
    for (const wake of waiters) wake();
  }

  /** Calls `wake` once, when a release leaves room. */
  whenRoom(wake: () => void): void {
    this.waiters.add(wake);
  }
}
