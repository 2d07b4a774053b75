import { ANONYMOUS, maskWithout, type GemingaError } from '@geminga/protocol';
import { FORMATS, POSITIONS, type Init, type ReadRequest, type ReadResponse } from '@geminga/protocol/grpc';
import type { Consumer, ConsumerSink, Delivery, EntryId, StartPosition } from '@geminga/topic';
import { Metadata, type ServerWritableStream } from '@grpc/grpc-js';
import { randomUUID } from 'node:crypto';
import { StreamingCall, type CallContext } from './call.ts';
import { requestOf, type Decoded } from './decoded.ts';
import { DeliveryQueue } from './delivery-queue.ts';
import { compareEntryIds, enumValue, toEntryId } from './wire.ts';

/** A reader is paced by its connection. Its permits only need to outlast one response. */
const PERMITS = 20_000;

interface Start {
  readonly position: StartPosition;
  /** How many messages of the entry at `position` come before the start. */
  readonly skipCount: number;
}

/** A non-durable subscription, with the door in the place of its consumer. */
export class ReadCall extends StreamingCall<ReadResponse> implements ConsumerSink {
  private consumer: Consumer | undefined;
  private deliveries: DeliveryQueue | undefined;
  private from: Start = { position: 'earliest', skipCount: 0 };
  private stopAt: EntryId | undefined;
  private isAtEnd = false;
  private lastDelivered: EntryId | undefined;
  private permitsUsed = 0;

  constructor(
    readonly call: ServerWritableStream<Decoded<ReadRequest>, ReadResponse>,
    context: CallContext,
  ) {
    super(call, context);
    this.start(this.open());
  }

  get writable(): boolean {
    return !this.isAtEnd && (this.deliveries?.hasRoom ?? false);
  }

  deliver(delivery: Delivery): void {
    this.lastDelivered = delivery;
    this.permitsUsed += delivery.messageCount;
    const beyondEnd = this.stopAt === undefined ? -1 : compareEntryIds(delivery, this.stopAt);
    if (beyondEnd >= 0) this.isAtEnd = true;
    const wanted = beyondEnd > 0 ? undefined : fromStart(delivery, this.from);
    if (wanted !== undefined) this.deliveries?.push(wanted);
    this.wake();
  }

  activeChanged(): void {
    // A reader is exclusive.
  }

  closed(reason: GemingaError): void {
    this.finish(reason);
  }

  protected nextResponse(): Init<ReadResponse> | undefined {
    const { consumer, deliveries, lastDelivered, permitsUsed } = this;
    if (!this.isRunning || consumer === undefined || deliveries === undefined) return undefined;
    const response = deliveries.take();
    if (this.isAtEnd) {
      if (deliveries.isEmpty) this.finish();
    } else if (lastDelivered !== undefined && deliveries.hasRoom) {
      this.lastDelivered = undefined;
      this.permitsUsed = 0;
      consumer.ackThrough(lastDelivered);
      consumer.grant(permitsUsed);
      consumer.resume();
    }
    return response;
  }

  protected async close(): Promise<void> {
    await this.consumer?.close();
  }

  private async open(): Promise<void> {
    const request = requestOf(this.call);
    this.from = startOf(request);
    const start = this.from.position;
    this.deliveries = new DeliveryQueue(enumValue(FORMATS, request.format, 'format'), {
      ready: () => this.wake(),
      refund: () => undefined,
    });
    const subscription = `reader-${randomUUID()}`;
    this.consumer = await this.context.service.openConsumer(
      ANONYMOUS,
      request.topic,
      { subscription, consumerName: undefined, mode: 'exclusive', durable: false, start },
      this,
    );
    if (request.stopAtEnd) {
      this.stopAt = await this.consumer.lastMessage();
      this.isAtEnd =
        this.stopAt === undefined ||
        start === 'latest' ||
        (start !== 'earliest' && compareEntryIds(start, this.stopAt) > 0);
    }
    if (!this.isRunning) return;
    this.call.sendMetadata(new Metadata());
    if (this.isAtEnd) this.finish();
    else this.consumer.grant(PERMITS);
  }
}

function startOf({ position, startAt, startAfter }: ReadRequest): Start {
  if (startAt !== undefined) return { position: toEntryId(startAt), skipCount: startAt.batchIndex ?? 0 };
  if (startAfter !== undefined) {
    return { position: toEntryId(startAfter), skipCount: (startAfter.batchIndex ?? Infinity) + 1 };
  }
  const name = enumValue(POSITIONS, position ?? 0, 'position');
  return { position: name === 'unspecified' ? 'earliest' : name, skipCount: 0 };
}

/** The part of a delivery that does not come before the start. */
function fromStart(delivery: Delivery, { position, skipCount }: Start): Delivery | undefined {
  if (typeof position === 'string') return delivery;
  const order = compareEntryIds(delivery, position);
  if (order > 0 || (order === 0 && skipCount === 0)) return delivery;
  if (order < 0 || skipCount >= delivery.messageCount) return undefined;
  return { ...delivery, unacked: maskWithout(0, skipCount - 1, delivery.messageCount) };
}
