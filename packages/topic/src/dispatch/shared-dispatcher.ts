import { factsOf, isLastChunk } from '@geminga/protocol';
import Denque from 'denque';
import type { StoredEntry } from '../log/block.ts';
import { OffsetSet } from '../offset-set.ts';
import type { Backlog, Dispatcher, Receiver } from './dispatcher.ts';
import { SendQueue } from './send-queue.ts';

/** A producer that dies leaves a message unfinished for good, so the oldest are forgotten. */
export const UNFINISHED_MESSAGES_MAX = 10_000;
/** As in Pulsar. */
const LONG_TURN_ENTRIES = 20;

/**
 * Shared: the consumers of the best priority that are ready take turns. One that is not ready drops out of its
 * line until it is offered again. All the chunks of a message go to one consumer.
 *
 * A turn is one entry, or a long one while there is enough for everybody. Consecutive entries are held and
 * acknowledged as one range.
 */
export class SharedDispatcher implements Dispatcher {
  /** One for each priority, best first. */
  private lines: { readonly priority: number; readonly receivers: Denque<Receiver> }[] = [];
  private readonly inLine = new Set<Receiver>();
  private readonly queue: SendQueue;
  /** Who has the beginning of each chunked message whose end is still to come. */
  private readonly unfinished = new Map<string, Receiver>();
  /** Chunks that wait for that consumer, out of the others' way. */
  private readonly parked = new Map<Receiver, OffsetSet>();

  constructor(private readonly backlog: Backlog) {
    this.queue = new SendQueue(backlog);
  }

  get hasWaiting(): boolean {
    return this.queue.givenBack.first !== undefined || this.parked.size > 0;
  }

  /** How many chunks wait for it, since it has their beginnings. */
  parkedFor(receiver: Receiver): number {
    return this.parked.get(receiver)?.size ?? 0;
  }

  join(receiver: Receiver): void {
    this.offer(receiver);
  }

  leave(receiver: Receiver): void {
    if (this.inLine.delete(receiver)) {
      const line = this.lineOf(receiver);
      line.removeOne(line.toArray().indexOf(receiver));
    }
    this.lines = this.lines.filter(({ receivers }) => !receivers.isEmpty());
    for (const [uuid, holder] of this.unfinished) if (holder === receiver) this.unfinished.delete(uuid);
    this.giveBack(this.parked.get(receiver) ?? new OffsetSet());
    this.parked.delete(receiver);
  }

  offer(receiver: Receiver): void {
    if (this.inLine.has(receiver)) return;
    this.inLine.add(receiver);
    this.lineOf(receiver).push(receiver);
  }

  giveBack(offsets: OffsetSet): void {
    this.queue.givenBack.addAll(offsets);
    // The beginning of a parked chunk's message may be among them, and must come first again.
    if (offsets.first === undefined) return;
    for (const [receiver, parked] of this.parked) {
      if (!receiver.held.isEmpty) continue;
      this.queue.givenBack.addAll(parked);
      this.parked.delete(receiver);
    }
  }

  settle(from: number, to: number): void {
    this.queue.givenBack.delete(from, to);
    if (this.parked.size > 0) for (const parked of this.parked.values()) parked.delete(from, to);
  }

  dispatch(): void {
    if (this.parked.size > 0) this.sendParked();
    let turnLength = 1;
    for (let line, turnsLeft = 0; (line = this.firstReadyLine()); turnsLeft--) {
      if (turnsLeft === 0) {
        turnsLeft = line.length;
        turnLength = this.backlog.stretch >= LONG_TURN_ENTRIES * line.length ? LONG_TURN_ENTRIES : 1;
      }
      if (!this.giveTurn(line, turnLength)) return;
    }
  }

  /** To the front of the line. False if the entries ran out. */
  private giveTurn(line: Denque<Receiver>, length: number): boolean {
    const receiver = line.peekFront() as Receiver;
    for (let count = 0; count < length && (count === 0 || receiver.ready); count++) {
      const entry = this.queue.shift();
      if (!entry) return false;
      if (entry.isChunk && this.followBeginning(entry, receiver)) break;
      if (count === 0) line.push(line.shift() as Receiver);
      receiver.send(entry);
    }
    return true;
  }

  /** False if the chunk begins a message, which `next` then gets. */
  private followBeginning(entry: StoredEntry, next: Receiver): boolean {
    const { chunk } = factsOf(entry.entry);
    if (!chunk) return false;
    const holder = this.unfinished.get(chunk.uuid);
    if (isLastChunk(chunk)) this.unfinished.delete(chunk.uuid);
    else this.unfinished.set(chunk.uuid, holder ?? next);
    if (this.unfinished.size > UNFINISHED_MESSAGES_MAX)
      this.unfinished.delete(this.unfinished.keys().next().value ?? '');
    if (!holder) return false;

    if (holder.ready && !this.parked.has(holder)) holder.send(entry);
    else
      this.parked
        .set(holder, this.parked.get(holder) ?? new OffsetSet())
        .get(holder)
        ?.add(entry.offset);
    return true;
  }

  private sendParked(): void {
    for (const [receiver, parked] of this.parked) {
      for (
        let entry;
        parked.first !== undefined && receiver.ready && (entry = this.backlog.entryAt(parked.first));
      ) {
        parked.delete(entry.offset);
        receiver.send(entry);
      }
      if (parked.first === undefined) this.parked.delete(receiver);
    }
  }

  /** Its front is ready. */
  private firstReadyLine(): Denque<Receiver> | undefined {
    for (const { receivers } of this.lines) {
      for (let receiver; (receiver = receivers.peekFront()); receivers.shift()) {
        if (receiver.ready) return receivers;
        this.inLine.delete(receiver);
      }
    }
    return undefined;
  }

  private lineOf({ priority }: Receiver): Denque<Receiver> {
    const found = this.lines.find((line) => line.priority === priority);
    if (found) return found.receivers;
    const receivers = new Denque<Receiver>();
    this.lines = [...this.lines, { priority, receivers }].sort((one, other) => one.priority - other.priority);
    return receivers;
  }
}
