import type { Clock } from '@geminga/runtime';
import type { SubscriptionReading } from '@geminga/topic';

export const AGE_READS_MAX = 200;
const READS_PER_SECOND = 20;
const WAIT_MS_MAX = 500;

/** Reads the first entries of backlogs whose age is only estimated. It takes little from the bookies, and one read at a time. */
export class AgeReads {
  private allowance = AGE_READS_MAX;
  private filledAtMs: number;
  private isReading = false;

  constructor(private readonly clock: Clock) {
    this.filledAtMs = clock.monotonic();
  }

  /** The lines take turns, and in each, those tried longest ago come first. It does not wait for a slow bookie. */
  async refine(lines: readonly (readonly SubscriptionReading[])[]): Promise<void> {
    const sorted = lines.map((line) =>
      line.flatMap(({ estimate }) => estimate ?? []).sort((one, other) => one.triedAtMs - other.triedAtMs),
    );
    const inTurns = Array.from({ length: AGE_READS_MAX }, (_, rank) =>
      sorted.flatMap((line) => line[rank] ?? []),
    );
    const due = new Set(inTurns.flat());
    if (this.isReading || due.size === 0) return;
    await new Promise<void>((resolve) => {
      const deadline = this.clock.after(WAIT_MS_MAX, resolve);
      void this.read(due).then(() => {
        deadline.cancel();
        resolve();
      });
    });
  }

  private async read(due: Iterable<{ refine(): Promise<void> }>): Promise<void> {
    const nowMs = this.clock.monotonic();
    this.allowance = Math.min(
      AGE_READS_MAX,
      this.allowance + ((nowMs - this.filledAtMs) / 1000) * READS_PER_SECOND,
    );
    this.filledAtMs = nowMs;
    this.isReading = true;
    for (const estimate of due) {
      if (this.allowance < 1) break;
      this.allowance--;
      await estimate.refine();
    }
    this.isReading = false;
  }
}
