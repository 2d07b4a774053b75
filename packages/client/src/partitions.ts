import { parseTopicName, partitionName, partitionOf } from '@geminga/protocol';
import type { GemingaError, TopicName } from '@geminga/protocol';
import { allFinished } from './all-finished.ts';
import { checkCallback, invalid } from './checks.ts';
import type { Cluster } from './cluster/cluster.ts';
import type { Location } from './cluster/lookups.ts';
import { withoutPartition, type MessageId } from './message-id.ts';

/** What producers, consumers and readers all take. */
export interface TopicOptions {
  readonly topic: string;
  /**
   * Hears of each failure that is being retried once the handle is open, such as too few bookies, and the full
   * name of the topic or partition that had it. A topic's move is no failure.
   */
  readonly onRetry?: ((error: GemingaError, topic: string) => void) | undefined;
}

/** One partition of a handle's topic, or the whole of a topic that has none. */
export interface Place extends TopicOptions {
  readonly cluster: Cluster;
  /** The full name of the whole topic, where `topic` is that of the partition. */
  readonly parent: string;
  readonly partition: number | undefined;
  /** It was added after the handle had opened. */
  readonly isNew: boolean;
}

export interface Member {
  readonly call: {
    open(deadline: number, location: Location | undefined): Promise<void>;
    start(): void;
  };
  close(): Promise<void>;
}

export interface Opening {
  /** Whether policy may create a missing topic with partitions. True by default. */
  readonly mayCreate?: boolean;
  /** The others wait for the first partition, so that rivals for all of them cannot each get some. */
  readonly isFirstAhead?: boolean;
  /** Runs once the number of partitions is known. */
  readonly prepare?: (signal: AbortSignal) => Promise<void>;
}

/** A handle's calls: one for each partition of its topic, and further ones as the topic grows. */
export class Partitions<Each extends Member> {
  readonly members: Each[] = [];
  /** 0 if the topic is not partitioned. It then has one member. */
  count = 0;

  private readonly name: TopicName;
  private readonly onRetry: TopicOptions['onRetry'];
  private readonly closed = new AbortController();
  private unwatch: (() => void) | undefined;

  constructor(
    private readonly cluster: Cluster,
    { topic, onRetry }: TopicOptions,
    private readonly create: (place: Place) => Each,
  ) {
    this.name = parseTopicName(topic);
    this.onRetry = checkCallback('onRetry', onRetry);
  }

  /** Opens every partition, or none. */
  async open({ mayCreate = true, isFirstAhead = false, prepare }: Opening = {}): Promise<void> {
    const { cluster, name } = this;
    const { signal } = this.closed;
    let deadline = performance.now() + cluster.operationTimeoutMs;
    const location = await cluster.locate(name.full, signal, mayCreate);
    this.count = location.partitions;
    await prepare?.(signal);
    signal.throwIfAborted();

    if (this.count === 0) this.add(undefined, false);
    while (this.members.length < this.count) this.add(this.members.length, false);
    try {
      const known = this.count === 0 ? location : undefined;
      const calls = this.members.map(({ call }) => call);
      if (isFirstAhead) {
        await calls.shift()?.open(deadline, known);
        signal.throwIfAborted();
        deadline = performance.now() + cluster.operationTimeoutMs;
      }
      await Promise.all(calls.map((call) => call.open(deadline, known)));
      signal.throwIfAborted();
    } catch (error) {
      await Promise.allSettled(this.members.map((member) => member.close()));
      throw error;
    }
    if (this.count > 0) this.unwatch = cluster.growth.watch(name.full, (count) => this.growTo(count));
  }

  at(partition: number | undefined): Each {
    const member = this.members[partition ?? 0];
    if (member === undefined) throw invalid('the partition', `below ${this.count}`, partition);
    return member;
  }

  /** The id as this handle's own messages would have it. Throws for one that cannot be from its topic. */
  own(id: MessageId): MessageId {
    const { partition } = id;
    // A negative number would be written as some other entry's.
    if (id.isDuplicate || id.entryId < 0 || (id.batchIndex ?? 0) < 0)
      throw invalid('the message id', 'that of a stored message', id.toString());
    if (partition === undefined ? this.count === 0 : partition < this.count) return id;
    if (this.count === 0 && partition === partitionOf(this.name)?.index) return withoutPartition(id);
    const has = this.count === 0 ? 'no partitions' : `partitions 0 to ${this.count - 1}`;
    throw invalid('the message id', `from ${this.name.full}, which has ${has}`, id.toString());
  }

  /** The same for ids that say where partitions start, of which each has at most one. */
  ownEach(ids: readonly MessageId[]): MessageId[] {
    const owned = ids.map((id) => this.own(id));
    if (new Set(owned.map(({ partition }) => partition)).size === owned.length) return owned;
    throw invalid('the position', 'at most one id for each partition', ids.join(', '));
  }

  /** Takes in new partitions now, without waiting for the next check. */
  async refresh(): Promise<void> {
    if (this.count > 0)
      this.growTo((await this.cluster.locate(this.name.full, this.closed.signal)).partitions);
  }

  growTo(count: number): void {
    if (this.unwatch === undefined) return;
    for (; this.count < count; this.count++) this.add(this.count, true).call.start();
  }

  stopGrowing(): void {
    this.unwatch?.();
    this.unwatch = undefined;
  }

  /** The reason goes to `open`, if that is still waiting. */
  close(reason: GemingaError): Promise<void> {
    this.closed.abort(reason);
    this.stopGrowing();
    return allFinished(this.members.map((member) => member.close()));
  }

  private add(partition: number | undefined, isNew: boolean): Each {
    const { cluster, name, onRetry } = this;
    const topic = partition === undefined ? name.full : partitionName(name, partition).full;
    const member = this.create({ cluster, topic, parent: name.full, partition, isNew, onRetry });
    this.members.push(member);
    return member;
  }
}
