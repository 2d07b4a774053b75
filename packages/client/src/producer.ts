import { checkName, GemingaError, parseTopicName, type Uint64 } from '@geminga/protocol';
import { checkMessage, COMPRESSIONS, loadCodec, sequenceIdAfter } from '@geminga/protocol/messages';
import type { Compression } from '@geminga/protocol/messages';
import { randomBytes } from 'node:crypto';
import { checkChoice, checkInteger, closedError } from './checks.ts';
import type { Cluster } from './cluster/cluster.ts';
import type { MessageId } from './message-id.ts';
import { toSealable, type OutgoingMessage } from './message.ts';
import { PartitionProducer, type ProducerContext } from './partition-producer.ts';
import { Partitions, type TopicOptions } from './partitions.ts';
import { Router } from './router.ts';
import { SendBudget } from './send-budget.ts';

export interface ProducerOptions extends TopicOptions {
  /** Unique among the topic's connected producers. By default, one is made up. */
  readonly name?: string | undefined;
  /** Packs neighbours that have the same key into one entry. No send waits for others. On by default. */
  readonly batching?: boolean | undefined;
  /** The default is `none`. */
  readonly compression?: Compression | undefined;
  /** A send that is not confirmed by then fails with `Timeout`. The default is 30 s; `Infinity` turns it off. */
  readonly sendTimeoutMs?: number | undefined;
  /** The bytes of unconfirmed messages, in all partitions together, at which the queue is full. The default is 16 MiB. */
  readonly queueBytesMax?: number | undefined;
  /** Whether a send that finds the queue full waits for room, which is the default, or fails with `QueueFull`. */
  readonly whenQueueFull?: 'wait' | 'fail' | undefined;
}

/** Publishes to one topic. Each partition keeps the order of the calls to `send`. It reconnects and resends by itself. */
export class Producer {
  /** The topic's full name. */
  readonly topic: string;

  private readonly partitions: Partitions<PartitionProducer>;
  private readonly context: ProducerContext;
  private readonly router: Router;
  private readonly compression: Compression;
  private readonly failsWhenFull: boolean;
  private nextSequenceId: Uint64 = 0;
  /** Why nothing more can be sent. */
  private refusal: GemingaError | undefined;
  private closing: Promise<void> | undefined;

  /** @internal */
  constructor(
    cluster: Cluster,
    options: ProducerOptions,
    private readonly onClosed: () => void,
  ) {
    const { name, batching = true, compression = 'none', whenQueueFull = 'wait' } = options;
    const { sendTimeoutMs = 30_000, queueBytesMax = 16 * 1024 * 1024 } = options;
    if (name !== undefined) checkName('producer', name);
    checkChoice('compression', compression, COMPRESSIONS);
    checkChoice('whenQueueFull', whenQueueFull, ['wait', 'fail']);
    if (sendTimeoutMs !== Infinity) checkInteger('sendTimeoutMs', sendTimeoutMs, 1);

    this.topic = parseTopicName(options.topic).full;
    this.compression = compression;
    this.failsWhenFull = whenQueueFull === 'fail';
    this.context = {
      name: name ?? '',
      codec: undefined,
      batching,
      sendTimeoutMs,
      budget: new SendBudget(checkInteger('queueBytesMax', queueBytesMax, 1)),
      failed: (error) => (this.refusal ??= error),
    };
    this.partitions = new Partitions(cluster, options, (place) => {
      // Each partition's broker would make up a different one.
      if (place.partition !== undefined) this.context.name ||= `client-${randomBytes(8).toString('hex')}`;
      return new PartitionProducer(place, this.context);
    });
    this.router = new Router(batching, (partition) => this.partitions.at(partition).call.isAway);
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

  /** @internal */
  async open(): Promise<void> {
    this.context.codec = await loadCodec(this.compression);
    await this.partitions.open();
  }

  /**
   * Resolves when the message is on disk. Call it again without waiting to pipeline.
   * After a `Timeout` the message may still have been stored, and a reconnect can store it twice.
   */
  send(outgoing: OutgoingMessage): Promise<MessageId> {
    return new Promise((resolve, reject) => {
      if (this.refusal !== undefined) throw this.refusal;
      if (this.failsWhenFull && this.isFull) {
        throw new GemingaError('QueueFull', `the queue of unconfirmed messages for ${this.topic} is full`);
      }
      const message = toSealable(outgoing, this.nextSequenceId);
      const bytes = checkMessage(message);
      this.nextSequenceId = sequenceIdAfter(message.sequenceId);
      const deadline = performance.now() + this.context.sendTimeoutMs;
      const partition = this.router.pick(message, bytes, this.partitions.count);
      this.partitions.at(partition).add(message, { bytes, deadline, resolve, reject });
    });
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

  private async shutDown(): Promise<void> {
    this.refusal = closedError('producer');
    await this.partitions.close(this.refusal);
    this.onClosed();
  }
}
