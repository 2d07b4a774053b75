import { firstIndex } from '@geminga/runtime';

/** Ranges as pairs: the distance from the end of the range before, then the distance from first to last. */
export type EncodedIds = readonly number[];

interface IdRange {
  readonly first: number;
  readonly last: number;
}

/** A set of ids that are mostly consecutive. */
export class IdSet {
  /** Ascending, with a gap between any two. */
  private readonly ranges: IdRange[] = [];

  static decode(encoded: EncodedIds): IdSet {
    const ids = new IdSet();
    for (let at = 0, last = 0; at < encoded.length; at += 2) {
      const first = last + (encoded[at] ?? 0);
      last = first + (encoded[at + 1] ?? 0);
      ids.ranges.push({ first, last });
    }
    return ids;
  }

  static of(first: number, last = first): IdSet {
    return IdSet.decode([first, last - first]);
  }

  get isEmpty(): boolean {
    return this.ranges.length === 0;
  }

  encode(): EncodedIds {
    return this.ranges.flatMap(({ first, last }, at) => [
      first - (this.ranges[at - 1]?.last ?? 0),
      last - first,
    ]);
  }

  /** Whether it holds every id from `first` to `last`. */
  has(first: number, last = first): boolean {
    const range = this.ranges[this.search(first)];
    return range !== undefined && range.first <= first && range.last >= last;
  }

  hasAll(other: IdSet): boolean {
    return other.ranges.every(({ first, last }) => this.has(first, last));
  }

  add(first: number, last = first): void {
    const from = this.search(first - 1);
    let to = from;
    for (let range = this.ranges[to]; range && range.first - 1 <= last; range = this.ranges[++to]) {
      first = Math.min(first, range.first);
      last = Math.max(last, range.last);
    }
    this.ranges.splice(from, to - from, { first, last });
  }

  addAll(other: IdSet): void {
    for (const { first, last } of other.ranges) this.add(first, last);
  }

  delete(id: number): void {
    const at = this.search(id);
    const range = this.ranges[at];
    if (!range || range.first > id) return;
    const sides = [
      { first: range.first, last: id - 1 },
      { first: id + 1, last: range.last },
    ];
    this.ranges.splice(at, 1, ...sides.filter(({ first, last }) => first <= last));
  }

  /** Fills in the narrowest gaps until at most `rangesMax` ranges are left. */
  coarsen(rangesMax: number): void {
    const gaps = this.ranges
      .slice(1)
      .map((next, at) => ({ first: this.ranges[at]?.last ?? 0, last: next.first }));
    gaps.sort((a, b) => b.last - b.first - (a.last - a.first));
    for (const { first, last } of gaps.slice(rangesMax - 1)) this.add(first, last);
  }

  toRanges(): [first: number, last: number][] {
    return this.ranges.map(({ first, last }) => [first, last]);
  }

  /** For the log. */
  toString(): string {
    return this.ranges.map(({ first, last }) => (first === last ? first : `${first}-${last}`)).join(',');
  }

  /** The place of the first range that reaches `id`. */
  private search(id: number): number {
    return firstIndex(this.ranges.length, (at) => (this.ranges[at]?.last ?? id) >= id);
  }
}
