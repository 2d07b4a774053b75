import type { BatchMask, GemingaError, Principal } from '@geminga/protocol';
import type { ByteBudget } from '@geminga/runtime';
import type { ConsumerSink, Delivery, EntryId, StartPosition } from '@geminga/topic';

/*
 * What the gRPC door sees of a topic, wherever its partitions are served. It is the topic package's API, and
 * keeps its rules, with two differences: ids name their partition, and a move ends nothing.
 */

export interface Caller {
  readonly principal: Principal;
  /** It finds owners by itself, and wants `NotOwner` instead of being forwarded. */
  readonly isDirect: boolean;
}

/** Has a partition if the topic was named as a partitioned one. */
export type Placed<T> = T & { readonly partition?: number | undefined };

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
  /** May keep the entry until it is confirmed. Throws if this one entry is refused. */
  publish(entry: Buffer): void;
}

export interface PublisherListener {
  /** The oldest `count` entries are durable, under consecutive entry ids. */
  confirmed(ledgerId: number, firstEntryId: number, count: number, partition?: number): void;
  /** Not every entry will be confirmed. Until `close` resolves, some still may be. */
  closed(reason: GemingaError): void;
}

export interface Subscriber extends Handle, Throttled {
  grant(permits: number): void;
  resume(): void;
  ack(id: Placed<EntryId>, unacked?: BatchMask): void;
  ackThrough(id: Placed<EntryId>, unacked?: BatchMask): void;
  flushAcks(): Promise<void>;
  redeliver(ids: readonly Placed<EntryId>[]): void;
  unsubscribe(force: boolean): Promise<void>;
}

export interface SubscriberSink extends Omit<ConsumerSink, 'probe'> {
  deliver(delivery: Placed<Delivery>): void;
}

export interface ReaderRequest {
  readonly start: StartPosition;
  /** How many messages of the entry at `start` come before the start. */
  readonly skipCount: number;
  /** Stops after the message that is last when the reader opens. */
  readonly stopAtEnd: boolean;
}

export interface Reader extends Handle {
  /** Says that the sink has become writable again. */
  resume(): void;
}

export interface ReaderSink extends Omit<SubscriberSink, 'activeChanged'> {
  /** With `stopAtEnd`: everything has been delivered. */
  reachedEnd(): void;
}

/** Whether all the budgets have room. If not, `wake` is called when that may have changed. */
export function hasRoomIn({ budgets }: Throttled, wake: () => void): boolean {
  const exhausted = budgets.find((budget) => budget.exhausted);
  exhausted?.whenRoom(wake);
  return exhausted === undefined;
}

export function compareEntryIds(a: EntryId, b: EntryId): number {
  return a.ledgerId - b.ledgerId || a.entryId - b.entryId;
}
