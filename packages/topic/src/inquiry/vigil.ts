import type { Attendee, Subscription } from '../subscribing/subscription.ts';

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
  private readonly consumers = new WeakMap<Attendee, { sent: Standstill; oldestHeld: Standstill }>();

  constructor(
    private readonly subscription: Subscription,
    nowMs: number,
  ) {
    this.acks = new Standstill(this.ackedEntries, nowMs);
  }

  look(nowMs: number): void {
    this.lookAtAcks(nowMs);
    for (const attendee of this.subscription.attendees) this.lookAt(attendee, nowMs);
  }

  lookAtAcks(nowMs: number): { hasAcked: boolean; noAckForMs: number } {
    const noAckForMs = this.acks.look(this.ackedEntries, nowMs);
    return { hasAcked: this.acks.hasMoved, noAckForMs };
  }

  lookAt(attendee: Attendee, nowMs: number): { nothingSentForMs: number; oldestHeldForMs: number } {
    const seen = this.consumers.get(attendee) ?? {
      sent: new Standstill(0, nowMs),
      oldestHeld: new Standstill(undefined, nowMs),
    };
    this.consumers.set(attendee, seen);
    const nothingSentForMs = seen.sent.look(attendee.meter.traffic.messages, nowMs);
    return { nothingSentForMs, oldestHeldForMs: seen.oldestHeld.look(attendee.held.oldest, nowMs) };
  }

  /** What a TTL removes is no sign of life. */
  private get ackedEntries(): number {
    const { cursor, droppedEntries } = this.subscription;
    return cursor.all().whole.size - droppedEntries;
  }
}
