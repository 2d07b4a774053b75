import { firstIndex } from '@geminga/runtime';
import type { StoredEntries, WantedSpan } from '@geminga/topic';
import { itemAfter, OFFSET_BYTES, offsetAt } from '../raw-column.ts';

/** The entries of one row group, by offset. */
export class EntryGroup {
  /** For each item in the order of their offsets, the piece that has it, and where it starts in that. */
  private pieces: Buffer[] = [];
  private starts: number[] = [];

  constructor(pieces: readonly Buffer[]) {
    let [previous, isInOrder] = [-1, true];
    for (const piece of pieces) {
      for (let at = 0; at < piece.length; at = itemAfter(piece, at)) {
        const offset = offsetAt(piece, at);
        isInOrder &&= offset > previous;
        previous = offset;
        this.pieces.push(piece);
        this.starts.push(at);
      }
    }
    if (!isInOrder) this.sort();
  }

  /** As many as follow `from` without a gap. Undefined if it lacks that one. */
  read({ from, to, bytesMax }: WantedSpan): StoredEntries | undefined {
    const first = this.indexFrom(from);
    let [count, byteCount] = [0, 0];
    for (; first + count < this.starts.length && from + count < to; count++) {
      const bytes = this.sizeOf(first + count) - OFFSET_BYTES;
      if (this.offsetOf(first + count) !== from + count || (count > 0 && byteCount + bytes > bytesMax)) break;
      byteCount += bytes;
    }
    if (count === 0) return undefined;
    const bytes = Buffer.allocUnsafeSlow(byteCount);
    for (let index = first, filled = 0; index < first + count; index++) {
      const [piece, at] = [this.pieces[index] as Buffer, this.starts[index] as number];
      filled += piece.copy(bytes, filled, at + OFFSET_BYTES, itemAfter(piece, at));
    }
    return { count, bytes };
  }

  /** Whole items, whatever gaps lie between them, until they have at least `bytesMin`. */
  itemsBetween(from: number, to: number, bytesMin: number): Buffer[] {
    const found: Buffer[] = [];
    for (let index = this.indexFrom(from), byteCount = 0; byteCount < bytesMin; index++) {
      const [piece, at = 0] = [this.pieces[index], this.starts[index]];
      if (!piece || offsetAt(piece, at) >= to) break;
      found.push(piece.subarray(at, itemAfter(piece, at)));
      byteCount += this.sizeOf(index);
    }
    return found;
  }

  private sort(): void {
    const { pieces, starts } = this;
    const order = [...starts.keys()].sort((one, other) => this.offsetOf(one) - this.offsetOf(other));
    this.pieces = order.map((index) => pieces[index] as Buffer);
    this.starts = order.map((index) => starts[index] as number);
  }

  private indexFrom(offset: number): number {
    return firstIndex(this.starts.length, (index) => this.offsetOf(index) >= offset);
  }

  private offsetOf(index: number): number {
    return offsetAt(this.pieces[index] as Buffer, this.starts[index] as number);
  }

  private sizeOf(index: number): number {
    const at = this.starts[index] as number;
    return itemAfter(this.pieces[index] as Buffer, at) - at;
  }
}
