import { type Init, type peer, SUBSCRIPTION_MODES, toErrorDetail } from '@geminga/protocol/grpc';
import { invariant } from '@geminga/runtime';
import type { Consumer, ConsumerRequest, ConsumerSink, Delivery } from '@geminga/topic';
import { enumValue, invalid } from '../grpc/wire.ts';
import { admit, ServedCall } from './served-call.ts';
import { ITEM_OVERHEAD_BYTES } from './wire.ts';

/** Its queues need no budget of their own: the caller's credit bounds deliveries, and its tasks bound outcomes. */
export class ServedConsumer
  extends ServedCall<peer.ConsumeRequest, peer.ConsumeResponse>
  implements ConsumerSink
{
  private consumer: Consumer | undefined;
  private greeting: peer.ConsumeResponse['subscribed'];
  private unsentActive: boolean | undefined;
  private readonly deliveries: Delivery[] = [];
  private readonly outcomes: peer.Outcome[] = [];
  private readonly underway = new Set<Promise<void>>();
  private creditBytes = 0;

  get writable(): boolean {
    return this.creditBytes > 0;
  }

  deliver(delivery: Delivery): void {
    this.creditBytes -= delivery.entry.length + ITEM_OVERHEAD_BYTES;
    this.deliveries.push(delivery);
    this.wake();
  }

  activeChanged(active: boolean): void {
    this.unsentActive = active;
    this.wake();
  }

  protected async open({ subscribe }: peer.ConsumeRequest): Promise<void> {
    if (!subscribe) throw invalid('the first request must set `subscribe`');
    const { service } = this.context;
    const { target, subscription, consumerName, mode, durable, latest, startAt } = subscribe;
    const request: ConsumerRequest = {
      subscription,
      consumerName,
      mode: enumValue(SUBSCRIPTION_MODES, mode, 'mode'),
      durable,
      start: startAt ?? (latest ? 'latest' : 'earliest'),
    };
    this.consumer = await service.openConsumer(...admit(service, target), request, this);
    const ackedThrough = this.consumer.ackedThrough();
    this.greeting = ackedThrough.ledgerId < 0 ? {} : { ackedThrough };
    this.wake();
  }

  protected apply({ acks, redeliver, giveBack, permits, creditBytes, tasks }: peer.ConsumeRequest): void {
    const { consumer } = this;
    invariant(consumer, 'requests are handled after the opening');
    for (const ack of acks) {
      if (ack.cumulative) consumer.ackThrough(ack, ack.unacked);
      else consumer.ack(ack, ack.unacked);
    }
    if (redeliver.length > 0) consumer.redeliver(redeliver);
    if (giveBack.length > 0) consumer.giveBack(giveBack);
    this.creditBytes += creditBytes;
    if (permits > 0 || creditBytes > 0) consumer.grant(permits);
    for (const { id, unsubscribe, force } of tasks)
      this.track(id, unsubscribe ? consumer.unsubscribe(force) : consumer.flushAcks());
  }

  protected hasRoom(): boolean {
    return true;
  }

  protected nextResponse(): Init<peer.ConsumeResponse> | undefined {
    if (!this.consumer) return undefined;
    const { greeting: subscribed, unsentActive: active } = this;
    this.greeting = this.unsentActive = undefined;
    const deliveries = this.deliveries.splice(0);
    const outcomes = this.outcomes.splice(0);
    const probe = this.takeProbe();
    const hasNews = subscribed ?? (active !== undefined || probe || deliveries.length + outcomes.length > 0);
    return hasNews ? { subscribed, active, deliveries, outcomes, probe } : undefined;
  }

  protected async leave(): Promise<void> {
    await Promise.all([this.consumer?.close(), ...this.underway]);
  }

  private track(taskId: number, work: Promise<void>): void {
    const tracked = work
      .then(
        (): peer.Outcome => ({ taskId }),
        (error: unknown) => ({ taskId, error: toErrorDetail(error) }),
      )
      .then((outcome) => {
        this.outcomes.push(outcome);
        this.underway.delete(tracked);
        this.wake();
      });
    this.underway.add(tracked);
  }
}
