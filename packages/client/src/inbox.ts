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

/** One partition's part of an inbox. */
export interface Lane {
  readonly partition: number | undefined;
  readonly entries: Denque<PackedEntry>;
  bytes: number;
  /** Hears of each entry that is opened, before any of its messages is handed out. */
  readonly onOpened: (messages: readonly Message[], permits: number) => void;
}

/**
 * Entries that have arrived, and callers who wait for messages. An entry is opened when its turn comes.
 * Partitions take turns, and have equal shares of the budget, so a backlog in one does not starve the rest.
 */
export class Inbox {
  /** The lanes that have entries, in the order of their turns. */
  private readonly turns = new Set<Lane>();
  private messages = new Denque<Message>();
  private readonly waiters = new Set<Waiter>();
  private laneCount = 0;
  private endReason: GemingaError | undefined;

  constructor(private readonly bytesMax: number) {}

  get isEmpty(): boolean {
    return this.turns.size === 0 && this.messages.isEmpty();
  }

  addLane(partition: number | undefined, onOpened: Lane['onOpened']): Lane {
    this.laneCount++;
    return { partition, entries: new Denque(), bytes: 0, onOpened };
  }

  /** A lane's part of a budget. It shrinks as partitions are added. */
  shareOf(total: number): number {
    return Math.ceil(total / this.laneCount);
  }

  isFull(lane: Lane): boolean {
    return lane.bytes >= this.shareOf(this.bytesMax);
  }

  addEntries(lane: Lane, entries: readonly PackedEntry[]): void {
    if (this.endReason !== undefined || entries.length === 0) return;
    for (const packed of entries) {
      lane.entries.push(packed);
      lane.bytes += ENTRY_OVERHEAD_BYTES + packed.entry.length;
    }
    this.turns.add(lane);
    this.serve();
  }

  addMessage(message: Message): void {
    this.messages.push(message);
    this.serve();
  }

  clear(lane: Lane): void {
    lane.entries.clear();
    lane.bytes = 0;
    this.turns.delete(lane);
    this.messages = new Denque(
      this.messages.toArray().filter(({ partition }) => partition !== lane.partition),
    );
  }

  /** Drops what is queued, and fails every present and future wait. */
  end(reason: GemingaError): void {
    this.endReason ??= reason;
    this.messages.clear();
    for (const lane of this.turns) this.clear(lane);
    for (const waiter of this.waiters) waiter.reject(this.endReason);
  }

  checkOpen(): void {
    if (this.endReason !== undefined) throw this.endReason;
  }

  /** The next message, if it can be had now. */
  poll(): Message | undefined {
    while (this.messages.isEmpty() && this.openNext());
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

  private openNext(): boolean {
    const [lane] = this.turns;
    const next = lane?.entries.peekFront();
    if (lane === undefined || next === undefined) return false;
    const loading = prepareToOpen(next.entry);
    if (loading !== undefined) {
      void loading.then(() => this.serve());
      return false;
    }
    lane.entries.shift();
    lane.bytes -= ENTRY_OVERHEAD_BYTES + next.entry.length;
    if (lane.entries.isEmpty()) this.turns.delete(lane);
    else if (this.turns.size > 1 && this.turns.delete(lane)) this.turns.add(lane);
    const { messages, permits } = unpack(next, lane.partition);
    for (const message of messages) this.messages.push(message);
    lane.onOpened(messages, permits);
    return true;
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
