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
import { Subscriptions } from './subscriptions.ts';
import { type Link, TopicRecordStore } from './topic-record.ts';
import { trim } from './trimmer.ts';

/** A quiet topic's ledger is closed after this long, so that it too can be trimmed. */
const LEDGER_AGE_MAX_MS = 60 * 60 * 1000;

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
  private readonly subscriptions: Subscriptions;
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
      await this.subscriptions.ensureDurable(request.initialSubscription, 'earliest');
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

  openConsumer(request: ConsumerRequest, sink: ConsumerSink): Promise<Consumer> {
    return this.subscriptions.openConsumer(request, sink);
  }

  lastMessage(): Promise<LastMessage | undefined> {
    return this.reader.lastMessage();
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
    for (const subscription of this.subscriptions.all()) subscription.dismiss(reason);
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
