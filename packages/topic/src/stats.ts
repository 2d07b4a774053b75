import type { AccessMode, ClientInfo, EntryId, HashRange, SubscriptionMode } from './api.ts';
import type { ReplicationStats } from './geo/api.ts';
import type { Link } from './topic-record.ts';

/** Totals count from when the topic was loaded. Rates are of the last few seconds. */
export interface Traffic {
  readonly messages: number;
  readonly bytes: number;
  readonly messagesPerSecond: number;
  readonly bytesPerSecond: number;
}

export interface TopicStats {
  readonly published: Traffic;
  readonly delivered: Traffic;
  /** Oldest first. The last may be open. */
  readonly ledgers: readonly LedgerStats[];
  readonly producers: readonly ProducerStats[];
  /** Those that wait for exclusive access. */
  readonly waitingProducers: number;
  /** Undefined until a producer has had exclusive access. */
  readonly producerEpoch: number | undefined;
  readonly subscriptions: readonly SubscriptionStats[];
  readonly replication: readonly ReplicationStats[];
  readonly isTerminated: boolean;
  readonly isDeduplicating: boolean;
  /** Entries that were not stored again. */
  readonly duplicates: number;
  /** Entries that are not yet due. */
  readonly delayedEntries: number;
  /** A backlog quota keeps producers out. */
  readonly isOverQuota: boolean;
  /** The policy on inactive topics says to delete it. */
  readonly isInactive: boolean;
  readonly compaction: CompactionStats;
}

export interface LedgerStats extends Link {
  /** Why it is not deleted. Empty if it is about to be. */
  readonly heldBy: readonly Hold[];
}

export type Hold =
  | { readonly kind: 'open' | 'retention' | 'compaction' | 'no_subscription' | 'offload' | 'table' }
  | { readonly kind: 'subscription' | 'replication'; readonly name: string };

export interface CompactionStats {
  /** Of the last run since the topic was loaded. */
  readonly state: 'not_run' | 'running' | 'succeeded' | 'failed';
  readonly error: string | undefined;
  /** Of that run, in reads of entries. */
  readonly progress: { readonly readsDone: number; readonly readsTotal: number } | undefined;
  /** Undefined unless it has ever been compacted. */
  readonly ledger:
    { readonly ledgerId: number; readonly entries: number; readonly bytes: number } | undefined;
}

export interface ProducerStats extends ClientInfo {
  readonly name: string;
  readonly accessMode: AccessMode;
  readonly connectedAtMs: number;
  readonly published: Traffic;
}

export interface SubscriptionStats {
  readonly name: string;
  readonly durable: boolean;
  /** Undefined while it has no consumer. */
  readonly mode: SubscriptionMode | undefined;
  readonly properties: Readonly<Record<string, string>>;
  /** A batch counts once, as in Pulsar's `msgBacklog`. */
  readonly backlogEntries: number;
  /** Within a ledger that is partly acknowledged, entries count at its average size. */
  readonly backlogBytes: number;
  /** Those of the backlog that are not yet due. */
  readonly delayedEntries: number;
  /** Both its ids are -1 if there is none. */
  readonly ackedThrough: EntryId;
  /** Separate stretches of acknowledged entries after that. */
  readonly ackedRanges: number;
  /** Entries since the topic was loaded: removed by TTL or a quota, or missed on a non-persistent topic. */
  readonly droppedEntries: number;
  readonly redeliveredEntries: number;
  readonly isReplicated: boolean;
  /** The peers that last said that they have it too, as a replicated one. */
  readonly replicatedTo: readonly string[];
  /** It is at its limit of unacknowledged messages. */
  readonly isBlocked: boolean;
  readonly delivered: Traffic;
  readonly consumers: readonly ConsumerStats[];
}

export interface ConsumerStats extends ClientInfo {
  readonly name: string | undefined;
  readonly connectedAtMs: number;
  readonly permits: number;
  readonly unackedEntries: number;
  /** In the two ordered modes, a batch counts once. */
  readonly unackedMessages: number;
  /** It is at its limit of those. */
  readonly isBlocked: boolean;
  /** False for a Failover consumer that stands by. */
  readonly isActive: boolean;
  readonly priority: number;
  /** Only for a sticky Key_Shared consumer. */
  readonly keyRanges: readonly HashRange[] | undefined;
  readonly delivered: Traffic;
}

/** Counts traffic, also into the meter of the whole that it is a part of. */
export class Meter {
  private messages = 0;
  private bytes = 0;
  private sampled = { messages: 0, bytes: 0, messagesPerSecond: 0, bytesPerSecond: 0 };

  constructor(private readonly whole?: Meter) {}

  get traffic(): Traffic {
    const { messagesPerSecond, bytesPerSecond } = this.sampled;
    return { messages: this.messages, bytes: this.bytes, messagesPerSecond, bytesPerSecond };
  }

  add(messages: number, bytes: number): void {
    this.messages += messages;
    this.bytes += bytes;
    // A loop, since a recursion is not inlined.
    for (let whole = this.whole; whole; whole = whole.whole) {
      whole.messages += messages;
      whole.bytes += bytes;
    }
  }

  /** Sets the rates from what was added in the `seconds` since the last sample. */
  sample(seconds: number): void {
    const { messages, bytes, sampled } = this;
    sampled.messagesPerSecond = (messages - sampled.messages) / seconds;
    sampled.bytesPerSecond = (bytes - sampled.bytes) / seconds;
    sampled.messages = messages;
    sampled.bytes = bytes;
  }
}
