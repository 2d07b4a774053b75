import type { Clock, Pauses } from '@geminga/runtime';

/** This many marks within a window are a flood. */
const FLOOD_MARKS = 200;
const WINDOW_MS = 1000;
const YIELD_MS_MAX = 15_000;

/**
 * A broker that takes over thousands of topics marks every ledger that it recovers. Checking those at once would
 * take etcd and the bookies from the topics that are still waiting to be served.
 */
export class Flood {
  private windowEndsAtMs = -Infinity;
  private markCount = 0;
  private beganAtMs = -Infinity;
  private endsAtMs = -Infinity;

  constructor(
    private readonly clock: Clock,
    private readonly pauses: Pauses,
  ) {}

  marked(count: number): void {
    const nowMs = this.clock.monotonic();
    if (nowMs >= this.windowEndsAtMs) {
      this.windowEndsAtMs = nowMs + WINDOW_MS;
      this.markCount = 0;
    }
    this.markCount += count;
    if (this.markCount < FLOOD_MARKS) return;
    if (nowMs >= this.endsAtMs) this.beganAtMs = nowMs;
    this.endsAtMs = this.windowEndsAtMs + WINDOW_MS;
  }

  /** Waits for a flood to end, but not for one that goes on and on. */
  async ebb(): Promise<void> {
    while (!this.pauses.isStopped()) {
      const waitMs = Math.min(this.endsAtMs, this.beganAtMs + YIELD_MS_MAX) - this.clock.monotonic();
      if (waitMs <= 0) return;
      await this.pauses.wait(Math.ceil(waitMs));
    }
  }
}
