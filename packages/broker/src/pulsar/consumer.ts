import {
  GemingaError,
  notImplemented,
  parseTopicName,
  partitionOf,
  quote,
  type Uint64,
} from '@geminga/protocol';
import {
  type Ack,
  type Commands,
  type ConsumerFigures,
  maskOf,
  type MessageId,
  type SubscribeCommand,
} from '@geminga/protocol/pulsar';
import type { Consumer, ConsumerSink, Delivery, StartPosition, SubscriptionMode } from '@geminga/topic';
import type { Handles } from './handles.ts';
import { type Peer, UNSOLICITED } from './peer.ts';
import { consumerRequestOf, entryIdOf } from './requests.ts';
import { schemaInfoOf } from './schemas.ts';

const MODE_NAMES: Record<SubscriptionMode, string> = {
  exclusive: 'Exclusive',
  failover: 'Failover',
  shared: 'Shared',
  key_shared: 'Key_Shared',
};

/** One consumer or reader of a Pulsar client. */
export class PulsarConsumer implements ConsumerSink {
  consumer!: Consumer;
  endReason: GemingaError | undefined;
  private hasLoggedRefusal = false;
  private isSeeking = false;
  private owesClose = false;

  private constructor(
    private readonly peer: Peer,
    private readonly handles: Handles<PulsarConsumer>,
    private readonly consumerId: Uint64,
    /** The C++ client takes it from each message's id. */
    readonly partition: number | undefined,
    /** The Java client raises it when it asks for redelivery, and drops messages stamped with an older one. */
    private epoch: Uint64 | undefined,
  ) {}

  static async open(
    peer: Peer,
    handles: Handles<PulsarConsumer>,
    command: SubscribeCommand,
  ): Promise<PulsarConsumer> {
    const { service, principal } = peer;
    const { topic } = command;
    const request = consumerRequestOf(command, peer.client, peer.clock.now());
    if (command.forceTopicCreation === false && !(await service.topicExists(principal, topic))) {
      throw new GemingaError('TopicNotFound', `topic ${quote(topic)} does not exist`);
    }
    await service.admitConsumerSchema(principal, topic, schemaInfoOf(command.schema));
    const partition = partitionOf(parseTopicName(topic))?.index;
    const handle = new PulsarConsumer(peer, handles, command.consumerId, partition, command.consumerEpoch);
    handle.consumer = await peer.opener.openConsumer(principal, topic, request, handle);
    return handle;
  }

  get writable(): boolean {
    return this.peer.link.writable;
  }

  deliver(delivery: Delivery): void {
    const { link } = this.peer;
    link.deliveries.message(this.consumerId, this.epoch, delivery, this.partition);
    link.delivered(delivery.entry.length);
  }

  activeChanged(isActive: boolean): void {
    this.peer.link.send('activeConsumerChange', { consumerId: this.consumerId, isActive });
  }

  /** C++ and Go drop the whole connection on this command. */
  reachedEnd(): void {
    const { link, clientFamily } = this.peer;
    if (clientFamily === 'java') link.send('reachedEndOfTopic', { consumerId: this.consumerId });
  }

  probe(): Promise<void> {
    return this.peer.probe();
  }

  closed(reason: GemingaError): void {
    this.endReason = reason;
    this.owesClose ||= this.handles.forget(this.consumerId, this);
    if (!this.isSeeking) this.sendCloseIfOwed();
  }

  ack({ runs, cumulative, transactional, unreadable }: Ack): void {
    if (transactional) throw notImplemented('transactions');
    const [first] = runs;
    if (cumulative && (runs.length > 1 || first?.count !== 1)) {
      throw new GemingaError('InvalidArgument', 'a cumulative acknowledgement names exactly one message');
    }
    if (unreadable && first) {
      // Clients discard one entry at a time.
      const id = { ledgerId: first.ledgerId, entryId: first.entryId };
      this.peer.logger.warn({ id }, 'a consumer discarded an entry that it could not open');
      this.consumer.refund(id);
    }
    if (cumulative && first) this.consumer.ackThrough(first, first.unacked);
    else this.consumer.ackRuns(runs);
  }

  /** With no request id there is no way to answer, so a refusal goes to the log. */
  ackQuietly(ack: Ack): void {
    try {
      this.ack(ack);
    } catch (error) {
      if (!(error instanceof GemingaError)) throw error;
      if (!this.hasLoggedRefusal)
        this.peer.logger.warn({ reason: error.message }, 'refusing an acknowledgement');
      this.hasLoggedRefusal = true;
    }
  }

  redeliver(ids: readonly MessageId[], epoch: Uint64 | undefined): void {
    this.epoch = epoch ?? this.epoch;
    const { consumer } = this;
    // In the ordered modes, clients expect everything again, whatever they name.
    const isOrdered = consumer.mode === 'exclusive' || consumer.mode === 'failover';
    if (isOrdered || ids.length === 0) consumer.redeliverAll();
    else consumer.redeliver(ids.map(entryIdOf));
  }

  /**
   * Clients count on CLOSE_CONSUMER coming before SUCCESS, and empty their queue at SUCCESS. So the first is
   * held back until the second is due, or they could subscribe again in between and lose what that brings.
   */
  async seek(command: Commands['seek']): Promise<void> {
    const ackSet = command.messageId?.ackSet;
    this.isSeeking = true;
    try {
      await this.consumer.seek(targetOf(command), ackSet && maskOf(ackSet));
    } finally {
      this.isSeeking = false;
      this.sendCloseIfOwed();
    }
  }

  figures(): ConsumerFigures {
    const { consumer, subscription } = this.consumer.stats();
    return {
      messagesPerSecond: consumer.delivered.messagesPerSecond,
      bytesPerSecond: consumer.delivered.bytesPerSecond,
      consumerName: consumer.name ?? '',
      permits: Math.max(0, consumer.permits),
      unackedMessages: consumer.unackedMessages,
      isBlocked: consumer.isBlocked,
      address: this.peer.link.remoteAddress,
      connectedSince: new Date(consumer.connectedAtMs).toISOString(),
      mode: MODE_NAMES[this.consumer.mode],
      backlogEntries: subscription.backlogEntries,
    };
  }

  close(hasVanished?: boolean): Promise<void> {
    return this.consumer.close(hasVanished);
  }

  private sendCloseIfOwed(): void {
    if (this.owesClose)
      this.peer.link.send('closeConsumer', { consumerId: this.consumerId, requestId: UNSOLICITED });
    this.owesClose = false;
  }
}

function targetOf({ messageId, publishTimeMs }: Commands['seek']): StartPosition {
  if (messageId) return entryIdOf(messageId);
  if (publishTimeMs === undefined)
    throw new GemingaError('InvalidArgument', 'a seek needs a message id or a time');
  return { timeMs: Number(publishTimeMs) };
}
