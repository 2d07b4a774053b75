import { type ErrorCode, GemingaError } from '@geminga/protocol';
import { type Clock, CoarseClock, Histogram, LATENCY_BOUNDS_MS } from '@geminga/runtime';

/** A fast disk syncs in less than the usual first bound, and no call outlasts a minute. */
export const IO_BOUNDS_MS: readonly number[] = [0.1, ...LATENCY_BOUNDS_MS.filter((ms) => ms <= 60_000)];

/** Of appends, or of reads. */
export class RequestMeter {
  entries = 0;
  bytes = 0;
  readonly durations = new Histogram(IO_BOUNDS_MS);
  /** The one that alerts watch is there from the start, or its first rise would not show as one. */
  readonly failures: Map<ErrorCode, number>;

  constructor(watched: ErrorCode) {
    this.failures = new Map([[watched, 0]]);
  }

  count(entries: number, bytes: number): void {
    this.entries += entries;
    this.bytes += bytes;
  }

  fail(error: unknown): void {
    const { code } = GemingaError.from(error);
    this.failures.set(code, (this.failures.get(code) ?? 0) + 1);
  }
}

/** What a bookie has done since it was opened. */
export class Meters {
  readonly adds = new RequestMeter('StorageFull');
  readonly reads = new RequestMeter('DataDamaged');
  readonly syncs = new Histogram(IO_BOUNDS_MS);
  movedBytes = 0;
  scrubbedBytes = 0;
  readonly clock: CoarseClock;

  constructor(clock: Clock) {
    this.clock = new CoarseClock(clock);
  }
}
