import { type GemingaError, intersectMasks, maskWithout, permitsFor } from '@geminga/protocol';
import { oncePerTurn, randomName } from '@geminga/runtime';
import type { ConsumerRequest, ConsumerSink, Delivery, EntryId, StartPosition } from '@geminga/topic';
import type { Reader, ReaderRequest, ReaderSink } from './api.ts';
import { Attachment } from './attachment.ts';
import { compareEntryIds, isEntryId } from './ids.ts';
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
  private isTerminated = false;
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

  suspend(): void {
    this.link?.suspend?.();
  }

  resume(): void {
    this.link?.resume();
  }

  close(): Promise<void> {
    return this.leave();
  }

  protected async connect(owner: Owner, closed: (reason: GemingaError) => void): Promise<OwnerConsumer> {
    const name = `reader-${randomName(this.route.context.broker.options.random)}`;
    const request: ConsumerRequest = {
      subscription: name,
      consumerName: name,
      client: this.request.client,
      mode: 'exclusive',
      durable: false,
      start: this.position,
      readCompacted: this.request.readCompacted,
    };
    const isWritable = (): boolean => !this.isAtEnd && this.sink.writable;
    const sink: ConsumerSink = {
      get writable() {
        return isWritable();
      },
      deliver: (delivery) => this.deliver(delivery),
      activeChanged: () => undefined,
      reachedEnd: () => {
        this.isAtEnd = this.isTerminated = true;
        if (this.link) this.advanceSoon();
      },
      closed,
    };
    const link = await owner.openConsumer(request, sink, this.windowBytes);
    if (this.position !== 'earliest' && !isEntryId(this.position)) this.fixStart(link.ackedThrough());
    try {
      if (this.request.stopAtEnd) this.fixEnd(await owner.lastMessage(this.request.readCompacted));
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

  /** The next owner would have another idea of "latest", or of a time that is yet to come. */
  private fixStart(previous: EntryId): void {
    this.position = previous.ledgerId < 0 ? 'earliest' : previous;
    this.skipCount = Infinity;
  }

  /** Each owner is asked, since the entry to stop at can be dropped while the topic moves. */
  private fixEnd(last: EntryId | undefined): void {
    if (!last || !this.stopAt || compareEntryIds(last, this.stopAt) < 0) this.stopAt = last;
    const { position, stopAt } = this;
    const order = stopAt && isEntryId(position) ? compareEntryIds(position, stopAt) : -1;
    const isPast = order > 0 || (order === 0 && this.skipCount === Infinity);
    this.isAtEnd ||= stopAt === undefined || this.request.start === 'latest' || isPast;
  }

  private deliver(delivery: Delivery): void {
    if (this.isAtEnd || this.endReason) return;
    this.unacked = delivery;
    this.permitsUsed += permitsFor(delivery);
    this.advanceSoon();
    if (!this.route.topic.isPersistent) {
      // Its ids are no places to come back to.
      this.sink.deliver(delivery);
      return;
    }
    const beyondEnd = this.stopAt ? compareEntryIds(delivery, this.stopAt) : -1;
    this.isAtEnd = beyondEnd >= 0;
    const { position, skipCount } = this;
    if (beyondEnd > 0 || (isEntryId(position) && compareEntryIds(delivery, position) < 0)) return;

    const wanted = isEntryId(position) ? partFrom(position, skipCount, delivery) : delivery;
    this.position = { ledgerId: delivery.ledgerId, entryId: delivery.entryId };
    this.skipCount = Infinity;
    if (wanted) this.sink.deliver(wanted);
  }

  private advance(): void {
    const { link, unacked, permitsUsed } = this;
    if (this.endReason) return;
    if (this.isAtEnd) {
      void this.leave();
      this.sink.reachedEnd(this.isTerminated);
    } else if (link && unacked) {
      this.unacked = undefined;
      this.permitsUsed = 0;
      link.ackThrough(unacked);
      link.grant(permitsUsed);
    }
  }
}

/** What is left of a delivery for a reader that starts `skipCount` messages into the entry at `start`. */
export function partFrom<T extends Delivery>(start: EntryId, skipCount: number, delivery: T): T | undefined {
  const order = compareEntryIds(delivery, start);
  if (order > 0 || (order === 0 && skipCount === 0)) return delivery;
  const { messageCount, unacked } = delivery;
  if (order < 0 || skipCount >= messageCount) return undefined;
  const rest = maskWithout(0, skipCount - 1, messageCount);
  return { ...delivery, unacked: unacked ? intersectMasks(unacked, rest) : rest };
}
