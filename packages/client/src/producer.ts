import { GemingaError, parseTopicName, type Uint64 } from '@geminga/protocol';
import type { ProducerOpened } from '@geminga/protocol/grpc';
import { checkMessage, loadCodec, sequenceIdAfter } from '@geminga/protocol/messages';
import { closedError, invalid } from './checks.ts';
import type { Cluster } from './cluster/cluster.ts';
import type { MessageId } from './message-id.ts';
import { toSealable, type OutgoingMessage } from './outgoing-message.ts';
import { PartitionProducer, type ProducerContext } from './partition-producer.ts';
import { Partitions } from './partitions.ts';
import { toProducerSettings, type ProducerOptions, type ProducerSettings } from './producer-options.ts';
import { Router } from './router.ts';
import type { Schema } from './schema/api.ts';
import { SendBudget } from './send-budget.ts';

/** Publishes to one topic. Each partition keeps the order of the calls to `send`. It reconnects and resends by itself. */
export class Producer<T = string | Uint8Array> {
  /** The topic's full name. */
  readonly topic: string;

  private readonly settings: ProducerSettings;
  private readonly partitions: Partitions<PartitionProducer>;
  private readonly context: ProducerContext;
  private readonly router: Router<T>;
  private readonly schema: Schema<T> | undefined;
  private schemaVersion: Buffer | undefined;
  private highestSequenceId: Uint64 | undefined;
  /** Why nothing more can be sent. */
  private refusal: GemingaError | undefined;
  private closing: Promise<void> | undefined;

  /** @internal */
  constructor(
    cluster: Cluster,
    options: ProducerOptions<T>,
    private readonly onClosed: () => void,
  ) {
    this.settings = toProducerSettings(options);
    this.topic = parseTopicName(options.topic).full;
    this.schema = options.schema;
    this.context = {
      ...this.settings,
      codec: undefined,
      budget: new SendBudget(this.settings.queueBytesMax),
      opened: (opened) => this.opened(opened),
      failed: (error) => (this.refusal ??= error),
    };
    this.partitions = new Partitions(cluster, options, (place) => new PartitionProducer(place, this.context));
    this.router = new Router(
      options,
      this.settings,
      (partition) => this.partitions.at(partition).call.isAway,
    );
  }

  get name(): string {
    return this.context.name;
  }

  /** 0 if the topic is not partitioned. */
  get partitionCount(): number {
    return this.partitions.count;
  }

  /** True while the queue has no room. A loop that does not await its sends should then await `ready`. */
  get isFull(): boolean {
    return this.context.budget.isFull;
  }

  /**
   * The highest that has been given to `send`, confirmed or not, or that deduplication has for this name in any
   * partition. So right after opening, it says where an earlier producer left off.
   */
  get lastSequenceId(): number | bigint | undefined {
    return this.highestSequenceId;
  }

  /** @internal */
  async open(): Promise<void> {
    const { compression, isExclusive, signal } = this.settings;
    signal?.throwIfAborted();
    const giveUp = (): void => void this.close();
    signal?.addEventListener('abort', giveUp);
    try {
      this.context.codec = await loadCodec(compression);
      await this.partitions.open({ isFirstAhead: isExclusive });
    } catch (error) {
      throw signal?.aborted ? signal.reason : error;
    } finally {
      signal?.removeEventListener('abort', giveUp);
    }
  }

  /**
   * Resolves when the message is on disk. Call it again without waiting to pipeline. After a `Timeout` the
   * message may still have been stored. Without deduplication, a reconnect can store it twice.
   */
  send(outgoing: OutgoingMessage<T>): Promise<MessageId> {
    try {
      return this.enqueue(outgoing);
    } catch (error) {
      const refusal = error as Error;
      return Promise.reject(refusal);
    }
  }

  /** Resolves when the queue has room. */
  async ready(): Promise<void> {
    while (this.isFull) await this.context.budget.whenRoom();
  }

  /** Waits for the sends that are unsettled now, and rejects if one of them fails. */
  async flush(): Promise<void> {
    const errors = await Promise.all(this.partitions.members.map((member) => member.settled()));
    const error = errors.find((found) => found !== undefined);
    if (error !== undefined) throw error;
  }

  /** Refuses new sends, waits until the earlier ones have settled, and frees the name. */
  close(): Promise<void> {
    this.closing ??= this.shutDown();
    return this.closing;
  }

  private enqueue(outgoing: OutgoingMessage<T>): Promise<MessageId> {
    if (this.refusal !== undefined) throw this.refusal;
    if (this.settings.failsWhenFull && this.isFull) {
      throw new GemingaError('QueueFull', `the queue of unconfirmed messages for ${this.topic} is full`);
    }
    const nextSequenceId = this.highestSequenceId === undefined ? 0 : sequenceIdAfter(this.highestSequenceId);
    const message = toSealable(this.encode(outgoing), nextSequenceId);
    const bytes = checkMessage(message, this.settings.chunkBytesMax !== undefined);
    const partition = this.partitions.at(this.router.pick(outgoing, message, bytes, this.partitions.count));
    this.noteSequenceId(message.sequenceId);
    const deadline = Math.ceil(performance.now()) + this.settings.sendTimeoutMs;
    return new Promise((resolve, reject) => partition.add({ message, bytes, deadline, resolve, reject }));
  }

  private opened({ lastSequenceId, schemaVersion }: ProducerOpened): void {
    if (lastSequenceId !== undefined) this.noteSequenceId(lastSequenceId);
    this.schemaVersion = schemaVersion;
  }

  private noteSequenceId(sequenceId: Uint64): void {
    if (sequenceId > (this.highestSequenceId ?? -1)) this.highestSequenceId = sequenceId;
  }

  /** Without a schema, `toSealable` checks that the value is text or bytes. */
  private encode(outgoing: OutgoingMessage<T>): OutgoingMessage {
    if (this.schema === undefined) return outgoing as OutgoingMessage;
    const { key, schemaVersion = this.schemaVersion } = outgoing;
    const { value, binaryKey } =
      outgoing.value === null ? { value: null } : this.schema.encode(outgoing.value);
    const ownKey = key ?? outgoing.binaryKey;
    if (binaryKey !== undefined && ownKey !== undefined) {
      throw invalid('the key', 'left out, as the schema takes it from the value', ownKey);
    }
    return { ...outgoing, value, binaryKey: binaryKey ?? outgoing.binaryKey, schemaVersion };
  }

  private async shutDown(): Promise<void> {
    this.refusal = closedError('producer');
    await this.partitions.close(this.refusal);
    this.onClosed();
  }
}
