import type { GemingaError } from '@geminga/protocol';
import { type Init, type peer, toErrorDetail } from '@geminga/protocol/grpc';
import type { Producer } from '@geminga/topic';
import { invalid } from '../grpc/wire.ts';
import { hasRoomIn, type Throttled } from '../routing/api.ts';
import type { OwnerListener } from '../routing/owner.ts';
import { ServedCall } from './served-call.ts';
import { fromWireOpen } from './wire.ts';

export class ServedProducer
  extends ServedCall<peer.ProduceRequest, peer.ProduceResponse>
  implements OwnerListener
{
  private producer: Producer | undefined;
  /** What the next response says about the opening. */
  private news: Init<peer.ProduceResponse> | undefined;
  private readonly confirmations: Init<peer.Confirmation>[] = [];
  private throttle: Throttled = { budgets: [] };
  private unsettledCount = 0;
  private wasPaced = false;
  private readonly onRoom = (): void => {
    this.adjustValve();
    this.wake();
  };

  confirmed(ledgerId: number, firstEntryId: number, count: number): void {
    this.report({ ledgerId, firstEntryId, count });
  }

  duplicated(): void {
    this.report({ duplicate: true });
  }

  refused(reason: GemingaError): void {
    this.report({ refusal: toErrorDetail(reason) });
  }

  queued(cancel: () => void): void {
    this.openingWaits(cancel);
    this.news = { queued: true };
    this.wake();
  }

  /** Its caller keeps far more for each entry until it has read the answer, and has a budget for that. */
  protected readonly queuedBytes = 0;

  protected async open({ open }: peer.ProduceRequest): Promise<void> {
    if (!open) throw invalid('the first request must set `open`');
    const { service } = this.context;
    const owner = this.ownerOf(open.target);
    this.producer = await owner.openProducer(fromWireOpen(open), this);
    const { name, lastSequenceId, epoch, paced } = this.producer;
    this.throttle = { budgets: [paced, service.publishBudget] };
    this.news = { opened: true, name, lastSequenceId, epoch };
    this.wake();
  }

  protected apply({ entries }: peer.ProduceRequest): void {
    this.unsettledCount += entries.length;
    for (const entry of entries) this.producer?.publish(entry);
    if (this.producer?.paced.exhausted) this.wake();
  }

  /** One with nothing waiting is read whatever the topic's pace, which its caller keeps to. Or it could not end. */
  protected hasRoom(): boolean {
    const throttle =
      this.unsettledCount > 0 ? this.throttle : { budgets: [this.context.service.publishBudget] };
    return hasRoomIn(throttle, this.onRoom);
  }

  protected nextResponse(): Init<peer.ProduceResponse> | undefined {
    const { news, producer } = this;
    this.news = undefined;
    if (!producer) return news;
    const confirmations = this.confirmations.splice(0);
    const probe = this.takeProbe();
    const paced = producer.paced.exhausted === this.wasPaced ? undefined : !this.wasPaced;
    this.wasPaced = producer.paced.exhausted;
    if (paced) producer.paced.whenRoom(this.onRoom);
    const hasMore = probe || paced !== undefined || confirmations.length > 0;
    return hasMore ? { ...news, confirmations, probe, paced } : news;
  }

  protected async leave(): Promise<void> {
    await this.producer?.close();
  }

  private report(confirmation: Init<peer.Confirmation>): void {
    this.confirmations.push(confirmation);
    if ((this.unsettledCount -= confirmation.count ?? 1) === 0) this.adjustValve();
    this.wake();
  }
}
