/** From a fast disk's sync to a consumer that takes an hour. */
export const LATENCY_BOUNDS_MS: readonly number[] = [
  0.25, 0.5, 1, 2.5, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000, 60_000, 300_000,
  3_600_000,
];

/** Durations, counted in fixed buckets. It takes milliseconds, and is exposed in seconds. */
export class Histogram {
  /** One for each bound, not cumulative, and one more for the rest. */
  readonly counts: Float64Array;
  sumMs = 0;

  constructor(readonly boundsMs: readonly number[] = LATENCY_BOUNDS_MS) {
    this.counts = new Float64Array(boundsMs.length + 1);
  }

  get count(): number {
    return this.counts.reduce((sum, count) => sum + count, 0);
  }

  /** `weight` is how many things took that long. A span below zero, after a clock was set, counts as zero. */
  observe(durationMs: number, weight = 1): void {
    const { boundsMs, counts } = this;
    let index = 0;
    while (index < boundsMs.length && durationMs > (boundsMs[index] as number)) index++;
    counts[index] = (counts[index] as number) + weight;
    if (durationMs > 0) this.sumMs += durationMs * weight;
  }
}
