import { GemingaError, type Uint64 } from '@geminga/protocol';
import type { ByteBudget, Subscription } from '@geminga/runtime';
import Denque from 'denque';
import type { Publisher, PublisherListener } from './api.ts';
import type { PartitionChoice } from './partition-choice.ts';
import type { PartitionCount } from './partition-set.ts';
import type { Route } from './route.ts';
import { checkCanTravel, type ProducerSetup, RoutedProducer } from './routed-producer.ts';

/** A run of confirmed entries, or what became of one that was not stored. */
type Fate = { readonly ledgerId: number; entryId: number; count: number } | 'duplicate' | GemingaError;

interface Partition {
  readonly index: number;
  readonly producer: RoutedProducer;
  /** They wait for those of earlier entries, in other partitions. */
  readonly fates: Denque<Fate>;
}

/** Spreads entries over partitions, and reports their fates in the order of publishing. */
export class PartitionedProducer implements Publisher {
  readonly name: string;
  readonly budgets: readonly ByteBudget[];
  lastSequenceId: Uint64 | undefined;
  epochs: readonly number[] = [];
  /** Opened when first needed, since a call may use only one of thousands. */
  private readonly partitions = new Map<number, Partition>();
  /** Where each entry went that has not been reported. */
  private readonly order = new Denque<Partition>();
  private readonly watch: Subscription;
  private count: number;
  private isHoldingAll = false;

  constructor(
    count: PartitionCount,
    private readonly routeTo: (index: number) => Route,
    private readonly choose: PartitionChoice,
    private readonly setup: ProducerSetup,
    private readonly listener: PublisherListener,
  ) {
    this.name = setup.request.name;
    this.budgets = setup.budgets;
    this.count = count.initial;
    this.watch = count.watch((now) => this.grow(now));
  }

  /** Takes the name in every partition now, so that a conflict shows before anything is published. */
  async openAll(): Promise<this> {
    const isExclusive = (this.setup.request.accessMode ?? 'shared') !== 'shared';
    const all = Array.from({ length: this.count }, (_, index) => this.add(index).producer);
    try {
      // Rivals meet at the first partition. Otherwise each could get some, and wait for the other's for ever.
      if (isExclusive) await all[0]?.open();
      await Promise.all(all.slice(isExclusive ? 1 : 0).map((producer) => producer.open()));
    } catch (error) {
      this.abandon();
      throw error;
    }
    for (const { lastSequenceId: id } of all)
      if (id !== undefined && id >= (this.lastSequenceId ?? 0)) this.lastSequenceId = id;
    this.epochs = all.flatMap(({ epochs }) => epochs);
    this.isHoldingAll = isExclusive;
    this.grow(this.count);
    return this;
  }

  publish(entry: Buffer): void {
    checkCanTravel(entry);
    const partition = this.partitionAt(this.choose(entry, this.count));
    this.order.push(partition);
    partition.producer.publish(entry);
  }

  async close(): Promise<void> {
    this.watch.cancel();
    await Promise.all([...this.partitions.values()].map(({ producer }) => producer.close()));
  }

  abandon(): void {
    this.watch.cancel();
    for (const { producer } of this.partitions.values()) producer.abandon();
  }

  private grow(count: number): void {
    this.count = Math.max(this.count, count);
    while (this.isHoldingAll && this.partitions.size < this.count) this.partitionAt(this.partitions.size);
  }

  private partitionAt(index: number): Partition {
    let partition = this.partitions.get(index);
    if (!partition) {
      partition = this.add(index);
      partition.producer.openInBackground();
    }
    return partition;
  }

  private add(index: number): Partition {
    const fates = new Denque<Fate>();
    const settle = (fate: Fate): void => {
      fates.push(fate);
      this.report();
    };
    const listener: PublisherListener = {
      confirmed: (ledgerId, entryId, count) => settle({ ledgerId, entryId, count }),
      duplicated: () => settle('duplicate'),
      refused: settle,
      queued: () => this.listener.queued(() => this.abandon()),
      closed: (reason) => this.listener.closed(reason),
    };
    const producer = new RoutedProducer(this.routeTo(index), this.setup, listener, index);
    const partition = { index, producer, fates };
    this.partitions.set(index, partition);
    return partition;
  }

  private report(): void {
    const { order, listener } = this;
    for (let next, fate; (next = order.peekFront()) && (fate = next.fates.peekFront());) {
      order.shift();
      if (fate === 'duplicate' || fate instanceof GemingaError || --fate.count === 0) next.fates.shift();
      if (fate === 'duplicate') listener.duplicated();
      else if (fate instanceof GemingaError) listener.refused(fate);
      else listener.confirmed(fate.ledgerId, fate.entryId++, 1, next.index);
    }
  }
}
