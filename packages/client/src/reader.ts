import type { GemingaError } from '@geminga/protocol';
import { closedError, invalid } from './checks.ts';
import type { Cluster } from './cluster/cluster.ts';
import { MessageId, withoutPartition } from './message-id.ts';
import { PartitionReader, type Bookmark } from './partition-reader.ts';
import { Partitions } from './partitions.ts';
import { Receiver, type ReceiverOptions } from './receiver.ts';

type Ids = MessageId | readonly MessageId[];

export interface ReaderOptions extends ReceiverOptions {
  /**
   * The oldest message that the topic still has, the next one to be published, the message with an id,
   * or the one after it. The default is `earliest`. A partitioned topic takes a list, with at most one id for
   * each partition. Those without one start at the earliest.
   */
  readonly start?: 'earliest' | 'latest' | { readonly at: Ids } | { readonly after: Ids } | undefined;
}

type Start = 'latest' | { readonly field: keyof Bookmark; readonly ids: Ids };

/** Reads each partition in order, without a subscription. After a reconnect it goes on exactly where it was. */
export class Reader extends Receiver {
  private readonly partitions: Partitions<PartitionReader>;
  private readonly start: Start;
  private readonly firstBookmarks = new Map<number | undefined, Bookmark>();

  /** @internal */
  constructor(
    private readonly cluster: Cluster,
    options: ReaderOptions,
    private readonly onClosed: () => void,
  ) {
    super(options);
    this.start = toStart(options.start ?? 'earliest');
    this.partitions = new Partitions(cluster, options, (place) => {
      const bookmark = this.firstBookmarks.get(place.partition) ?? {};
      return new PartitionReader(place, bookmark, this.inbox, (error) => void this.end(error));
    });
  }

  /** 0 if the topic is not partitioned. */
  get partitionCount(): number {
    return this.partitions.count;
  }

  /** @internal */
  open(): Promise<void> {
    return this.partitions.open(async (signal) => {
      if (this.start !== 'latest') {
        this.mark(this.start.field, this.start.ids);
        return;
      }
      // Fixed as ids now, or a reconnect before the first message would skip what was published meanwhile.
      const ids = await this.cluster.lastMessageIds(this.topic, signal);
      this.mark(
        'startAfter',
        ids.filter(({ partition = -1 }) => partition < this.partitionCount),
      );
    });
  }

  /** Whether the topic has a message that `receive` has not returned yet. */
  async hasMessageAvailable(): Promise<boolean> {
    this.inbox.checkOpen();
    const lastIds = this.inbox.isEmpty ? await this.cluster.lastMessageIds(this.topic) : [];
    this.inbox.checkOpen();
    for (const { partition = -1 } of lastIds) this.partitions.growTo(partition + 1);
    return !this.inbox.isEmpty || lastIds.some((id) => this.partitions.at(id.partition).isBefore(id));
  }

  close(): Promise<void> {
    this.onClosed();
    return this.end(closedError('reader'));
  }

  private end(reason: GemingaError): Promise<void> {
    this.inbox.end(reason);
    return this.partitions.close(reason);
  }

  private mark(field: keyof Bookmark, ids: Ids): void {
    if (ids instanceof MessageId && this.partitionCount > 0) {
      throw invalid(
        `the start in ${this.topic}`,
        'a list of ids, as the topic is partitioned',
        ids.toString(),
      );
    }
    for (const given of [ids].flat()) {
      const id = this.partitions.own(given);
      if (this.firstBookmarks.has(id.partition)) {
        throw invalid('start', 'at most one id for each partition', [ids].flat().join(', '));
      }
      this.firstBookmarks.set(id.partition, { [field]: withoutPartition(id) });
    }
  }
}

function toStart(start: unknown): Start {
  if (start === 'latest') return start;
  if (start === 'earliest') return { field: 'startAt', ids: [] };
  const { at, after } = Object(start) as { at?: unknown; after?: unknown };
  if (areIds(at) && after === undefined) return { field: 'startAt', ids: at };
  if (areIds(after) && at === undefined) return { field: 'startAfter', ids: after };
  throw invalid('start', "'earliest', 'latest', { at: MessageId } or { after: MessageId }", start);
}

function areIds(value: unknown): value is Ids {
  return [value].flat().every((id) => id instanceof MessageId);
}
