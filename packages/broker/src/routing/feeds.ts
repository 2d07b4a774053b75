import { GemingaError, quote } from '@geminga/protocol';
import { allFinished } from '@geminga/runtime';
import type { EntryId } from '@geminga/topic';
import type { Handle, Placed, Source, SubscriberSink } from './api.ts';
import { type PartitionCount, PartitionSet } from './partition-set.ts';
import type { Route } from './route.ts';
import { type ConsumerSetup, RoutedConsumer } from './routed-consumer.ts';

const WHOLE: PartitionCount = { initial: 1, watch: () => ({ cancel: () => undefined }) };

/** One topic of a call. */
export interface FeedRequest {
  /** What its ids carry as their topic. */
  readonly topic: string | undefined;
  /** Undefined if it is not partitioned. */
  readonly count: PartitionCount | undefined;
  readonly routeTo: (index: number) => Route;
  readonly setup: ConsumerSetup;
  /** With this, the topic's deletion does not end the call. */
  readonly deleted?: (() => void) | undefined;
}

interface Feed {
  readonly isPartitioned: boolean;
  readonly mayBeDeleted: boolean;
  readonly partitions: PartitionSet<RoutedConsumer>;
}

export interface FeedsOwner {
  sinkOf(source: Source, closed: SubscriberSink['closed']): SubscriberSink;
  closed(reason: GemingaError): void;
  grown(): void;
  dropped(source: Source): void;
}

/** The consumers of one call, for each partition of each of its topics. */
export class Feeds implements Handle {
  private readonly feeds = new Map<string | undefined, Feed>();
  private flattened: RoutedConsumer[] | undefined;
  private isClosed = false;

  /** @param mayHaveHad Whether a topic that is not here can be one that was deleted. */
  constructor(
    private readonly owner: FeedsOwner,
    private readonly mayHaveHad: (topic: string) => boolean,
  ) {}

  get all(): readonly RoutedConsumer[] {
    return (this.flattened ??= [...this.feeds.values()].flatMap(({ partitions }) => partitions.all));
  }

  has(topic: string): boolean {
    return this.feeds.has(topic);
  }

  async add({ topic, count, routeTo, setup, deleted }: FeedRequest): Promise<void> {
    if (this.isClosed) throw new GemingaError('Closed', 'the call has ended');
    const later: ConsumerSetup = { ...setup, request: { ...setup.request, start: 'earliest' } };
    const closed = (reason: GemingaError): void => {
      if (!deleted || reason.code !== 'TopicNotFound') return this.owner.closed(reason);
      this.drop(topic, feed);
      deleted();
    };
    const partitions = new PartitionSet(count ?? WHOLE, (index) => {
      const sink = this.owner.sinkOf({ topic, partition: count && index }, closed);
      const own = index < (count ?? WHOLE).initial ? setup : later;
      return new RoutedConsumer(routeTo(index), own, sink);
    });
    const feed: Feed = {
      isPartitioned: count !== undefined,
      mayBeDeleted: deleted !== undefined,
      partitions,
    };
    this.feeds.set(topic, feed);
    this.grown();
    try {
      await partitions.open();
    } catch (error) {
      this.drop(topic, feed);
      throw error;
    }
    partitions.follow(() => this.grown());
  }

  /** Undefined if its topic has been deleted. Throws if the id cannot be from this call. */
  find({ topic, partition }: Source): RoutedConsumer | undefined {
    const feed = this.feeds.get(topic);
    const found = feed?.partitions.all[feed.isPartitioned ? (partition ?? Infinity) : 0];
    // A topic can also be made again with fewer partitions.
    if (found ?? (topic !== undefined && this.mayHaveHad(topic))) return found;
    if (!feed) {
      throw foreignId(
        `an id names ${topic === undefined ? 'no topic' : `the foreign topic ${quote(topic)}`}`,
      );
    }
    const { length } = feed.partitions.all;
    throw foreignId(`the topic has ${length} partitions, and an id names ${partition ?? 'none'}`);
  }

  group(ids: readonly Placed<EntryId>[]): Map<RoutedConsumer, EntryId[]> {
    const groups = new Map<RoutedConsumer, EntryId[]>();
    for (const id of ids) {
      const consumer = this.find(id);
      if (!consumer) continue;
      const group = groups.get(consumer) ?? [];
      group.push(id);
      groups.set(consumer, group);
    }
    return groups;
  }

  /** Does `work` on each. It need not succeed on one that is dropped meanwhile. */
  async onEach(
    consumers: readonly RoutedConsumer[],
    work: (consumer: RoutedConsumer) => Promise<void>,
  ): Promise<void> {
    await Promise.all(
      consumers.map((consumer) =>
        work(consumer).catch((error: unknown) => {
          const feed = [...this.feeds.values()].find(({ partitions }) => partitions.all.includes(consumer));
          // One that is still opening is dropped only a moment after it has failed.
          const isDeleted = feed?.mayBeDeleted && GemingaError.from(error).code === 'TopicNotFound';
          if (feed && !isDeleted) throw error;
        }),
      ),
    );
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await allFinished([...this.feeds.values()].map(({ partitions }) => partitions.close()));
  }

  abandon(): void {
    this.isClosed = true;
    for (const { partitions } of this.feeds.values()) partitions.abandon();
  }

  private grown(): void {
    this.flattened = undefined;
    this.owner.grown();
  }

  private drop(topic: string | undefined, feed: Feed): void {
    if (this.feeds.get(topic) !== feed) return;
    feed.partitions.abandon();
    this.feeds.delete(topic);
    this.flattened = undefined;
    for (const index of feed.partitions.all.keys())
      this.owner.dropped({ topic, partition: feed.isPartitioned ? index : undefined });
  }
}

function foreignId(reason: string): GemingaError {
  return new GemingaError('InvalidArgument', `${reason}; pass ids back as they were delivered`);
}
