import { type BatchMask, countUnacked, intersectMasks } from '@geminga/protocol';
import { deleteOffsets, OffsetSet } from '../offset-set.ts';

/** Acknowledgements to add to a cursor. Applying them again, or in another order, changes nothing. */
export interface Acks {
  readonly whole: OffsetSet;
  readonly partial: ReadonlyMap<number, BatchMask>;
}

/** What one subscription has acknowledged, with no limit on the gaps. */
export class Cursor {
  private readonly whole = new OffsetSet();
  private readonly partial = new Map<number, BatchMask>();
  private unsaved = { whole: new OffsetSet(), partial: new Map<number, BatchMask>() };

  /** Every offset below this one is acknowledged. */
  get floor(): number {
    return this.nextUnacked(0);
  }

  nextUnacked(from: number): number {
    return this.whole.nextAbsent(from);
  }

  covers(from: number, to: number): boolean {
    return this.nextUnacked(from) >= to;
  }

  /** What is left of a batch that is partly acknowledged. */
  unackedOf(offset: number): BatchMask | undefined {
    return this.partial.get(offset);
  }

  /** Acknowledges the offsets from `from` up to `to`. */
  ack(from: number, to: number): void {
    this.whole.add(from, to);
    this.unsaved.whole.add(from, to);
    deleteOffsets(this.partial, from, to);
    deleteOffsets(this.unsaved.partial, from, to);
  }

  /** Acknowledges the messages that are clear in `unacked`, and with the last of them the entry. */
  ackPart(offset: number, unacked: BatchMask): void {
    if (this.whole.has(offset)) return;
    const left = intersectMasks(unacked, this.partial.get(offset) ?? unacked);
    if (countUnacked(left) === 0) {
      this.ack(offset, offset + 1);
    } else {
      this.partial.set(offset, left);
      this.unsaved.partial.set(offset, left);
    }
  }

  apply(acks: Acks): void {
    for (const [from, to] of acks.whole.ranges()) this.ack(from, to);
    for (const [offset, unacked] of acks.partial) this.ackPart(offset, unacked);
  }

  /** What was acknowledged since this was last called. */
  takeUnsaved(): Acks {
    const { unsaved } = this;
    this.unsaved = { whole: new OffsetSet(), partial: new Map() };
    return unsaved;
  }

  /** A live view of everything. */
  all(): Acks {
    return { whole: this.whole, partial: this.partial };
  }
}
