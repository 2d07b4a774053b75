import { type BatchMask, checkName, GemingaError, quote } from '@geminga/protocol';
import type { Consumer, ConsumerRequest, ConsumerSink, EntryId, LastMessage, StartPosition } from './api.ts';
import { type ConsumerHost, TopicConsumer } from './consumer.ts';
import type { TopicContext } from './context.ts';
import { Cursor } from './cursor/cursor.ts';
import type { CursorStore } from './cursor/cursor-store.ts';
import type { Block } from './log/block.ts';
import type { Chain } from './log/chain.ts';
import type { LogReader } from './log/log-reader.ts';
import { Meter } from './stats.ts';
import { type Attendee, Subscription } from './subscription.ts';

/** How long a reader that has sought is waited for. */
const SEEK_PATIENCE_MS = 60_000;

export interface SubscriptionsOwner {
  /** Throws once the topic is closing. */
  checkOpen(): void;
  /** A subscription, or its last consumer, has gone. */
  released(): void;
}

/** A topic's subscriptions: it creates, finds and deletes them, and has the durable ones saved. */
export class Subscriptions implements ConsumerHost {
  /** What all of them have delivered. */
  readonly meter = new Meter();
  private readonly byName = new Map<string, Subscription>();

  constructor(
    private readonly context: TopicContext,
    readonly chain: Chain,
    private readonly reader: LogReader,
    private readonly cursors: CursorStore,
    private readonly owner: SubscriptionsOwner,
  ) {
    for (const [name, cursor] of cursors.all()) this.add(name, true, cursor);
  }

  all(): Iterable<Subscription> {
    return this.byName.values();
  }

  /** The lowest offset that a connected consumer may still be sent. */
  get lowestWanted(): number {
    let lowest = Infinity;
    for (const { attendees, cursor } of this.all())
      if (attendees.size > 0) lowest = Math.min(lowest, cursor.floor);
    return lowest;
  }

  /** Offers a block that was just confirmed to all, and says whether any has a consumer. */
  dispatch(block: Block): boolean {
    let isWatched = false;
    for (const subscription of this.all()) {
      subscription.dispatch(block);
      isWatched ||= subscription.attendees.size > 0;
    }
    return isWatched;
  }

  async ensureDurable(name: string, start: StartPosition): Promise<void> {
    await this.flush(this.findOrCreate(name, true, start));
  }

  async delete(name: string, force: boolean): Promise<void> {
    this.owner.checkOpen();
    const subscription = this.byName.get(name);
    if (!subscription) throw new GemingaError('NotFound', `subscription ${quote(name)} does not exist`);
    if (subscription.attendees.size > 0 && !force) {
      throw new GemingaError('NotAllowed', `subscription ${quote(name)} has connected consumers`);
    }
    await this.unsubscribe(subscription);
  }

  sampleRates(seconds: number): void {
    this.meter.sample(seconds);
    for (const { meter, attendees } of this.all()) {
      meter.sample(seconds);
      for (const attendee of attendees) attendee.meter.sample(seconds);
    }
  }

  async openConsumer(request: ConsumerRequest, sink: ConsumerSink): Promise<Consumer> {
    if (request.consumerName !== undefined) checkName('consumer', request.consumerName);
    let subscription: Subscription;
    let asked: Attendee | undefined;
    // A subscription is durable before anyone is told that it exists. Meanwhile, it can be deleted again, or
    // taken by a consumer that has not been asked for a sign of life.
    do {
      asked = this.byName.get(request.subscription)?.exclusiveHolder;
      await asked?.probe();
      subscription = this.findOrCreate(request.subscription, request.durable, request.start);
      await this.flush(subscription);
      this.owner.checkOpen();
    } while (
      this.byName.get(request.subscription) !== subscription ||
      (subscription.exclusiveHolder ?? asked) !== asked
    );

    const consumer = new TopicConsumer(request.consumerName, request.mode, sink, subscription, this);
    subscription.join(consumer);
    return consumer;
  }

  acked({ name, durable }: Subscription): void {
    if (durable) this.cursors.touch(name);
  }

  async flush({ durable }: Subscription): Promise<void> {
    if (durable) await this.cursors.flush();
  }

  left(subscription: Subscription): void {
    if (subscription.attendees.size > 0) return;
    if (!subscription.durable) this.byName.delete(subscription.name);
    this.owner.released();
  }

  async unsubscribe(subscription: Subscription): Promise<void> {
    const { name, durable } = subscription;
    this.byName.delete(name);
    subscription.dismiss(new GemingaError('NotAllowed', `subscription ${quote(name)} was deleted`));
    if (durable) this.cursors.delete(name);
    await this.flush(subscription);
    this.owner.released();
  }

  seek(old: Subscription, id: EntryId, unacked: BatchMask | undefined): void {
    this.owner.checkOpen();
    this.byName.delete(old.name);
    old.dismiss(new GemingaError('Unavailable', `subscription ${quote(old.name)} was moved`));
    const moved = this.findOrCreate(old.name, false, id);
    const offset = this.chain.offsetOf(id);
    if (unacked && offset !== undefined) moved.cursor.ackPart(offset, unacked);
    this.context.clock.after(SEEK_PATIENCE_MS, () => {
      if (this.byName.get(moved.name) === moved) this.left(moved);
    });
  }

  lastMessage(): Promise<LastMessage | undefined> {
    return this.reader.lastMessage();
  }

  /** `start` applies only if the subscription is new. */
  private findOrCreate(name: string, durable: boolean, start: StartPosition): Subscription {
    this.owner.checkOpen();
    checkName('subscription', name);
    const existing = this.byName.get(name);
    if (existing && existing.durable !== durable) {
      const kind = existing.durable ? 'durable' : 'non-durable';
      throw new GemingaError('NotAllowed', `the name ${quote(name)} is taken by a ${kind} subscription`);
    }
    if (existing) return existing;

    const { chain } = this;
    const cursor = new Cursor();
    if (start !== 'earliest') cursor.ack(0, start === 'latest' ? chain.end : chain.offsetFrom(start));
    if (durable) this.cursors.add(name, cursor);
    return this.add(name, durable, cursor);
  }

  private add(name: string, durable: boolean, cursor: Cursor): Subscription {
    const { chain, reader } = this;
    for (const [from, to] of chain.gaps()) cursor.ack(from, to);
    const subscription = new Subscription(name, durable, cursor, new Meter(this.meter), this.context, {
      chain,
      reader,
    });
    this.byName.set(name, subscription);
    return subscription;
  }
}
