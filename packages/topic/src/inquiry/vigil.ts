import { countUnacked } from '@geminga/protocol';
import type { Attendee, Subscription } from '../subscribing/subscription.ts';

interface ConsumerSpans {
  readonly nothingSentForMs: number;
  readonly hasAcked: boolean;
  readonly noAckForMs: number;
  /** Its oldest entry has been the same, with no part of it acknowledged. */
  readonly oldestHeldForMs: number;
}

/** For how long a figure has been seen to be the same. */
class Standstill {
  hasMoved = false;

  constructor(
    private figure: number | undefined,
    private sinceMs: number,
  ) {}

  look(figure: number | undefined, nowMs: number): number {
    if (figure !== this.figure) [this.figure, this.sinceMs, this.hasMoved] = [figure, nowMs, true];
    return nowMs - this.sinceMs;
  }
}

/**
 * Tells a subscription that is slow from one that has stopped. It only looks now and then, so that no message pays for
 * it, and its spans can be short by the time between two looks.
 */
export class Vigil {
  private readonly acks: Standstill;
  private readonly consumers = new WeakMap<
    Attendee,
    Record<'sent' | 'acks' | 'oldestHeld' | 'leftOfOldest', Standstill>
  >();

  constructor(
    private readonly subscription: Subscription,
    nowMs: number,
  ) {
    this.acks = new Standstill(this.progress, nowMs);
  }

  look(nowMs: number): void {
    this.lookAtAcks(nowMs);
    for (const attendee of this.subscription.attendees) this.lookAt(attendee, nowMs);
  }

  lookAtAcks(nowMs: number): { hasAcked: boolean; noAckForMs: number } {
    const noAckForMs = this.acks.look(this.progress, nowMs);
    return { hasAcked: this.acks.hasMoved, noAckForMs };
  }

  lookAt(attendee: Attendee, nowMs: number): ConsumerSpans {
    const seen = this.consumers.get(attendee) ?? {
      sent: new Standstill(0, nowMs),
      acks: new Standstill(0, nowMs),
      oldestHeld: new Standstill(undefined, nowMs),
      leftOfOldest: new Standstill(undefined, nowMs),
    };
    this.consumers.set(attendee, seen);
    const { oldest } = attendee.held;
    const mask = oldest === undefined ? undefined : this.subscription.cursor.unackedOf(oldest);
    const noAckForMs = seen.acks.look(attendee.acks, nowMs);
    return {
      nothingSentForMs: seen.sent.look(attendee.meter.traffic.messages, nowMs),
      noAckForMs,
      hasAcked: seen.acks.hasMoved,
      oldestHeldForMs: Math.min(
        seen.oldestHeld.look(oldest, nowMs),
        seen.leftOfOldest.look(mask && countUnacked(mask), nowMs),
      ),
    };
  }

  /** What a TTL removes is no sign of life. */
  private get progress(): number {
    const { cursor, droppedEntries, partialAcks } = this.subscription;
    return cursor.all().whole.size - droppedEntries + partialAcks;
  }
}
