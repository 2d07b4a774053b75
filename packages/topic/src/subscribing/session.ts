import { GemingaError, partitionOf, quote } from '@geminga/protocol';
import { type ConsumerRequest, isShared, type SubscriptionMode } from '../api.ts';
import type { CompactedView } from '../compaction/api.ts';
import type { Cursor } from '../cursor/cursor.ts';
import { CursorBacklog, type Gate } from '../dispatch/cursor-backlog.ts';
import type { Backlog, Dispatcher } from '../dispatch/dispatcher.ts';
import { type AwaitedRead, EntrySource, type EntrySourceOwner } from '../dispatch/entry-source.ts';
import { KeySharedDispatcher } from '../dispatch/key-shared-dispatcher.ts';
import { SharedDispatcher } from '../dispatch/shared-dispatcher.ts';
import { SingleActiveDispatcher } from '../dispatch/single-active-dispatcher.ts';
import type { DispatchLimit } from '../inquiry/facts.ts';
import type { Block } from '../log/block.ts';
import { DeliveryTimer, type Timed } from '../metrics/delivery-timer.ts';
import type { OffsetSet } from '../offset-set.ts';
import type { Throttle } from '../quota/api.ts';
import type { RateLimit } from '../rate-limit.ts';
import { isAtLimit, type TopicScope } from '../scope.ts';
import { compactedViewOf } from '../tiering/upsert-view.ts';
import type { Tally } from './holdings.ts';

export interface SessionSetup {
  readonly scope: TopicScope;
  readonly cursor: Cursor;
  readonly ownRate: RateLimit;
  /** Shared with the topic's other subscriptions. */
  readonly topicRate: RateLimit;
  readonly owner: EntrySourceOwner & Timed;
}

/** What a subscription has only while it has consumers. The first of them sets the terms. */
export class Session implements Gate, Tally {
  readonly mode: SubscriptionMode;
  /** Undefined unless it reads compacted. */
  readonly view: CompactedView | undefined;
  /** It stays where it was at the start, or a tombstone could be compacted away just ahead of the consumer. */
  readonly horizon: number;
  readonly dispatcher: Dispatcher;
  readonly timer: DeliveryTimer;
  heldMessages = 0;
  sentEntries = 0;
  private readonly isSticky: boolean;
  private readonly source: EntrySource;
  private readonly backlog: CursorBacklog;
  private isClosed = false;
  private awaitsRate = false;
  private readonly resume = (): void => {
    this.awaitsRate = false;
    this.dispatch();
  };

  constructor(
    private readonly setup: SessionSetup,
    { mode, keyRanges, readCompacted = false }: ConsumerRequest,
  ) {
    const { scope, cursor, owner } = setup;
    this.mode = mode;
    this.timer = new DeliveryTimer(scope.context.totals, owner);
    this.isSticky = keyRanges !== undefined;
    this.view = readCompacted ? compactedViewOf(scope) : undefined;
    this.horizon = this.view?.horizonFrom?.(cursor.floor) ?? this.view?.horizon ?? 0;
    this.source = new EntrySource(scope, cursor, this.view, this.horizon, owner);
    const pending = isShared(mode) ? scope.delays.pending : undefined;
    this.backlog = new CursorBacklog(scope.chain, cursor, pending, this.source, this);
    this.dispatcher = dispatcherFor(mode, this.backlog, this.isSticky, scope);
  }

  get isBlocked(): boolean {
    return isAtLimit(this.heldMessages, this.setup.scope.policies.maxUnackedMessagesPerSubscription);
  }

  get isOpen(): boolean {
    const exhausted = this.exhaustedRate;
    if (exhausted) this.awaitRate(exhausted);
    return !exhausted && !this.isBlocked;
  }

  /** Below this it has nothing to send, unless a consumer gives something back. */
  get firstUnsent(): number {
    return this.dispatcher.hasWaiting ? this.setup.cursor.floor : this.backlog.firstUntaken;
  }

  get mayClose(): boolean {
    const { ownRate, topicRate, scope } = this.setup;
    return (
      ownRate.isOn ||
      topicRate.isOn ||
      this.quotaRate !== undefined ||
      scope.policies.maxUnackedMessagesPerSubscription > 0
    );
  }

  /** The rates that are used up, or that it still waits to be woken by. */
  get throttledBy(): DispatchLimit[] {
    const { ownRate, topicRate } = this.setup;
    const rates = { subscriptionDispatchRate: ownRate, dispatchRate: topicRate, quota: this.quotaRate };
    return (Object.keys(rates) as DispatchLimit[]).filter((name) => rates[name]?.holdsBack(this.resume));
  }

  get awaitedRead(): AwaitedRead | undefined {
    return this.source.awaited;
  }

  /** Throws unless another consumer can join on these terms. */
  checkTerms({ subscription, mode, keyRanges, readCompacted = false }: ConsumerRequest): void {
    const busy = (how: string): GemingaError =>
      new GemingaError('ConsumerBusy', `subscription ${quote(subscription)} is in use by a consumer ${how}`);
    if (this.mode === 'exclusive' || this.mode !== mode) throw busy(`in ${this.mode} mode`);
    if (this.isSticky !== (keyRanges !== undefined))
      throw busy(`${this.isSticky ? 'with' : 'without'} sticky ranges`);
    if ((this.view !== undefined) !== readCompacted)
      throw busy(`${readCompacted ? 'without' : 'with'} compacted reads`);
  }

  sent(messages: number, bytes: number): void {
    this.sentEntries++;
    this.setup.ownRate.spend(messages, bytes);
    this.setup.topicRate.spend(messages, bytes);
    this.quotaRate?.spend(messages, bytes);
  }

  cameDue(offsets: OffsetSet): void {
    this.backlog.cameDue(offsets);
    this.dispatch();
  }

  /** `confirmed` has just joined the log. It is served even if the cache had no room for it. */
  dispatch(confirmed?: Block): void {
    if (this.isClosed) return;
    if (confirmed) this.source.use(confirmed);
    this.dispatcher.dispatch();
    this.source.use(undefined);
    this.timer.endStretch();
  }

  /** Nothing more is sent. */
  close(): void {
    this.isClosed = true;
    this.source.close();
    this.setup.ownRate.forget(this.resume);
    this.setup.topicRate.forget(this.resume);
    this.quotaRate?.forget(this.resume);
  }

  private awaitRate(rate: Throttle): void {
    const reason = rate === this.quotaRate ? 'dispatch_quota' : 'dispatch_rate';
    if (!this.awaitsRate) this.setup.scope.context.totals.throttled[reason]++;
    this.awaitsRate = true;
    rate.whenAllowed(this.resume);
  }

  private get quotaRate(): Throttle | undefined {
    return this.setup.scope.quota?.terms.dispatch;
  }

  private get exhaustedRate(): Throttle | undefined {
    const { ownRate, topicRate } = this.setup;
    if (!ownRate.allows) return ownRate;
    if (!topicRate.allows) return topicRate;
    const { quotaRate } = this;
    return quotaRate?.allows === false ? quotaRate : undefined;
  }
}

function dispatcherFor(
  mode: SubscriptionMode,
  backlog: Backlog,
  isSticky: boolean,
  { name, context }: TopicScope,
): Dispatcher {
  switch (mode) {
    case 'exclusive':
    case 'failover':
      return new SingleActiveDispatcher(backlog, partitionOf(name)?.index);
    case 'shared':
      return new SharedDispatcher(backlog);
    case 'key_shared':
      return new KeySharedDispatcher(backlog, isSticky, context.clock);
  }
}
