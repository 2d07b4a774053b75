import type { GemingaError, Uint64 } from '@geminga/protocol';
import {
  decodeSend,
  type Fault,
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
import { checkProducerOptions } from './unsupported.ts';

const NO_SCHEMA_VERSION = new Uint8Array(0);

/** A SEND that awaits its answer. A refusal waits its turn too, since clients match answers in order. */
type Unanswered = Send & { readonly fault?: Fault };

/** The producer commands of one connection. */
export class Producers {
  private readonly handles = new Handles<PulsarProducer>();

  constructor(private readonly peer: Peer) {}

  open(command: ProducerCommand): void {
    const { requestId, producerId } = command;
    this.peer.serve(requestId, async () => {
      checkProducerOptions(command);
      const { name } = await this.handles.getOrOpen(producerId, () =>
        PulsarProducer.open(this.peer, this.handles, command),
      );
      this.peer.link.send('producerSuccess', {
        requestId,
        producerName: name,
        lastSequenceId: -1,
        schemaVersion: NO_SCHEMA_VERSION,
      });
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
    handle.producer = await peer.service.openProducer(peer.principal, command.topic, request, handle);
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
      this.unanswered.push({ ...send, fault: this.refusalFor(error) });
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

  closed(reason: GemingaError): void {
    const { producerId, peer } = this;
    this.endReason = reason;
    if (!this.handles.forget(producerId, this)) return;
    peer.logger.info({ producer: this.name, reason: reason.message }, 'closing a producer');
    peer.link.send('closeProducer', { producerId, requestId: UNSOLICITED });
  }

  close(): Promise<void> {
    return this.producer.close();
  }

  private answerRefusals(): void {
    for (let head = this.unanswered.peekFront(); head?.fault; head = this.unanswered.peekFront()) {
      this.unanswered.shift();
      this.peer.link.send('sendError', {
        producerId: this.producerId,
        sequenceId: head.sequenceId,
        ...head.fault,
      });
    }
  }

  private refusalFor(error: unknown): Fault {
    const fault = faultOf(error);
    if (!this.hasLoggedRefusal) {
      this.hasLoggedRefusal = true;
      this.peer.logger.warn({ producer: this.name, reason: fault.message }, 'refusing a message');
    }
    // On any other code the C++ client, and so Python, reconnects and resends the message until it times out.
    return this.peer.clientVersion.startsWith('Pulsar-CPP') ? { ...fault, error: 'ChecksumError' } : fault;
  }
}
