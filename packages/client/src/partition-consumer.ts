import type { GemingaError } from '@geminga/protocol';
import { fromErrorDetail, messagingService } from '@geminga/protocol/grpc';
import type { ConsumeReceipt, ConsumeRequest, ConsumeResponse, Subscribe } from '@geminga/protocol/grpc';
import { AckLog, type AckFields, type AckMark } from './ack-log.ts';
import { closedError } from './checks.ts';
import type { Inbox, Lane } from './inbox.ts';
import { entryOf, withoutPartition, type MessageId } from './message-id.ts';
import type { Message } from './message.ts';
import { oncePerTurn } from './once-per-turn.ts';
import type { Place } from './partitions.ts';
import { ReconnectingCall } from './reconnecting-call.ts';
import { Retries } from './retries.ts';

const ACKS_PER_REQUEST_MAX = 50_000;
/** With this many acknowledgements kept for resending, a receipt is asked for so that they can go. */
const UNCONFIRMED_ACKS_MAX = 10_000;
/** A receipt with one of these is about the broker that sent it. The request is good for the next one. */
const PASSING_CODES = ['NotOwner', 'Fenced', 'Unavailable'];

/** What the partitions of a consumer have in common. */
export interface ConsumerContext {
  readonly inbox: Inbox;
  readonly queueSize: number;
  activeChanged(): void;
  failed(error: GemingaError): void;
}

/** A request that waits for its receipt. It is repeated on a new call. */
interface Awaited {
  readonly unsubscribe: ConsumeRequest['unsubscribe'];
  /** Undefined until it has been written to the current call. */
  mark: AckMark | undefined;
  settle(error?: GemingaError): void;
}

/** A consumer's call to one partition, or to a topic that has none. */
export class PartitionConsumer {
  readonly call: ReconnectingCall<ConsumeRequest, ConsumeResponse>;
  /** Failover only, and undefined until the broker has said. */
  isActive: boolean | undefined;

  private readonly inbox: Inbox;
  private readonly lane: Lane;
  private readonly acks = new AckLog();
  private readonly retries: Retries;
  private readonly awaited = new Map<number, Awaited>();
  private readonly givenBack: MessageId[] = [];
  /** Granted on the current call, and not yet used up by entries that were opened. */
  private permitsOut = 0;
  private lastRequestId = 0;
  private readonly writeSoon = oncePerTurn(() => this.write());
  /** Whether the current call was last told to hold back its messages. */
  private isBrokerPaused = false;
  private failure: GemingaError | undefined;
  private closing: Promise<void> | undefined;

  constructor(
    private readonly place: Place,
    subscribe: Subscribe,
    private readonly consumer: ConsumerContext,
  ) {
    this.inbox = consumer.inbox;
    this.lane = this.inbox.addLane(place.partition, (messages, permits) =>
      this.entryOpened(messages, permits),
    );
    this.retries = new Retries(this.acks, {
      giveBack: (id) => {
        this.acks.forget(id);
        this.givenBack.push(withoutPartition(entryOf(id)));
        this.writeSoon();
      },
      requeue: (message) => this.inbox.addMessage(message),
    });
    this.call = new ReconnectingCall(place, messagingService.consume, {
      firstRequest: () => ({ subscribe }),
      received: (response) => this.received(response),
      isWaiting: () => this.awaited.size > 0,
      opened: () => this.write(),
      lost: () => this.startOver(),
      failed: (error) => {
        this.failure = error;
        for (const request of this.awaited.values()) request.settle(error);
        consumer.failed(error);
      },
    });
  }

  acknowledge(id: MessageId): void {
    this.retries.cancel(id);
    this.acks.ack(id);
    this.writeSoon();
  }

  acknowledgeCumulative(id: MessageId): void {
    this.acks.ackThrough(id);
    this.writeSoon();
  }

  negativeAcknowledge(message: Message, delayMs: number): void {
    // Without a call, the broker has taken back everything already.
    if (this.call.isOpen) this.retries.add(message, delayMs);
  }

  get hasUnconfirmed(): boolean {
    return this.acks.unconfirmedCount > 0 || this.awaited.size > 0;
  }

  flushAcks(): Promise<void> {
    return this.request(undefined);
  }

  unsubscribe(force: boolean): Promise<void> {
    return this.request({ force });
  }

  close(): Promise<void> {
    this.closing ??= this.shutDown();
    return this.closing;
  }

  /** Permits are granted half a queue at a time. */
  private get permitsDue(): number {
    const share = this.inbox.shareOf(this.consumer.queueSize);
    return this.permitsOut <= share / 2 && !this.closing ? share - this.permitsOut : 0;
  }

  private entryOpened(messages: readonly Message[], permits: number): void {
    this.acks.delivered(messages);
    this.permitsOut -= permits;
    if (this.permitsDue > 0) this.writeSoon();
    this.adjustPause();
  }

  private async shutDown(): Promise<void> {
    const reason = closedError('consumer');
    this.retries.clear();
    try {
      if (this.hasUnconfirmed) await this.request(undefined);
    } finally {
      await this.call.close(reason);
      for (const request of this.awaited.values()) request.settle(reason);
    }
  }

  private startOver(): void {
    this.inbox.clear(this.lane);
    this.retries.clear();
    this.acks.rewind();
    this.givenBack.length = 0;
    this.permitsOut = 0;
    this.isBrokerPaused = false;
    for (const request of this.awaited.values()) request.mark = undefined;
    if (this.isActive === true) this.setActive(false);
  }

  private received({ active, entries, receipts }: ConsumeResponse): void {
    if (active !== undefined) this.setActive(active);
    if (this.closing === undefined) this.inbox.addEntries(this.lane, entries);
    for (const receipt of receipts) if (this.call.isOpen) this.takeReceipt(receipt);
    this.adjustPause();
  }

  private takeReceipt({ requestId, error }: ConsumeReceipt): void {
    const request = this.awaited.get(Number(requestId));
    if (request?.mark === undefined) return;
    if (error === undefined) {
      this.call.succeeded();
      this.acks.confirm(request.mark);
      if (request.unsubscribe !== undefined) this.unsubscribed();
      request.settle();
    } else if (PASSING_CODES.includes(error.code)) {
      this.call.broke(fromErrorDetail(error));
    } else {
      request.settle(fromErrorDetail(error));
    }
  }

  /** Reconnecting now would make the subscription again. Acknowledgements have nothing left to change. */
  private unsubscribed(): void {
    this.failure = closedError('consumer');
    this.call.abort(this.failure);
    this.inbox.clear(this.lane);
    this.retries.clear();
    this.closing ??= Promise.resolve();
    for (const request of this.awaited.values()) request.settle();
  }

  private setActive(isActive: boolean): void {
    this.isActive = isActive;
    this.consumer.activeChanged();
  }

  /** Receipts come behind messages, so the call is read on while one is due. The broker holds back meanwhile. */
  private adjustPause(): void {
    const isFull = this.inbox.isFull(this.lane);
    this.call.setPaused(isFull && this.awaited.size === 0);
    if (this.isBrokerPaused !== isFull) this.writeSoon();
  }

  private request(unsubscribe: Awaited['unsubscribe']): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.failure !== undefined) throw this.failure;
      const requestId = ++this.lastRequestId;
      const settle = (error?: GemingaError): void => {
        this.awaited.delete(requestId);
        clearTimeout(timer);
        if (error === undefined) resolve();
        else reject(error);
      };
      const expire = (): void => settle(this.call.explainDelay());
      const timer = setTimeout(expire, this.place.cluster.operationTimeoutMs);
      this.awaited.set(requestId, { unsubscribe, mark: undefined, settle });
      this.adjustPause();
      this.writeSoon();
    });
  }

  /** The call names the partition itself, so its ids do not. */
  private takeAcks(): AckFields {
    const { ack, cumulativeAck } = this.acks.takeUnsent(ACKS_PER_REQUEST_MAX);
    return {
      ack: ack.map(withoutPartition),
      cumulativeAck: cumulativeAck && withoutPartition(cumulativeAck),
    };
  }

  private write(): void {
    if (!this.call.isOpen) return;
    let acks = this.takeAcks();
    for (; acks.ack.length === ACKS_PER_REQUEST_MAX; acks = this.takeAcks()) {
      this.call.write(acks);
    }
    const negativeAck = this.givenBack.splice(0);
    const permits = this.permitsDue;
    this.permitsOut += permits;
    const isFull = this.inbox.isFull(this.lane);
    const paused = this.isBrokerPaused === isFull ? undefined : isFull;
    this.isBrokerPaused = isFull;
    const hasAcks = acks.ack.length > 0 || acks.cumulativeAck !== undefined || negativeAck.length > 0;
    if (hasAcks || permits > 0 || paused !== undefined) {
      this.call.write({ ...acks, negativeAck, permits, paused });
    }

    for (const [requestId, request] of this.awaited) {
      if (request.mark !== undefined) continue;
      request.mark = this.acks.mark();
      this.call.write({ requestId, unsubscribe: request.unsubscribe });
    }
    if (this.awaited.size === 0 && this.acks.unconfirmedCount >= UNCONFIRMED_ACKS_MAX) {
      // If this fails the acknowledgements are kept, and the next write asks again.
      this.request(undefined).catch(() => undefined);
    }
  }
}
