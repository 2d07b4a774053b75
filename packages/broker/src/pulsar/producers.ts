import { GemingaError, type Uint64 } from '@geminga/protocol';
import {
  type Commands,
  decodeSend,
  type Frame,
  type ProducerCommand,
  type ProducerRequest,
  type Send,
} from '@geminga/protocol/pulsar';
import type { Producer, ProducerListener } from '@geminga/topic';
import Denque from 'denque';
import { faultOf } from './faults.ts';
import { Handles } from './handles.ts';
import { type Peer, unlessEmpty, UNSOLICITED } from './peer.ts';
import { checkProducerOptions, checkSchema } from './unsupported.ts';

const NO_SCHEMA_VERSION = new Uint8Array(0);
/** Go reopens a closed producer without any back-off. */
const GO_RESEND_DELAY_MS = 1000;

/** A SEND that awaits its answer. A refusal waits its turn too, since clients match answers in order. */
type Unanswered = Send & { readonly refusal?: GemingaError };

/** The producer commands of one connection. */
export class Producers {
  private readonly handles: Handles<PulsarProducer>;

  constructor(private readonly peer: Peer) {
    this.handles = new Handles(peer.clock);
  }

  open(command: ProducerCommand): void {
    const { requestId, producerId } = command;
    this.peer.serve(requestId, async () => {
      checkProducerOptions(command);
      await this.handles.getOrOpen(
        producerId,
        () => PulsarProducer.open(this.peer, this.handles, command),
        ({ name }) =>
          this.peer.link.send('producerSuccess', {
            requestId,
            producerName: name,
            lastSequenceId: -1,
            schemaVersion: NO_SCHEMA_VERSION,
          }),
      );
    });
  }

  send(frame: Frame): void {
    const send = decodeSend(frame);
    // A client goes on sending until it hears that we closed its producer. It resends those afterwards.
    this.handles.get(send.producerId)?.publish(send, frame.bytes.subarray(frame.entryStart, frame.end));

    const { link, service } = this.peer;
    if (service.publishBudget.exhausted && link.pause('publish budget')) {
      service.publishBudget.whenRoom(() => link.resume('publish budget'));
    }
  }

  /** Java's dead-letter producer asks for a version even for raw bytes. */
  schemaVersion({ requestId, schema }: Commands['getOrCreateSchema']): void {
    const { link } = this.peer;
    try {
      checkSchema(schema);
      link.send('getOrCreateSchemaResponse', { requestId, schemaVersion: NO_SCHEMA_VERSION });
    } catch (error) {
      link.send('getOrCreateSchemaResponse', { requestId, ...faultOf(error) });
    }
  }

  close({ requestId, producerId }: ProducerRequest): void {
    this.peer.serve(requestId, async () => {
      await this.handles.close(producerId);
      this.peer.link.send('success', { requestId });
    });
  }

  closeAll(): Promise<void> {
    return this.handles.closeAll();
  }
}

class PulsarProducer implements ProducerListener {
  endReason: GemingaError | undefined;
  private producer!: Producer;
  private readonly unanswered = new Denque<Unanswered>();
  private hasLoggedRefusal = false;

  private constructor(
    private readonly peer: Peer,
    private readonly handles: Handles<PulsarProducer>,
    private readonly producerId: Uint64,
  ) {}

  static async open(
    peer: Peer,
    handles: Handles<PulsarProducer>,
    command: ProducerCommand,
  ): Promise<PulsarProducer> {
    const handle = new PulsarProducer(peer, handles, command.producerId);
    const request = {
      name: unlessEmpty(command.producerName),
      initialSubscription: unlessEmpty(command.initialSubscriptionName),
    };
    handle.producer = await peer.opener.openProducer(peer.principal, command.topic, request, handle);
    return handle;
  }

  get name(): string {
    return this.producer.name;
  }

  publish(send: Send, entry: Buffer): void {
    try {
      this.producer.publish(entry);
      this.unanswered.push(send);
    } catch (error) {
      this.unanswered.push({ ...send, refusal: GemingaError.from(error) });
      // Go cannot be told to skip a message, so nothing behind this one may be stored.
      if (this.peer.clientFamily === 'go') void this.producer.close();
      this.answerRefusals();
    }
  }

  confirmed(ledgerId: number, firstEntryId: number, count: number): void {
    const { out } = this.peer.link;
    for (let index = 0; index < count; index++) {
      const send = this.unanswered.shift();
      if (send) out.receipt(send, ledgerId, firstEntryId + index);
      this.answerRefusals();
    }
  }

  probe(): Promise<void> {
    return this.peer.probe();
  }

  closed(reason: GemingaError): void {
    const { producerId, peer } = this;
    this.endReason = reason;
    if (!this.handles.forget(producerId, this)) return;
    const level = reason.code === 'NotOwner' ? 'debug' : 'info';
    peer.logger[level]({ producer: this.name, reason: reason.message }, 'closing a producer');
    peer.link.send('closeProducer', { producerId, requestId: UNSOLICITED });
  }

  close(): Promise<void> {
    return this.producer.close();
  }

  private answerRefusals(): void {
    for (let head = this.unanswered.peekFront(); head?.refusal; head = this.unanswered.peekFront()) {
      this.unanswered.shift();
      this.refuse(head, head.refusal);
    }
  }

  /** Each family of clients has one way of failing a message without harm to the next ones. */
  private refuse({ sequenceId, highestSequenceId }: Send, refusal: GemingaError): void {
    const { link, clock, logger, clientFamily } = this.peer;
    if (!this.hasLoggedRefusal)
      logger.warn({ producer: this.name, reason: refusal.message }, 'refusing a message');
    this.hasLoggedRefusal = true;
    // After SEND_ERROR, Go ignores the producer's receipts for good. Closed instead, it resends until its timeout.
    if (clientFamily === 'go') {
      clock.after(GO_RESEND_DELAY_MS, () => this.closed(refusal));
      return;
    }
    link.send('sendError', {
      producerId: this.producerId,
      sequenceId: highestSequenceId > sequenceId ? highestSequenceId : sequenceId,
      ...faultOf(refusal),
      // On any other code C++, and so Python, drops the connection and resends until its timeout.
      ...(clientFamily === 'cpp' && { error: 'ChecksumError' }),
    });
  }
}
