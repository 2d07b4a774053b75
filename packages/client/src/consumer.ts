import { checkName, GemingaError } from '@geminga/protocol';
import {
  FORMATS,
  fromErrorDetail,
  messagingService,
  POSITIONS,
  SUBSCRIPTION_MODES,
} from '@geminga/protocol/grpc';
import type { ConsumeRequest, ConsumeResponse, Subscribe } from '@geminga/protocol/grpc';
import { AckLog, type AckMark } from './ack-log.ts';
import { checkChoice, checkInteger, closedError, invalid } from './checks.ts';
import type { Connection } from './connection.ts';
import { entryOf, MessageId } from './message-id.ts';
import type { Message } from './message.ts';
import { oncePerTurn } from './once-per-turn.ts';
import { Receiver, type ReceiverOptions } from './receiver.ts';
import { ReconnectingCall } from './reconnecting-call.ts';
import { Retries } from './retries.ts';

const ACKS_PER_REQUEST_MAX = 50_000;
/** With this many acknowledgements kept for resending, a receipt is asked for so that they can go. */
const UNCONFIRMED_ACKS_MAX = 10_000;

export type SubscriptionMode = (typeof SUBSCRIPTION_MODES)[number];

export interface ConsumerOptions extends ReceiverOptions {
  /** Created if it does not exist. */
  readonly subscription: string;
  /** The default is `exclusive`. */
  readonly mode?: SubscriptionMode | undefined;
  /** Where a new subscription starts. The default is `latest`. */
  readonly initialPosition?: 'earliest' | 'latest' | undefined;
  readonly name?: string | undefined;
  /** How many messages are fetched ahead, rounded up to whole batches. The default is 1000. */
  readonly receiverQueueSize?: number | undefined;
  /** How long a negatively acknowledged message stays away. The default is 1 s. */
  readonly negativeAckDelayMs?: number | undefined;
  /** Failover only: hears whether this is the consumer that gets the messages, at first and on each change. */
  readonly onActiveChange?: ((active: boolean) => void) | undefined;
}

/** A request that waits for its receipt. It is repeated on a new call. */
interface Awaited {
  readonly unsubscribe: ConsumeRequest['unsubscribe'];
  /** Undefined until it has been written to the current call. */
  mark: AckMark | undefined;
  settle(error?: GemingaError): void;
}

/** Receives from a subscription. It reconnects by itself, and what is unacknowledged then comes again. */
export class Consumer extends Receiver {
  readonly subscription: string;
  readonly mode: SubscriptionMode;

  private readonly call: ReconnectingCall<ConsumeRequest, ConsumeResponse>;
  private readonly acks = new AckLog();
  private readonly retries: Retries;
  private readonly awaited = new Map<number, Awaited>();
  private readonly givenBack: MessageId[] = [];
  private readonly queueSize: number;
  private readonly negativeAckDelayMs: number;
  private readonly onActiveChange: ConsumerOptions['onActiveChange'];
  private active: boolean | undefined;
  private permitsToGrant: number;
  private lastRequestId = 0;
  private readonly writeSoon = oncePerTurn(() => this.write());
  /** Whether the current call was last told to hold back its messages. */
  private isBrokerPaused = false;
  private failure: GemingaError | undefined;
  private closing: Promise<void> | undefined;

  /** @internal */
  constructor(
    private readonly connection: Connection,
    options: ConsumerOptions,
    private readonly onClosed: () => void,
  ) {
    super(options);
    const subscribe = toSubscribe(this.topic, options);
    this.subscription = options.subscription;
    this.mode = options.mode ?? 'exclusive';
    this.queueSize = this.permitsToGrant = checkInteger(
      'receiverQueueSize',
      options.receiverQueueSize ?? 1000,
      1,
    );
    this.negativeAckDelayMs = checkInteger('negativeAckDelayMs', options.negativeAckDelayMs ?? 1000, 0);
    this.onActiveChange = options.onActiveChange;
    this.retries = new Retries(this.acks, {
      giveBack: (id) => {
        this.acks.forget(id);
        this.givenBack.push(entryOf(id));
        this.writeSoon();
      },
      requeue: (message) => this.inbox.addMessage(message),
    });
    this.call = new ReconnectingCall(connection, messagingService.consume, {
      firstRequest: () => ({ subscribe }),
      received: (response) => this.received(response),
      opened: () => this.write(),
      lost: () => this.startOver(),
      failed: (error) => {
        this.failure = error;
        this.stop(error);
        for (const request of this.awaited.values()) request.settle(error);
      },
    });
  }

  /** @internal */
  open(): Promise<void> {
    return this.call.open();
  }

  /** Says that the message is done with. That is durable within about a second; see `flushAcks`. */
  acknowledge(message: Message | MessageId): void {
    this.inbox.checkOpen();
    const id = idOf(message);
    this.retries.cancel(id);
    this.acks.ack(id);
    this.writeSoon();
  }

  /** Acknowledges the message and all before it. Not for the two shared modes. */
  acknowledgeCumulative(message: Message | MessageId): void {
    this.inbox.checkOpen();
    if (this.mode === 'shared' || this.mode === 'key_shared') {
      throw new GemingaError(
        'NotAllowed',
        `a subscription in ${this.mode} mode takes no cumulative acknowledgement`,
      );
    }
    this.acks.ackThrough(idOf(message));
    this.writeSoon();
  }

  /** Has the message delivered again after the delay, to this consumer or another. It loses its place in line. */
  negativeAcknowledge(message: Message, options: { readonly delayMs?: number | undefined } = {}): void {
    this.inbox.checkOpen();
    if (!(message.id instanceof MessageId)) throw invalid('the message', 'one that was received', message);
    const delayMs = checkInteger('delayMs', options.delayMs ?? this.negativeAckDelayMs, 0);
    // Without a call, the broker has taken back everything already.
    if (this.call.isOpen) this.retries.add(message, delayMs);
  }

  /** Resolves when all acknowledgements so far are on the broker's disk. */
  async flushAcks(): Promise<void> {
    this.inbox.checkOpen();
    await this.request(undefined);
  }

  /** Deletes the subscription and closes. Other consumers make that fail with `ConsumerBusy`, unless `force` ends them. */
  async unsubscribe({ force = false }: { readonly force?: boolean } = {}): Promise<void> {
    this.inbox.checkOpen();
    await this.request({ force });
    await this.close();
  }

  /** Makes the acknowledgements durable, or rejects, and hands everything else back to the subscription. */
  close(): Promise<void> {
    this.closing ??= this.shutDown();
    return this.closing;
  }

  protected entryOpened(messages: readonly Message[], permits: number): void {
    this.acks.delivered(messages);
    this.permitsToGrant += permits;
    if (this.permitsToGrant >= this.queueSize / 2) this.writeSoon();
    this.adjustPause();
  }

  private async shutDown(): Promise<void> {
    const reason = closedError('consumer');
    this.stop(reason);
    try {
      if (this.acks.unconfirmedCount > 0 || this.awaited.size > 0) await this.request(undefined);
    } finally {
      await this.call.close(reason);
      for (const request of this.awaited.values()) request.settle(reason);
      this.onClosed();
    }
  }

  private stop(reason: GemingaError): void {
    this.inbox.end(reason);
    this.retries.clear();
  }

  private startOver(): void {
    this.inbox.clear();
    this.retries.clear();
    this.acks.rewind();
    this.givenBack.length = 0;
    this.permitsToGrant = this.queueSize;
    this.isBrokerPaused = false;
    for (const request of this.awaited.values()) request.mark = undefined;
    if (this.active === true) this.setActive(false);
  }

  private received({ active, entries, receipts }: ConsumeResponse): void {
    if (active !== undefined) this.setActive(active);
    if (this.closing === undefined) this.inbox.addEntries(entries);
    for (const { requestId, error } of receipts) {
      const request = this.awaited.get(Number(requestId));
      if (request?.mark !== undefined && error === undefined) {
        this.acks.confirm(request.mark);
        if (request.unsubscribe !== undefined) this.unsubscribed();
      }
      request?.settle(error && fromErrorDetail(error));
    }
    this.adjustPause();
  }

  /** Reconnecting now would make the subscription again. Acknowledgements have nothing left to change. */
  private unsubscribed(): void {
    const reason = closedError('consumer');
    this.call.abort(reason);
    this.stop(reason);
    this.closing ??= Promise.resolve();
    this.onClosed();
    for (const request of this.awaited.values()) request.settle();
  }

  private setActive(active: boolean): void {
    if (active === this.active) return;
    this.active = active;
    // Whatever the application does there, it does not do it in the middle of a response.
    queueMicrotask(() => this.onActiveChange?.(active));
  }

  /** Receipts come behind messages, so the call is read on while one is due. The broker holds back meanwhile. */
  private adjustPause(): void {
    this.call.setPaused(this.inbox.isFull && this.awaited.size === 0);
    if (this.isBrokerPaused !== this.inbox.isFull) this.writeSoon();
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
      const expire = (): void => settle(this.call.lastError ?? this.connection.noAnswer());
      const timer = setTimeout(expire, this.connection.operationTimeoutMs);
      this.awaited.set(requestId, { unsubscribe, mark: undefined, settle });
      this.adjustPause();
      this.writeSoon();
    });
  }

  private write(): void {
    if (!this.call.isOpen) return;
    let acks = this.acks.takeUnsent(ACKS_PER_REQUEST_MAX);
    for (; acks.ack.length === ACKS_PER_REQUEST_MAX; acks = this.acks.takeUnsent(ACKS_PER_REQUEST_MAX)) {
      this.call.write(acks);
    }
    const negativeAck = this.givenBack.splice(0);
    const permits = this.permitsToGrant >= this.queueSize / 2 && !this.closing ? this.permitsToGrant : 0;
    this.permitsToGrant -= permits;
    const paused = this.isBrokerPaused === this.inbox.isFull ? undefined : this.inbox.isFull;
    this.isBrokerPaused = this.inbox.isFull;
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

function toSubscribe(topic: string, options: ConsumerOptions): Subscribe {
  const { subscription, mode = 'exclusive', initialPosition = 'latest', name } = options;
  if (typeof subscription !== 'string') throw invalid('subscription', 'a name', subscription);
  checkName('subscription', subscription);
  if (name !== undefined) checkName('consumer', name);
  checkChoice('initialPosition', initialPosition, ['earliest', 'latest']);
  return {
    topic,
    subscription,
    mode: checkChoice('mode', mode, SUBSCRIPTION_MODES),
    initialPosition: POSITIONS.indexOf(initialPosition),
    consumerName: name ?? '',
    format: FORMATS.indexOf('packed'),
  };
}

function idOf(message: Message | MessageId): MessageId {
  const id = message instanceof MessageId ? message : message.id;
  if (id instanceof MessageId) return id;
  throw invalid('what is acknowledged', 'a received message or a MessageId', message);
}
