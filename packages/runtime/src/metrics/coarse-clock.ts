import type { Clock } from '../clock.ts';

/** So that a long stretch of work does not seem to take no time. */
export const USES_PER_READING = 32;

const RESOLVED = Promise.resolve();

/**
 * For timing things that come in bursts, where reading the clock for each would cost more than the rest of the
 * measuring. A reading is shared until the work at hand has been done, so never across a wait for I/O or a timer.
 */
export class CoarseClock implements Pick<Clock, 'monotonic' | 'now'> {
  private monotonicMs = NaN;
  private wallMs = NaN;
  private usesLeft = 0;
  private isExpiring = false;
  private readonly expire = (): void => {
    this.usesLeft = 0;
    this.isExpiring = false;
  };

  constructor(private readonly clock: Clock) {}

  monotonic(): number {
    if (--this.usesLeft < 0) this.read();
    return this.monotonicMs;
  }

  now(): number {
    if (--this.usesLeft < 0) this.read();
    if (Number.isNaN(this.wallMs)) this.wallMs = this.clock.now();
    return this.wallMs;
  }

  private read(): void {
    this.monotonicMs = this.clock.monotonic();
    this.wallMs = NaN;
    this.usesLeft = USES_PER_READING - 1;
    if (!this.isExpiring) void RESOLVED.then(this.expire);
    this.isExpiring = true;
  }
}
