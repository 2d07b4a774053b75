import { GemingaError, type Uint64 } from '@geminga/protocol';
import { FORMATS, toErrorDetail } from '@geminga/protocol/grpc';
import type { ConsumeReceipt, ConsumeRequest, ConsumeResponse, Init } from '@geminga/protocol/grpc';
import { invariant } from '@geminga/runtime';
import { hasRoomIn, type Parcel, type SeekTarget, type Source } from '../routing/api.ts';
import type { Subscriber, SubscriberSink } from '../routing/api.ts';
import { sourceKeyOf } from '../routing/ids.ts';
import { openSubscriber, type Subscribed } from '../routing/open-subscriber.ts';
import { callerOf, clientOf } from './call.ts';
import { apply, seekTargetOf } from './consume-request.ts';
import { DeliveryQueue } from './delivery-queue.ts';
import { DuplexCall } from './streaming-call.ts';
import { subscriberRequestOf } from './subscribe.ts';
import { enumValue, invalid, labelsOf } from './wire.ts';

/** Reading stops here, for a peer that does not take its receipts. Each costs a few hundred bytes. */
const RECEIPTS_OWED_MAX = 1024;
const RECEIPT_BYTES = 256;

export class ConsumeCall extends DuplexCall<ConsumeRequest, ConsumeResponse> implements SubscriberSink {
  private subscribed: Subscribed | undefined;
  private deliveries: DeliveryQueue | undefined;
  /** What the next response says beside deliveries and receipts. */
  private news: Partial<Pick<ConsumeResponse, 'subscribed' | 'active' | 'endOfTopic'>> | undefined;
  private readonly movedSources = new Map<string, Source>();
  private readonly receipts: ConsumeReceipt[] = [];
  private readonly underway = new Set<Promise<void>>();
  /** While it seeks or unsubscribes, later requests wait, and so do deliveries. */
  private isBusy = false;
  private isPaused = false;
  private readonly onRoom = (): void => this.adjustValve();

  get writable(): boolean {
    return this.takesDeliveries && this.call.output.hasRoom;
  }

  deliver(parcel: Parcel): void {
    const bytes = this.deliveries?.push(parcel) ?? 0;
    this.call.output.queued(bytes, this.queuedBytes);
    this.wake();
  }

  activeChanged(active: boolean): void {
    this.tell({ active });
  }

  moved(source: Source): void {
    this.deliveries?.drop(source);
    this.movedSources.set(sourceKeyOf(source), source);
    this.tell({ endOfTopic: false });
    // What was dropped may have been all that kept the other sources waiting.
    this.context.clock.defer(() => this.isRunning && this.consumer?.resume());
  }

  reachedEnd(): void {
    this.tell({ endOfTopic: true });
  }

  closed(reason: GemingaError): void {
    this.finish(reason);
  }

  protected get queuedBytes(): number {
    return (this.deliveries?.heldBytes ?? 0) + this.receipts.length * RECEIPT_BYTES;
  }

  protected override resumeDeliveries(): void {
    this.consumer?.resume();
  }

  protected async open({ subscribe }: ConsumeRequest): Promise<void> {
    if (subscribe === undefined) throw invalid('the first request must set `subscribe`');
    const caller = callerOf(this.call);
    const client = clientOf(this.call, labelsOf(subscribe.metadata, 'metadata'));
    const request = subscriberRequestOf(subscribe, caller, client);
    this.deliveries = new DeliveryQueue(enumValue(FORMATS, subscribe.format, 'format'), {
      ready: () => this.wake(),
      refund: (permits) => this.consumer?.grant(permits),
    });
    this.subscribed = await openSubscriber(this.context.router, caller, request, this);
    this.tell({ subscribed: { seekCount: this.subscribed.subscriber.seekCount } });
  }

  protected handle(request: ConsumeRequest, isFirst: boolean): void {
    const { subscribed } = this;
    invariant(subscribed, 'requests are handled after the opening');
    const { subscriber: consumer } = subscribed;
    const { requestId, seek, unsubscribe, paused } = request;
    if (request.subscribe !== undefined && !isFirst)
      throw invalid('only the first request may set `subscribe`');
    if (paused !== undefined) {
      this.isPaused = paused;
      consumer.resume();
    }
    let target: SeekTarget | undefined;
    try {
      target = seek && seekTargetOf(seek);
      apply(request, subscribed);
    } catch (error) {
      this.refuse(requestId, error);
      return;
    }
    if (target ?? unsubscribe) this.track(requestId, this.change(consumer, target, unsubscribe));
    else if (requestId !== undefined) this.track(requestId, consumer.flushAcks());
  }

  protected hasRoom(): boolean {
    if (this.isBusy || !this.consumer || !hasRoomIn(this.consumer, this.onRoom)) return false;
    return this.underway.size + this.receipts.length < RECEIPTS_OWED_MAX;
  }

  protected nextResponse(): Init<ConsumeResponse> | undefined {
    const { consumer, news } = this;
    if (consumer === undefined) return undefined;
    const moved = news && [...this.movedSources.values()];
    const receipts = this.receipts.splice(0);
    this.news = undefined;
    if (news) this.movedSources.clear();
    // What is queued when the call finishes goes to other consumers.
    const delivered = this.isRunning ? this.takeDeliveries(consumer) : undefined;
    this.adjustValve();
    if (!news && receipts.length === 0 && !delivered) return undefined;
    return { ...news, moved, receipts, ...delivered };
  }

  protected async close(): Promise<void> {
    await Promise.all(this.underway);
    await this.consumer?.close();
  }

  protected abandon(): void {
    this.deliveries?.clear();
    this.consumer?.abandon();
  }

  private get consumer(): Subscriber | undefined {
    return this.subscribed?.subscriber;
  }

  private get takesDeliveries(): boolean {
    return this.isRunning && !this.isPaused && !this.isBusy && (this.deliveries?.hasRoom ?? false);
  }

  private tell(news: typeof this.news): void {
    this.news = { ...this.news, ...news };
    this.wake();
  }

  private takeDeliveries(consumer: Subscriber): Init<ConsumeResponse> | undefined {
    const wasBackedUp = !this.takesDeliveries;
    const taken = this.deliveries?.take();
    if (wasBackedUp) consumer.resume();
    return taken;
  }

  private async change(
    consumer: Subscriber,
    target: SeekTarget | undefined,
    unsubscribe: ConsumeRequest['unsubscribe'],
  ): Promise<void> {
    this.isBusy = true;
    try {
      if (target) await consumer.seek(target);
      if (!unsubscribe) return;
      await consumer.unsubscribe(unsubscribe.force);
      this.finish();
    } finally {
      this.isBusy = false;
      if (this.isRunning) consumer.resume();
    }
  }

  private track(requestId: Uint64 | undefined, work: Promise<void>): void {
    const tracked = work
      .then(
        () => {
          if (requestId !== undefined) this.receipts.push({ requestId });
        },
        (error: unknown) => this.refuse(requestId, error),
      )
      .then(() => {
        this.underway.delete(tracked);
        this.wake();
      });
    this.underway.add(tracked);
  }

  private refuse(requestId: Uint64 | undefined, cause: unknown): void {
    const error = GemingaError.from(cause);
    // A passing fault means that this consumer is going away, and the peer should subscribe again.
    if (requestId === undefined || error.retryable) this.finish(error);
    else this.receipts.push({ requestId, error: toErrorDetail(error) });
    this.wake();
  }
}
