import { type BatchMask, GemingaError, permitsFor } from '@geminga/protocol';
import { type ByteBudget, type Clock, oncePerTurn, rotated, type Timer } from '@geminga/runtime';
import type { Delivery, EntryId } from '@geminga/topic';
import Denque from 'denque';
import type { Placed, Subscriber, SubscriberSink } from './api.ts';
import { type PartitionCount, PartitionSet } from './partition-set.ts';
import type { Route } from './route.ts';
import { type ConsumerSetup, RoutedConsumer } from './routed-consumer.ts';

/** How long a Shared subscription's other consumers can be kept from what this one has no permit for. */
const SURPLUS_MS_MAX = 100;

/**
 * One consumer of all partitions. Nobody knows which will have a message next, so each is lent a share of the
 * client's permits, and the client is charged only for what it gets. A partition at this broker stops when the
 * permits are spent. Others may have more on the way, and that surplus waits here.
 */
export class PartitionedConsumer implements Subscriber {
  readonly budgets: readonly ByteBudget[];
  private readonly partitions: PartitionSet<RoutedConsumer>;
  private readonly surplus = new Denque<Placed<Delivery>>();
  private readonly activeIn = new Set<number>();
  private readonly shareSoon: () => void;
  private isActive: boolean | undefined;
  private permits = 0;
  private turn = 0;
  private surplusTimer: Timer | undefined;

  constructor(
    count: PartitionCount,
    routeTo: (index: number) => Route,
    private readonly setup: ConsumerSetup,
    private readonly sink: SubscriberSink,
    private readonly clock: Clock,
  ) {
    this.budgets = [setup.ackBudget];
    this.shareSoon = oncePerTurn(clock, () => this.share());
    const later: ConsumerSetup = { ...setup, request: { ...setup.request, start: 'earliest' } };
    this.partitions = new PartitionSet(
      count,
      (index) =>
        new RoutedConsumer(routeTo(index), index < count.initial ? setup : later, this.sinkOf(index)),
    );
  }

  async open(): Promise<this> {
    await this.partitions.open();
    this.partitions.follow(this.shareSoon);
    return this;
  }

  grant(permits: number): void {
    this.permits += permits;
    this.shareSoon();
  }

  resume(): void {
    this.shareSoon();
  }

  ack(id: Placed<EntryId>, unacked?: BatchMask): void {
    this.partitionOf(id).ack(id, unacked);
  }

  ackThrough(id: Placed<EntryId>, unacked?: BatchMask): void {
    this.partitionOf(id).ackThrough(id, unacked);
  }

  async flushAcks(): Promise<void> {
    await Promise.all(this.partitions.all.map((partition) => partition.flushAcks()));
  }

  redeliver(ids: readonly Placed<EntryId>[]): void {
    for (const [partition, own] of this.group(ids)) partition.redeliver(own);
  }

  async unsubscribe(force: boolean): Promise<void> {
    // Other consumers are on every partition, so the first one refuses before anything is deleted.
    const [first, ...rest] = this.partitions.all;
    await first?.unsubscribe(force);
    try {
      await Promise.all(rest.map((partition) => partition.unsubscribe(force)));
    } catch (error) {
      this.sink.closed(GemingaError.from(error));
      throw error;
    }
  }

  close(): Promise<void> {
    this.dropSurplus();
    return this.partitions.close();
  }

  abandon(): void {
    this.dropSurplus();
    this.partitions.abandon();
  }

  private get isWanted(): boolean {
    return this.permits > 0 && this.sink.writable;
  }

  private sinkOf(partition: number): SubscriberSink {
    const isWritable = (): boolean => this.isWanted && this.surplus.isEmpty();
    return {
      get writable() {
        return isWritable();
      },
      deliver: (delivery) => {
        if (isWritable()) this.pass({ ...delivery, partition });
        else this.keep({ ...delivery, partition });
        this.shareSoon();
      },
      activeChanged: (isActive) => this.activeChanged(partition, isActive),
      closed: (reason) => this.sink.closed(reason),
    };
  }

  private pass(delivery: Placed<Delivery>): void {
    this.permits -= permitsFor(delivery);
    this.sink.deliver(delivery);
  }

  private keep(delivery: Placed<Delivery>): void {
    this.surplus.push(delivery);
    // In the other modes, nobody else could have it.
    if (this.setup.request.mode !== 'shared') return;
    this.surplusTimer ??= this.clock.after(SURPLUS_MS_MAX, () => {
      const surplus = this.surplus.toArray();
      this.dropSurplus();
      for (const [partition, own] of this.group(surplus)) partition.giveBack(own);
    });
  }

  private dropSurplus(): void {
    this.surplus.clear();
    this.surplusTimer?.cancel();
    this.surplusTimer = undefined;
  }

  private share(): void {
    for (let next; this.isWanted && (next = this.surplus.shift());) this.pass(next);
    if (!this.isWanted) return;
    const { all } = this.partitions;
    const share = Math.ceil(this.permits / all.length);
    for (const partition of rotated(all, this.turn++)) {
      if (partition.permits < share) partition.grant(share - partition.permits);
      partition.resume();
    }
  }

  private activeChanged(partition: number, isActive: boolean): void {
    if (isActive) this.activeIn.add(partition);
    else this.activeIn.delete(partition);
    const isActiveInAny = this.activeIn.size > 0;
    if (isActiveInAny !== this.isActive) this.sink.activeChanged(isActiveInAny);
    this.isActive = isActiveInAny;
  }

  private group(ids: readonly Placed<EntryId>[]): Map<RoutedConsumer, EntryId[]> {
    const groups = new Map<RoutedConsumer, EntryId[]>();
    for (const id of ids) {
      const partition = this.partitionOf(id);
      const group = groups.get(partition) ?? [];
      group.push(id);
      groups.set(partition, group);
    }
    return groups;
  }

  private partitionOf({ partition }: Placed<EntryId>): RoutedConsumer {
    const { all } = this.partitions;
    const found = partition === undefined ? undefined : all[partition];
    if (found) return found;
    throw new GemingaError(
      'InvalidArgument',
      `the topic has ${all.length} partitions, and an id names ${partition ?? 'none'}; ` +
        'pass ids back as they were delivered',
    );
  }
}
