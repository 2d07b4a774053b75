import { decodeSend, type Frame, type ProducerCommand, type ProducerRequest } from '@geminga/protocol/pulsar';
import { SMALL_SHARE_BYTES } from '@geminga/runtime';
import { inputEvicted } from '../door-budgets.ts';
import { Handles } from './handles.ts';
import type { Overdraft } from './overdraft.ts';
import type { Peer } from './peer.ts';
import { PulsarProducer } from './producer.ts';

/** The producer commands of one connection. */
export class Producers {
  private readonly handles: Handles<PulsarProducer>;

  constructor(
    private readonly peer: Peer,
    private readonly overdraft: Overdraft,
  ) {
    this.handles = new Handles(peer.clock, 'producers');
  }

  open(command: ProducerCommand): void {
    const { requestId, producerId } = command;
    const { peer, handles } = this;
    peer.link.input.publishBudget = peer.service.publishBudget;
    peer.serve(requestId, () =>
      handles.getOrOpen(
        producerId,
        (opening) => PulsarProducer.open(peer, handles, command, opening),
        (handle) => peer.link.send('producerSuccess', handle.successFor(requestId)),
      ),
    );
  }

  send(frame: Frame): void {
    const { link, service } = this.peer;
    if (service.publishBudget.exhausted) this.overdraw(frame.end - frame.commandStart);
    const send = decodeSend(frame);
    // A client goes on sending until it hears that we closed its producer. It resends those afterwards.
    this.handles.get(send.producerId)?.publish(send, frame.bytes.subarray(frame.entryStart, frame.end));
    if (service.publishBudget.exhausted) link.pauseUntilRoom(service.publishBudget);
  }

  close({ requestId, producerId }: ProducerRequest): void {
    this.peer.serve(requestId, async () => {
      await this.handles.close(producerId);
      this.peer.link.send('success', { requestId });
    });
  }

  clientLeft(): Promise<void> {
    return this.handles.clientLeft();
  }

  /** Throws, which drops the connection. Its client sends again what has no receipt. */
  private overdraw(bytes: number): void {
    const { input } = this.peer.link;
    input.overdrawnBytes += bytes;
    if (this.overdraft.isSpent && input.overdrawnBytes >= SMALL_SHARE_BYTES) throw inputEvicted();
    this.overdraft.add(bytes);
  }
}
