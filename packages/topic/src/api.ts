import type { BatchMask, GemingaError } from '@geminga/protocol';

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

export interface ProducerRequest {
  /** Unique among the topic's connected producers. One is made up if it is undefined. */
  readonly name: string | undefined;
  /** A subscription to create at the earliest position, if it does not exist. */
  readonly initialSubscription?: string | undefined;
}

export interface Producer {
  readonly name: string;
  /**
   * Queues a copy of the entry. Throws if this one entry is refused, and the
   * producer stays usable. The caller stops feeding it while the broker's publish budget is exhausted.
   */
  publish(entry: Buffer): void;
  /** Frees the name at once, and resolves when the listener has heard the fate of every queued entry. */
  close(): Promise<void>;
}

export interface ProducerListener extends Holder {
  /** The oldest `count` queued entries are durable, under consecutive entry ids. */
  confirmed(ledgerId: number, firstEntryId: number, count: number): void;
  /** The broker ended the producer. No queued entry will be confirmed: open a new one and resend them. */
  closed(reason: GemingaError): void;
}

export type SubscriptionMode = 'exclusive' | 'failover' | 'shared' | 'key_shared';

/** An id is inclusive. If its entry is gone, delivery starts with the next one that is kept. */
export type StartPosition = 'earliest' | 'latest' | EntryId;

export interface ConsumerRequest {
  readonly subscription: string;
  readonly consumerName: string | undefined;
  readonly mode: SubscriptionMode;
  /** False for a reader, whose position is forgotten when its last consumer leaves. */
  readonly durable: boolean;
  /** Applies only when the subscription is new. */
  readonly start: StartPosition;
}

export interface Consumer {
  readonly mode: SubscriptionMode;
  /** Allows `permits` more messages. An entry is sent whole while the balance is positive. */
  grant(permits: number): void;
  /** Says that the sink has become writable again. */
  resume(): void;
  /**
   * Acknowledges an entry, whichever consumer holds it, or with `unacked` only part of its batch.
   * An id that the topic does not hold, or no longer holds, changes nothing.
   */
  ack(id: EntryId, unacked?: BatchMask): void;
  /**
   * The same, and all entries before it, even if the topic no longer holds that one. An id that lies ahead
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
   * Moves a non-durable subscription, and ends all its consumers. It then waits a while for them to subscribe
   * again. With `unacked`, the rest of that entry's batch is skipped.
   */
  seek(id: EntryId, unacked?: BatchMask): void;
  /** Deletes the subscription and closes this consumer. Other consumers prevent it, unless `force` ends them. */
  unsubscribe(force?: boolean): Promise<void>;
  /** Leaves at once, hands what it holds to the others, and resolves when its acknowledgements are durable. */
  close(): Promise<void>;
}

export interface ConsumerSink extends Holder {
  /** False while the connection is backed up. Call `Consumer.resume` when it turns true. */
  readonly writable: boolean;
  deliver(delivery: Delivery): void;
  /** Failover only. The first call comes while the consumer is still being opened. */
  activeChanged(active: boolean): void;
  /** The broker ended the consumer. If the reason is retryable, subscribe again. */
  closed(reason: GemingaError): void;
}

export interface Delivery extends EntryId {
  /** The entry as it was published. A view into the cache: do not change it, or keep it for long. */
  readonly entry: Buffer;
  readonly messageCount: number;
  readonly redeliveryCount: number;
  /** Set when part of the batch is acknowledged. Only the rest costs permits. */
  readonly unacked: BatchMask | undefined;
}

export interface LastMessage extends EntryId {
  /** Undefined if the entry is not a batch. */
  readonly batchSize: number | undefined;
}
