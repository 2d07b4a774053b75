import type { Cursor } from '../cursor/cursor.ts';
import { readyAtMsOf, type StoredEntry } from '../log/block.ts';
import type { OffsetSet } from '../offset-set.ts';
import { SendTimes } from './send-times.ts';
import type { SeriesMeter, Totals } from './totals.ts';

/** What a timer needs of its subscription, which outlives it. */
export interface Timed {
  readonly cursor: Cursor;
  readonly meter: SeriesMeter;
  /** When it was created or last moved, if that was since the topic was loaded. No entry waited for it before. */
  readonly placedAtMs: number;
  /** The unacknowledged entries that a consumer has given back. */
  takenBack: OffsetSet | undefined;
}

/**
 * Times one session's deliveries and acknowledgements. Entries that became available together and leave in one pass
 * of the dispatcher are one stretch, which is timed once.
 */
export class DeliveryTimer {
  private readonly sendTimes: SendTimes;
  /** The offsets of the stretch. There is none while they are equal. */
  private from = -1;
  private to = -1;
  /** NaN if no further entry can join the stretch. */
  private availableAtMs = NaN;
  /** NaN if the stretch has no delivery latency. */
  private readyAtMs = NaN;

  constructor(
    private readonly totals: Totals,
    private readonly subscription: Timed,
  ) {
    this.sendTimes = new SendTimes(subscription.cursor);
  }

  sent(stored: StoredEntry, redeliveryCount: number): void {
    const isAgain = redeliveryCount > 0 || this.subscription.takenBack?.has(stored.offset) === true;
    const isPlain = !isAgain && !stored.isDelayed;
    if (isPlain && stored.offset === this.to && stored.availableAtMs === this.availableAtMs) this.to++;
    else this.startStretch(stored, isAgain);
  }

  /** A consumer held all of these. */
  acknowledged(from: number, to: number): void {
    this.endStretch();
    this.sendTimes.measure(from, to, this.totals.clock.monotonic(), this.totals.ackLatency);
  }

  settled(from: number, to: number): void {
    this.endStretch();
    this.sendTimes.forget(from, to);
  }

  /** To be called after each pass. */
  endStretch(): void {
    const { from, to, readyAtMs } = this;
    if (from === to) return;
    this.from = this.to = -1;
    const { clock, deliveryLatency } = this.totals;
    this.sendTimes.sent(from, to, clock.monotonic());
    if (!Number.isNaN(readyAtMs)) deliveryLatency.observe(clock.now() - readyAtMs, to - from);
  }

  private startStretch(stored: StoredEntry, isAgain: boolean): void {
    const { subscription, totals } = this;
    const { offset, messageCount, availableAtMs, isDelayed } = stored;
    this.endStretch();
    this.from = offset;
    this.to = offset + 1;
    this.availableAtMs = this.readyAtMs = NaN;
    if (isAgain) {
      subscription.meter.redeliveredMessages += messageCount;
      totals.redeliveredMessages += messageCount;
    } else if (availableAtMs !== undefined) {
      this.readyAtMs = Math.max(readyAtMsOf(stored, totals.clock.now()), subscription.placedAtMs);
      if (!isDelayed) this.availableAtMs = availableAtMs;
    }
  }
}
