import type { GemingaError } from '@geminga/protocol';
import type { EntryId, HashRange, SubscriptionMode } from '../api.ts';
import type { ReplicationStats } from '../geo/api.ts';
import type { CompactionStats, Hold } from '../stats.ts';

/*
 * What stands in a topic's way, as its parts have it. Nothing here is judged or put into words. A span whose name ends
 * in `ForMs` is a lower bound, since no message is timed: see `Vigil`.
 */

export interface Inquiry {
  /** Leaves out the others. */
  readonly subscription: string | undefined;
  /** Whether the asker may see what messages say. */
  readonly withKeys: boolean;
}

export interface TopicFacts {
  readonly subscriptions: readonly SubscriptionFacts[];
  readonly storage: StorageFacts;
  readonly publishing: PublishingFacts;
}

/** The policy, or the quota of the namespace or the tenant. */
export type DispatchLimit = 'subscriptionDispatchRate' | 'dispatchRate' | 'quota';
export type PublishLimit = 'publishRate' | 'quota';

export interface SubscriptionFacts {
  readonly name: string;
  readonly durable: boolean;
  readonly backlogEntries: number;
  /** Non-persistent topics only: those that could not be sent as they came. */
  readonly missedEntries: number;
  readonly delayed: { readonly entries: number; readonly nextDueMs: number } | undefined;
  /** The unacknowledged entry that has come back most often. */
  readonly mostRedelivered: (Unacked & { readonly count: number }) | undefined;
  /** Undefined while it has no consumer. */
  readonly dispatch: DispatchFacts | undefined;
}

export interface Unacked {
  readonly id: EntryId;
  /** Nothing before it is unacknowledged. */
  readonly isOldest: boolean;
}

export interface DispatchFacts {
  readonly mode: SubscriptionMode;
  readonly consumers: readonly ConsumerFacts[];
  /** Those that are due, and that no consumer holds. */
  readonly unsentEntries: number;
  readonly heldMessages: number;
  /** It is at its limit of those. */
  readonly isBlocked: boolean;
  readonly throttledBy: readonly DispatchLimit[];
  /** Since its first consumer came. */
  readonly hasAcked: boolean;
  readonly noAckForMs: number;
  /** The read that it waits for. */
  readonly read: ReadFacts | undefined;
  readonly keys: KeyFacts | undefined;
}

export interface NamedClient {
  readonly name: string | undefined;
  readonly address: string | undefined;
}

export interface ConsumerFacts extends NamedClient {
  /** False for a Failover consumer that stands by. */
  readonly isActive: boolean;
  readonly hasPermits: boolean;
  /** It is at its limit of unacknowledged messages. */
  readonly isBlocked: boolean;
  /** Nothing but its connection keeps it from taking more. */
  readonly isBackedUp: boolean;
  /** Key_Shared: it holds as many entries as any consumer can. */
  readonly isFull: boolean;
  readonly heldEntries: number;
  readonly heldMessages: number;
  /** Those that no other may be sent: of its keys, or the rest of a chunked message. */
  readonly queuedEntries: number;
  readonly nothingSentForMs: number;
  readonly hasAcked: boolean;
  readonly noAckForMs: number;
  /** While it works through what it holds, the span starts afresh with each entry. */
  readonly oldestHeld: (Unacked & { readonly heldForMs: number }) | undefined;
}

export interface ReadFacts {
  /** Undefined if only its compacted form is left. */
  readonly entry: Unacked | undefined;
  readonly source: 'bookies' | 'table' | 'compacted';
  readonly waitedMs: number;
  /** Of the last attempt that has ended. */
  readonly error: string | undefined;
}

export interface KeyFacts {
  /** The few that have been in the way for longest. */
  readonly holders: readonly KeyHolderFacts[];
  readonly holderCount: number;
  /** Entries whose hash is in no sticky consumer's range. */
  readonly unownedEntries: number;
  readonly uncovered: readonly HashRange[];
  /** How many entries wait for their consumers, if that is so many that no more are read. */
  readonly fullAtEntries: number | undefined;
}

/** A consumer that has unacknowledged entries of keys which now belong to others. */
export interface KeyHolderFacts {
  readonly holder: ConsumerFacts;
  readonly keyCount: number;
  readonly waitingEntries: number;
  /* The rest is about the key that has been waited for longest. */
  readonly sinceMs: number;
  readonly heldEntries: number;
  readonly firstHeld: Unacked | undefined;
  /** Undefined unless it was asked for, and could be read. */
  readonly key: Uint8Array | undefined;
}

export interface StorageFacts {
  readonly bytesOnBookies: number;
  /** Largest first. The open ledger counts as `open` only if nothing else holds it. */
  readonly holders: readonly HolderFacts[];
  /** In ledgers that nothing holds. */
  readonly releasedBytes: number;
  readonly isDeletionHeld: boolean;
  readonly hasDurableSubscription: boolean;
  readonly compaction: CompactionStats;
  readonly replication: readonly ReplicationStats[];
}

export interface HolderFacts {
  /** `table_copy` is what is in the table, and still on the bookies too. */
  readonly kind: Hold['kind'] | 'table_copy';
  readonly name: string | undefined;
  readonly bytes: number;
  readonly entries: number;
  readonly hasClosedLedger: boolean;
  readonly oldestLedgerBytes: number;
  /** Subscriptions only. */
  readonly backlog: BacklogFacts | undefined;
}

export interface BacklogFacts {
  readonly durable: boolean;
  readonly hasConsumers: boolean;
  readonly entries: number;
  readonly oldest: OldestFacts | undefined;
}

export interface OldestFacts {
  readonly id: EntryId;
  readonly storedForMs: number;
  /** Later entries have been acknowledged. */
  readonly isOvertaken: boolean;
  readonly isDelayed: boolean;
  readonly holder: NamedClient | undefined;
}

/** A backlog that is beyond a quota whose action keeps producers out. */
export interface Breach {
  readonly owner: { readonly kind: 'subscription' | 'replication'; readonly name: string };
  readonly policy: 'backlogQuota' | 'backlogAgeQuota';
  /** In the policy's unit: bytes or seconds. */
  readonly amount: number;
}

export interface PublishingFacts {
  readonly isTerminated: boolean;
  readonly storageRefusal: GemingaError | undefined;
  /** Undefined if the backlogs could not be measured. */
  readonly breaches: readonly Breach[] | undefined;
  /** As of the last time that they were. */
  readonly backlogRefusal: GemingaError | undefined;
  readonly bookiesRefusal: GemingaError | undefined;
  readonly throttledBy: readonly PublishLimit[];
  readonly producerCount: number;
  readonly exclusiveProducer: NamedClient | undefined;
  readonly waitingProducers: number;
}
