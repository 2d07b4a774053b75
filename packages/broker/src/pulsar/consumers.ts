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
  type ConsumerRequest,
  decodeAck,
  type Frame,
  maskOf,
  type MessageId,
  type SubscribeCommand,
} from '@geminga/protocol/pulsar';
import { rotated } from '@geminga/runtime';
import type { Consumer, ConsumerSink, Delivery, EntryId, StartPosition } from '@geminga/topic';
import { Handles } from './handles.ts';
import { type Peer, unlessEmpty, UNSOLICITED } from './peer.ts';
import { checkSubscribeOptions } from './unsupported.ts';

const NO_MESSAGE: MessageId = { ledgerId: -1, entryId: -1 };

/** The consumer commands of one connection. */
export class Consumers {
  private readonly handles: Handles<PulsarConsumer>;
  private resumeCount = 0;

  constructor(private readonly peer: Peer) {
    this.handles = new Handles(peer.clock);
  }

  subscribe(command: SubscribeCommand): void {
    const { requestId, consumerId } = command;
    this.peer.serve(requestId, async () => {
      checkSubscribeOptions(command);
      await this.handles.getOrOpen(
        consumerId,
        () => PulsarConsumer.open(this.peer, this.handles, command),
        () => this.peer.link.send('success', { requestId }),
      );
    });
  }

  flow({ consumerId, permits }: Commands['flow']): void {
    this.handles.get(consumerId)?.consumer.grant(permits);
  }

  ack(frame: Frame): void {
    const ack = decodeAck(frame);
    const { consumerId, requestId } = ack;
    if (requestId === undefined) return this.handles.get(consumerId)?.ackQuietly(ack);
    const { link } = this.peer;
    this.peer.serve(
      requestId,
      async () => {
        const handle = this.handleOf(consumerId);
        handle.ack(ack);
        await handle.consumer.flushAcks();
        link.send('ackResponse', { consumerId, requestId });
      },
      (fault) => link.send('ackResponse', { consumerId, requestId, ...fault }),
    );
  }

  redeliver({ consumerId, messageIds, consumerEpoch }: Commands['redeliver']): void {
    this.handles.get(consumerId)?.redeliver(messageIds ?? [], consumerEpoch);
  }

  lastMessageId({ consumerId, requestId }: ConsumerRequest): void {
    this.peer.serve(requestId, async () => {
      const { consumer, partition } = this.handleOf(consumerId);
      const last = await consumer.lastMessage();
      this.peer.link.send('lastMessageIdResponse', {
        requestId,
        lastMessageId: last ? { ...last, partition, batchIndex: (last.batchSize ?? 0) - 1 } : NO_MESSAGE,
        markDeletePosition: consumer.ackedThrough(),
      });
    });
  }

  /** Clients count on CLOSE_CONSUMER coming before SUCCESS, and it does: the seek ends the consumer. */
  seek(command: Commands['seek']): void {
    this.succeedAfter(command, () => {
      const { messageId, consumerId } = command;
      if (!messageId) throw notImplemented('seeking to a time');
      this.handleOf(consumerId).consumer.seek(
        entryIdOf(messageId),
        messageId.ackSet && maskOf(messageId.ackSet),
      );
    });
  }

  unsubscribe(command: Commands['unsubscribe']): void {
    this.succeedAfter(command, async () => {
      const handle = this.handleOf(command.consumerId);
      await handle.consumer.unsubscribe(command.force);
      this.handles.forget(command.consumerId, handle);
    });
  }

  close(command: ConsumerRequest): void {
    this.succeedAfter(command, () => this.handles.close(command.consumerId));
  }

  /** Starts with a different consumer each time, or one with a backlog could keep the link to itself. */
  resumeAll(): void {
    for (const { consumer } of rotated([...this.handles.all()], this.resumeCount++)) consumer.resume();
  }

  closeAll(): Promise<void> {
    return this.handles.closeAll();
  }

  private succeedAfter({ requestId }: ConsumerRequest, work: () => Promise<void> | void): void {
    this.peer.serve(requestId, async () => {
      await work();
      this.peer.link.send('success', { requestId });
    });
  }

  private handleOf(consumerId: Uint64): PulsarConsumer {
    const handle = this.handles.get(consumerId);
    if (!handle)
      throw new GemingaError('Closed', `consumer ${consumerId} is not open here: its topic may have moved`);
    return handle;
  }
}

class PulsarConsumer implements ConsumerSink {
  consumer!: Consumer;
  endReason: GemingaError | undefined;
  private hasLoggedRefusal = false;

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
    const { topic, subscription, mode, durable = true } = command;
    if (typeof mode !== 'string') throw notImplemented('that subscription mode');
    if (command.forceTopicCreation === false && !(await service.topicExists(principal, topic))) {
      throw new GemingaError('TopicNotFound', `topic ${quote(topic)} does not exist`);
    }
    const start: StartPosition =
      !durable && command.startMessageId
        ? entryIdOf(command.startMessageId)
        : (command.initialPosition ?? 'latest');
    const request = { subscription, consumerName: unlessEmpty(command.consumerName), mode, durable, start };
    const partition = partitionOf(parseTopicName(topic))?.index;
    const handle = new PulsarConsumer(peer, handles, command.consumerId, partition, command.consumerEpoch);
    handle.consumer = await peer.opener.openConsumer(principal, topic, request, handle);
    return handle;
  }

  get writable(): boolean {
    return this.peer.link.writable;
  }

  deliver(delivery: Delivery): void {
    this.peer.link.out.message(this.consumerId, this.epoch, delivery, this.partition);
  }

  activeChanged(isActive: boolean): void {
    this.peer.link.send('activeConsumerChange', { consumerId: this.consumerId, isActive });
  }

  probe(): Promise<void> {
    return this.peer.probe();
  }

  closed(reason: GemingaError): void {
    const { consumerId } = this;
    this.endReason = reason;
    if (this.handles.forget(consumerId, this)) {
      this.peer.link.send('closeConsumer', { consumerId, requestId: UNSOLICITED });
    }
  }

  ack({ ids, cumulative, transactional, unreadable }: Ack): void {
    if (transactional) throw notImplemented('transactions');
    if (cumulative && ids.length !== 1) {
      throw new GemingaError('InvalidArgument', 'a cumulative acknowledgement names exactly one message');
    }
    if (unreadable) this.peer.logger.warn({ ids }, 'a consumer discarded messages that it could not open');
    for (const id of ids) {
      if (cumulative) this.consumer.ackThrough(id, id.unacked);
      else this.consumer.ack(id, id.unacked);
    }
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

  close(): Promise<void> {
    return this.consumer.close();
  }
}

/** Earliest is (-1, -1) and latest is (2^63 - 1, 2^63 - 1). As numbers, they still sort around every real id. */
function entryIdOf({ ledgerId, entryId }: MessageId): EntryId {
  return { ledgerId: Number(ledgerId), entryId: Number(entryId) };
}
