import { parseTopicName } from '@geminga/protocol';
import { type Init, type peer, toErrorDetail } from '@geminga/protocol/grpc';
import { invariant, SMALL_SHARE_BYTES } from '@geminga/runtime';
import type { ConsumerSink, Delivery } from '@geminga/topic';
import { invalid } from '../grpc/wire.ts';
import type { OwnerConsumer } from '../routing/owner.ts';
import { ServedCall } from './served-call.ts';
import { Lane, transitOf } from './transit.ts';
import { fromWireStart, fromWireSubscribe, ITEM_OVERHEAD_BYTES } from './wire.ts';

/** Its queues need no budget of their own: the caller's credit bounds deliveries, and its tasks bound outcomes. */
export class ServedConsumer
  extends ServedCall<peer.ConsumeRequest, peer.ConsumeResponse>
  implements ConsumerSink
{
  protected queuedBytes = 0;
  private consumer: OwnerConsumer | undefined;
  private greeting: peer.ConsumeResponse['subscribed'];
  private unsentActive: boolean | undefined;
  private readonly deliveries: Delivery[] = [];
  private readonly outcomes: peer.Outcome[] = [];
  private readonly underway = new Set<Promise<void>>();
  private lane: Lane | undefined;
  private creditBytes = 0;
  private isSuspended = false;
  private isEndDue = false;
  private hasVanished = false;

  get writable(): boolean {
    return (
      this.creditBytes > 0 && !this.isSuspended && this.call.output.hasRoom && this.lane?.maySend() === true
    );
  }

  deliver(delivery: Delivery): void {
    const bytes = delivery.entry.length + ITEM_OVERHEAD_BYTES;
    this.creditBytes -= bytes;
    this.lane?.sent(bytes);
    this.call.output.queued(bytes, (this.queuedBytes += bytes));
    this.deliveries.push(delivery);
    this.wake();
  }

  activeChanged(active: boolean): void {
    this.unsentActive = active;
    this.wake();
  }

  reachedEnd(): void {
    this.isEndDue = true;
    this.wake();
  }

  protected override resumeDeliveries(): void {
    this.consumer?.grant(0);
  }

  protected async open({ subscribe }: peer.ConsumeRequest): Promise<void> {
    if (!subscribe) throw invalid('the first request must set `subscribe`');
    const owner = this.ownerOf(subscribe.target);
    const { isPersistent } = parseTopicName(subscribe.target?.topic ?? '');
    this.lane = new Lane(transitOf(this.call.stream.session, isPersistent), () => this.resumeDeliveries());
    this.consumer = await owner.openConsumer(fromWireSubscribe(subscribe), this, 0);
    const { seekCount } = this.consumer;
    const ackedThrough = this.consumer.ackedThrough();
    this.greeting = ackedThrough.ledgerId < 0 ? { seekCount } : { seekCount, ackedThrough };
    this.wake();
  }

  protected apply(request: peer.ConsumeRequest): void {
    const { acks, redeliver, giveBack, permits, creditBytes, tasks, vanished, arrivedBytes, suspended } =
      request;
    const { consumer } = this;
    invariant(consumer, 'requests are handled after the opening');
    this.isSuspended = suspended ?? this.isSuspended;
    // First, so that those who wait for the room get it before this one does.
    if (arrivedBytes > 0) this.lane?.arrived(arrivedBytes);
    for (const ack of acks) {
      if (ack.cumulative) consumer.ackThrough(ack, ack.unacked);
      else consumer.ack(ack, ack.unacked);
    }
    if (redeliver.length > 0) consumer.redeliver(redeliver);
    if (giveBack.length > 0) consumer.giveBack(giveBack);
    this.creditBytes += creditBytes;
    if (permits > 0 || creditBytes > 0 || suspended === false) consumer.grant(permits);
    for (const task of tasks) this.track(task.id, perform(task, consumer));
    this.hasVanished ||= vanished;
  }

  protected hasRoom(): boolean {
    return true;
  }

  protected nextResponse(): Init<peer.ConsumeResponse> | undefined {
    if (!this.consumer) return undefined;
    const { greeting: subscribed, unsentActive: active, isEndDue: reachedEnd } = this;
    this.isEndDue = false;
    this.greeting = this.unsentActive = undefined;
    const deliveries = this.deliveries.splice(0);
    const transitBytes = this.takeTransitBytes();
    // Not before its last entry is written, or calls that end together would all have one under way.
    if (!this.isRunning && deliveries.length === 0) this.lane?.close();
    const outcomes = this.outcomes.splice(0);
    const probe = this.takeProbe();
    const hasNews = active !== undefined || probe || reachedEnd || deliveries.length + outcomes.length > 0;
    return subscribed || hasNews
      ? { subscribed, active, deliveries, outcomes, probe, reachedEnd, transitBytes }
      : undefined;
  }

  protected async leave(): Promise<void> {
    this.wake();
    await Promise.all([this.consumer?.close(this.hasVanished), ...this.underway]);
  }

  protected override abandon(): void {
    this.lane?.close();
  }

  /** A small response gets no answer, which would double the messages of a consumer at the tail. */
  private takeTransitBytes(): number {
    const bytes = this.queuedBytes;
    this.queuedBytes = 0;
    if (bytes >= SMALL_SHARE_BYTES) return bytes;
    if (bytes > 0) this.lane?.arrived(bytes);
    return 0;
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

async function perform({ unsubscribe, force, seek }: peer.Task, consumer: OwnerConsumer): Promise<void> {
  if (seek) await consumer.seek(fromWireStart(seek), seek.unacked);
  else if (unsubscribe) await consumer.unsubscribe(force);
  else await consumer.flushAcks();
}
