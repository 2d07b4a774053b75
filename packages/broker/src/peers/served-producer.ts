import type { Init, peer } from '@geminga/protocol/grpc';
import type { Producer, ProducerListener } from '@geminga/topic';
import { hasRoomIn } from '../routing/api.ts';
import { admit, ServedCall } from './served-call.ts';

export class ServedProducer
  extends ServedCall<peer.ProduceRequest, peer.ProduceResponse>
  implements ProducerListener
{
  private producer: Producer | undefined;
  private isGreetingDue = false;
  private readonly confirmations: peer.Confirmation[] = [];
  private readonly throttle = { budgets: [this.context.service.publishBudget] };
  private readonly onRoom = (): void => this.adjustValve();

  confirmed(ledgerId: number, firstEntryId: number, count: number): void {
    this.confirmations.push({ ledgerId, firstEntryId, count });
    this.wake();
  }

  protected async open({ open }: peer.ProduceRequest): Promise<void> {
    const { service } = this.context;
    this.producer = await service.openProducer(...admit(service, open?.target), { name: open?.name }, this);
    this.isGreetingDue = true;
    this.wake();
  }

  protected apply({ entries }: peer.ProduceRequest): void {
    for (const entry of entries) this.producer?.publish(entry);
  }

  protected hasRoom(): boolean {
    return hasRoomIn(this.throttle, this.onRoom);
  }

  protected nextResponse(): Init<peer.ProduceResponse> | undefined {
    if (!this.producer) return undefined;
    const opened = this.isGreetingDue;
    const confirmations = this.confirmations.splice(0);
    const probe = this.takeProbe();
    this.isGreetingDue = false;
    return opened || probe || confirmations.length > 0 ? { opened, confirmations, probe } : undefined;
  }

  protected async leave(): Promise<void> {
    await this.producer?.close();
  }
}
