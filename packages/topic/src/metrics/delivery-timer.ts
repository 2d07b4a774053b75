import type { Clock } from '@geminga/runtime';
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

/** Times one session's deliveries and acknowledgements. It reads the clock once for each pass of the dispatcher. */
export class DeliveryTimer {
  private readonly sendTimes: SendTimes;
  private hasTime = false;
  private hasWallTime = false;
  private monotonicMs = 0;
  private wallMs = 0;

  constructor(
    private readonly clock: Clock,
    private readonly totals: Totals,
    private readonly subscription: Timed,
  ) {
    this.sendTimes = new SendTimes(subscription.cursor);
  }

  sent(stored: StoredEntry, redeliveryCount: number): void {
    const { subscription, totals } = this;
    const { offset, messageCount } = stored;
    this.sendTimes.sent(offset, this.monotonic());
    if (redeliveryCount > 0 || subscription.takenBack?.has(offset)) {
      subscription.meter.redeliveredMessages += messageCount;
      totals.redeliveredMessages += messageCount;
    } else if (stored.availableAtMs !== undefined) {
      if (!this.hasWallTime) this.wallMs = this.clock.now();
      this.hasWallTime = true;
      const readyAtMs = Math.max(readyAtMsOf(stored, this.wallMs), subscription.placedAtMs);
      totals.deliveryLatency.observe(this.wallMs - readyAtMs);
    }
  }

  /** A consumer held all of these. */
  acknowledged(from: number, to: number): void {
    this.sendTimes.measure(from, to, this.monotonic(), this.totals.ackLatency);
  }

  settled(from: number, to: number): void {
    this.sendTimes.forget(from, to);
  }

  passEnded(): void {
    this.hasTime = this.hasWallTime = false;
  }

  private monotonic(): number {
    if (!this.hasTime) this.monotonicMs = this.clock.monotonic();
    this.hasTime = true;
    return this.monotonicMs;
  }
}
