import { GemingaError } from '@geminga/protocol';
import type { PackedEntry } from '@geminga/protocol/grpc';
import { prepareToOpen } from '@geminga/protocol/messages';
import Denque from 'denque';
import { checkInteger } from './checks.ts';
import { unpack, type Message } from './message.ts';

/** What a queued entry costs in memory, beside its own bytes. */
const ENTRY_OVERHEAD_BYTES = 256;

export interface ReceiveOptions {
  /** Rejects with `Timeout` if no message comes by then. By default it waits for as long as it takes. */
  readonly timeoutMs?: number | undefined;
  /** Rejects with the signal's reason when it aborts. No message is lost by that. */
  readonly signal?: AbortSignal | undefined;
}

interface Waiter {
  readonly countMax: number;
  resolve(messages: Message[]): void;
  reject(error: unknown): void;
}

/** Entries that have arrived, and callers who wait for messages. An entry is opened when its turn comes. */
export class Inbox {
  private readonly entries = new Denque<PackedEntry>();
  private readonly messages = new Denque<Message>();
  private readonly waiters = new Set<Waiter>();
  private entryBytes = 0;
  private endReason: GemingaError | undefined;

  constructor(
    private readonly bytesMax: number,
    /** Hears of each entry that is opened, before any of its messages is handed out. */
    private readonly onOpened: (messages: readonly Message[], permits: number) => void,
  ) {}

  get isEmpty(): boolean {
    return this.entries.isEmpty() && this.messages.isEmpty();
  }

  get isFull(): boolean {
    return this.entryBytes >= this.bytesMax;
  }

  addEntries(entries: readonly PackedEntry[]): void {
    for (const packed of entries) {
      this.entries.push(packed);
      this.entryBytes += ENTRY_OVERHEAD_BYTES + packed.entry.length;
    }
    this.serve();
  }

  addMessage(message: Message): void {
    this.messages.push(message);
    this.serve();
  }

  clear(): void {
    this.entries.clear();
    this.messages.clear();
    this.entryBytes = 0;
  }

  /** Drops what is queued, and fails every present and future wait. */
  end(reason: GemingaError): void {
    this.endReason ??= reason;
    this.clear();
    for (const waiter of this.waiters) waiter.reject(this.endReason);
  }

  checkOpen(): void {
    if (this.endReason !== undefined) throw this.endReason;
  }

  /** The next message, if it can be had now. */
  poll(): Message | undefined {
    for (let next; this.messages.isEmpty() && (next = this.entries.peekFront()) !== undefined;) {
      const loading = prepareToOpen(next.entry);
      if (loading !== undefined) {
        void loading.then(() => this.serve());
        break;
      }
      this.entries.shift();
      this.entryBytes -= ENTRY_OVERHEAD_BYTES + next.entry.length;
      const { messages, permits } = unpack(next);
      for (const message of messages) this.messages.push(message);
      this.onOpened(messages, permits);
    }
    return this.messages.shift();
  }

  /** From one to `countMax` messages. Callers are served in the order in which they came. */
  async take(countMax: number, { timeoutMs, signal }: ReceiveOptions): Promise<Message[]> {
    if (timeoutMs !== undefined) checkInteger('timeoutMs', timeoutMs, 0);
    signal?.throwIfAborted();
    this.checkOpen();
    const ready = this.waiters.size === 0 ? this.pollMany(countMax) : [];
    if (ready.length > 0) return ready;

    return new Promise((resolve, reject) => {
      const leaving =
        <Outcome>(settle: (outcome: Outcome) => void) =>
        (outcome: Outcome): void => {
          this.waiters.delete(waiter);
          clearTimeout(timer);
          signal?.removeEventListener('abort', abort);
          settle(outcome);
        };
      const waiter: Waiter = { countMax, resolve: leaving(resolve), reject: leaving(reject) };
      const abort = (): void => waiter.reject(signal?.reason);
      const expire = (): void =>
        waiter.reject(new GemingaError('Timeout', `no message came within ${timeoutMs ?? 0} ms`));
      const timer = timeoutMs === undefined ? undefined : setTimeout(expire, timeoutMs);
      signal?.addEventListener('abort', abort);
      this.waiters.add(waiter);
    });
  }

  private pollMany(countMax: number): Message[] {
    const messages: Message[] = [];
    for (let next; messages.length < countMax && (next = this.poll()) !== undefined;) messages.push(next);
    return messages;
  }

  private serve(): void {
    for (const waiter of this.waiters) {
      const messages = this.pollMany(waiter.countMax);
      if (messages.length === 0) return;
      waiter.resolve(messages);
    }
  }
}
