import type { BatchMask, GemingaError, Principal, Uint64 } from '@geminga/protocol';
import type { ByteBudget } from '@geminga/runtime';
import type { ConsumerStats, SubscriptionStats } from './stats.ts';

/*
 * What a door sees of a topic. Methods throw or reject with `GemingaError`s. Listeners and sinks are called
 * synchronously: they must not throw, and must not call back into the topic before they return.
 */

/** An entry's public address. */
export interface EntryId {
  readonly ledgerId: number;
  readonly entryId: number;
}

/** The client behind a producer or a consumer. */
export interface Holder {
  /**
   * Someone else wants its place, and may be that same client on a new connection. Resolves once it has
   * answered, or has been closed for not answering. A door can leave it out if its clients retry anyway.
   */
  probe?(): Promise<void>;
}

/** What statistics show of a client. */
export interface ClientInfo {
  readonly address?: string | undefined;
  readonly version?: string | undefined;
  readonly metadata?: Readonly<Record<string, string>> | undefined;
}

/** What a connected client is doing, and as whom. */
export interface Use {
  readonly principal: Principal;
  readonly action: 'produce' | 'consume' | 'replicate';
  readonly subscription?: string;
}

/** Gives the reason for ending a client, if there is one. */
export type Judge = (use: Use) => GemingaError | undefined;

export type AccessMode = 'shared' | 'exclusive' | 'wait_for_exclusive' | 'exclusive_with_fencing';

/** Starts a name that was made up for one call. Deduplication remembers it only for as long as a move takes. */
export const BRIEF_PRODUCER_PREFIX = 'geminga-once-';

export interface ProducerRequest {
  /** Unique among the topic's connected producers. One is made up if it is undefined. */
  readonly name: string | undefined;
  /** A subscription to create at the earliest position, if it does not exist. */
  readonly initialSubscription?: string | undefined;
  /** `shared` by default. */
  readonly accessMode?: AccessMode | undefined;
  /** From an exclusive producer that reconnects. It is fenced if another has had the topic since. */
  readonly epoch?: number | undefined;
  readonly client?: ClientInfo | undefined;
  /** Set by the broker that owns the topic. */
  readonly principal?: Principal;
}

export interface Producer {
  readonly name: string;
  /** With deduplication, the highest that this name had sent when the producer opened. */
  readonly lastSequenceId: Uint64 | undefined;
  /** Undefined for shared access. */
  readonly epoch: number | undefined;
  /** The entries that wait for the topic's publish rate. */
  readonly paced: ByteBudget;
  /**
   * Queues a copy of the entry. Throws if this one entry is refused, and the producer stays usable.
   * The caller stops feeding it while `paced` or the broker's publish budget is exhausted.
   */
  publish(entry: Buffer): void;
  /** Frees the name at once, and resolves when the listener has heard the fate of every queued entry. */
  close(): Promise<void>;
}

export interface ProducerListener extends Holder {
  /** The oldest `count` queued entries are durable, under consecutive entry ids. */
  confirmed(ledgerId: number, firstEntryId: number, count: number): void;
  /** The oldest queued entry is not stored, since a durable one has its producer name and sequence id. */
  duplicated(): void;
  /** The opening waits for exclusive access, for any length of time. `cancel` makes it reject with `Closed`. */
  queued?(cancel: () => void): void;
  /** The broker ended the producer. No queued entry will be confirmed. If the reason is retryable, resend them. */
  closed(reason: GemingaError): void;
}

export type SubscriptionMode = 'exclusive' | 'failover' | 'shared' | 'key_shared';

export function isShared(mode: SubscriptionMode): boolean {
  return mode === 'shared' || mode === 'key_shared';
}

/** An id is inclusive. If its entry is gone, delivery starts with the next one that is kept. */
export type StartPosition = 'earliest' | 'latest' | EntryId | PublishTime;

/** Stands for the first entry that was published at or after it. */
export interface PublishTime {
  readonly timeMs: number;
}

/** Key hashes from 0 to 65535, both ends included. */
export interface HashRange {
  readonly from: number;
  readonly to: number;
}

export interface ConsumerRequest {
  readonly subscription: string;
  readonly consumerName: string | undefined;
  readonly mode: SubscriptionMode;
  /** False for a reader, whose position is forgotten when its last consumer leaves. */
  readonly durable: boolean;
  /** Applies only when the subscription is new. */
  readonly start: StartPosition;
  /** Shared and Failover prefer the lowest. 0 by default. */
  readonly priority?: number | undefined;
  /** Key_Shared: it gets these keys and no others. All consumers of a subscription name theirs, or none does. */
  readonly keyRanges?: readonly HashRange[] | undefined;
  /** Exclusive and Failover: up to the last compaction, it gets only each key's latest message. */
  readonly readCompacted?: boolean | undefined;
  /** Makes the subscription a replicated one. False leaves it as it is. */
  readonly replicated?: boolean | undefined;
  /** Kept with a subscription that has none yet. */
  readonly properties?: Readonly<Record<string, string>> | undefined;
  readonly client?: ClientInfo | undefined;
  /** Set by the broker that owns the topic. */
  readonly principal?: Principal;
}

export interface Consumer {
  readonly mode: SubscriptionMode;
  /** How often the subscription had been moved when this opened. It shows a move that came between two consumers. */
  readonly seekCount: number;
  /** Allows `permits` more messages. An entry is sent whole while the balance is positive. */
  grant(permits: number): void;
  /** For an entry that it holds, which its client could not open and so has counted as one message. */
  refund(id: EntryId): void;
  /** Says that the sink has become writable again. */
  resume(): void;
  /**
   * Acknowledges an entry, whichever consumer holds it, or with `unacked` only part of its batch.
   * An id that the topic does not hold, or no longer holds, changes nothing. Here and in `redeliver`, the last
   * chunk of a message that this consumer was sent whole stands for all its chunks.
   */
  ack(id: EntryId, unacked?: BatchMask): void;
  /** The same for many entries, at much less cost. */
  ackRuns(runs: readonly AckedRun[]): void;
  /**
   * Like `ack`, and all entries before it, even if the topic no longer holds that one. An id that lies ahead
   * of the topic changes nothing. Throws `NotAllowed` in the two shared modes.
   */
  ackThrough(id: EntryId, unacked?: BatchMask): void;
  /** Resolves when all acknowledgements so far are durable. Without it they are within a second. */
  flushAcks(): Promise<void>;
  /** Sends again those of `ids` that this consumer holds, counting a redelivery. It costs permits again. */
  redeliver(ids: readonly EntryId[]): void;
  /** The same for all that it holds. */
  redeliverAll(): void;
  /** Like `redeliver`, for entries that the client never saw. No redelivery is counted. */
  giveBack(ids: readonly EntryId[]): void;
  /** The entry up to which everything is acknowledged. Both its ids are -1 if there is none. */
  ackedThrough(): EntryId;
  lastMessage(): Promise<LastMessage | undefined>;
  /**
   * Moves the subscription, and resolves when that is durable. Before that, it ends all its consumers with
   * `SubscriptionMoved`. A non-durable one waits a while for them to subscribe again. With an id and `unacked`,
   * the rest of that entry's batch is skipped.
   */
  seek(position: StartPosition, unacked?: BatchMask): Promise<void>;
  stats(): { readonly consumer: ConsumerStats; readonly subscription: SubscriptionStats };
  /** Deletes the subscription and closes this consumer. Other consumers prevent it, unless `force` ends them. */
  unsubscribe(force?: boolean): Promise<void>;
  /**
   * Leaves at once, hands what it holds to the others, and resolves when its acknowledgements are durable.
   * `hasVanished` says that the client went without a word, which policy may count as a redelivery.
   */
  close(hasVanished?: boolean): Promise<void>;
}

/** Consecutive entries of one ledger, from this one on. */
export interface AckedRun extends EntryId {
  readonly count: number;
  /** Set if the last of them is acknowledged only in part. */
  readonly unacked: BatchMask | undefined;
}

export interface ConsumerSink extends Holder {
  /** False while the connection is backed up. Call `Consumer.resume` when it turns true. */
  readonly writable: boolean;
  deliver(delivery: Delivery): void;
  /** Failover only. The first call comes while the consumer is still being opened. */
  activeChanged(active: boolean): void;
  /** The topic is terminated, and the subscription has acknowledged all of it. It can come during the opening. */
  reachedEnd?(): void;
  /** The broker ended the consumer. If the reason is retryable, subscribe again. */
  closed(reason: GemingaError): void;
}

export interface Delivery extends EntryId {
  /** The entry as it was published. A view into the cache: do not change it, or keep it for long. */
  readonly entry: Buffer;
  readonly messageCount: number;
  readonly redeliveryCount: number;
  /** Set when part of the batch is acknowledged or compacted away. Only the rest costs permits. */
  readonly unacked: BatchMask | undefined;
}

export interface LastMessage extends EntryId {
  /** Undefined if the entry is not a batch. */
  readonly batchSize: number | undefined;
  /** Set if compaction has removed the batch's last messages: the index of the last that is left. */
  readonly batchIndex?: number | undefined;
}

/** An entry that an administrator looks at. Looking changes nothing. */
export interface PeekedEntry extends EntryId {
  readonly entry: Buffer;
  readonly unacked: BatchMask | undefined;
  /** By the broker's clock. */
  readonly storedAtMs: number;
}

/** What an administrator can do to a subscription. Each change is durable when it resolves. */
export interface SubscriptionControl {
  /** The unacknowledged entry at `position`, counting from 1. */
  peek(position: number): Promise<PeekedEntry | undefined>;
  /** Acknowledges its oldest `count` entries, or with Infinity all. Returns how many that were. */
  skip(count: number): Promise<number>;
  /** Acknowledges what is at least `ageSeconds` old and not waiting to come due, or else all up to and with an id. */
  expire(upTo: { readonly ageSeconds: number } | EntryId): Promise<number>;
  /** As `Consumer.seek`. */
  seek(position: StartPosition, unacked?: BatchMask): Promise<void>;
  setProperties(properties: Readonly<Record<string, string>>): Promise<void>;
  /** Whether it shares acknowledgements with the topic's other clusters. */
  setReplicated(isReplicated: boolean): Promise<void>;
}
