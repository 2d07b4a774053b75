import { type BatchMask, GemingaError } from '@geminga/protocol';
import type { ConsumerRequest, Judge } from '../api.ts';
import type { Cursor, CursorDetails } from '../cursor/cursor.ts';
import type { Receiver } from '../dispatch/dispatcher.ts';
import { overlapIn } from '../dispatch/range-table.ts';
import type { Replica } from '../geo/subscriptions/replica.ts';
import { Vigil } from '../inquiry/vigil.ts';
import type { Block } from '../log/block.ts';
import type { Dated, Dating } from '../metrics/backlog-age.ts';
import type { Timed } from '../metrics/delivery-timer.ts';
import { SeriesMeter } from '../metrics/totals.ts';
import type { OffsetSet } from '../offset-set.ts';
import type { Seated } from '../quota/seating.ts';
import { RateLimit } from '../rate-limit.ts';
import type { TopicScope } from '../scope.ts';
import { compactedViewOf } from '../tiering/upsert-view.ts';
import type { ConsumerStats, Meter } from '../stats.ts';
import type { Holdings } from './holdings.ts';
import { Session } from './session.ts';

export interface Attendee extends Receiver, Seated {
  readonly request: ConsumerRequest;
  readonly held: Holdings;
  readonly meter: Meter;
  /** How often it has acknowledged anything new, be it only part of a batch. */
  acks: number;
  describe(): ConsumerStats;
  probe(): Promise<void>;
  reachedEnd(): void;
  end(reason: GemingaError): void;
}

/** What all the subscriptions of a topic share. */
export interface SubscriptionHome {
  readonly scope: TopicScope;
  readonly meter: Meter;
  readonly dispatchRate: RateLimit;
  /** Its cursor is to be saved. */
  changed(subscription: Subscription): void;
}

/** A cursor and the consumers on it. Every event here is synchronous, and ends with a dispatch. */
export class Subscription implements Timed, Dated {
  readonly attendees = new Set<Attendee>();
  readonly meter: SeriesMeter;
  session: Session | undefined;
  /** It lasts as long as the session. */
  vigil: Vigil | undefined;
  /** Undefined unless it is replicated. */
  replica: Replica | undefined;
  droppedEntries = 0;
  redeliveredEntries = 0;
  /** Those of a part of a batch, which no count of entries shows. */
  partialAcks = 0;
  placedAtMs = 0;
  takenBack: OffsetSet | undefined;
  dating: Dating | undefined;
  private readonly rate: RateLimit;

  constructor(
    readonly name: string,
    readonly durable: boolean,
    public cursor: Cursor,
    private readonly home: SubscriptionHome,
  ) {
    this.meter = new SeriesMeter(home.scope.context.totals, home.meter);
    this.rate = new RateLimit(home.scope.context.clock);
    this.policiesChanged();
    this.ackGapsFrom(compactedViewOf(home.scope).horizon);
  }

  policiesChanged(): void {
    this.rate.configure(this.home.scope.policies.subscriptionDispatchRate);
    for (const attendee of this.attendees) this.offer(attendee);
  }

  describe(details: Partial<CursorDetails>): void {
    this.cursor.details = { ...this.cursor.details, ...details };
    this.home.changed(this);
  }

  /** The consumer that would keep this one out, and may be its own earlier connection. */
  rivalOf({ keyRanges }: ConsumerRequest): Attendee | undefined {
    if (this.session?.mode === 'exclusive') return [...this.attendees][0];
    return (
      keyRanges && [...this.attendees].find((each) => overlapIn([...keyRanges, ...(each.keyRanges ?? [])]))
    );
  }

  join<Joining extends Attendee>(request: ConsumerRequest, create: (session: Session) => Joining): Joining {
    this.session?.checkTerms(request);
    const overlap = overlapIn([request, ...this.attendees].flatMap(({ keyRanges }) => keyRanges ?? []));
    if (overlap)
      throw new GemingaError('KeyRangeConflict', `another consumer is in the way: ${overlap} overlap`);

    const session = (this.session ??= this.startSession(request));
    const attendee = create(session);
    this.attendees.add(attendee);
    session.dispatcher.join(attendee);
    if (this.cursor.details.idleSinceMs > 0) this.describe({ idleSinceMs: 0 });
    this.dispatch();
    return attendee;
  }

  leave(attendee: Attendee, isCounted: boolean): void {
    if (!this.attendees.delete(attendee)) return;
    this.takeBack(attendee, undefined, isCounted);
    if (this.attendees.size === 0) return this.endSession();
    this.session?.dispatcher.leave(attendee);
    this.dispatch();
  }

  /** Ends all consumers, with no handover among them. */
  dismiss(reason: GemingaError): void {
    const attendees = [...this.attendees];
    this.attendees.clear();
    this.endSession();
    for (const attendee of attendees) attendee.end(reason);
  }

  /** Says whether it ended any. All are ended before one leaves, or what that one held could go to the next. */
  dismissSome(judge: Judge): boolean {
    const ended = [...this.attendees].filter((attendee) => {
      const { principal } = attendee.request;
      const reason = principal && judge({ principal, action: 'consume', subscription: this.name });
      if (reason) attendee.end(reason);
      return reason !== undefined;
    });
    for (const attendee of ended) this.leave(attendee, false);
    return ended.length > 0;
  }

  /** It has no consumers. */
  restartWith(cursor: Cursor): void {
    const { details } = this.cursor;
    cursor.details = { ...details, seekCount: details.seekCount + 1 };
    this.cursor = cursor;
    this.placedAtMs = this.home.scope.context.clock.now();
    this.takenBack = this.dating = undefined;
    this.ackGapsFrom(compactedViewOf(this.home.scope).horizon);
    this.replica?.sought();
  }

  offer(attendee: Attendee): void {
    this.session?.dispatcher.offer(attendee);
    this.dispatch();
  }

  /** `confirmed` is a block that has just joined the log. */
  dispatch(confirmed?: Block): void {
    this.session?.dispatch(confirmed);
    const { store, chain } = this.home.scope;
    if (store.record.terminated && this.cursor.covers(0, chain.end))
      for (const attendee of this.attendees) attendee.reachedEnd();
  }

  /**
   * Acknowledges the offsets from `from` to `last`, the last one only in part if `unacked` is given. The caller
   * dispatches afterwards.
   */
  settle(from: number, last: number, unacked?: BatchMask, by?: Attendee): void {
    if (this.cursor.covers(from, last + 1)) return;
    this.home.changed(this);
    const to = unacked && !this.cursor.isFinishedBy(last, unacked) ? last : last + 1;
    if (by) {
      by.acks++;
      if (to === last) this.partialAcks++;
      this.replica?.consume(from, to);
    }
    if (unacked) this.cursor.ackPart(last, unacked);
    if (from === to) return;
    this.cursor.ack(from, to);

    const holder = by?.held.covers(from, to) ? by : undefined;
    const timer = this.session?.timer;
    if (timer && holder) timer.acknowledged(from, to);
    else if (timer && by) for (const { held } of this.attendees) held.timeAcks(from, to, timer);
    timer?.settled(from, to);
    this.takenBack?.delete(from, to);
    if (holder) holder.held.delete(from, to);
    else for (const { held } of this.attendees) held.delete(from, to);
    this.session?.dispatcher.settle(from, to);
    if (this.home.scope.policies.maxUnackedMessagesPerConsumer > 0)
      for (const each of holder ? [holder] : this.attendees) this.session?.dispatcher.offer(each);
  }

  /** Takes back those of `offsets` that the attendee holds, or else all that it holds, to send again. */
  redeliver(attendee: Attendee, offsets?: readonly number[], isCounted = true): void {
    this.takeBack(attendee, offsets, isCounted);
    this.offer(attendee);
  }

  private takeBack(attendee: Attendee, offsets: readonly number[] | undefined, isCounted: boolean): void {
    const taken = attendee.held.take(offsets);
    if (isCounted && taken.first !== undefined) {
      this.cursor.countRedeliveries(taken);
      this.redeliveredEntries += taken.size;
      this.home.changed(this);
    }
    if (this.attendees.size > 0) this.session?.dispatcher.giveBack(taken);
  }

  private startSession(request: ConsumerRequest): Session {
    const { scope, dispatchRate } = this.home;
    const session = new Session(
      { scope, cursor: this.cursor, ownRate: this.rate, topicRate: dispatchRate, owner: this },
      request,
    );
    this.ackGapsFrom(session.horizon);
    this.vigil = new Vigil(this, scope.context.clock.monotonic());
    return session;
  }

  /** What has been trimmed counts as acknowledged, unless it may still be read in compacted form. */
  private ackGapsFrom(horizon: number): void {
    for (const [from, to] of this.home.scope.chain.gaps())
      if (to > horizon) this.cursor.ack(Math.max(from, horizon), to);
  }

  private endSession(): void {
    this.session?.close();
    this.session = this.vigil = undefined;
  }
}
