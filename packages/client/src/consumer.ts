import { checkName, GemingaError } from '@geminga/protocol';
import { FORMATS, POSITIONS, SUBSCRIPTION_MODES, type Subscribe } from '@geminga/protocol/grpc';
import { allFinished } from './all-finished.ts';
import { checkChoice, checkInteger, closedError, invalid } from './checks.ts';
import type { Cluster } from './cluster/cluster.ts';
import { MessageId } from './message-id.ts';
import type { Message } from './message.ts';
import { PartitionConsumer, type ConsumerContext } from './partition-consumer.ts';
import { Partitions } from './partitions.ts';
import { Receiver, type ReceiverOptions } from './receiver.ts';

export type SubscriptionMode = (typeof SUBSCRIPTION_MODES)[number];

export interface ConsumerOptions extends ReceiverOptions {
  /** Created if it does not exist. */
  readonly subscription: string;
  /** The default is `exclusive`. */
  readonly mode?: SubscriptionMode | undefined;
  /** Where a new subscription starts. The default is `latest`. */
  readonly initialPosition?: 'earliest' | 'latest' | undefined;
  readonly name?: string | undefined;
  /** How many messages are fetched ahead from all partitions together, rounded up to whole batches. The default is 1000. */
  readonly receiverQueueSize?: number | undefined;
  /** How long a negatively acknowledged message stays away. The default is 1 s. */
  readonly negativeAckDelayMs?: number | undefined;
  /**
   * Failover only: hears whether this is the consumer that gets the messages, at first and on each change.
   * On a partitioned topic, that means the messages of at least one partition.
   */
  readonly onActiveChange?: ((active: boolean) => void) | undefined;
}

/** Receives from a subscription. It reconnects by itself, and what is unacknowledged then comes again. */
export class Consumer extends Receiver {
  readonly subscription: string;
  readonly mode: SubscriptionMode;

  private readonly partitions: Partitions<PartitionConsumer>;
  private readonly negativeAckDelayMs: number;
  private readonly onActiveChange: ConsumerOptions['onActiveChange'];
  private isActive: boolean | undefined;
  private closing: Promise<void> | undefined;

  /** @internal */
  constructor(
    cluster: Cluster,
    options: ConsumerOptions,
    private readonly onClosed: () => void,
  ) {
    super(options);
    const subscribe = toSubscribe(this.topic, options);
    this.subscription = options.subscription;
    this.mode = options.mode ?? 'exclusive';
    this.negativeAckDelayMs = checkInteger('negativeAckDelayMs', options.negativeAckDelayMs ?? 1000, 0);
    this.onActiveChange = options.onActiveChange;
    const context: ConsumerContext = {
      inbox: this.inbox,
      queueSize: checkInteger('receiverQueueSize', options.receiverQueueSize ?? 1000, 1),
      activeChanged: () => this.activeChanged(),
      failed: (error) => this.fail(error),
    };
    this.partitions = new Partitions(cluster, options, (place) => {
      // All that is in a new partition was published after this consumer came.
      const initialPosition = place.isNew ? POSITIONS.indexOf('earliest') : subscribe.initialPosition;
      return new PartitionConsumer(place, { ...subscribe, topic: place.topic, initialPosition }, context);
    });
  }

  /** 0 if the topic is not partitioned. */
  get partitionCount(): number {
    return this.partitions.count;
  }

  /** Failover only: the partitions whose messages this consumer gets. */
  get activePartitions(): number[] {
    const members = this.partitionCount > 0 ? this.partitions.members : [];
    return members.flatMap(({ isActive }, partition) => (isActive ? [partition] : []));
  }

  /** @internal */
  open(): Promise<void> {
    return this.partitions.open();
  }

  /** Says that the message is done with. That is durable within about a second; see `flushAcks`. */
  acknowledge(message: Message | MessageId): void {
    this.inbox.checkOpen();
    const id = this.partitions.own(idOf(message));
    this.partitions.at(id.partition).acknowledge(id);
  }

  /** Acknowledges the message and all before it in its partition. Not for the two shared modes. */
  acknowledgeCumulative(message: Message | MessageId): void {
    this.inbox.checkOpen();
    if (this.mode === 'shared' || this.mode === 'key_shared') {
      throw new GemingaError(
        'NotAllowed',
        `a subscription in ${this.mode} mode takes no cumulative acknowledgement`,
      );
    }
    const id = this.partitions.own(idOf(message));
    this.partitions.at(id.partition).acknowledgeCumulative(id);
  }

  /** Has the message delivered again after the delay, to this consumer or another. It loses its place in line. */
  negativeAcknowledge(message: Message, options: { readonly delayMs?: number | undefined } = {}): void {
    this.inbox.checkOpen();
    if (!(message.id instanceof MessageId)) throw invalid('the message', 'one that was received', message);
    const delayMs = checkInteger('delayMs', options.delayMs ?? this.negativeAckDelayMs, 0);
    this.partitions.at(this.partitions.own(message.id).partition).negativeAcknowledge(message, delayMs);
  }

  /** Resolves when all acknowledgements so far are on disk. */
  async flushAcks(): Promise<void> {
    this.inbox.checkOpen();
    // A partition that is away does not hold this up unless it has something to save.
    const due = this.partitions.members.filter(
      (member) => member.hasUnconfirmed || this.partitionCount === 0,
    );
    await Promise.all(due.map((member) => member.flushAcks()));
  }

  /** Deletes the subscription and closes. Other consumers make that fail with `ConsumerBusy`, unless `force` ends them. */
  async unsubscribe({ force = false }: { readonly force?: boolean } = {}): Promise<void> {
    this.inbox.checkOpen();
    await this.partitions.refresh();
    // One goes ahead, so that a refusal leaves the subscription whole and this consumer as it was.
    await this.partitions.at(0).unsubscribe(force);
    this.partitions.stopGrowing();
    this.inbox.end(closedError('consumer'));
    try {
      await allFinished(this.partitions.members.slice(1).map((member) => member.unsubscribe(force)));
    } finally {
      await this.close();
    }
  }

  /** Makes the acknowledgements durable, or rejects, and hands everything else back to the subscription. */
  close(): Promise<void> {
    this.closing ??= this.shutDown();
    return this.closing;
  }

  private async shutDown(): Promise<void> {
    const reason = closedError('consumer');
    this.inbox.end(reason);
    await this.partitions.close(reason).finally(this.onClosed);
  }

  /** The other partitions save their acknowledgements and let go. `close` reports how that went. */
  private fail(error: GemingaError): void {
    this.inbox.end(error);
    this.partitions.close(error).catch(() => undefined);
  }

  private activeChanged(): void {
    const { members } = this.partitions;
    const isActive = members.some((member) => member.isActive === true);
    const isTooEarly = this.isActive === undefined && members.some((member) => member.isActive === undefined);
    if (isActive === this.isActive || (!isActive && isTooEarly)) return;
    this.isActive = isActive;
    // Whatever the application does there, it does not do it in the middle of a response.
    queueMicrotask(() => this.onActiveChange?.(isActive));
  }
}

function toSubscribe(topic: string, options: ConsumerOptions): Subscribe {
  const { subscription, mode = 'exclusive', initialPosition = 'latest', name } = options;
  if (typeof subscription !== 'string') throw invalid('subscription', 'a name', subscription);
  checkName('subscription', subscription);
  if (name !== undefined) checkName('consumer', name);
  checkChoice('initialPosition', initialPosition, ['earliest', 'latest']);
  return {
    topic,
    subscription,
    mode: checkChoice('mode', mode, SUBSCRIPTION_MODES),
    initialPosition: POSITIONS.indexOf(initialPosition),
    consumerName: name ?? '',
    format: FORMATS.indexOf('packed'),
  };
}

function idOf(message: Message | MessageId): MessageId {
  const id = message instanceof MessageId ? message : message.id;
  if (id instanceof MessageId) return id;
  throw invalid('what is acknowledged', 'a received message or a MessageId', message);
}
