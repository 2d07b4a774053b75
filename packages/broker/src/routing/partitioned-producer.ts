import { partitionKeyOf, partitionOfKey } from '@geminga/protocol';
import type { ByteBudget, Subscription } from '@geminga/runtime';
import Denque from 'denque';
import type { Publisher, PublisherListener } from './api.ts';
import type { PartitionCount } from './partition-set.ts';
import type { Route } from './route.ts';
import { type ProducerSetup, RoutedProducer } from './routed-producer.ts';

/** Whose turn it is to get an entry without a key. It outlives a call, which may bring only one. */
export interface Turn {
  next: number;
}

interface Partition {
  readonly index: number;
  readonly producer: RoutedProducer;
  /** Confirmations that wait for those of earlier entries, in other partitions. */
  readonly confirmed: Denque<{ readonly ledgerId: number; entryId: number; count: number }>;
}

/** Spreads entries over partitions, and reports their confirmations in the order of publishing. */
export class PartitionedProducer implements Publisher {
  readonly name: string;
  readonly budgets: readonly ByteBudget[];
  /** Opened when first needed, since a call may use only one of thousands. */
  private readonly partitions = new Map<number, Partition>();
  /** Where each entry went that has not been reported. */
  private readonly order = new Denque<Partition>();
  private readonly watch: Subscription;
  private count: number;

  constructor(
    count: PartitionCount,
    private readonly routeTo: (index: number) => Route,
    private readonly turn: Turn,
    private readonly setup: ProducerSetup,
    private readonly listener: PublisherListener,
  ) {
    this.name = setup.name;
    this.budgets = setup.budgets;
    this.count = count.initial;
    this.watch = count.watch((now) => (this.count = Math.max(this.count, now)));
  }

  /** Takes the name in every partition now, so that a conflict shows before anything is published. */
  async openAll(): Promise<this> {
    try {
      await Promise.all(Array.from({ length: this.count }, (_, index) => this.add(index).producer.open()));
      return this;
    } catch (error) {
      this.abandon();
      throw error;
    }
  }

  publish(entry: Buffer): void {
    const key = partitionKeyOf(entry);
    const index = key === undefined ? this.turn.next++ % this.count : partitionOfKey(key, this.count);
    let partition = this.partitions.get(index);
    if (!partition) {
      partition = this.add(index);
      partition.producer.openInBackground();
    }
    partition.producer.publish(entry);
    this.order.push(partition);
  }

  async close(): Promise<void> {
    this.watch.cancel();
    await Promise.all([...this.partitions.values()].map(({ producer }) => producer.close()));
  }

  abandon(): void {
    this.watch.cancel();
    for (const { producer } of this.partitions.values()) producer.abandon();
  }

  private add(index: number): Partition {
    const confirmed: Partition['confirmed'] = new Denque();
    const producer = new RoutedProducer(this.routeTo(index), this.setup, {
      confirmed: (ledgerId, entryId, count) => {
        confirmed.push({ ledgerId, entryId, count });
        this.report();
      },
      closed: (reason) => this.listener.closed(reason),
    });
    const partition = { index, producer, confirmed };
    this.partitions.set(index, partition);
    return partition;
  }

  private report(): void {
    for (let next, run; (next = this.order.peekFront()) && (run = next.confirmed.peekFront());) {
      this.order.shift();
      if (--run.count === 0) next.confirmed.shift();
      this.listener.confirmed(run.ledgerId, run.entryId++, 1, next.index);
    }
  }
}
