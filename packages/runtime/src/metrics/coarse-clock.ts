import type { Clock } from '../clock.ts';

/** So that a long stretch of work does not seem to take no time. */
export const USES_PER_READING = 32;

const RESOLVED = Promise.resolve();

/**
 * For timing things that come in bursts, where reading the clock for each would cost more than the rest of the
 * measuring. A reading is shared until the work at hand has been done, so never across a wait for I/O or a timer.
 */
export class CoarseClock implements Pick<Clock, 'monotonic' | 'now'> {
  /* Not NaN when unread: V8 would then box a new number for each use, where now all share one. */
  private monotonicMs: number | undefined;
  private wallMs: number | undefined;
  private usesLeft = 0;
  private isExpiring = false;
  private readonly expire = (): void => {
    this.usesLeft = 0;
    this.isExpiring = false;
  };

  constructor(private readonly clock: Clock) {}

  monotonic(): number {
    if (--this.usesLeft < 0) this.renew();
    return (this.monotonicMs ??= this.clock.monotonic());
  }

  now(): number {
    if (--this.usesLeft < 0) this.renew();
    return (this.wallMs ??= this.clock.now());
  }

  private renew(): void {
    this.monotonicMs = this.wallMs = undefined;
    this.usesLeft = USES_PER_READING - 1;
    if (!this.isExpiring) void RESOLVED.then(this.expire);
    this.isExpiring = true;
  }
}
