import { type BatchMask, GemingaError, permitsFor } from '@geminga/protocol';
import {
  type ByteBudget,
  type Clock,
  oncePerTurn,
  rotated,
  type SharedBudget,
  type Timer,
} from '@geminga/runtime';
import type { EntryId, SubscriptionMode } from '@geminga/topic';
import Denque from 'denque';
import type { Parcel, Placed, SeekTarget, Source, Subscriber, SubscriberSink } from './api.ts';
import { Feeds } from './feeds.ts';
import { isEntryId, isSameSource } from './ids.ts';
import { Stash } from './stash.ts';

/** How long a Shared subscription's other consumers can be kept from what this one has no permit for. */
const SURPLUS_MS_MAX = 100;
/** Each source may overrun its window by an entry, so from here on they are asked to stop. */
const SURPLUS_BYTES = 2 * 1024 * 1024;

export interface FanInSetup {
  readonly mode: SubscriptionMode;
  readonly ackBudget: ByteBudget;
  /** Counts the surplus. As output, it would keep itself from being sent. */
  readonly input: SharedBudget;
  readonly clock: Clock;
  /** Set if topics come and go: whether this is one that could. */
  readonly matches?: ((topic: string) => boolean) | undefined;
}

/**
 * One consumer of many partitions and topics. Nobody knows which will have a message next, so each is lent a share
 * of the client's permits, and the client is charged only for what it gets. A source at this broker stops when the
 * permits are spent. Others may have more on the way, and that surplus waits here.
 */
export class FanIn implements Subscriber {
  readonly budgets: readonly ByteBudget[];
  readonly feeds: Feeds;
  private surplus = new Denque<Parcel>();
  private readonly stash: Stash;
  private readonly activeIn = new Set<Source>();
  private readonly endedIn = new Set<Source>();
  private readonly shareSoon: () => void;
  private isActive: boolean | undefined;
  private isOpen = false;
  private permits = 0;
  private turn = 0;
  private surplusTimer: Timer | undefined;

  constructor(
    private readonly setup: FanInSetup,
    private readonly sink: SubscriberSink,
  ) {
    this.budgets = [setup.ackBudget];
    this.stash = new Stash(setup.input, (reason) => {
      this.takeSurplus();
      sink.closed(reason);
    });
    this.shareSoon = oncePerTurn(setup.clock, () => this.share());
    this.feeds = new Feeds(
      {
        sinkOf: (source, closed) => this.sinkOf(source, closed),
        closed: (reason) => sink.closed(reason),
        grown: this.shareSoon,
        dropped: (source) => this.dropped(source),
      },
      setup.matches ?? (() => false),
    );
  }

  /** `addFeeds` adds the topics that it starts with. */
  async open(addFeeds: () => Promise<unknown>): Promise<this> {
    try {
      await addFeeds();
    } catch (error) {
      this.abandon();
      throw error;
    }
    this.isOpen = true;
    this.reportEnd();
    return this;
  }

  grant(permits: number): void {
    this.permits += permits;
    this.shareSoon();
  }

  resume(): void {
    this.shareSoon();
  }

  check(source: Source): void {
    this.feeds.find(source);
  }

  ack(id: Placed<EntryId>, unacked?: BatchMask): void {
    this.feeds.find(id)?.ack(id, unacked);
  }

  ackThrough(id: Placed<EntryId>, unacked?: BatchMask): void {
    this.feeds.find(id)?.ackThrough(id, unacked);
  }

  flushAcks(): Promise<void> {
    return this.feeds.onEach(this.feeds.all, (consumer) => consumer.flushAcks());
  }

  redeliver(ids: readonly Placed<EntryId>[]): void {
    for (const [consumer, own] of this.feeds.group(ids)) consumer.redeliver(own);
  }

  giveBack(ids: readonly Placed<EntryId>[]): void {
    for (const [consumer, own] of this.feeds.group(ids)) consumer.giveBack(own);
  }

  async seek(target: SeekTarget): Promise<void> {
    const { feeds } = this;
    if (isEntryId(target.position)) await feeds.find(target.position)?.seek(target);
    else await feeds.onEach(feeds.all, (consumer) => consumer.seek(target));
  }

  async unsubscribe(force: boolean): Promise<void> {
    // Other consumers are on every partition, so the first one refuses before anything is deleted.
    const [first, ...rest] = this.feeds.all;
    await first?.unsubscribe(force);
    try {
      await this.feeds.onEach(rest, (consumer) => consumer.unsubscribe(force));
    } catch (error) {
      this.sink.closed(GemingaError.from(error));
      throw error;
    }
  }

  close(): Promise<void> {
    this.stash.close();
    this.takeSurplus();
    return this.feeds.close();
  }

  abandon(): void {
    this.stash.close();
    this.takeSurplus();
    this.feeds.abandon();
  }

  private get isWanted(): boolean {
    return this.permits > 0 && this.sink.writable;
  }

  private sinkOf(source: Source, closed: SubscriberSink['closed']): SubscriberSink {
    const { topic, partition } = source;
    const isWritable = (): boolean => this.isWanted && this.surplus.isEmpty();
    return {
      get writable() {
        return isWritable();
      },
      deliver: (delivery) => {
        if (isWritable()) this.pass({ ...delivery, topic, partition });
        else this.keep({ ...delivery, topic, partition });
        this.shareSoon();
      },
      activeChanged: (isActive) => {
        if (isActive) this.activeIn.add(source);
        else this.activeIn.delete(source);
        this.reportActive();
      },
      moved: () => {
        this.endedIn.delete(source);
        this.voidSurplus((parcel) => isSameSource(parcel, source));
        this.sink.moved(source);
      },
      reachedEnd: () => {
        this.endedIn.add(source);
        this.reportEnd();
      },
      closed,
    };
  }

  private pass(parcel: Parcel): void {
    this.permits -= permitsFor(parcel);
    this.sink.deliver(parcel);
  }

  private keep(parcel: Parcel): void {
    // The call has ended, and the owner takes it back.
    if (this.stash.isClosed) return;
    this.surplus.push(parcel);
    this.stash.hold(this.stash.bytes + parcel.entry.length);
    if (this.stash.bytes >= SURPLUS_BYTES) for (const consumer of this.feeds.all) consumer.suspend();
    // In the other modes, nobody else could have it.
    if (this.setup.mode !== 'shared') return;
    this.surplusTimer ??= this.setup.clock.after(SURPLUS_MS_MAX, () => this.giveBack(this.takeSurplus()));
  }

  private takeSurplus(): Parcel[] {
    const surplus = this.surplus.toArray();
    this.surplus.clear();
    this.stash.hold(0);
    this.surplusTimer?.cancel();
    this.surplusTimer = undefined;
    return surplus;
  }

  private voidSurplus(isVoid: (parcel: Parcel) => boolean): void {
    const kept = this.surplus.toArray().filter((parcel) => !isVoid(parcel));
    this.surplus = new Denque(kept);
    this.stash.hold(kept.reduce((bytes, { entry }) => bytes + entry.length, 0));
    this.shareSoon();
  }

  private share(): void {
    for (let next; this.isWanted && (next = this.surplus.shift());) {
      this.stash.hold(this.stash.bytes - next.entry.length);
      this.stash.progressed();
      this.pass(next);
    }
    const { all } = this.feeds;
    if (!this.isWanted || all.length === 0) return;
    const share = Math.ceil(this.permits / all.length);
    for (const consumer of rotated(all, this.turn++)) {
      if (consumer.permits < share) consumer.grant(share - consumer.permits);
      consumer.resume();
    }
  }

  private dropped(gone: Source): void {
    const { topic } = gone;
    this.voidSurplus((parcel) => parcel.topic === topic);
    for (const sources of [this.activeIn, this.endedIn])
      for (const source of sources) if (source.topic === topic) sources.delete(source);
    this.sink.dropped?.(gone);
    if (this.isActive) this.reportActive();
  }

  private reportActive(): void {
    const isActiveInAny = this.activeIn.size > 0;
    if (isActiveInAny !== this.isActive) this.sink.activeChanged(isActiveInAny);
    this.isActive = isActiveInAny;
  }

  /** A pattern has no end, since another topic may come to match. */
  private reportEnd(): void {
    const hasEnded = this.isOpen && !this.setup.matches && this.endedIn.size === this.feeds.all.length;
    if (hasEnded) this.sink.reachedEnd();
  }
}
