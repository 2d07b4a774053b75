import type { Histogram } from '@geminga/runtime';
import type { Cursor } from '../cursor/cursor.ts';
import { deleteOffsets, OffsetSet } from '../offset-set.ts';

/** Marks are joined once they differ by this part of their age. So a year of them is about a thousand. */
const PRECISION = 0.05;
const MARKS_BEFORE_THINNING = 8;
export const TIMED_STRAYS_MAX = 1024;

/**
 * When a subscription's unacknowledged entries were sent. Nearly all go out in order, so one mark stands for all
 * that left at the same time. The others are strays: sent again, or overtaken by later ones.
 */
export class SendTimes {
  /** The entries from each start up to the next were sent at that time. */
  private readonly starts: number[] = [];
  private readonly timesMs: number[] = [];
  private markCount = 0;
  private thinAtCount = MARKS_BEFORE_THINNING;
  /** Above all that was sent. */
  private frontier = 0;
  private strays: { readonly offsets: OffsetSet; readonly timesMs: Map<number, number> } | undefined;

  constructor(private readonly cursor: Cursor) {}

  get size(): number {
    return this.markCount + (this.strays?.timesMs.size ?? 0);
  }

  sent(from: number, to: number, nowMs: number): void {
    let offset = from;
    while (offset < to && offset < this.frontier) this.addStray(offset++, nowMs);
    if (offset === to) return;
    this.frontier = to;
    if (this.markCount > 0 && this.timesMs[this.markCount - 1] === nowMs) return;
    this.starts[this.markCount] = offset;
    this.timesMs[this.markCount++] = nowMs;
    if (this.markCount >= this.thinAtCount) this.thin(nowMs);
  }

  /** Observes for how long the entries from `from` up to `to` have been out. All of them were sent. */
  measure(from: number, to: number, nowMs: number, latency: Histogram): void {
    const { strays } = this;
    if (!strays) return this.measureInOrder(from, to, nowMs, latency);
    for (let offset = from; offset < to;) {
      const stray = Math.min(to, strays.offsets.nextPresent(offset));
      if (stray > offset) this.measureInOrder(offset, stray, nowMs, latency);
      const sentAtMs = stray < to ? strays.timesMs.get(stray) : undefined;
      if (sentAtMs !== undefined) latency.observe(nowMs - sentAtMs);
      offset = stray + 1;
    }
  }

  forget(from: number, to: number): void {
    const { strays } = this;
    if (!strays) return;
    strays.offsets.delete(from, to);
    deleteOffsets(strays.timesMs, from, to);
    if (strays.offsets.isEmpty) this.strays = undefined;
  }

  private addStray(offset: number, nowMs: number): void {
    const { offsets, timesMs } = (this.strays ??= {
      offsets: new OffsetSet(),
      timesMs: new Map<number, number>(),
    });
    offsets.add(offset);
    if (timesMs.size < TIMED_STRAYS_MAX || timesMs.has(offset)) timesMs.set(offset, nowMs);
  }

  private measureInOrder(from: number, to: number, nowMs: number, latency: Histogram): void {
    const { starts, timesMs } = this;
    let low = 0;
    let high = this.markCount;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((starts[middle] as number) < to) low = middle + 1;
      else high = middle;
    }
    for (let index = low - 1, end = to; index >= 0 && end > from; index--) {
      const start = Math.max(from, starts[index] as number);
      latency.observe(nowMs - (timesMs[index] as number), end - start);
      end = start;
    }
  }

  private thin(nowMs: number): void {
    const { starts, timesMs, markCount, cursor } = this;
    let kept = 0;
    for (let index = 0; index < markCount; index++) {
      const start = starts[index] as number;
      const timeMs = timesMs[index] as number;
      if (index + 1 < markCount) {
        if (cursor.covers(start, starts[index + 1] as number)) continue;
        // It may stand for others that were joined to it, which were all sent before the next.
        const untilMs = timesMs[index + 1] as number;
        if (kept > 0 && untilMs - (timesMs[kept - 1] as number) <= PRECISION * (nowMs - untilMs)) continue;
      }
      starts[kept] = start;
      timesMs[kept++] = timeMs;
    }
    this.markCount = kept;
    this.thinAtCount = Math.max(MARKS_BEFORE_THINNING, 2 * kept);
  }
}
