import {
  type BatchMask,
  countUnacked,
  GemingaError,
  intersectMasks,
  maskWithout,
  notImplemented,
  permitsFor,
} from '@geminga/protocol';
import type { Consumer, ConsumerSink, EntryId, LastMessage, SubscriptionMode } from './api.ts';
import { HolderProbe } from './holder-probe.ts';
import type { StoredEntry } from './log/block.ts';
import type { Chain } from './log/chain.ts';
import { OffsetSet } from './offset-set.ts';
import { type ConsumerStats, Meter } from './stats.ts';
import type { Attendee, Subscription } from './subscription.ts';

/** What a consumer needs of its topic. */
export interface ConsumerHost {
  readonly chain: Pick<Chain, 'offsetOf' | 'offsetFrom' | 'isAhead' | 'idBefore'>;
  acked(subscription: Subscription): void;
  flush(subscription: Subscription): Promise<void>;
  left(subscription: Subscription): void;
  unsubscribe(subscription: Subscription): Promise<void>;
  seek(subscription: Subscription, id: EntryId, unacked: BatchMask | undefined): void;
  lastMessage(): Promise<LastMessage | undefined>;
}

const BEFORE_EVERYTHING: EntryId = { ledgerId: -1, entryId: -1 };

/** One consumer: it counts permits, and translates between public ids and its subscription's offsets. */
export class TopicConsumer implements Consumer, Attendee {
  held = new OffsetSet();
  readonly meter: Meter;
  private readonly liveness: HolderProbe;
  private permits = 0;
  /** Why it is no longer on its subscription. */
  private gone: GemingaError | undefined;

  constructor(
    private readonly name: string | undefined,
    readonly mode: SubscriptionMode,
    private readonly sink: ConsumerSink,
    private readonly subscription: Subscription,
    private readonly host: ConsumerHost,
  ) {
    this.meter = new Meter(subscription.meter);
    this.liveness = new HolderProbe(sink);
  }

  get stats(): ConsumerStats {
    const { name, permits, held, meter } = this;
    return { name, permits, unackedEntries: held.size, delivered: meter.traffic };
  }

  get ready(): boolean {
    return this.permits > 0 && !this.gone && this.sink.writable;
  }

  send({ offset, ledgerId, entryId, entry, messageCount }: StoredEntry): void {
    const unacked = fitMask(this.subscription.cursor.unackedOf(offset), messageCount);
    const redeliveryCount = this.subscription.redeliveryCountOf(offset);
    const delivery = { ledgerId, entryId, entry, messageCount, redeliveryCount, unacked };
    this.permits -= permitsFor(delivery);
    this.held.add(offset);
    this.meter.add(messageCount, entry.length);
    this.sink.deliver(delivery);
  }

  activeChanged(active: boolean): void {
    if (this.mode === 'failover') this.sink.activeChanged(active);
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
    this.resume();
  }

  resume(): void {
    if (!this.gone) this.subscription.offer(this);
  }

  ack(id: EntryId, unacked?: BatchMask): void {
    const offset = this.host.chain.offsetOf(id);
    if (offset !== undefined) this.ackRange(offset, offset, unacked);
  }

  ackThrough(id: EntryId, unacked?: BatchMask): void {
    if (this.mode === 'shared' || this.mode === 'key_shared') {
      throw new GemingaError(
        'NotAllowed',
        `a subscription in ${this.mode} mode takes no cumulative acknowledgement`,
      );
    }
    const { chain } = this.host;
    if (chain.isAhead(id)) return;
    const offset = chain.offsetOf(id);
    const last = offset ?? chain.offsetFrom(id) - 1;
    const { floor } = this.subscription.cursor;
    if (floor <= last) this.ackRange(floor, last, offset === undefined ? undefined : unacked);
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
    return this.host.chain.idBefore(this.subscription.cursor.floor) ?? BEFORE_EVERYTHING;
  }

  lastMessage(): Promise<LastMessage | undefined> {
    return this.host.lastMessage();
  }

  seek(id: EntryId, unacked?: BatchMask): void {
    if (this.gone) throw this.gone;
    if (this.subscription.durable) throw notImplemented('seeking a durable subscription');
    this.host.seek(this.subscription, id, unacked);
  }

  async unsubscribe(force = false): Promise<void> {
    if (this.gone) throw this.gone;
    const others = this.subscription.attendees.size - 1;
    if (others > 0 && !force) {
      throw new GemingaError(
        'ConsumerBusy',
        `cannot unsubscribe while other consumers are connected (${others})`,
      );
    }
    this.subscription.attendees.delete(this);
    this.markGone(closedByUser());
    await this.host.unsubscribe(this.subscription);
  }

  async close(): Promise<void> {
    if (!this.gone) {
      this.markGone(closedByUser());
      this.subscription.leave(this);
      this.host.left(this.subscription);
    }
    await this.host.flush(this.subscription);
  }

  private markGone(reason: GemingaError): void {
    this.gone = reason;
    this.liveness.holderLeft();
  }

  private offsetsOf(ids: readonly EntryId[]): number[] {
    return ids.map((id) => this.host.chain.offsetOf(id)).filter((offset) => offset !== undefined);
  }

  private ackRange(from: number, last: number, unacked: BatchMask | undefined): void {
    if (this.gone) return;
    this.subscription.ack(this, from, last, unacked);
    this.host.acked(this.subscription);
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
