import { type GemingaError, maskWithout } from '@geminga/protocol';
import { oncePerTurn, randomName } from '@geminga/runtime';
import type { ConsumerRequest, Delivery, EntryId, StartPosition } from '@geminga/topic';
import { compareEntryIds, type Reader, type ReaderRequest, type ReaderSink } from './api.ts';
import { Attachment } from './attachment.ts';
import type { Owner, OwnerConsumer } from './owner.ts';
import type { Route } from './route.ts';

/** A reader is paced by its sink. Its permits only need to outlast a turn, or a trip to the owner. */
const PERMITS = 20_000;

/** A non-durable subscription at each owner in turn, which starts where the last one had got to. */
export class RoutedReader extends Attachment<OwnerConsumer> implements Reader {
  /** The next message is in this entry or after it. */
  private position: StartPosition;
  private skipCount: number;
  private stopAt: EntryId | undefined;
  private isAtEnd = false;
  private unacked: EntryId | undefined;
  private permitsUsed = 0;
  private readonly advanceSoon: () => void;

  constructor(
    route: Route,
    private readonly request: ReaderRequest,
    private readonly windowBytes: number,
    private readonly sink: ReaderSink,
  ) {
    super(route, sink);
    this.position = request.start;
    this.skipCount = request.skipCount;
    this.advanceSoon = oncePerTurn(route.context.clock, () => this.advance());
  }

  resume(): void {
    this.link?.resume();
  }

  close(): Promise<void> {
    return this.leave();
  }

  protected async connect(owner: Owner, closed: (reason: GemingaError) => void): Promise<OwnerConsumer> {
    const request: ConsumerRequest = {
      subscription: `reader-${randomName(this.route.context.broker.options.random)}`,
      consumerName: undefined,
      mode: 'exclusive',
      durable: false,
      start: this.position,
    };
    const isWritable = (): boolean => !this.isAtEnd && this.sink.writable;
    const sink = {
      get writable() {
        return isWritable();
      },
      deliver: (delivery: Delivery) => this.deliver(delivery),
      activeChanged: () => undefined,
      closed,
    };
    const link = await owner.openConsumer(request, sink, this.windowBytes);
    if (this.position === 'latest') this.fixStart(link.ackedThrough());
    try {
      if (this.request.stopAtEnd) this.fixEnd(await owner.lastMessage());
      return link;
    } catch (error) {
      link.close().catch(() => undefined);
      throw error;
    }
  }

  protected restore(link: OwnerConsumer): void {
    this.route.progressed();
    this.unacked = undefined;
    this.permitsUsed = 0;
    if (this.isAtEnd) this.advanceSoon();
    else link.grant(PERMITS);
  }

  protected release(): void {
    // It keeps nothing but its position.
  }

  /** The next owner would have another idea of "latest". */
  private fixStart(previous: EntryId): void {
    this.position = previous.ledgerId < 0 ? 'earliest' : previous;
    this.skipCount = Infinity;
  }

  /** Each owner is asked, since the entry to stop at can be dropped while the topic moves. */
  private fixEnd(last: EntryId | undefined): void {
    if (!last || !this.stopAt || compareEntryIds(last, this.stopAt) < 0) this.stopAt = last;
    const { position, stopAt } = this;
    this.isAtEnd ||=
      stopAt === undefined ||
      this.request.start === 'latest' ||
      (typeof position !== 'string' && compareEntryIds(position, stopAt) > 0);
  }

  private deliver(delivery: Delivery): void {
    if (this.isAtEnd || this.endReason) return;
    this.unacked = delivery;
    this.permitsUsed += delivery.messageCount;
    this.advanceSoon();
    const beyondEnd = this.stopAt ? compareEntryIds(delivery, this.stopAt) : -1;
    this.isAtEnd = beyondEnd >= 0;
    const order = typeof this.position === 'string' ? 1 : compareEntryIds(delivery, this.position);
    if (beyondEnd > 0 || order < 0) return;

    const { ledgerId, entryId, messageCount } = delivery;
    const skipCount = order === 0 ? this.skipCount : 0;
    this.position = { ledgerId, entryId };
    this.skipCount = Infinity;
    if (skipCount === 0) this.sink.deliver(delivery);
    else if (skipCount < messageCount) {
      this.sink.deliver({ ...delivery, unacked: maskWithout(0, skipCount - 1, messageCount) });
    }
  }

  private advance(): void {
    const { link, unacked, permitsUsed } = this;
    if (this.endReason) return;
    if (this.isAtEnd) {
      this.abandon();
      this.sink.reachedEnd();
    } else if (link && unacked) {
      this.unacked = undefined;
      this.permitsUsed = 0;
      link.ackThrough(unacked);
      link.grant(permitsUsed);
    }
  }
}
