import type { GemingaError } from '@geminga/protocol';
import { fromErrorDetail, type PublishReceipt } from '@geminga/protocol/grpc';
import type { EntryOrigin, Message } from '@geminga/protocol/messages';
import Denque from 'denque';
import { chunksFrom, MessageId } from './message-id.ts';
import { RequestDraft, type RequestEntry } from './request-draft.ts';
import type { Sealer } from './sealer.ts';
import type { SendBudget } from './send-budget.ts';

/**
 * A request costs both sides as much as dozens of messages. With this many unconfirmed, the next waits for a
 * receipt unless it is large, so a broker that falls behind gets fewer and fuller ones.
 */
const SMALL_REQUESTS_MAX = 4;
const SMALL_REQUEST_BYTES = 64 * 1024;

/** Whoever waits for the outcome of one send. */
export interface Send {
  /** Until it is sealed. */
  message: Message | undefined;
  readonly bytes: number;
  /** On the clock of `performance.now`. Deadlines never decrease along the queue. */
  readonly deadline: number;
  resolve(id: MessageId): void;
  reject(error: GemingaError): void;
}

interface SealedEntry extends RequestEntry {
  readonly sendCount: number;
  /** So many of its first sends have failed already. */
  failedCount: number;
  /** Set if it is a chunk. All the chunks of a message have this, and its send, in common. */
  readonly chunked: Chunked | undefined;
}

interface Chunked {
  readonly ids: MessageId[];
  /** Those without a receipt, which are next to each other in the queue. */
  countLeft: number;
  refusal: GemingaError | undefined;
}

interface Flush {
  /** Ends when this many sends have settled. */
  readonly sendCount: number;
  error: GemingaError | undefined;
  readonly done: (error: GemingaError | undefined) => void;
}

/**
 * One partition's unsettled sends. They settle strictly in order. Messages are sealed into entries only when they
 * can be written, so batches grow exactly when the connection or the broker is the bottleneck. A sealed entry
 * is resent as it is.
 */
export class SendQueue {
  /** First those that are in the sealed entries, and then the rest. */
  private readonly sends = new Denque<Send>();
  private readonly sealed = new Denque<SealedEntry>();
  private readonly flushes = new Denque<Flush>();
  /** So many of the first sealed entries were written to the current call. */
  private writtenCount = 0;
  /** Receipts still to come on the current call for entries that have timed out. */
  private abandonedCount = 0;
  /** For each request on the current call that lacks some, how many receipts it is owed. */
  private readonly owed = new Denque<{ receiptCount: number }>();
  private bytes = 0;
  private sealedBytes = 0;
  private sealedSendCount = 0;
  private settledCount = 0;

  constructor(
    private readonly budget: SendBudget,
    private readonly sealer: Sealer,
    private readonly partition: number | undefined,
  ) {}

  get isEmpty(): boolean {
    return this.sends.isEmpty();
  }

  get isRequestDue(): boolean {
    if (this.writtenCount < this.sealed.length) return true;
    if (this.sealedSendCount === this.sends.length) return false;
    return this.owed.length < SMALL_REQUESTS_MAX || this.bytes - this.sealedBytes >= SMALL_REQUEST_BYTES;
  }

  private get maySeal(): boolean {
    return this.budget.maySeal(this.sealedBytes);
  }

  get oldestDeadline(): number | undefined {
    return this.sends.peekFront()?.deadline;
  }

  add(send: Send): void {
    this.sends.push(send);
    this.bytes += send.bytes;
    this.budget.take(send.bytes);
  }

  /** Resolves when all sends so far have settled, with the first error among them. */
  settled(): Promise<GemingaError | undefined> {
    if (this.isEmpty) return Promise.resolve(undefined);
    const sendCount = this.settledCount + this.sends.length;
    return new Promise((done) => this.flushes.push({ sendCount, error: undefined, done }));
  }

  /** The frame of one request, whose entries from now on count as written. */
  takeRequest(origin: EntryOrigin): Buffer | undefined {
    const request = new RequestDraft(origin);
    const countBefore = this.writtenCount;
    for (; request.hasRoom; this.writtenCount++) {
      if (this.writtenCount === this.sealed.length) this.sealNext(origin);
      const next = this.sealed.peekAt(this.writtenCount);
      if (next === undefined) break;
      request.add(next);
    }
    if (this.writtenCount > countBefore) this.owed.push({ receiptCount: this.writtenCount - countBefore });
    return request.frame();
  }

  /** Starts over for a new call. */
  rewind(): void {
    this.writtenCount = 0;
    this.abandonedCount = 0;
    this.owed.clear();
  }

  takeReceipt({ id, error, duplicate }: PublishReceipt): void {
    const oldest = this.owed.peekFront();
    if (oldest && --oldest.receiptCount === 0) this.owed.shift();
    if (this.abandonedCount > 0) {
      this.abandonedCount--;
      return;
    }
    const front = this.sealed.shift();
    if (front === undefined) return;
    this.writtenCount--;
    const { sendCount, failedCount, chunked } = front;
    const ledgerId = duplicate ? -1 : Number(id?.ledgerId);
    const entryId = duplicate ? -1 : Number(id?.entryId);
    const refusal = chunked?.refusal ?? (error && fromErrorDetail(error));
    if (chunked !== undefined && --chunked.countLeft > 0) {
      chunked.refusal = refusal;
      if (!duplicate) chunked.ids.push(new MessageId(ledgerId, entryId));
      return;
    }

    const batchSize = sendCount > 1 && !duplicate ? sendCount : undefined;
    const chunks = duplicate ? undefined : chunked && chunksFrom(chunked.ids[0], chunked.ids);
    for (let index = failedCount, send; index < sendCount && (send = this.sends.shift()); index++) {
      this.countSealed(-1, send);
      if (refusal !== undefined) send.reject(refusal);
      else
        send.resolve(
          new MessageId(ledgerId, entryId, batchSize && index, batchSize, this.partition, undefined, chunks),
        );
      this.countSettled(send, refusal);
    }
  }

  /** Fails the sends whose deadline is no later than `time`. */
  failUntil(time: number, error: GemingaError): void {
    for (let send; (send = this.sends.peekFront()) && send.deadline <= time;) {
      this.sends.shift();
      this.dropIfSealed(send);
      send.reject(error);
      this.countSettled(send, error);
    }
  }

  private dropIfSealed(oldest: Send): void {
    const front = this.sealed.peekFront();
    if (front === undefined) return;
    this.countSealed(-1, oldest);
    if (++front.failedCount < front.sendCount) return;
    const count = front.chunked?.countLeft ?? 1;
    for (let left = count; left > 0; left--) this.sealed.shift();
    const writtenCount = Math.min(count, this.writtenCount);
    this.writtenCount -= writtenCount;
    this.abandonedCount += writtenCount;
  }

  /** Sends beyond the budget wait here, uncopied, until earlier ones have settled. */
  private sealNext(origin: EntryOrigin): void {
    const { sealer } = this;
    let sendCount = 0;
    for (; this.maySeal; sendCount++) {
      const send = this.sends.peekAt(this.sealedSendCount);
      if (send?.message === undefined) break;
      if (sendCount === 0) sealer.begin(send.message, send.bytes);
      else if (!sealer.tryAdd(send.message, send.bytes)) break;
      send.message = undefined;
      this.countSealed(1, send);
    }
    if (sendCount === 0) return;
    const entries = sealer.finish(origin);
    const chunked =
      entries.length > 1 ? { ids: [], countLeft: entries.length, refusal: undefined } : undefined;
    for (const source of entries)
      this.sealed.push({ source, start: 0, end: undefined, sendCount, failedCount: 0, chunked });
  }

  private countSealed(sign: 1 | -1, { bytes }: Send): void {
    this.sealedSendCount += sign;
    this.sealedBytes += sign * bytes;
    this.budget.sealedBytes += sign * bytes;
  }

  private countSettled(send: Send, error: GemingaError | undefined): void {
    this.bytes -= send.bytes;
    this.budget.release(send.bytes);
    this.settledCount++;
    if (error !== undefined) for (const flush of this.flushes.toArray()) flush.error ??= error;
    for (let flush; (flush = this.flushes.peekFront()) && flush.sendCount === this.settledCount;) {
      this.flushes.shift();
      flush.done(flush.error);
    }
  }
}
