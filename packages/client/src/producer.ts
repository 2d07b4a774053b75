import { checkName, GemingaError, parseTopicName, type Uint64 } from '@geminga/protocol';
import { messagingService, type ProduceRequest, type ProduceResponse } from '@geminga/protocol/grpc';
import { checkMessage, COMPRESSIONS, loadCodec, sequenceIdAfter } from '@geminga/protocol/messages';
import type { Codec, Compression } from '@geminga/protocol/messages';
import { checkChoice, checkInteger, closedError } from './checks.ts';
import type { Connection } from './connection.ts';
import type { MessageId } from './message-id.ts';
import { toSealable, type OutgoingMessage } from './message.ts';
import { oncePerTurn } from './once-per-turn.ts';
import { ReconnectingCall } from './reconnecting-call.ts';
import { SendQueue } from './send-queue.ts';

/** One request is being packed while the other is on its way out. */
const WRITES_MAX = 2;

export interface ProducerOptions {
  readonly topic: string;
  /** Unique among the topic's connected producers. By default, the broker makes one up. */
  readonly name?: string | undefined;
  /** Packs neighbours that have the same key into one entry. No send waits for others. On by default. */
  readonly batching?: boolean | undefined;
  /** The default is `none`. */
  readonly compression?: Compression | undefined;
  /** A send that is not confirmed by then fails with `Timeout`. The default is 30 s; `Infinity` turns it off. */
  readonly sendTimeoutMs?: number | undefined;
  /** The bytes of unconfirmed messages at which the queue is full. The default is 16 MiB. */
  readonly queueBytesMax?: number | undefined;
  /** Whether a send that finds the queue full waits for room, which is the default, or fails with `QueueFull`. */
  readonly whenQueueFull?: 'wait' | 'fail' | undefined;
}

/** Publishes to one topic, in the order of the calls to `send`. It reconnects and resends by itself. */
export class Producer {
  /** The topic's full name. */
  readonly topic: string;

  private readonly call: ReconnectingCall<ProduceRequest, ProduceResponse>;
  private readonly queue: SendQueue;
  private readonly compression: Compression;
  private readonly sendTimeoutMs: number;
  private readonly failsWhenFull: boolean;
  private producerName: string;
  private codec: Codec | undefined;
  private nextSequenceId: Uint64 = 0;
  private writeCount = 0;
  private readonly writeSoon = oncePerTurn(() => this.write());
  private expiryTimer: NodeJS.Timeout | undefined;
  private readonly roomWaiters: (() => void)[] = [];
  /** Why nothing more can be sent. */
  private refusal: GemingaError | undefined;
  private closing: Promise<void> | undefined;

  /** @internal */
  constructor(
    connection: Connection,
    options: ProducerOptions,
    private readonly onClosed: () => void,
  ) {
    const { name, batching = true, compression = 'none', whenQueueFull = 'wait' } = options;
    const { sendTimeoutMs = 30_000, queueBytesMax = 16 * 1024 * 1024 } = options;
    if (name !== undefined) checkName('producer', name);
    checkChoice('compression', compression, COMPRESSIONS);
    checkChoice('whenQueueFull', whenQueueFull, ['wait', 'fail']);
    if (sendTimeoutMs !== Infinity) checkInteger('sendTimeoutMs', sendTimeoutMs, 1);

    this.topic = parseTopicName(options.topic).full;
    this.producerName = name ?? '';
    this.compression = compression;
    this.sendTimeoutMs = sendTimeoutMs;
    this.failsWhenFull = whenQueueFull === 'fail';
    this.queue = new SendQueue(checkInteger('queueBytesMax', queueBytesMax, 1), batching);
    this.call = new ReconnectingCall(connection, messagingService.produce, {
      firstRequest: () => ({ open: { topic: this.topic, producerName: this.producerName } }),
      received: (response) => this.received(response),
      opened: () => this.write(),
      lost: () => {
        this.writeCount = 0;
        this.queue.rewind();
      },
      failed: (error) => {
        this.refusal ??= error;
        this.queue.failUntil(Infinity, error);
        this.progressed();
      },
    });
  }

  get name(): string {
    return this.producerName;
  }

  /** True while the queue has no room. A loop that does not await its sends should then await `ready`. */
  get isFull(): boolean {
    return this.queue.isFull;
  }

  /** @internal */
  async open(): Promise<void> {
    this.codec = await loadCodec(this.compression);
    if (this.refusal !== undefined) throw this.refusal;
    await this.call.open();
  }

  /**
   * Resolves when the message is on the broker's disk. Call it again without waiting to pipeline.
   * After a `Timeout` the message may still have been stored, and a reconnect can store it twice.
   */
  send(outgoing: OutgoingMessage): Promise<MessageId> {
    return new Promise((resolve, reject) => {
      if (this.refusal !== undefined) throw this.refusal;
      if (this.failsWhenFull && this.queue.isFull) {
        throw new GemingaError('QueueFull', `the queue of unconfirmed messages for ${this.topic} is full`);
      }
      const message = toSealable(outgoing, this.nextSequenceId);
      const bytes = checkMessage(message);
      this.nextSequenceId = sequenceIdAfter(message.sequenceId);
      this.queue.add(message, { bytes, deadline: performance.now() + this.sendTimeoutMs, resolve, reject });
      this.writeSoon();
      this.watchDeadline();
    });
  }

  /** Resolves when the queue has room. */
  async ready(): Promise<void> {
    while (this.queue.isFull) await new Promise<void>((resolve) => this.roomWaiters.push(resolve));
  }

  /** Waits for the sends that are unsettled now, and rejects if one of them fails. */
  async flush(): Promise<void> {
    const error = await this.queue.settled();
    if (error !== undefined) throw error;
  }

  /** Refuses new sends, waits until the earlier ones have settled, and frees the name. */
  close(): Promise<void> {
    this.closing ??= this.shutDown();
    return this.closing;
  }

  private async shutDown(): Promise<void> {
    this.refusal = closedError('producer');
    await this.queue.settled();
    await this.call.close(this.refusal);
    clearTimeout(this.expiryTimer);
    this.onClosed();
  }

  private received({ opened, receipts }: ProduceResponse): void {
    if (opened !== undefined) this.producerName = opened.producerName;
    for (const receipt of receipts) this.queue.takeReceipt(receipt);
    this.progressed();
  }

  private progressed(): void {
    if (!this.queue.isFull) for (const wake of this.roomWaiters.splice(0)) wake();
    this.writeSoon();
  }

  private write(): void {
    while (this.call.isOpen && this.writeCount < WRITES_MAX) {
      const origin = { producerName: this.producerName, publishTimeMs: Date.now(), codec: this.codec };
      const entries = this.queue.takeRequest(origin);
      if (entries.length === 0) return;
      this.writeCount++;
      this.call.write({ entries }, () => {
        this.writeCount--;
        this.writeSoon();
      });
    }
  }

  /** One timer serves all sends. It may find that the send it was set for is long confirmed. */
  private watchDeadline(): void {
    if (this.expiryTimer !== undefined) return;
    const deadline = this.queue.oldestDeadline ?? Infinity;
    if (deadline === Infinity) return;
    this.expiryTimer = setTimeout(() => this.expire(), Math.max(1, deadline - performance.now())).unref();
  }

  private expire(): void {
    this.expiryTimer = undefined;
    const cause = this.call.lastError;
    const text = `the message was not confirmed within ${this.sendTimeoutMs} ms`;
    const error = new GemingaError('Timeout', cause ? `${text}: ${cause.message}` : text, { cause });
    this.queue.failUntil(performance.now(), error);
    this.progressed();
    this.watchDeadline();
  }
}
