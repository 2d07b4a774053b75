import { firstIndex } from '@geminga/runtime';
import type { StoredEntries, WantedSpan } from '@geminga/topic';
import { itemAfter, OFFSET_BYTES, offsetAt } from '../raw-column.ts';

/** The entries of one row group, by offset. */
export class EntryGroup {
  /** Where each item starts, in the order of their offsets. */
  private readonly starts: number[] = [];

  constructor(private readonly items: Buffer) {
    let [previous, isInOrder] = [-1, true];
    for (let at = 0; at < items.length; at = itemAfter(items, at)) {
      const offset = offsetAt(items, at);
      isInOrder &&= offset > previous;
      previous = offset;
      this.starts.push(at);
    }
    if (!isInOrder) this.starts.sort((one, other) => offsetAt(items, one) - offsetAt(items, other));
  }

  /** As many as follow `from` without a gap. Undefined if it lacks that one. */
  read({ from, to, bytesMax }: WantedSpan): StoredEntries | undefined {
    const { items, starts } = this;
    const first = this.indexFrom(from);
    let [count, byteCount] = [0, 0];
    for (let at; (at = starts[first + count]) !== undefined && from + count < to; count++) {
      const bytes = itemAfter(items, at) - at - OFFSET_BYTES;
      if (offsetAt(items, at) !== from + count || (count > 0 && byteCount + bytes > bytesMax)) break;
      byteCount += bytes;
    }
    if (count === 0) return undefined;
    const bytes = Buffer.allocUnsafeSlow(byteCount);
    for (let index = 0, filled = 0; index < count; index++) {
      const at = starts[first + index] as number;
      filled += items.copy(bytes, filled, at + OFFSET_BYTES, itemAfter(items, at));
    }
    return { count, bytes };
  }

  /** Whole items, whatever gaps lie between them, until they have at least `bytesMin`. */
  itemsBetween(from: number, to: number, bytesMin: number): Buffer[] {
    const { items, starts } = this;
    const found: Buffer[] = [];
    for (let index = this.indexFrom(from), byteCount = 0; byteCount < bytesMin; index++) {
      const at = starts[index];
      if (at === undefined || offsetAt(items, at) >= to) break;
      found.push(items.subarray(at, itemAfter(items, at)));
      byteCount += itemAfter(items, at) - at;
    }
    return found;
  }

  private indexFrom(offset: number): number {
    const { items, starts } = this;
    return firstIndex(starts.length, (index) => offsetAt(items, starts[index] as number) >= offset);
  }
}
