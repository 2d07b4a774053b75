import type { GemingaError } from '@geminga/protocol';
import { FORMATS, POSITIONS, type Init, type ReadRequest, type ReadResponse } from '@geminga/protocol/grpc';
import type { Delivery } from '@geminga/topic';
import { Metadata, type ServerWritableStream } from '@grpc/grpc-js';
import type { Placed, Reader, ReaderRequest, ReaderSink } from '../routing/api.ts';
import { type CallContext, callerOf, StreamingCall } from './call.ts';
import { requestOf, type Decoded } from './decoded.ts';
import { DeliveryQueue } from './delivery-queue.ts';
import { enumValue, toEntryId } from './wire.ts';

export class ReadCall extends StreamingCall<ReadResponse> implements ReaderSink {
  private reader: Reader | undefined;
  private deliveries: DeliveryQueue | undefined;
  private isAtEnd = false;

  constructor(
    readonly call: ServerWritableStream<Decoded<ReadRequest>, ReadResponse>,
    context: CallContext,
  ) {
    super(call, context);
    this.start(this.open());
  }

  get writable(): boolean {
    return this.deliveries?.hasRoom ?? false;
  }

  deliver(delivery: Placed<Delivery>): void {
    this.deliveries?.push(delivery);
    this.wake();
  }

  reachedEnd(): void {
    this.isAtEnd = true;
    this.wake();
  }

  closed(reason: GemingaError): void {
    this.finish(reason);
  }

  protected nextResponse(): Init<ReadResponse> | undefined {
    const { reader, deliveries } = this;
    if (!this.isRunning || reader === undefined || deliveries === undefined) return undefined;
    const wasBackedUp = !deliveries.hasRoom;
    const response = deliveries.take();
    if (this.isAtEnd && deliveries.isEmpty) this.finish();
    else if (wasBackedUp) reader.resume();
    return response;
  }

  protected async close(): Promise<void> {
    await this.reader?.close();
  }

  protected abandon(): void {
    this.reader?.abandon();
  }

  private async open(): Promise<void> {
    const request = requestOf(this.call);
    const range = { ...startOf(request), stopAtEnd: request.stopAtEnd };
    this.deliveries = new DeliveryQueue(enumValue(FORMATS, request.format, 'format'), {
      ready: () => this.wake(),
      refund: () => undefined,
    });
    this.reader = await this.context.router.openReader(callerOf(this.call), request.topic, range, this);
    if (this.isRunning) this.call.sendMetadata(new Metadata());
    this.wake();
  }
}

function startOf({ position, startAt, startAfter }: ReadRequest): Omit<ReaderRequest, 'stopAtEnd'> {
  if (startAt !== undefined) return { start: toEntryId(startAt), skipCount: startAt.batchIndex ?? 0 };
  if (startAfter !== undefined) {
    return { start: toEntryId(startAfter), skipCount: (startAfter.batchIndex ?? Infinity) + 1 };
  }
  const name = enumValue(POSITIONS, position ?? 0, 'position');
  return { start: name === 'unspecified' ? 'earliest' : name, skipCount: 0 };
}
