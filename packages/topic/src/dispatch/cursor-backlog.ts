import type { Cursor } from '../cursor/cursor.ts';
import type { StoredEntry } from '../log/block.ts';
import type { Chain } from '../log/chain.ts';
import { OffsetSet } from '../offset-set.ts';
import type { Backlog } from './dispatcher.ts';
import type { EntrySource } from './entry-source.ts';

/**
 * A due entry with no other among this many offsets is read by itself. A bookie reads a whole run even for one
 * entry, so closer ones are cheaper to read together.
 */
const NEIGHBOURHOOD = 8192;

export interface Gate {
  /** If not, it sees to a dispatch once it is. */
  readonly isOpen: boolean;
  /** A rate or a limit is set that could close it. */
  readonly mayClose: boolean;
}

/** Walks a subscription's unacknowledged entries once. Those that are not yet due are passed over unread. */
export class CursorBacklog implements Backlog {
  private firstUnread = 0;
  /** Passed over, and due by now. They are read in sweeps, so the newer ones gather while the older are sent. */
  private due = new OffsetSet();
  private dueLater = new OffsetSet();

  constructor(
    private readonly chain: Pick<Chain, 'end'>,
    private readonly cursor: Cursor,
    /** Undefined in the modes that deliver in order. */
    private readonly pending: OffsetSet | undefined,
    private readonly source: Pick<EntrySource, 'entryAt'>,
    private readonly gate: Gate,
  ) {}

  /** Below this it will give nothing more. */
  get firstUntaken(): number {
    const hasPassedOver = (this.pending?.first ?? this.due.first ?? this.dueLater.first) !== undefined;
    return hasPassedOver ? this.cursor.floor : this.firstUnread;
  }

  get stretch(): number {
    const { firstUnread, chain, cursor, pending } = this;
    if (firstUnread >= chain.end || this.gate.mayClose) return 0;
    const notDue = pending?.nextPresent(firstUnread) ?? Infinity;
    return Math.min(chain.end, cursor.nextAcked(firstUnread), notDue) - firstUnread;
  }

  cameDue(offsets: OffsetSet): void {
    if (!this.pending) return;
    for (const [from, to] of offsets.ranges()) this.dueLater.add(from, Math.min(to, this.firstUnread));
  }

  peek(): StoredEntry | undefined {
    const due = this.pending && this.firstDue();
    const offset = due ?? this.skipToUnread();
    if (offset >= this.chain.end || !this.gate.isOpen) return undefined;
    return this.source.entryAt(offset, due !== undefined && this.isAlone(due));
  }

  take(offset: number): void {
    if (offset < this.firstUnread) this.due.delete(offset);
    else this.firstUnread = offset + 1;
  }

  entryAt(offset: number): StoredEntry | undefined {
    return this.gate.isOpen ? this.source.entryAt(offset, false) : undefined;
  }

  private isAlone(offset: number): boolean {
    return this.due.nextPresent(offset + 1) > offset + NEIGHBOURHOOD;
  }

  private firstDue(): number | undefined {
    for (;;) {
      if (this.due.first === undefined && this.dueLater.first === undefined) return undefined;
      if (this.due.first === undefined) [this.due, this.dueLater] = [this.dueLater, this.due];
      const offset = this.due.first as number;
      const unacked = this.cursor.nextUnacked(offset);
      if (unacked === offset) return offset;
      this.due.delete(offset, unacked);
    }
  }

  private skipToUnread(): number {
    let offset = this.cursor.nextUnacked(this.firstUnread);
    if (this.pending?.first !== undefined) {
      for (let next; (next = this.pending.nextAbsent(offset)) !== offset;)
        offset = this.cursor.nextUnacked(next);
    }
    return (this.firstUnread = offset);
  }
}
