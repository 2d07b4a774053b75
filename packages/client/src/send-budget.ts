/** The memory of a producer's unsettled sends, over all its partitions. */
export class SendBudget {
  /** The part that has been copied into entries. */
  sealedBytes = 0;

  private totalBytes = 0;
  private partitionCount = 0;
  private readonly waiters: (() => void)[] = [];

  constructor(private readonly bytesMax: number) {}

  get isFull(): boolean {
    return this.totalBytes >= this.bytesMax;
  }

  addPartition(): void {
    this.partitionCount++;
  }

  /** A partition can always seal up to an equal share, or one that is away with the whole budget would stop it. */
  maySeal(ownSealedBytes: number): boolean {
    return this.sealedBytes < this.bytesMax || ownSealedBytes < this.bytesMax / this.partitionCount;
  }

  take(bytes: number): void {
    this.totalBytes += bytes;
  }

  release(bytes: number): void {
    this.totalBytes -= bytes;
    if (this.waiters.length > 0 && !this.isFull) for (const wake of this.waiters.splice(0)) wake();
  }

  whenRoom(): Promise<void> {
    return new Promise((resolve) => this.waiters.push(resolve));
  }
}
