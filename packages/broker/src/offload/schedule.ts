import type { RoundOutcome } from '@geminga/lakehouse';
import type { LakehouseSettings } from '@geminga/protocol';
import type { OffloadDemand } from '@geminga/topic';
import type { TableRecord } from './records.ts';

export const POLL_MS = 200;
/** A message can be two polls old when it is first heard of. */
const NOTICE_MS = 2 * POLL_MS;
const RETRY_MS_MIN = 500;
const RETRY_MS_MAX = 30_000;

/** Decides when one table has its next round. It does no I/O. */
export class Schedule {
  /** Rounds in a row that failed without getting anywhere. */
  failures = 0;
  /** No message that is still to be committed came before this. */
  private waitingSinceMs: number | undefined;
  /** At once, since the last committer may have left something half done. */
  private tidyAtMs = 0;
  private retryAtMs = 0;
  private hurriedAtMs = 0;
  private startedAtMs = 0;
  private lastRoundMs = 0;

  /** Notes that no partition wants anything. Says whether the table needs nothing else either. */
  rest(nowMs: number): boolean {
    this.waitingSinceMs = undefined;
    return nowMs < this.tidyAtMs;
  }

  /** When a round is or was due. `demands` are those that the table has not met. */
  dueAtMs(
    demands: readonly OffloadDemand[],
    record: TableRecord,
    settings: LakehouseSettings,
    nowMs: number,
  ): number {
    if (demands.length > 0) this.waitingSinceMs ??= nowMs - NOTICE_MS;
    const hurriedAtMs = demands.reduce((latest, demand) => Math.max(latest, demand.hurriedAtMs), 0);
    if (hurriedAtMs > this.hurriedAtMs) this.retryAtMs = 0;
    this.hurriedAtMs = Math.max(this.hurriedAtMs, hurriedAtMs);

    // A broker that has not heard of the last commit counts its bytes again.
    const bytes = demands
      .filter(({ partition, position }) => position === (record.positions?.[partition] ?? 0))
      .reduce((sum, { pendingBytes }) => sum + pendingBytes, 0);
    const { commitIntervalMs, commitBytes } = settings;
    const waitMs =
      hurriedAtMs > 0 || bytes >= commitBytes
        ? 0
        : commitIntervalMs - Math.min(this.lastRoundMs, commitIntervalMs / 2);
    return Math.max(this.retryAtMs, Math.min(this.tidyAtMs, (this.waitingSinceMs ?? Infinity) + waitMs));
  }

  started(nowMs: number): void {
    this.startedAtMs = nowMs;
  }

  succeeded({ hasMore, tidyInMs }: RoundOutcome, nowMs: number): void {
    this.failures = 0;
    this.lastRoundMs = nowMs - this.startedAtMs;
    this.waitingSinceMs = this.startedAtMs - NOTICE_MS;
    this.tidyAtMs = nowMs + (hasMore ? 0 : tidyInMs);
    this.retryAtMs = 0;
  }

  /** One that committed something, and then failed, must not slow the commits down. */
  failed(hasAdvanced: boolean, nowMs: number): void {
    this.failures = hasAdvanced ? 0 : this.failures + 1;
    this.retryAtMs = nowMs + retryDelayMs(this.failures);
    if (hasAdvanced) this.waitingSinceMs = this.startedAtMs - NOTICE_MS;
    this.tidyAtMs = hasAdvanced ? nowMs + RETRY_MS_MAX : 0;
  }
}

export function retryDelayMs(failures: number): number {
  return Math.min(RETRY_MS_MAX, RETRY_MS_MIN * 2 ** Math.max(0, failures - 1));
}
