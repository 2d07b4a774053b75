import type { BatchMask, GemingaError, Principal, Uint64 } from '@geminga/protocol';
import type { ByteBudget } from '@geminga/runtime';
import type { ClientInfo, ConsumerSink, Delivery, EntryId, StartPosition } from '@geminga/topic';

/*
 * What the gRPC door sees of a topic, wherever its partitions are served. It is the topic package's API, and
 * keeps its rules, with two differences: ids name their source, and a move ends nothing.
 */

export interface Caller {
  readonly principal: Principal;
  /** It finds owners by itself, and wants `NotOwner` instead of being forwarded. */
  readonly isDirect: boolean;
}

/** One of the partitions or unpartitioned topics of a call. */
export interface Source {
  /** Set if the call consumes several. */
  readonly topic?: string | undefined;
  /** Set if the topic was named as a partitioned one. */
  readonly partition?: number | undefined;
}

export type Placed<T> = T &
  Source & {
    /** Set if it is the last chunk of a message that was joined for a consumer. */
    readonly earlierChunks?: readonly EntryId[] | undefined;
  };

/** A delivery on its way to the client. */
export interface Parcel extends Placed<Delivery> {
  /** Set where chunks are joined: reading from here gets this message whole. */
  readonly firstChunk?: EntryId | undefined;
  /** Why the chunked message that ends with this entry could not be joined. */
  readonly fault?: GemingaError | undefined;
}

export interface Handle {
  /** Finishes what is under way, across moves if need be, and leaves. */
  close(): Promise<void>;
  /** Leaves at once, and sends nothing again: the client has gone, and may be back on another call. */
  abandon(): void;
}

export interface Throttled {
  /** The caller stops feeding it while any of these is exhausted. */
  readonly budgets: readonly ByteBudget[];
}

export interface Publisher extends Handle, Throttled {
  readonly name: string;
  /** With deduplication, the highest in any partition when it opened. */
  readonly lastSequenceId: Uint64 | undefined;
  /** One for each partition. Empty for shared access. */
  readonly epochs: readonly number[];
  /** Without this, it may keep an entry until that is settled. */
  readonly copiesEntries?: true;
  /** Throws if it can tell at once that this one entry is refused. */
  publish(entry: Buffer): void;
}

/** Hears the fate of each entry, in the order of publishing, and perhaps before `publish` has returned. */
export interface PublisherListener {
  /** The oldest `count` entries are durable, under consecutive entry ids. */
  confirmed(ledgerId: number, firstEntryId: number, count: number, partition?: number): void;
  /** The oldest entry was stored before. */
  duplicated(): void;
  /** The oldest entry is not stored, and would not be on another try. */
  refused(reason: GemingaError): void;
  /** It waits, for exclusive access or for a backlog to shrink, for any length of time. `cancel` ends it. */
  queued(cancel: () => void): void;
  /** Not every entry will be settled. Until `close` resolves, some still may be. */
  closed(reason: GemingaError): void;
}

/** Where a seek goes. An id moves only its own source. */
export interface SeekTarget {
  readonly position: Exclude<StartPosition, EntryId> | Placed<EntryId>;
  readonly unacked?: BatchMask | undefined;
}

/** An acknowledgement as a topic takes it. */
export interface EntryAck {
  readonly id: Placed<EntryId>;
  readonly unacked: BatchMask | undefined;
}

export interface Subscriber extends Handle, Throttled {
  /** As a topic's consumer has it. Only if there is a single source, and not from a move until the next owner. */
  readonly seekCount?: number | undefined;
  grant(permits: number): void;
  resume(): void;
  /** Throws what any of the methods below would for an id from this source. */
  check?(source: Source): void;
  ack(id: Placed<EntryId>, unacked?: BatchMask): void;
  /** Only where that costs less than `ack` for each. See `ackAll`. */
  ackAll?(acks: readonly EntryAck[]): void;
  ackThrough(id: Placed<EntryId>, unacked?: BatchMask): void;
  flushAcks(): Promise<void>;
  redeliver(ids: readonly Placed<EntryId>[]): void;
  giveBack(ids: readonly Placed<EntryId>[]): void;
  /** By the time it resolves, the sink has heard `moved` or `closed`. */
  seek(target: SeekTarget): Promise<void>;
  unsubscribe(force: boolean): Promise<void>;
}

export interface SubscriberSink extends Pick<ConsumerSink, 'writable' | 'activeChanged' | 'closed'> {
  deliver(parcel: Parcel): void;
  /** The subscription was moved there. What came from there before is void. */
  moved(source: Source): void;
  /** Its topic has been deleted, and the call goes on without it. */
  dropped?(source: Source): void;
  /** Every source is terminated, and acknowledged to its end. */
  reachedEnd(): void;
}

export interface ReaderRequest {
  readonly start: StartPosition;
  /** How many messages of the entry at `start` come before the start. */
  readonly skipCount: number;
  /** Stops after the message that is last when the reader opens. */
  readonly stopAtEnd: boolean;
  readonly readCompacted: boolean;
  readonly client: ClientInfo;
}

export interface Reader extends Handle {
  /** Says that the sink has become writable again. */
  resume(): void;
}

export interface ReaderSink extends Pick<SubscriberSink, 'writable' | 'deliver' | 'closed'> {
  /** Everything has been delivered: of a terminated topic, or else up to where `stopAtEnd` stops. */
  reachedEnd(isTerminated: boolean): void;
}

export function ackAll(subscriber: Subscriber, acks: readonly EntryAck[]): void {
  if (subscriber.ackAll) subscriber.ackAll(acks);
  else for (const { id, unacked } of acks) subscriber.ack(id, unacked);
}

/** Whether all the budgets have room. If not, `wake` is called when that may have changed. */
export function hasRoomIn({ budgets }: Throttled, wake: () => void): boolean {
  const exhausted = budgets.find((budget) => budget.exhausted);
  exhausted?.whenRoom(wake);
  return exhausted === undefined;
}
