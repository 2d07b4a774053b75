import { GemingaError, type Uint64 } from '@geminga/protocol';
import {
  type Commands,
  type ConsumerRequest,
  decodeAck,
  type Frame,
  type MessageId,
  type SubscribeCommand,
} from '@geminga/protocol/pulsar';
import { rotated } from '@geminga/runtime';
import type { LastMessage } from '@geminga/topic';
import { PulsarConsumer } from './consumer.ts';
import { faultOf } from './faults.ts';
import { Handles } from './handles.ts';
import { type Peer, UNSOLICITED } from './peer.ts';

const NO_MESSAGE: MessageId = { ledgerId: -1, entryId: -1 };

/** The consumer commands of one connection. */
export class Consumers {
  private readonly handles: Handles<PulsarConsumer>;
  private resumeCount = 0;

  constructor(private readonly peer: Peer) {
    this.handles = new Handles(peer.clock, 'consumers');
  }

  subscribe(command: SubscribeCommand): void {
    const { requestId, consumerId } = command;
    const { peer, handles } = this;
    const { link, clientFamily } = peer;
    // A client that subscribes again has emptied its queue, so what its consumer holds would never come back.
    const former = handles.get(consumerId);
    if (former) handles.forget(consumerId, former);
    const formerClosed = former?.close().catch(() => undefined);
    const open = (): Promise<PulsarConsumer> => PulsarConsumer.open(peer, handles, command);
    peer.serve(
      requestId,
      () =>
        handles.getOrOpen(
          consumerId,
          () => formerClosed?.then(open) ?? open(),
          () => link.send('success', { requestId }),
        ),
      (fault) => {
        link.send('error', { requestId, ...fault });
        // After a refused first opening, C++ takes itself for connected and would skip its retry.
        if (clientFamily === 'cpp' && fault.error === 'ServiceNotReady')
          link.send('closeConsumer', { consumerId, requestId: UNSOLICITED });
      },
    );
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
        lastMessageId: last ? { ...messageIdOf(last), partition } : NO_MESSAGE,
        markDeletePosition: consumer.ackedThrough(),
      });
    });
  }

  stats({ consumerId, requestId }: ConsumerRequest): void {
    const { link, clientFamily } = this.peer;
    try {
      link.send('consumerStatsResponse', { requestId, ...this.handleOf(consumerId).figures() });
    } catch (error) {
      link.send('consumerStatsResponse', { requestId, ...faultOf(error, clientFamily) });
    }
  }

  seek(command: Commands['seek']): void {
    this.succeedAfter(command, () => this.handleOf(command.consumerId).seek(command));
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

  clientLeft(): Promise<void> {
    return this.handles.clientLeft();
  }

  private succeedAfter({ requestId }: ConsumerRequest, work: () => Promise<void>): void {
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

function messageIdOf({
  ledgerId,
  entryId,
  batchSize = 0,
  batchIndex = batchSize - 1,
}: LastMessage): MessageId {
  return { ledgerId, entryId, batchIndex };
}
