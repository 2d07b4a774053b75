import {
  type BatchMask,
  batchSizeOf,
  checkName,
  GemingaError,
  quote,
  type TopicName,
} from '@geminga/protocol';
import { CoalescedTask } from '@geminga/runtime';
import type {
  Consumer,
  ConsumerRequest,
  ConsumerSink,
  EntryId,
  LastMessage,
  Producer,
  ProducerListener,
  ProducerRequest,
  StartPosition,
} from './api.ts';
import { type ConsumerHost, TopicConsumer } from './consumer.ts';
import type { TopicContext } from './context.ts';
import { Cursor } from './cursor/cursor.ts';
import { CursorStore } from './cursor/cursor-store.ts';
import type { StateLog } from './cursor/state-log.ts';
import type { Block } from './log/block.ts';
import { Chain } from './log/chain.ts';
import { LogReader } from './log/log-reader.ts';
import { recoverOpenLedger } from './log/log-recovery.ts';
import { LogWriter } from './log/log-writer.ts';
import { TopicProducer } from './producer.ts';
import { Subscription } from './subscription.ts';
import { type Link, TopicRecordStore } from './topic-record.ts';
import { trim } from './trimmer.ts';

/** A quiet topic's ledger is closed after this long, so that it too can be trimmed. */
const LEDGER_AGE_MAX_MS = 60 * 60 * 1000;

/** How long a reader that has sought is waited for. */
const SEEK_PATIENCE_MS = 60_000;

/** One loaded topic. It joins the log, the cursors and the subscriptions, and owns their lifetime. */
export class Topic {
  /** Set once the topic starts to close, which it also does by itself when another owner has taken over. */
  closing: Promise<void> | undefined;

  private readonly chain: Chain;
  private readonly reader: LogReader;
  private readonly writer: LogWriter;
  private readonly cursors: CursorStore;
  private readonly trimming: CoalescedTask;
  private readonly producers = new Map<string, TopicProducer>();
  private readonly subscriptions = new Map<string, Subscription>();
  private readonly consumerHost: ConsumerHost;
  /** Set at first and after a failure. Otherwise only events make anything trimmable, and they say so. */
  private isTrimDue = true;

  private constructor(
    readonly name: TopicName,
    private readonly context: TopicContext,
    store: TopicRecordStore,
    stateLog: StateLog,
    savedCursors: Map<string, Cursor>,
  ) {
    store.onLost = (reason) => this.abandon(reason);
    this.chain = new Chain(store.closed, store.record.lastClosed);
    this.reader = new LogReader(context, this.chain);
    this.writer = new LogWriter(context, store, {
      opened: (reader) => this.reader.adopt(reader),
      confirmed: (block, link) => this.confirmed(block, link),
      ledgerClosed: () => this.releaseFinished(),
      fenced: (reason) => this.abandon(reason),
    });
    this.cursors = new CursorStore(context, stateLog, savedCursors, {
      saved: () => this.releaseFinished(),
      fenced: (reason) => this.abandon(reason),
    });
    const { chain, reader, cursors, subscriptions } = this;
    this.trimming = new CoalescedTask(() =>
      trim({ ledgers: context.ledgers, store, chain, reader, cursors, subscriptions }),
    );
    this.consumerHost = {
      chain,
      acked: ({ name, durable }) => (durable ? cursors.touch(name) : undefined),
      flush: ({ durable }) => (durable ? cursors.flush() : Promise.resolve()),
      left: (subscription) => this.consumerLeft(subscription),
      unsubscribe: (subscription) => this.unsubscribe(subscription),
      seek: (subscription, id, unacked) => this.seek(subscription, id, unacked),
      lastMessage: () => this.lastMessage(),
    };
    for (const [subscriptionName, cursor] of savedCursors)
      this.addSubscription(subscriptionName, true, cursor);
  }

  /** Loads a topic from metadata, fencing whoever had it before. Creates it if it does not exist. */
  static async open(name: TopicName, context: TopicContext): Promise<Topic> {
    const store = await TopicRecordStore.claim(context.metadata, name);
    await recoverOpenLedger(context.ledgers, store);
    return new Topic(name, context, store, ...(await CursorStore.recover(context, store)));
  }

  async openProducer(request: ProducerRequest, listener: ProducerListener): Promise<Producer> {
    const name = request.name ?? this.context.newProducerName();
    checkName('producer', name);
    if (request.initialSubscription !== undefined) {
      this.subscription(request.initialSubscription, true, 'earliest');
      await this.cursors.flush();
    }
    await this.producers.get(name)?.probe();
    this.checkOpen();
    this.context.ledgers.checkWritable(this.context.quorums);
    if (this.producers.has(name)) {
      throw new GemingaError(
        'ProducerBusy',
        `a producer named ${quote(name)} is connected to ${this.name.full}`,
      );
    }
    const producer = new TopicProducer(name, listener, this.writer, () => this.producers.delete(name));
    this.producers.set(name, producer);
    return producer;
  }

  async openConsumer(request: ConsumerRequest, sink: ConsumerSink): Promise<Consumer> {
    if (request.consumerName !== undefined) checkName('consumer', request.consumerName);
    await this.subscriptions.get(request.subscription)?.exclusiveHolder?.probe();
    let subscription: Subscription;
    // A subscription is durable before anyone is told that it exists. Meanwhile, it can be deleted again.
    do {
      subscription = this.subscription(request.subscription, request.durable, request.start);
      if (request.durable) await this.cursors.flush();
      this.checkOpen();
    } while (this.subscriptions.get(request.subscription) !== subscription);

    const consumer = new TopicConsumer(request.mode, sink, subscription, this.consumerHost);
    subscription.join(consumer);
    return consumer;
  }

  async lastMessage(): Promise<LastMessage | undefined> {
    for (;;) {
      const id = this.chain.idBefore(this.chain.end);
      const offset = id && this.chain.offsetOf(id);
      if (!id || offset === undefined) return undefined;
      try {
        const block = this.reader.cached(offset) ?? (await this.reader.fetch(offset, this));
        return { ...id, batchSize: batchSizeOf(block.entryAt(offset).entry) };
      } catch (error) {
        const wasTrimmed = this.chain.offsetOf(id) === undefined;
        if (!wasTrimmed) throw error;
      }
    }
  }

  /** The broker calls this now and then, so that an idle topic needs no timer of its own. */
  maintain(storageIsFull: boolean): void {
    if (storageIsFull || this.writer.ledgerAgeMs >= LEDGER_AGE_MAX_MS) this.writer.closeLedger();
    if (this.isTrimDue) this.releaseFinished();
  }

  /** Confirms what is in flight, ends all producers and consumers with `reason`, and saves the cursors. */
  close(reason: GemingaError): Promise<void> {
    this.closing ??= this.shutDown(reason);
    return this.closing;
  }

  private async shutDown(reason: GemingaError): Promise<void> {
    const producers = [...this.producers.values()];
    for (const producer of producers) producer.stopTaking();
    await this.writer.close();
    for (const producer of producers) producer.failed(reason);
    for (const subscription of this.subscriptions.values()) subscription.dismiss(reason);
    this.reader.releaseBelow(Infinity);
    // The topic may never be loaded again.
    await this.trim();
    await this.cursors.close();
  }

  private abandon(reason: GemingaError): void {
    if (this.closing) return;
    this.context.logger.warn({ err: reason }, 'the topic is closing, and will be loaded again from metadata');
    // Saving the cursors is expected to fail too, and reports that itself.
    this.close(reason).catch(() => undefined);
  }

  private checkOpen(): void {
    if (this.closing) throw new GemingaError('Unavailable', `${this.name.full} is being unloaded`);
  }

  /** The subscription of that name, which starts at `start` if it is new. */
  private subscription(name: string, durable: boolean, start: StartPosition): Subscription {
    this.checkOpen();
    checkName('subscription', name);
    const existing = this.subscriptions.get(name);
    if (existing && existing.durable !== durable) {
      const kind = existing.durable ? 'durable' : 'non-durable';
      throw new GemingaError('NotAllowed', `the name ${quote(name)} is taken by a ${kind} subscription`);
    }
    if (existing) return existing;

    const cursor = new Cursor();
    if (start !== 'earliest')
      cursor.ack(0, start === 'latest' ? this.chain.end : this.chain.offsetFrom(start));
    if (durable) this.cursors.add(name, cursor);
    return this.addSubscription(name, durable, cursor);
  }

  private addSubscription(name: string, durable: boolean, cursor: Cursor): Subscription {
    for (const [from, to] of this.chain.gaps()) cursor.ack(from, to);
    const { chain, reader } = this;
    const subscription = new Subscription(name, durable, cursor, this.context, { chain, reader });
    this.subscriptions.set(name, subscription);
    return subscription;
  }

  private consumerLeft(subscription: Subscription): void {
    if (subscription.attendees.size > 0) return;
    if (!subscription.durable) this.subscriptions.delete(subscription.name);
    this.releaseFinished();
  }

  private async unsubscribe(subscription: Subscription): Promise<void> {
    const { name, durable } = subscription;
    this.subscriptions.delete(name);
    subscription.dismiss(new GemingaError('NotAllowed', `subscription ${quote(name)} was deleted`));
    if (durable) {
      this.cursors.delete(name);
      await this.cursors.flush();
    }
    this.releaseFinished();
  }

  private seek(old: Subscription, id: EntryId, unacked: BatchMask | undefined): void {
    this.checkOpen();
    this.subscriptions.delete(old.name);
    old.dismiss(new GemingaError('Unavailable', `subscription ${quote(old.name)} was moved`));
    const moved = this.subscription(old.name, false, id);
    const offset = this.chain.offsetOf(id);
    if (unacked && offset !== undefined) moved.cursor.ackPart(offset, unacked);
    this.context.clock.after(SEEK_PATIENCE_MS, () => {
      if (this.subscriptions.get(moved.name) === moved) this.consumerLeft(moved);
    });
  }

  private confirmed(block: Block, link: Link): void {
    this.chain.extend(link);
    let isWatched = false;
    for (const subscription of this.subscriptions.values()) {
      subscription.dispatch(block);
      isWatched ||= subscription.attendees.size > 0;
    }
    if (isWatched) this.reader.keep(block);
  }

  /** Frees the memory that no consumer needs any more, and the ledgers that no subscription does. */
  private releaseFinished(): void {
    if (this.closing) return;
    let lowestWanted = Infinity;
    for (const { attendees, cursor } of this.subscriptions.values()) {
      if (attendees.size > 0) lowestWanted = Math.min(lowestWanted, cursor.floor);
    }
    this.reader.releaseBelow(lowestWanted);
    void this.trim();
  }

  private async trim(): Promise<void> {
    this.isTrimDue = false;
    try {
      await this.trimming.run();
    } catch (error) {
      this.isTrimDue = true;
      this.context.logger.warn({ err: error }, 'acknowledged ledgers could not be deleted yet');
    }
  }
}
