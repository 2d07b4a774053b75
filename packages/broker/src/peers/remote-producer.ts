import type { GemingaError } from '@geminga/protocol';
import { type Init, type peer, peerService } from '@geminga/protocol/grpc';
import type { Clock } from '@geminga/runtime';
import type { ProducerListener } from '@geminga/topic';
import type { OwnerProducer } from '../routing/owner.ts';
import type { PeerChannel } from './channels.ts';
import { RemoteCall } from './remote-call.ts';
import { ITEM_OVERHEAD_BYTES } from './wire.ts';

/** It neither checks nor counts entries: its user does both, and keeps them until they are confirmed. */
export class RemoteProducer
  extends RemoteCall<peer.ProduceRequest, peer.ProduceResponse>
  implements OwnerProducer
{
  private entries: Buffer[] = [];

  constructor(
    channel: PeerChannel,
    clock: Clock,
    private readonly listener: ProducerListener,
  ) {
    super(channel, peerService.produce, clock);
  }

  publish(entry: Buffer): void {
    this.entries.push(entry);
    this.queued(entry.length + ITEM_OVERHEAD_BYTES);
  }

  protected receive({ confirmations }: peer.ProduceResponse): void {
    for (const { ledgerId, firstEntryId, count } of confirmations)
      this.listener.confirmed(ledgerId, firstEntryId, count);
  }

  protected takeRequest(): Init<peer.ProduceRequest> | undefined {
    const { entries } = this;
    this.entries = [];
    return entries.length > 0 ? { entries } : undefined;
  }

  protected finished(reason: GemingaError, wasRequested: boolean): void {
    if (!wasRequested) this.listener.closed(reason);
  }
}
