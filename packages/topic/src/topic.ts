import { checkName, GemingaError, quote, type TopicName } from '@geminga/protocol';
import { CoalescedTask } from '@geminga/runtime';
import type {
  Consumer,
  ConsumerRequest,
  ConsumerSink,
  LastMessage,
  Producer,
  ProducerListener,
  ProducerRequest,
  StartPosition,
} from './api.ts';
import type { TopicContext } from './context.ts';
import type { Cursor } from './cursor/cursor.ts';
import { CursorStore } from './cursor/cursor-store.ts';
import type { StateLog } from './cursor/state-log.ts';
import type { Block } from './log/block.ts';
import { Chain } from './log/chain.ts';
import { LogReader } from './log/log-reader.ts';
import { recoverOpenLedger } from './log/log-recovery.ts';
import { LogWriter } from './log/log-writer.ts';
import { TopicProducer } from './producer.ts';
import { Meter, type TopicStats, type Traffic } from './stats.ts';
import { Subscriptions } from './subscriptions.ts';
import { type Creation, type Link, TopicRecordStore } from './topic-record.ts';
import { trim } from './trimmer.ts';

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
  /** Those that were connected when the topic began to close. */
  private draining: readonly TopicProducer[] = [];
  private readonly subscriptions: Subscriptions;
  /** Set at first and after a failure. Otherwise only events make anything trimmable, and they say so. */
  private isTrimDue = true;
  private readonly published = new Meter();
  private sampledAtMs: number;

  private constructor(
    readonly name: TopicName,
    private readonly context: TopicContext,
    store: TopicRecordStore,
    stateLog: StateLog,
    savedCursors: Map<string, Cursor>,
  ) {
    this.sampledAtMs = context.clock.monotonic();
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
    const { chain, reader, cursors } = this;
    const subscriptions = new Subscriptions(context, chain, reader, cursors, {
      checkOpen: () => this.checkOpen(),
      released: () => this.releaseFinished(),
    });
    this.subscriptions = subscriptions;
    this.trimming = new CoalescedTask(() =>
      trim({ ledgers: context.ledgers, store, chain, reader, cursors, subscriptions }),
    );
  }

  /** Loads a topic from metadata, fencing whoever had it before. Without `creation`, it must exist. */
  static async open(name: TopicName, context: TopicContext, creation: Creation | undefined): Promise<Topic> {
    const store = await TopicRecordStore.claim(context.metadata, name, creation);
    const [state] = await Promise.all([
      CursorStore.recover(context, store),
      recoverOpenLedger(context.ledgers, store),
    ]);
    return new Topic(name, context, store, ...state);
  }

  get hasClients(): boolean {
    return (
      this.producers.size > 0 || [...this.subscriptions.all()].some(({ attendees }) => attendees.size > 0)
    );
  }

  get hasUnsavedAcks(): boolean {
    return !this.cursors.isSaved;
  }

  get traffic(): { readonly published: Traffic; readonly delivered: Traffic } {
    return { published: this.published.traffic, delivered: this.subscriptions.meter.traffic };
  }

  stats(): TopicStats {
    return {
      ...this.traffic,
      ledgers: [...this.chain.all],
      producers: [...this.producers.values()].map(({ name, meter }) => ({ name, published: meter.traffic })),
      subscriptions: [...this.subscriptions.all()].map((subscription) => subscription.stats),
    };
  }

  async openProducer(request: ProducerRequest, listener: ProducerListener): Promise<Producer> {
    const name = request.name ?? this.context.newProducerName();
    checkName('producer', name);
    if (request.initialSubscription !== undefined) {
      await this.subscriptions.ensureDurable(request.initialSubscription, 'earliest');
    }
    let asked: TopicProducer | undefined;
    // Another open can take the name during any wait, and may be this same client's abandoned attempt.
    do {
      asked = this.producers.get(name);
      await asked?.probe();
    } while ((this.producers.get(name) ?? asked) !== asked);
    this.checkOpen();
    this.context.ledgers.checkWritable(this.context.quorumsOf(this.name));
    if (this.producers.has(name)) {
      throw new GemingaError(
        'ProducerBusy',
        `a producer named ${quote(name)} is connected to ${this.name.full}`,
      );
    }
    const meter = new Meter(this.published);
    const producer = new TopicProducer(name, listener, this.writer, meter, () => this.producers.delete(name));
    this.producers.set(name, producer);
    return producer;
  }

  openConsumer(request: ConsumerRequest, sink: ConsumerSink): Promise<Consumer> {
    return this.subscriptions.openConsumer(request, sink);
  }

  /** One that exists already stays where it is. */
  ensureSubscription(name: string, start: StartPosition): Promise<void> {
    return this.subscriptions.ensureDurable(name, start);
  }

  /** Its consumers prevent it, unless `force` ends them. */
  deleteSubscription(name: string, force: boolean): Promise<void> {
    return this.subscriptions.delete(name, force);
  }

  lastMessage(): Promise<LastMessage | undefined> {
    return this.reader.lastMessage();
  }

  /** The broker calls this now and then, so that an idle topic needs no timer of its own. */
  maintain(storageIsFull: boolean): void {
    this.sampleRates();
    if (this.closing) return;
    if (storageIsFull || this.writer.isWorthClosing) this.writer.closeLedger();
    this.cursors.maintain();
    if (this.isTrimDue) this.releaseFinished();
  }

  /** Confirms what is in flight, ends all producers and consumers with `reason`, and saves the cursors. */
  close(reason: GemingaError): Promise<void> {
    this.closing ??= this.shutDown(reason);
    return this.closing;
  }

  /** Closes, but ends all producers and consumers at once, so that they can go to the next owner. */
  abort(reason: GemingaError): void {
    this.close(reason).catch(() => undefined);
    this.dismissClients(reason);
  }

  private async shutDown(reason: GemingaError): Promise<void> {
    this.draining = [...this.producers.values()];
    for (const producer of this.draining) producer.stopTaking();
    // What is sent from now on would be acknowledged too late, and sent again by the next owner.
    for (const subscription of this.subscriptions.all())
      if (subscription.durable) subscription.stopDelivering();
    await this.writer.close();
    this.dismissClients(reason);
    // The topic may never be loaded again.
    await this.trim();
    await this.cursors.close();
  }

  private dismissClients(reason: GemingaError): void {
    for (const producer of this.draining) producer.failed(reason);
    for (const subscription of this.subscriptions.all()) subscription.dismiss(reason);
    this.reader.releaseBelow(Infinity);
  }

  private sampleRates(): void {
    const nowMs = this.context.clock.monotonic();
    // A topic that has only just loaded would show its first few messages as a torrent.
    const seconds = Math.max(1, (nowMs - this.sampledAtMs) / 1000);
    this.sampledAtMs = nowMs;
    this.published.sample(seconds);
    for (const { meter } of this.producers.values()) meter.sample(seconds);
    this.subscriptions.sampleRates(seconds);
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

  private confirmed(block: Block, link: Link): void {
    this.chain.extend(link);
    if (this.subscriptions.dispatch(block)) this.reader.keep(block);
  }

  /** Frees the memory that no consumer needs any more, and the ledgers that no subscription does. */
  private releaseFinished(): void {
    if (this.closing) return;
    this.reader.releaseBelow(this.subscriptions.lowestWanted);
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
