import { GemingaError, type Uint64 } from '@geminga/protocol';
import { FORMATS, POSITIONS, SUBSCRIPTION_MODES, toErrorDetail } from '@geminga/protocol/grpc';
import type { ConsumeReceipt, ConsumeRequest, ConsumeResponse, Init } from '@geminga/protocol/grpc';
import { invariant } from '@geminga/runtime';
import type { ConsumerRequest, Delivery } from '@geminga/topic';
import { hasRoomIn, type Placed, type Subscriber, type SubscriberSink } from '../routing/api.ts';
import { cumulativeAckOf, entryKeyOf, groupAcks } from './acks.ts';
import { callerOf, DuplexCall } from './call.ts';
import { DeliveryQueue } from './delivery-queue.ts';
import { enumValue, invalid, toEntryId } from './wire.ts';

/** Reading stops here, for a peer that does not take its receipts. Each costs a few hundred bytes. */
const RECEIPTS_OWED_MAX = 1024;

export class ConsumeCall extends DuplexCall<ConsumeRequest, ConsumeResponse> implements SubscriberSink {
  private consumer: Subscriber | undefined;
  private deliveries: DeliveryQueue | undefined;
  private isGreetingDue = false;
  private unsentActive: boolean | undefined;
  private readonly receipts: ConsumeReceipt[] = [];
  private readonly underway = new Set<Promise<void>>();
  private isUnsubscribing = false;
  private isPaused = false;
  private readonly onRoom = (): void => this.adjustValve();

  get writable(): boolean {
    return this.isRunning && !this.isPaused && (this.deliveries?.hasRoom ?? false);
  }

  deliver(delivery: Placed<Delivery>): void {
    this.deliveries?.push(delivery);
    this.wake();
  }

  activeChanged(active: boolean): void {
    this.unsentActive = active;
    this.wake();
  }

  closed(reason: GemingaError): void {
    this.finish(reason);
  }

  protected async open({ subscribe }: ConsumeRequest): Promise<void> {
    if (subscribe === undefined) throw invalid('the first request must set `subscribe`');
    const position = enumValue(POSITIONS, subscribe.initialPosition, 'initial_position');
    const request: ConsumerRequest = {
      subscription: subscribe.subscription,
      consumerName: subscribe.consumerName || undefined,
      mode: enumValue(SUBSCRIPTION_MODES, subscribe.mode, 'mode'),
      durable: true,
      start: position === 'unspecified' ? 'latest' : position,
    };
    this.deliveries = new DeliveryQueue(enumValue(FORMATS, subscribe.format, 'format'), {
      ready: () => this.wake(),
      refund: (permits) => this.consumer?.grant(permits),
    });
    this.consumer = await this.context.router.openConsumer(
      callerOf(this.call),
      subscribe.topic,
      request,
      this,
    );
    this.isGreetingDue = true;
    this.wake();
  }

  protected handle(request: ConsumeRequest, isFirst: boolean): void {
    const { consumer } = this;
    invariant(consumer, 'requests are handled after the opening');
    const { requestId, unsubscribe, paused } = request;
    if (request.subscribe !== undefined && !isFirst)
      throw invalid('only the first request may set `subscribe`');
    if (paused !== undefined) {
      this.isPaused = paused;
      consumer.resume();
    }
    try {
      apply(request, consumer);
    } catch (error) {
      this.refuse(requestId, error);
      return;
    }
    if (unsubscribe !== undefined) this.track(requestId, this.unsubscribe(consumer, unsubscribe.force));
    else if (requestId !== undefined) this.track(requestId, consumer.flushAcks());
  }

  protected hasRoom(): boolean {
    if (this.isUnsubscribing || !this.consumer || !hasRoomIn(this.consumer, this.onRoom)) return false;
    return this.underway.size + this.receipts.length < RECEIPTS_OWED_MAX;
  }

  protected nextResponse(): Init<ConsumeResponse> | undefined {
    if (this.consumer === undefined) return undefined;
    const subscribed = this.isGreetingDue ? {} : undefined;
    const active = this.unsentActive;
    const receipts = this.receipts.splice(0);
    this.isGreetingDue = false;
    this.unsentActive = undefined;
    // What is queued when the call finishes goes to other consumers.
    const delivered = this.isRunning ? this.takeDeliveries(this.consumer) : undefined;
    this.adjustValve();
    if (!subscribed && active === undefined && receipts.length === 0 && !delivered) return undefined;
    return { subscribed, active, receipts, ...delivered };
  }

  protected async close(): Promise<void> {
    await Promise.all(this.underway);
    await this.consumer?.close();
  }

  protected abandon(): void {
    this.consumer?.abandon();
  }

  private takeDeliveries(consumer: Subscriber): Init<ConsumeResponse> | undefined {
    const wasBackedUp = !this.writable;
    const taken = this.deliveries?.take();
    if (wasBackedUp) consumer.resume();
    return taken;
  }

  private async unsubscribe(consumer: Subscriber, force: boolean): Promise<void> {
    this.isUnsubscribing = true;
    try {
      await consumer.unsubscribe(force);
      this.finish();
    } finally {
      this.isUnsubscribing = false;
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

function apply({ ack, cumulativeAck, negativeAck, permits }: ConsumeRequest, consumer: Subscriber): void {
  // Both are checked before either takes effect.
  const acks = groupAcks(ack);
  const through = cumulativeAck && cumulativeAckOf(cumulativeAck);

  for (const { id, unacked } of acks) consumer.ack(id, unacked);
  if (through !== undefined) consumer.ackThrough(through.id, through.unacked);
  if (negativeAck.length > 0) {
    // Several messages of one batch count as one redelivery.
    const entries = new Map(negativeAck.map((id) => [entryKeyOf(id), toEntryId(id)]));
    consumer.redeliver([...entries.values()]);
  }
  if (permits > 0) consumer.grant(permits);
}
