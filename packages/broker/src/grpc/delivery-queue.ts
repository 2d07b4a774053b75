import { isUnacked, permitsFor } from '@geminga/protocol';
import { toErrorDetail } from '@geminga/protocol/grpc';
import type { FORMATS, Init, PackedEntry, ReadResponse, ReceivedMessage } from '@geminga/protocol/grpc';
import { messageBytes, openEntry, plainBytesOf, prepareToOpen } from '@geminga/protocol/messages';
import type { OpenedEntry } from '@geminga/protocol/messages';
import type { Delivery } from '@geminga/topic';
import Denque from 'denque';
import { isUtf8 } from 'node:buffer';
import type { Parcel, Source } from '../routing/api.ts';
import { growthOf, JOINED_BYTES_MAX } from '../routing/chunk-joiner.ts';
import { isSameSource } from '../routing/ids.ts';
import { toMessageId } from './wire.ts';

/** The topic stops delivering while this much has not been written. */
export const QUEUED_BYTES_MAX = 2 * 1024 * 1024;
/** A response is larger only if it has a single message or entry. Well under gRPC's default limit of 4 MiB. */
const RESPONSE_BYTES_MAX = 1024 * 1024;
/** Covers an id, a redelivery count, an error, and what a queued delivery costs in memory. */
const OVERHEAD_BYTES = 128;

export interface DeliveryQueueOwner {
  /** `take` has more to give, after it had stopped early. */
  ready(): void;
  /** The topic charged for messages that the peer will not see. */
  refund(permits: number): void;
}

interface Sized {
  readonly item: Init<ReceivedMessage>;
  readonly bytes: number;
}

/** Deliveries on their way into responses. Entries are opened one at a time, as the peer takes them. */
export class DeliveryQueue {
  private deliveries = new Denque<Parcel>();
  private queuedBytes = 0;
  /** The most by which a queued entry grows when it is opened. By then, many calls may have been given it. */
  private growthBytes = 0;
  /** The open entry's next message, and those after it. */
  private next: Sized | undefined;
  private rest: Iterator<Sized, undefined> | undefined;
  private openEntry: Buffer | undefined;
  /** What that costs while it stays open between two responses. */
  private openBytes = 0;
  private openTopic: string | undefined;
  private openPartition: number | undefined;
  /** What was unpacked for the current response, and is not in it. */
  private wastedBytes = 0;

  constructor(
    private readonly format: (typeof FORMATS)[number],
    private readonly owner: DeliveryQueueOwner,
  ) {}

  get hasRoom(): boolean {
    return this.queuedBytes < QUEUED_BYTES_MAX;
  }

  get heldBytes(): number {
    return this.queuedBytes + Math.max(this.growthBytes, this.next ? this.openBytes : 0);
  }

  get isEmpty(): boolean {
    return this.deliveries.isEmpty() && this.next === undefined;
  }

  /** Returns the memory that its entry will take. */
  push(delivery: Parcel): number {
    const growthBytes = this.format === 'packed' ? 0 : growthOf(delivery);
    this.deliveries.push(delivery);
    this.queuedBytes += bytesOf(delivery);
    this.growthBytes = Math.max(this.growthBytes, growthBytes);
    return delivery.entry.length + growthBytes;
  }

  /** Voids what has come from the source, and refunds it. */
  drop(source: Source): void {
    let permits = 0;
    if (isSameSource({ topic: this.openTopic, partition: this.openPartition }, source))
      for (; this.next !== undefined; this.next = this.rest?.next().value) permits++;
    const queued = this.deliveries.toArray();
    this.deliveries = new Denque();
    this.queuedBytes = this.growthBytes = 0;
    for (const parcel of queued) {
      if (isSameSource(parcel, source)) permits += permitsFor(parcel);
      else this.push(parcel);
    }
    if (permits > 0) this.owner.refund(permits);
  }

  /** For a call that is over. Closing its consumer can take long, and nothing counts these bytes any more. */
  clear(): void {
    this.deliveries.clear();
    this.queuedBytes = this.growthBytes = 0;
    this.next = this.rest = this.openEntry = undefined;
  }

  /** One response's worth, if there is any. */
  take(): Init<ReadResponse> | undefined {
    if (this.format === 'packed') {
      const entries = this.takeEntries();
      return entries.length > 0 ? { entries } : undefined;
    }
    const messages = this.takeMessages();
    return messages.length > 0 ? { messages } : undefined;
  }

  private takeEntries(): PackedEntry[] {
    const entries: PackedEntry[] = [];
    for (let bytes = 0, next; (next = this.deliveries.peekFront()) !== undefined;) {
      bytes += bytesOf(next);
      if (bytes > RESPONSE_BYTES_MAX && entries.length > 0) break;
      this.dropFront(next);
      const { ledgerId, entryId, entry, redeliveryCount, unacked, partition, topic } = next;
      const earlierChunks = next.earlierChunks && { ids: next.earlierChunks };
      entries.push({
        ledgerId,
        entryId,
        entry,
        redeliveryCount,
        batchMask: unacked,
        partition,
        topic,
        earlierChunks,
      });
    }
    return entries;
  }

  private takeMessages(): Init<ReceivedMessage>[] {
    const messages: Init<ReceivedMessage>[] = [];
    this.wastedBytes = 0;
    for (
      let bytes = 0, next;
      (next = this.peekMessage()) !== undefined;
      this.next = this.rest?.next().value
    ) {
      bytes += next.bytes;
      if (bytes > RESPONSE_BYTES_MAX && messages.length > 0) break;
      messages.push(next.item);
    }
    // Even a generator that is done keeps its entry.
    if (!this.next) this.openEntry = this.rest = undefined;
    else if (this.openEntry) this.openBytes = this.openEntry.length + growthOf({ entry: this.openEntry });
    return messages;
  }

  private peekMessage(): Sized | undefined {
    for (let front; this.next === undefined && (front = this.deliveries.peekFront()) !== undefined;) {
      // Opening costs time and memory even where little comes of it, so that too ends a response.
      if (this.wastedBytes > RESPONSE_BYTES_MAX) {
        this.owner.ready();
        break;
      }
      const loading = prepareToOpen(front.entry);
      if (loading !== undefined) {
        void loading.then(() => this.owner.ready());
        break;
      }
      this.dropFront(front);
      this.openPartition = front.partition;
      this.openTopic = front.topic;
      this.openEntry = front.entry;
      this.rest = this.open(front);
      this.next = this.rest.next().value;
    }
    return this.next;
  }

  private *open(delivery: Parcel): Generator<Sized, undefined> {
    const { entry, unacked, redeliveryCount, fault, firstChunk } = delivery;
    let opened: OpenedEntry;
    try {
      if (fault) throw fault;
      opened = openEntry(entry, firstChunk && JOINED_BYTES_MAX);
    } catch (cause) {
      this.wastedBytes += plainBytesOf(entry);
      const charged = permitsFor(delivery);
      if (charged > 1) this.owner.refund(charged - 1);
      const unreadable = { error: toErrorDetail(cause), entry };
      const item = { id: toMessageId(delivery, 0, undefined), redeliveryCount, unreadable };
      yield { item, bytes: bytesOf(delivery) };
      return;
    }

    let index = -1;
    for (const message of opened.messages) {
      index++;
      const isWanted = unacked === undefined || isUnacked(unacked, index);
      if (!isWanted || message.isCompactedOut) {
        this.wastedBytes += messageBytes(message);
        if (isWanted) this.owner.refund(1);
        continue;
      }
      const isText = this.format === 'text' && isUtf8(message.value);
      const item: Init<ReceivedMessage> = {
        value: isText ? undefined : message.value,
        text: isText ? message.value.toString() : undefined,
        nullValue: message.nullValue,
        key: message.key,
        binaryKey: message.binaryKey,
        orderingKey: message.orderingKey,
        properties: message.properties,
        eventTimeMs: message.eventTimeMs,
        sequenceId: message.sequenceId,
        schemaVersion: message.schemaVersion,
        id: toMessageId(delivery, index, opened.batchSize),
        producerName: message.producerName,
        publishTimeMs: message.publishTimeMs,
        redeliveryCount,
        deliverAtMs: message.deliverAtMs,
        replicateTo: message.replicateTo,
        replicatedFrom: message.replicatedFrom,
      };
      yield { item, bytes: OVERHEAD_BYTES + messageBytes(message) + Buffer.byteLength(message.producerName) };
    }
  }

  private dropFront(front: Delivery): void {
    this.deliveries.shift();
    this.queuedBytes -= bytesOf(front);
    if (this.queuedBytes === 0) this.growthBytes = 0;
    // Or it would count again while it is written. Less than this is not worth a search.
    else if (this.growthBytes > RESPONSE_BYTES_MAX && growthOf(front) === this.growthBytes)
      this.growthBytes = this.deliveries.toArray().reduce((most, each) => Math.max(most, growthOf(each)), 0);
  }
}

function bytesOf({ entry, unacked }: Delivery): number {
  return OVERHEAD_BYTES + entry.length + (unacked?.length ?? 0);
}
