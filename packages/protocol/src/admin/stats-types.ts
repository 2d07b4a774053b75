import type { MessagePosition } from './message-types.ts';

/* The messages of geminga/v1/admin.proto that describe a topic's state. */

export interface TopicStatsResponse {
  readonly stats: TopicStats;
  readonly partitions: number;
  readonly perPartition: readonly TopicStats[];
}

export interface TopicStats {
  readonly topic: string;
  readonly broker?: string | undefined;
  readonly published: Traffic;
  readonly delivered: Traffic;
  readonly storedMessages: number;
  readonly storedBytes: number;
  readonly producers: readonly ProducerStats[];
  readonly subscriptions: readonly SubscriptionStats[];
  readonly backlogBytes: number;
  readonly waitingProducers: number;
  readonly producerEpoch?: number | undefined;
  readonly terminated: boolean;
  readonly deduplicating: boolean;
  readonly duplicates: number;
  readonly delayedEntries: number;
  readonly overQuota: boolean;
  readonly compaction: CompactionStats;
  readonly replication: readonly ReplicationStats[];
}

export interface ReplicationStats {
  readonly cluster: string;
  readonly connected: boolean;
  readonly backlogEntries: number;
  readonly backlogBytes: number;
  readonly delayMs: number;
  readonly droppedEntries: number;
  readonly error?: string | undefined;
  readonly sent: Traffic;
  readonly receiving: boolean;
  readonly received: Traffic;
}

export interface Traffic {
  readonly messages: number;
  readonly bytes: number;
  readonly messagesPerSecond: number;
  readonly bytesPerSecond: number;
}

export interface CompactionStats {
  readonly state: 'running' | 'failed' | 'succeeded' | 'not_run';
  readonly error?: string | undefined;
  readonly entries: number;
  readonly bytes: number;
  readonly readsDone: number;
  readonly readsTotal: number;
}

export interface ClientDetails {
  readonly connectedAtMs: number;
  readonly address?: string | undefined;
  readonly version?: string | undefined;
  readonly metadata: Readonly<Record<string, string>>;
}

export interface ProducerStats {
  readonly name: string;
  readonly published: Traffic;
  readonly accessMode: 'shared' | 'exclusive' | 'wait_for_exclusive' | 'exclusive_with_fencing';
  readonly client: ClientDetails;
}

export interface SubscriptionStats {
  readonly name: string;
  readonly durable: boolean;
  readonly mode?: 'exclusive' | 'failover' | 'shared' | 'key_shared' | undefined;
  readonly backlogEntries: number;
  readonly delivered: Traffic;
  readonly consumers: readonly ConsumerStats[];
  readonly properties: Readonly<Record<string, string>>;
  readonly backlogBytes: number;
  readonly backlogSinceMs?: number | undefined;
  readonly delayedEntries: number;
  readonly ackedRanges: number;
  readonly droppedEntries: number;
  readonly redeliveredEntries: number;
  readonly blocked: boolean;
  readonly replicated: boolean;
  readonly replicatedTo: readonly string[];
}

export interface ConsumerStats {
  readonly name?: string | undefined;
  readonly permits: number;
  readonly unackedEntries: number;
  readonly delivered: Traffic;
  readonly unackedMessages: number;
  readonly blocked: boolean;
  readonly active: boolean;
  readonly priority: number;
  readonly keyRanges: readonly { readonly from: number; readonly to: number }[];
  readonly client: ClientDetails;
}

export interface TopicInternals {
  readonly topic: string;
  readonly broker: string;
  readonly ledgers: readonly Ledger[];
  readonly cursors: readonly Cursor[];
  readonly terminated: boolean;
  readonly entriesAdded: number;
}

export interface Cursor {
  readonly subscription: string;
  readonly durable: boolean;
  readonly ackedThrough?: MessagePosition | undefined;
  readonly ackedRanges: number;
  readonly backlogEntries: number;
  readonly consumers: number;
  readonly properties: Readonly<Record<string, string>>;
}

export interface Ledger {
  readonly ledgerId: number;
  readonly kind: 'data' | 'compacted' | 'state';
  readonly state: 'open' | 'recovering' | 'closed' | 'offloaded';
  readonly entries?: number | undefined;
  readonly messages?: number | undefined;
  readonly bytes?: number | undefined;
  readonly ensemble: number;
  readonly writeQuorum: number;
  readonly ackQuorum: number;
  readonly fragments: readonly {
    readonly firstEntryId: number;
    readonly bookies: readonly { readonly id: string; readonly address: string }[];
  }[];
  readonly heldBy: readonly LedgerHold[];
  readonly lastTimeMs?: number | undefined;
}

export interface LedgerHold {
  readonly kind:
    | 'open'
    | 'subscription'
    | 'retention'
    | 'compaction'
    | 'no_subscription'
    | 'offload'
    | 'table'
    | 'replication';
  readonly subscription?: string | undefined;
  readonly cluster?: string | undefined;
}
