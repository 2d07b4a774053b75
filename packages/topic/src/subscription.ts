import { type BatchMask, GemingaError, quote } from '@geminga/protocol';
import type { SubscriptionMode } from './api.ts';
import type { TopicContext } from './context.ts';
import type { Cursor } from './cursor/cursor.ts';
import { CursorBacklog, type LogView } from './dispatch/cursor-backlog.ts';
import type { Backlog, Dispatcher, Receiver } from './dispatch/dispatcher.ts';
import { KeySharedDispatcher } from './dispatch/key-shared-dispatcher.ts';
import { RoundRobinDispatcher, SingleActiveDispatcher } from './dispatch/queue-dispatcher.ts';
import type { Block } from './log/block.ts';
import { deleteOffsets, OffsetSet } from './offset-set.ts';
import type { ConsumerStats, Meter, SubscriptionStats } from './stats.ts';

/** Redeliveries are counted for this many entries at a time, at about 50 bytes each. */
const REDELIVERY_COUNTS_MAX = 500_000;

export interface Attendee extends Receiver {
  readonly mode: SubscriptionMode;
  /** What it was sent, and has neither acknowledged nor given back. */
  held: OffsetSet;
  readonly meter: Meter;
  readonly stats: ConsumerStats;
  probe(): Promise<void>;
  end(reason: GemingaError): void;
}

/** What exists only while there are consumers. The first of them sets the mode. */
interface Session {
  readonly mode: SubscriptionMode;
  readonly backlog: CursorBacklog;
  readonly dispatcher: Dispatcher;
}

/** A cursor and the consumers on it. Every event here is synchronous, and ends with a dispatch. */
export class Subscription {
  readonly attendees = new Set<Attendee>();
  private readonly redeliveryCounts = new Map<number, number>();
  private session: Session | undefined;

  constructor(
    readonly name: string,
    readonly durable: boolean,
    readonly cursor: Cursor,
    readonly meter: Meter,
    private readonly context: Pick<TopicContext, 'clock' | 'logger'>,
    private readonly log: LogView,
  ) {}

  /** The consumer that keeps all others out, if there is one. */
  get exclusiveHolder(): Attendee | undefined {
    return this.session?.mode === 'exclusive' ? [...this.attendees][0] : undefined;
  }

  get stats(): SubscriptionStats {
    return {
      name: this.name,
      durable: this.durable,
      mode: this.session?.mode,
      backlogEntries: this.log.chain.end - this.cursor.all().whole.size,
      delivered: this.meter.traffic,
      consumers: [...this.attendees].map((attendee) => attendee.stats),
    };
  }

  join(attendee: Attendee): void {
    const { mode } = this.session ?? attendee;
    if (this.session && (mode === 'exclusive' || mode !== attendee.mode)) {
      throw new GemingaError(
        'ConsumerBusy',
        `subscription ${quote(this.name)} is in use by a consumer in ${mode} mode`,
      );
    }
    this.session ??= this.startSession(mode);
    this.attendees.add(attendee);
    this.session.dispatcher.join(attendee);
    this.dispatch();
  }

  leave(attendee: Attendee): void {
    if (!this.attendees.delete(attendee)) return;
    if (this.attendees.size === 0) return this.endSession();
    this.session?.dispatcher.giveBack(attendee.held);
    this.session?.dispatcher.leave(attendee);
    this.dispatch();
  }

  /** Its consumers stay and can acknowledge, but are sent nothing more. */
  stopDelivering(): void {
    this.session?.backlog.close();
  }

  /** Ends all consumers, with no handover among them. */
  dismiss(reason: GemingaError): void {
    const attendees = [...this.attendees];
    this.attendees.clear();
    this.endSession();
    for (const attendee of attendees) attendee.end(reason);
  }

  offer(attendee: Attendee): void {
    this.session?.dispatcher.offer(attendee);
    this.dispatch();
  }

  /** `confirmed` is a block that has just joined the log. */
  dispatch(confirmed?: Block): void {
    this.session?.backlog.pass(confirmed);
  }

  /** Acknowledges the offsets from `from` to `last`, the last one only in part if `unacked` is given. */
  ack(by: Attendee, from: number, last: number, unacked: BatchMask | undefined): void {
    if (this.cursor.covers(from, last + 1)) return;
    if (unacked) this.cursor.ackPart(last, unacked);
    const to = unacked && !this.cursor.covers(last, last + 1) ? last : last + 1;
    if (from === to) return;
    this.cursor.ack(from, to);

    const holders = to - from === 1 && by.held.has(from) ? [by] : this.attendees;
    for (const { held } of holders) held.delete(from, to);
    deleteOffsets(this.redeliveryCounts, from, to);
    this.session?.dispatcher.settle(from, to);
    this.dispatch();
  }

  /** Takes back those of `offsets` that the attendee holds, or else all that it holds, to send again. */
  redeliver(attendee: Attendee, offsets?: readonly number[], isCounted = true): void {
    let taken = new OffsetSet();
    if (offsets) {
      for (const offset of offsets) if (attendee.held.has(offset)) taken.add(offset);
      for (const [from, to] of taken.ranges()) attendee.held.delete(from, to);
    } else {
      [taken, attendee.held] = [attendee.held, taken];
    }
    for (const offset of isCounted ? taken : []) {
      const count = this.redeliveryCountOf(offset);
      if (count === 0 && this.redeliveryCounts.size >= REDELIVERY_COUNTS_MAX) break;
      this.redeliveryCounts.set(offset, count + 1);
    }
    this.session?.dispatcher.giveBack(taken);
    this.dispatch();
  }

  redeliveryCountOf(offset: number): number {
    return this.redeliveryCounts.get(offset) ?? 0;
  }

  private startSession(mode: SubscriptionMode): Session {
    const backlog = new CursorBacklog(this.context, this.log, this.cursor, () => dispatcher.dispatch());
    const dispatcher = dispatcherFor(mode, backlog);
    return { mode, backlog, dispatcher };
  }

  private endSession(): void {
    this.session?.backlog.close();
    this.session = undefined;
  }
}

function dispatcherFor(mode: SubscriptionMode, backlog: Backlog): Dispatcher {
  switch (mode) {
    case 'exclusive':
    case 'failover':
      return new SingleActiveDispatcher(backlog);
    case 'shared':
      return new RoundRobinDispatcher(backlog);
    case 'key_shared':
      return new KeySharedDispatcher(backlog);
  }
}
