import { type BatchMask, GemingaError, permitsFor } from '@geminga/protocol';
import { type ByteBudget, oncePerTurn, type Timer } from '@geminga/runtime';
import { type ConsumerSink, type Delivery, type EntryId, isShared } from '@geminga/topic';
import { type Ack, AckLog, sendAck } from './ack-log.ts';
import type { EntryAck, SeekTarget, Subscriber, SubscriberSink } from './api.ts';
import { Attachment } from './attachment.ts';
import { runsOf } from './ids.ts';
import type { Owner, OwnerConsumer, OwnerRequest } from './owner.ts';
import { RepeatFilter } from './repeat-filter.ts';
import type { Route } from './route.ts';
import { SeekGuard } from './seek-guard.ts';

/** The log of acknowledgements is emptied this often, or when it is this large. */
const ACK_LOG_MS = 1000;
const ACK_LOG_BYTES = 2 * 1024 * 1024;

export interface ConsumerSetup {
  readonly request: OwnerRequest;
  readonly ackBudget: ByteBudget;
  readonly windowBytes: number;
}

/** Subscribes again at each new owner, with the permits that are left and the acknowledgements that may be lost. */
export class RoutedConsumer extends Attachment<OwnerConsumer> implements Subscriber {
  readonly budgets: readonly ByteBudget[];
  /** Granted, less what was delivered. A batch can take it below zero. */
  permits = 0;
  seekCount: number | undefined;
  /** What the link has been granted, less what it delivered. */
  private linkPermits = 0;
  private readonly acks: AckLog;
  private repeats: RepeatFilter | undefined;
  private readonly guard = new SeekGuard();
  private isAtEnd = false;
  private isActive: boolean | undefined;
  private isLeaving = false;
  private isTrimming = false;
  private trimTimer: Timer | undefined;
  private readonly topUpSoon: () => void;

  constructor(
    route: Route,
    private readonly setup: ConsumerSetup,
    private readonly sink: SubscriberSink,
  ) {
    super(route, sink);
    this.budgets = [setup.ackBudget];
    this.acks = new AckLog(setup.ackBudget);
    this.forgetRepeats();
    this.topUpSoon = oncePerTurn(route.context.clock, () => this.topUp());
  }

  grant(permits: number): void {
    this.permits += permits;
    this.topUp();
  }

  suspend(): void {
    this.link?.suspend?.();
  }

  resume(): void {
    this.link?.resume();
  }

  ack(id: EntryId, unacked?: BatchMask): void {
    this.ackAll([{ id, unacked }]);
  }

  ackAll(acks: readonly EntryAck[]): void {
    const runs = runsOf(acks.filter(({ id }) => !this.guard.isStale(id)));
    if (runs.length > 0) this.log({ runs });
  }

  ackThrough(id: EntryId, unacked?: BatchMask): void {
    // The owner would say the same, but too late for the request that asked.
    if (isShared(this.setup.request.mode)) {
      const reason = `a subscription in ${this.setup.request.mode} mode takes no cumulative acknowledgement`;
      throw new GemingaError('NotAllowed', reason);
    }
    if (!this.guard.isStale(id)) this.log({ through: id, unacked });
  }

  async flushAcks(): Promise<void> {
    // What came after the end was dropped, so it must get no receipt.
    if (this.acks.bytes === 0 && !this.endReason) return;
    await this.withLink(async (link) => {
      const { mark } = this.acks;
      await link.flushAcks();
      this.acks.forgetThrough(mark);
      if (link === this.link) this.route.progressed();
    });
  }

  redeliver(ids: readonly EntryId[]): void {
    this.expectAgain(ids);
    this.link?.redeliver(ids);
  }

  giveBack(ids: readonly EntryId[]): void {
    this.expectAgain(ids);
    this.link?.giveBack(ids);
  }

  seek({ position, unacked }: SeekTarget): Promise<void> {
    return this.withLink(async (link) => {
      await link.seek(position, unacked);
      // Another broker answers before it ends the call.
      if (link === this.link) this.lose(new GemingaError('SubscriptionMoved', 'the consumer has sought'));
    });
  }

  async unsubscribe(force: boolean): Promise<void> {
    await this.withLink((link) => link.unsubscribe(force));
    await this.leave();
  }

  async close(): Promise<void> {
    this.isLeaving = true;
    if (this.acks.bytes > 0) await this.flushAcks();
    await this.leave();
  }

  protected async connect(owner: Owner, closed: (reason: GemingaError) => void): Promise<OwnerConsumer> {
    const isWritable = (): boolean => !this.isLeaving && this.sink.writable;
    const heard = { end: false };
    const sink: ConsumerSink = {
      get writable() {
        return isWritable();
      },
      deliver: (delivery) => this.deliver(delivery),
      activeChanged: (isActive) => this.activeChanged(isActive),
      reachedEnd: () => {
        heard.end = true;
        this.reachedEnd();
      },
      closed,
    };
    const link = await owner.openConsumer(this.setup.request, sink, this.setup.windowBytes);
    if (link.seekCount !== (this.seekCount ?? link.seekCount)) {
      this.moved();
      // An end that came with the opening lies after the move.
      if (heard.end) this.reachedEnd();
    }
    this.seekCount = link.seekCount;
    return link;
  }

  protected restore(link: OwnerConsumer): void {
    if (this.acks.length === 0) this.route.progressed();
    this.acks.replay(link);
    this.repeats?.ownerChanged();
    this.linkPermits = 0;
    this.topUp();
  }

  protected override lost({ code }: GemingaError): void {
    if (code === 'SubscriptionMoved') this.moved();
  }

  protected release(): void {
    this.trimTimer?.cancel();
    this.acks.forgetThrough(this.acks.mark);
  }

  private moved(): void {
    if (this.endReason) return;
    // Repeating the acknowledgements would undo the seek, and so would dropping what comes again.
    this.acks.forgetThrough(this.acks.mark);
    this.forgetRepeats();
    this.guard.moved();
    this.seekCount = undefined;
    this.isAtEnd = false;
    this.route.progressed();
    this.sink.moved({});
  }

  /** The shared modes promise no order, and a non-persistent topic repeats nothing. */
  private forgetRepeats(): void {
    this.repeats =
      isShared(this.setup.request.mode) || !this.route.topic.isPersistent ? undefined : new RepeatFilter();
  }

  private topUp(): void {
    const missing = this.permits - this.linkPermits;
    if (!this.link || missing <= 0) return;
    this.linkPermits += missing;
    this.link.grant(missing);
  }

  private deliver(delivery: Delivery): void {
    if (this.endReason) return;
    const cost = permitsFor(delivery);
    this.linkPermits -= cost;
    if (this.repeats?.admits(delivery) === false) {
      this.topUpSoon();
      return;
    }
    this.permits -= cost;
    this.guard.delivered(delivery);
    this.sink.deliver(delivery);
  }

  private activeChanged(isActive: boolean): void {
    if (isActive === this.isActive || this.endReason) return;
    this.isActive = isActive;
    // Told to stand by, a client may drop what it has.
    this.forgetRepeats();
    this.sink.activeChanged(isActive);
  }

  private reachedEnd(): void {
    if (!this.isAtEnd && !this.endReason) this.sink.reachedEnd();
    this.isAtEnd = true;
  }

  private log(ack: Ack): void {
    if (this.endReason) return;
    if (this.link) sendAck(this.link, ack);
    this.acks.add(ack);
    this.planTrim();
  }

  private expectAgain(ids: readonly EntryId[]): void {
    if (this.endReason) return;
    this.repeats?.wantAgain(ids);
    this.acks.countNegative(ids.length);
    this.planTrim();
  }

  private planTrim(): void {
    if (this.isTrimming || this.acks.bytes === 0) return;
    if (this.acks.bytes >= ACK_LOG_BYTES) void this.trim();
    else this.trimTimer ??= this.route.context.clock.after(ACK_LOG_MS, () => void this.trim());
  }

  private async trim(): Promise<void> {
    this.trimTimer?.cancel();
    this.trimTimer = undefined;
    this.isTrimming = true;
    try {
      await this.flushAcks();
      this.isTrimming = false;
      this.planTrim();
    } catch (error) {
      // `Closed` is the answer while it unsubscribes.
      if (GemingaError.from(error).code !== 'Closed') this.fail(error);
    }
  }
}
