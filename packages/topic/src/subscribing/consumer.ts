import {
  type BatchMask,
  countUnacked,
  GemingaError,
  intersectMasks,
  MASK_BYTES_MAX,
  maskWithout,
  permitsFor,
} from '@geminga/protocol';
import type { Consumer, ConsumerRequest, ConsumerSink, EntryId, HashRange, LastMessage } from '../api.ts';
import { type AckedRun, isShared, type StartPosition, type SubscriptionMode } from '../api.ts';
import { HolderProbe } from '../holder-probe.ts';
import type { StoredEntry } from '../log/block.ts';
import { isAtLimit, type TopicScope } from '../scope.ts';
import { type ConsumerStats, Meter } from '../stats.ts';
import { type Addresses, addressesIn, BEFORE_EVERYTHING } from './addresses.ts';
import { statsOf } from './backlog.ts';
import { Holdings } from './holdings.ts';
import type { Session } from './session.ts';
import type { Attendee, Subscription } from './subscription.ts';

/** What a consumer needs of its topic. */
export interface ConsumerHost {
  readonly scope: TopicScope;
  flush(subscription: Subscription): Promise<void>;
  left(subscription: Subscription): void;
  unsubscribe(subscription: Subscription): Promise<void>;
  seek(subscription: Subscription, position: StartPosition, unacked: BatchMask | undefined): Promise<void>;
}

/** One consumer: it counts permits, and translates between public ids and its subscription's offsets. */
export class TopicConsumer implements Consumer, Attendee {
  readonly mode: SubscriptionMode;
  readonly seekCount: number;
  readonly name: string;
  readonly priority: number;
  readonly keyRanges: readonly HashRange[] | undefined;
  readonly held: Holdings;
  readonly meter: Meter;
  acks = 0;
  private isActive = true;
  private readonly addresses: Addresses;
  private readonly liveness: HolderProbe;
  private readonly connectedAtMs: number;
  private permits = 0;
  /** Stands for the size of the client's queue. */
  private largestGrant = 0;
  private hasReachedEnd = false;
  /** Why it is no longer on its subscription. */
  private gone: GemingaError | undefined;

  constructor(
    readonly request: ConsumerRequest,
    private readonly sink: ConsumerSink,
    private readonly subscription: Subscription,
    private readonly session: Session,
    private readonly host: ConsumerHost,
  ) {
    this.mode = request.mode;
    this.seekCount = subscription.cursor.details.seekCount;
    this.name = request.consumerName ?? '';
    this.priority = request.priority ?? 0;
    this.keyRanges = request.keyRanges;
    this.held = new Holdings(isShared(this.mode) ? session : undefined, subscription);
    this.meter = new Meter(subscription.meter);
    this.addresses = addressesIn(host.scope, session.view);
    this.liveness = new HolderProbe(sink);
    this.connectedAtMs = host.scope.context.clock.now();
  }

  get ready(): boolean {
    return this.permits > 0 && !this.gone && this.sink.writable && !this.isBlocked;
  }

  get isAttached(): boolean {
    return !this.gone;
  }

  describe(): ConsumerStats {
    const { request, connectedAtMs, permits, isBlocked, isActive, priority, keyRanges, held } = this;
    const unackedEntries = held.entries;
    return {
      ...request.client,
      name: request.consumerName,
      ...{ connectedAtMs, permits, isBlocked, isActive, priority, keyRanges, unackedEntries },
      unackedMessages: isShared(this.mode) ? held.messages : unackedEntries,
      delivered: this.meter.traffic,
    };
  }

  stats(): ReturnType<Consumer['stats']> {
    return { consumer: this.describe(), subscription: statsOf(this.subscription, this.host.scope) };
  }

  send(stored: StoredEntry): void {
    const { offset, ledgerId, entryId, entry, messageCount } = stored;
    const { cursor } = this.subscription;
    const unacked = fitMask(cursor.unackedOf(offset), messageCount);
    const redeliveryCount = cursor.redeliveryCountOf(offset);
    const delivery = { ledgerId, entryId, entry, messageCount, redeliveryCount, unacked };
    const cost = permitsFor(delivery);
    this.permits -= cost;
    this.held.add(stored, cost);
    this.meter.add(messageCount, entry.length);
    this.session.sent(cost, entry.length);
    this.session.timer.sent(stored, redeliveryCount);
    this.sink.deliver(delivery);
  }

  activeChanged(active: boolean): void {
    this.isActive = active;
    if (this.mode === 'failover') this.sink.activeChanged(active);
  }

  reachedEnd(): void {
    if (this.hasReachedEnd) return;
    this.hasReachedEnd = true;
    this.sink.reachedEnd?.();
  }

  end(reason: GemingaError): void {
    this.markGone(reason);
    this.sink.closed(reason);
  }

  probe(): Promise<void> {
    return this.liveness.ask();
  }

  grant(permits: number): void {
    this.permits += permits;
    if (permits > this.largestGrant) this.largestGrant = permits;
    this.resume();
  }

  refund(id: EntryId): void {
    const offset = this.addresses.offsetOf(id);
    if (offset === undefined || !this.held.covers(offset, offset + 1)) return;
    const repay = (stored?: StoredEntry): void => {
      // Some clients have given all of them back, so this never fills more than their queue.
      const owed = Math.min((stored?.messageCount ?? Infinity) - 1, this.largestGrant - this.permits);
      if (owed <= 0) return;
      this.permits += owed;
      this.resume();
    };
    this.host.scope.reader.probe(offset).then(repay, () => repay());
  }

  resume(): void {
    if (!this.gone) this.subscription.offer(this);
  }

  ack(id: EntryId, unacked?: BatchMask): void {
    if (this.gone) return;
    this.settleEntry(id, unacked);
    this.subscription.dispatch();
  }

  ackRuns(runs: readonly AckedRun[]): void {
    if (this.gone) return;
    for (const run of runs) {
      if (run.count === 1) this.settleEntry(run, run.unacked);
      else this.settleRun(run);
    }
    this.subscription.dispatch();
  }

  ackThrough(id: EntryId, unacked?: BatchMask): void {
    if (isShared(this.mode)) {
      throw new GemingaError(
        'NotAllowed',
        `a subscription in ${this.mode} mode takes no cumulative acknowledgement`,
      );
    }
    if (this.gone || this.host.scope.chain.isAhead(id)) return;
    const offset = this.addresses.offsetOf(id);
    const last = offset ?? this.addresses.offsetFrom(id) - 1;
    const { floor } = this.subscription.cursor;
    if (floor > last) return;
    this.subscription.settle(floor, last, offset === undefined ? undefined : unacked, this);
    this.subscription.dispatch();
  }

  async flushAcks(): Promise<void> {
    // Acknowledgements that came after the end were dropped, so they must get no receipt.
    if (this.gone) throw this.gone;
    await this.host.flush(this.subscription);
  }

  redeliver(ids: readonly EntryId[]): void {
    if (!this.gone) this.subscription.redeliver(this, this.offsetsOf(ids));
  }

  giveBack(ids: readonly EntryId[]): void {
    if (!this.gone) this.subscription.redeliver(this, this.offsetsOf(ids), false);
  }

  redeliverAll(): void {
    if (!this.gone) this.subscription.redeliver(this);
  }

  ackedThrough(): EntryId {
    return this.addresses.idBefore(this.subscription.cursor.floor) ?? BEFORE_EVERYTHING;
  }

  async lastMessage(): Promise<LastMessage | undefined> {
    const { chain, reader } = this.host.scope;
    const { view, horizon } = this.session;
    return view && horizon >= chain.end ? view.lastMessage() : reader.lastMessage();
  }

  async seek(position: StartPosition, unacked?: BatchMask): Promise<void> {
    if (this.gone) throw this.gone;
    await this.host.seek(this.subscription, position, unacked);
  }

  async unsubscribe(force = false): Promise<void> {
    if (this.gone) throw this.gone;
    const others = this.subscription.attendees.size - 1;
    if (others > 0 && !force)
      throw new GemingaError(
        'ConsumerBusy',
        `cannot unsubscribe while other consumers are connected (${others})`,
      );
    this.subscription.attendees.delete(this);
    this.markGone(closedByUser());
    await this.host.unsubscribe(this.subscription);
  }

  async close(hasVanished = false): Promise<void> {
    if (!this.gone) {
      this.markGone(closedByUser());
      this.subscription.leave(this, hasVanished && this.host.scope.policies.redeliveryCountOnDisconnect);
      this.host.left(this.subscription);
    }
    await this.host.flush(this.subscription);
  }

  private get isBlocked(): boolean {
    return isAtLimit(this.held.messages, this.host.scope.policies.maxUnackedMessagesPerConsumer);
  }

  private markGone(reason: GemingaError): void {
    this.gone = reason;
    this.host.scope.quota?.seating?.left(this, reason.retryable);
    this.liveness.holderLeft();
  }

  private offsetsOf(ids: readonly EntryId[]): number[] {
    return ids.map((id) => this.addresses.offsetOf(id)).filter((offset) => offset !== undefined);
  }

  private settleEntry(id: EntryId, unacked: BatchMask | undefined): void {
    const offset = this.addresses.offsetOf(id);
    if (offset === undefined || (unacked && !this.admitsMask(offset, unacked))) return;
    const earlier = this.held.earlierChunksOf(offset);
    if (earlier) for (const chunk of earlier) this.subscription.settle(chunk, chunk, undefined, this);
    this.subscription.settle(offset, offset, unacked, this);
  }

  /** A mask is taken on trust, and an id of a few bytes can claim one for the largest batch. */
  private admitsMask(offset: number, unacked: BatchMask): boolean {
    if (this.gone) return false;
    if (this.subscription.cursor.hasRoomFor(offset, unacked)) return true;
    const reason = `the masks of the subscription's large, partly acknowledged batches are at their limit of ${MASK_BYTES_MAX} bytes`;
    this.end(new GemingaError('NotAllowed', reason));
    this.subscription.leave(this, false);
    this.host.left(this.subscription);
    return false;
  }

  private settleRun({ ledgerId, entryId, count, unacked }: AckedRun): void {
    const { chain } = this.host.scope;
    const lastId = entryId + count - 1;
    const from = chain.offsetOf({ ledgerId, entryId });
    const last = chain.offsetOf({ ledgerId, entryId: lastId });
    if (from !== undefined && last !== undefined && !this.held.hasChunkedMessages)
      return this.subscription.settle(from, last, unacked, this);
    // By the count, since adding one to an id of 2^53 or more changes nothing.
    for (let index = 0; index < count; index++)
      this.settleEntry({ ledgerId, entryId: entryId + index }, index === count - 1 ? unacked : undefined);
  }
}

/**
 * A client that misstates a batch's size leaves bits for messages that do not exist. If only those are left,
 * the entry goes out whole, or it could never be acknowledged.
 */
function fitMask(mask: BatchMask | undefined, messageCount: number): BatchMask | undefined {
  const fitted = mask && intersectMasks(mask, maskWithout(0, -1, messageCount));
  return fitted && countUnacked(fitted) > 0 ? fitted : undefined;
}

function closedByUser(): GemingaError {
  return new GemingaError('Closed', 'the consumer is closed');
}
