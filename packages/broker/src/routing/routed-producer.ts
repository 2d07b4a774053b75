import { admitEntry, type GemingaError } from '@geminga/protocol';
import type { ByteBudget } from '@geminga/runtime';
import Denque from 'denque';
import type { Publisher, PublisherListener } from './api.ts';
import { Attachment } from './attachment.ts';
import type { Owner, OwnerProducer } from './owner.ts';
import type { Route } from './route.ts';

const ENTRY_OVERHEAD_BYTES = 100;

/** What the partitions of one call's producer share. */
export interface ProducerSetup {
  readonly name: string;
  /** Unconfirmed entries count in each of these. */
  readonly charged: readonly ByteBudget[];
  readonly budgets: readonly ByteBudget[];
}

/**
 * Keeps its entries until they are confirmed, and sends them again, in order, to each new owner. An owner that
 * hands over confirms all that it stores, so only a failure can have an entry stored twice.
 */
export class RoutedProducer extends Attachment<OwnerProducer> implements Publisher {
  readonly name: string;
  readonly budgets: readonly ByteBudget[];
  private readonly unconfirmed = new Denque<Buffer>();

  constructor(
    route: Route,
    private readonly setup: ProducerSetup,
    private readonly listener: PublisherListener,
  ) {
    super(route, listener);
    this.name = setup.name;
    this.budgets = setup.budgets;
  }

  publish(entry: Buffer): void {
    // An owner's refusal would come too late to be this one entry's.
    admitEntry(entry);
    if (this.endReason) return;
    this.link?.publish(entry);
    this.unconfirmed.push(entry);
    for (const budget of this.setup.charged) budget.take(entry.length + ENTRY_OVERHEAD_BYTES);
  }

  async close(): Promise<void> {
    while (!this.unconfirmed.isEmpty()) await this.nextChange();
    await this.leave();
  }

  protected connect(owner: Owner, closed: (reason: GemingaError) => void): Promise<OwnerProducer> {
    return owner.openProducer(this.name, {
      confirmed: (ledgerId, firstEntryId, count) => {
        if (this.endReason) return;
        this.route.progressed();
        this.listener.confirmed(ledgerId, firstEntryId, count);
        this.forget(count);
      },
      closed,
    });
  }

  protected restore(link: OwnerProducer): void {
    if (this.unconfirmed.isEmpty()) this.route.progressed();
    for (const entry of this.unconfirmed.toArray()) link.publish(entry);
  }

  protected release(): void {
    this.forget(this.unconfirmed.length);
  }

  private forget(count: number): void {
    let bytes = count * ENTRY_OVERHEAD_BYTES;
    for (let left = count; left > 0; left--) bytes += this.unconfirmed.shift()?.length ?? 0;
    for (const budget of this.setup.charged) budget.release(bytes);
    if (this.unconfirmed.isEmpty()) this.signalChange();
  }
}
