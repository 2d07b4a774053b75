import { admitEntry, ENTRY_BYTES_MAX, GemingaError, type Uint64 } from '@geminga/protocol';
import type { ByteBudget } from '@geminga/runtime';
import type { Producer, ProducerRequest } from '@geminga/topic';
import type { Publisher, PublisherListener } from './api.ts';
import { Attachment } from './attachment.ts';
import type { Owner, OwnerListener } from './owner.ts';
import type { Route } from './route.ts';
import { type CallBudgets, Unconfirmed } from './unconfirmed.ts';

/** What the partitions of one call's producer share. */
export interface ProducerSetup {
  readonly request: ProducerRequest & { readonly name: string };
  /** Those that it comes back with, by partition. */
  readonly epochs: readonly number[];
  readonly charged: CallBudgets;
  readonly budgets: readonly ByteBudget[];
}

/**
 * Keeps its entries until they are settled, and sends them again, in order, to each new owner. An owner that
 * hands over confirms all that it stores, so only a failure can have an entry sent twice.
 */
export class RoutedProducer extends Attachment<Producer> implements Publisher {
  readonly name: string;
  readonly budgets: readonly ByteBudget[];
  lastSequenceId: Uint64 | undefined;
  private epoch: number | undefined;
  private readonly unconfirmed: Unconfirmed;
  private cancelWait: (() => void) | undefined;
  private isPaced = false;

  constructor(
    route: Route,
    private readonly setup: ProducerSetup,
    private readonly listener: PublisherListener,
    partition = 0,
  ) {
    super(route, listener);
    this.name = setup.request.name;
    this.budgets = setup.budgets;
    this.epoch = setup.epochs[partition];
    this.unconfirmed = new Unconfirmed(setup.charged);
  }

  get epochs(): number[] {
    return this.epoch === undefined ? [] : [this.epoch];
  }

  publish(entry: Buffer): void {
    checkCanTravel(entry);
    if (this.endReason) return;
    this.unconfirmed.push(entry);
    this.link?.publish(entry);
    this.watchPace();
  }

  async close(): Promise<void> {
    while (this.unconfirmed.count > 0) await this.nextChange();
    await this.leave();
  }

  protected async connect(owner: Owner, closed: (reason: GemingaError) => void): Promise<Producer> {
    const listener: OwnerListener = {
      confirmed: (ledgerId, firstEntryId, count) => {
        if (this.endReason) return;
        this.listener.confirmed(ledgerId, firstEntryId, count);
        this.settled(count);
      },
      duplicated: () => {
        if (this.endReason) return;
        this.listener.duplicated();
        this.settled(1);
      },
      refused: (reason) => {
        if (this.endReason) return;
        this.listener.refused(reason);
        this.settled(1);
      },
      queued: (cancel) => {
        this.cancelWait = cancel;
        this.route.progressed();
        this.holdUp();
      },
      closed,
    };
    try {
      return await owner.openProducer({ ...this.setup.request, epoch: this.epoch }, listener);
    } catch (error) {
      if (GemingaError.from(error).code === 'BacklogQuotaHeld') this.holdUp();
      throw error;
    } finally {
      this.cancelWait = undefined;
    }
  }

  protected restore(link: Producer): void {
    this.epoch = link.epoch;
    this.lastSequenceId ??= link.lastSequenceId;
    this.setPaced(false);
    if (this.unconfirmed.count === 0) this.route.progressed();
    for (const entry of this.unconfirmed.all()) link.publish(entry);
    this.watchPace();
  }

  protected release(): void {
    this.unconfirmed.forget(this.unconfirmed.count);
    this.unconfirmed.setHeldUp(false);
    this.stopWaiting();
  }

  private settled(count: number): void {
    this.route.progressed();
    this.unconfirmed.forget(count);
    if (this.unconfirmed.count === 0) this.signalChange();
    else this.watchPace();
  }

  private holdUp(): void {
    if (this.endReason) {
      this.stopWaiting();
      return;
    }
    this.unconfirmed.setHeldUp(true);
    this.listener.queued(() => this.abandon());
  }

  /** It waits a moment, since the topic may be calling us. */
  private stopWaiting(): void {
    if (this.cancelWait) this.route.context.clock.defer(() => this.cancelWait?.());
  }

  private watchPace(): void {
    const { link } = this;
    if (this.isPaced || !link?.paced.exhausted) return;
    this.setPaced(true);
    link.paced.whenRoom(() => {
      if (link === this.link) this.setPaced(false);
    });
  }

  private setPaced(isPaced: boolean): void {
    this.isPaced = isPaced;
    this.unconfirmed.setHeldUp(isPaced);
  }
}

/** The owner checks each entry, but this one may be too large to get there. */
export function checkCanTravel(entry: Buffer): void {
  if (entry.length > ENTRY_BYTES_MAX) admitEntry(entry);
}
