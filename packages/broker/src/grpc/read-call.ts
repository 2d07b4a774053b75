import { GemingaError } from '@geminga/protocol';
import { FORMATS, POSITIONS, type Init, type ReadRequest, type ReadResponse } from '@geminga/protocol/grpc';
import type { Parcel, Reader, ReaderSink } from '../routing/api.ts';
import { openReader, type ReadingRequest } from '../routing/open-reader.ts';
import { callerOf, clientOf } from './call.ts';
import type { Decoded } from './decoded.ts';
import { DeliveryQueue } from './delivery-queue.ts';
import { StreamingCall } from './streaming-call.ts';
import { enumValue, firstChunkOf, invalid, milliseconds, schemaOf, toEntryId } from './wire.ts';

export class ReadCall extends StreamingCall<ReadRequest, ReadResponse> implements ReaderSink {
  private reader: Reader | undefined;
  private deliveries: DeliveryQueue | undefined;
  private isAtEnd = false;
  private isTerminated = false;
  private hasRequest = false;

  get writable(): boolean {
    return (this.deliveries?.hasRoom ?? false) && this.call.output.hasRoom;
  }

  deliver(parcel: Parcel): void {
    const bytes = this.deliveries?.push(parcel) ?? 0;
    this.call.output.queued(bytes, this.queuedBytes);
    this.wake();
  }

  reachedEnd(isTerminated: boolean): void {
    this.isTerminated = isTerminated;
    this.isAtEnd = true;
    this.wake();
  }

  closed(reason: GemingaError): void {
    this.finish(reason);
  }

  protected get queuedBytes(): number {
    return this.deliveries?.heldBytes ?? 0;
  }

  protected override resumeDeliveries(): void {
    this.reader?.resume();
  }

  protected receive(request: Decoded<ReadRequest>): void {
    if (this.hasRequest) this.finish(invalid('a read takes one request'));
    else this.start(this.open(request));
    this.hasRequest = true;
  }

  protected halfClosed(): void {
    if (!this.hasRequest) this.finish(invalid('a read needs a request'));
  }

  protected nextResponse(): Init<ReadResponse> | undefined {
    const { reader, deliveries } = this;
    if (!this.isRunning || reader === undefined || deliveries === undefined) return undefined;
    const wasBackedUp = !deliveries.hasRoom;
    const response = deliveries.take();
    if (this.isAtEnd && deliveries.isEmpty) {
      this.finish();
      return this.isTerminated ? { ...response, endOfTopic: true } : response;
    }
    if (wasBackedUp) reader.resume();
    return response;
  }

  protected async close(): Promise<void> {
    await this.reader?.close();
  }

  protected abandon(): void {
    this.deliveries?.clear();
    this.reader?.abandon();
  }

  private async open(request: Decoded<ReadRequest>): Promise<void> {
    if (request instanceof GemingaError) throw request;
    const { topic, stopAtEnd, readCompacted } = request;
    const format = enumValue(FORMATS, request.format, 'format');
    const reading: ReadingRequest = {
      ...startOf(request),
      topic,
      stopAtEnd,
      readCompacted,
      client: clientOf(this.call),
      schema: schemaOf(request),
      joinsChunks: format !== 'packed',
    };
    this.deliveries = new DeliveryQueue(format, { ready: () => this.wake(), refund: () => undefined });
    this.reader = await openReader(this.context.router, callerOf(this.call), reading, this);
    if (this.isRunning) this.call.sendHeaders();
    this.wake();
  }
}

function startOf(request: ReadRequest): Pick<ReadingRequest, 'start' | 'skipCount' | 'firstChunk'> {
  const { position, startAt, startAfter, startAtTimeMs } = request;
  const id = startAt ?? startAfter;
  if (id !== undefined) {
    const skipCount = startAt ? (id.batchIndex ?? 0) : (id.batchIndex ?? Infinity) + 1;
    return { start: toEntryId(id), skipCount, firstChunk: firstChunkOf(id) };
  }
  if (startAtTimeMs !== undefined)
    return { start: { timeMs: milliseconds(startAtTimeMs, 'start_at_time_ms') }, skipCount: 0 };
  const name = enumValue(POSITIONS, position ?? 0, 'position');
  return { start: name === 'unspecified' ? 'earliest' : name, skipCount: 0 };
}
