/** How long a leaf may get, in a small set and in a very large one. */
const LEAF_BOUNDS = { small: 64, large: 512 };

/** Ascending bounds of half-open ranges: start, end, start, end. Never empty. */
type Leaf = number[];

/**
 * A set of offsets, kept as sorted ranges in small leaves. A range of any length costs the same as one
 * offset, and a change among a million ranges costs little more than a change among ten.
 *
 * It is used several times for each message, mostly close to where it was last used. So searches start there.
 */
export class OffsetSet {
  private leaves: Leaf[] = [];
  /** The last bound of each leaf but the last. Searching the leaves themselves would miss the cache at each step. */
  private readonly ends: number[] = [];
  /** Where the last search ended. They are only hints, and may be out of range. */
  private leafAt = 0;
  private boundAt = 0;

  get isEmpty(): boolean {
    return this.leaves.length === 0;
  }

  get first(): number | undefined {
    return this.isEmpty ? undefined : (this.leaves[0] as Leaf)[0];
  }

  /** Takes time in proportion to the number of ranges. */
  get size(): number {
    let size = 0;
    this.forEachRange((from, to) => (size += to - from));
    return size;
  }

  has(offset: number): boolean {
    return this.nextAbsent(offset) !== offset;
  }

  /** The lowest offset at or above `from` that is not in the set. */
  nextAbsent(from: number): number {
    if (this.isEmpty) return from;
    const leaf = this.seek(from);
    return isInside(this.boundAt) ? (leaf[this.boundAt] as number) : from;
  }

  /** The lowest offset at or above `from` that is in the set, or Infinity. */
  nextPresent(from: number): number {
    if (this.isEmpty) return Infinity;
    const leaf = this.seek(from);
    if (isInside(this.boundAt)) return from;
    return this.boundAt < leaf.length ? (leaf[this.boundAt] as number) : Infinity;
  }

  /** How many of the offsets from `from` up to `to` are in the set. */
  countIn(from: number, to: number): number {
    let count = 0;
    for (let start = this.nextPresent(from); start < to;) {
      const end = this.nextAbsent(start);
      count += Math.min(end, to) - start;
      start = end < to ? this.nextPresent(end) : to;
    }
    return count;
  }

  addAll(other: OffsetSet): void {
    other.forEachRange((from, to) => this.add(from, to));
  }

  /** Adds the offsets from `from` up to, but not including, `to`. */
  add(from: number, to = from + 1): void {
    if (from >= to) return;
    if (this.isEmpty) {
      this.leaves = [[from, to]];
      return;
    }
    const last = this.leaves[this.leaves.length - 1] as Leaf;
    const end = endOf(last);
    if (from === end) last[last.length - 1] = to;
    else if (from < end) this.paint(from, to, true);
    else if (last.length < this.leafBoundsMax) last.push(from, to);
    else {
      this.leaves.push([from, to]);
      this.ends.push(end);
    }
  }

  delete(from: number, to = from + 1): void {
    if (from < to && !this.isEmpty) this.paint(from, to, false);
  }

  /** Several times quicker than `ranges`. */
  forEachRange(visit: (from: number, to: number) => void): void {
    for (const leaf of this.leaves) {
      for (let index = 0; index < leaf.length; index += 2)
        visit(leaf[index] as number, leaf[index + 1] as number);
    }
  }

  *ranges(): Generator<[from: number, to: number]> {
    for (const leaf of this.leaves) {
      for (let index = 0; index < leaf.length; index += 2) yield [leaf[index] ?? 0, leaf[index + 1] ?? 0];
    }
  }

  *[Symbol.iterator](): Generator<number> {
    for (const [from, to] of this.ranges()) {
      for (let offset = from; offset < to; offset++) yield offset;
    }
  }

  /** A change moves part of a leaf, and now and then part of the list of leaves, so the two grow together. */
  private get leafBoundsMax(): number {
    return Math.max(LEAF_BOUNDS.small, Math.min(LEAF_BOUNDS.large, this.leaves.length >> 1));
  }

  private paint(from: number, to: number, present: boolean): void {
    let leaf = this.seek(from - 1);
    const low = this.boundAt;
    if (to >= endOf(leaf)) leaf = this.joinLeavesUpTo(to);

    // The bounds within [from, to] go. An edge becomes a bound if what lies outside it differs from the paint.
    let high = low;
    while (high < leaf.length && (leaf[high] as number) <= to) high++;
    const startsRange = isInside(low) !== present;
    const endsRange = isInside(high) !== present;
    const newHigh = low + Number(startsRange) + Number(endsRange);
    if (newHigh !== high) moveTail(leaf, high, newHigh);
    if (startsRange) leaf[low] = from;
    if (endsRange) leaf[newHigh - 1] = to;
    this.leafChanged(leaf);
  }

  /** Drops or splits the leaf at `leafAt` if need be, and keeps `ends` true. */
  private leafChanged(leaf: Leaf): void {
    const { leaves, ends, leafAt } = this;
    if (leaf.length === 0) {
      leaves.splice(leafAt, 1);
      if (leafAt < ends.length) ends.splice(leafAt, 1);
      else ends.pop();
      return;
    }
    if (leafAt < ends.length) ends[leafAt] = endOf(leaf);
    if (leaf.length <= this.leafBoundsMax) return;
    leaves.splice(leafAt + 1, 0, leaf.splice((leaf.length >> 2) * 2));
    ends.splice(leafAt, 0, endOf(leaf));
  }

  /** Adds to the leaf at `leafAt` the last one that starts by `to`. Those between are dropped. */
  private joinLeavesUpTo(to: number): Leaf {
    const { leaves, leafAt } = this;
    const leaf = leaves[leafAt] as Leaf;
    let lastAt = leafAt;
    while (lastAt + 1 < leaves.length && ((leaves[lastAt + 1] as Leaf)[0] as number) <= to) lastAt++;
    if (lastAt === leafAt) return leaf;
    leaf.push(...(leaves[lastAt] as Leaf));
    leaves.splice(leafAt + 1, lastAt - leafAt);
    this.ends.splice(leafAt, lastAt - leafAt);
    return leaf;
  }

  /** Points `leafAt` and `boundAt` at the first bound above `offset`, or past the last. Returns that leaf. */
  private seek(offset: number): Leaf {
    this.leafAt = countUpTo(this.ends, offset, this.leafAt);
    const leaf = this.leaves[this.leafAt] as Leaf;
    this.boundAt = countUpTo(leaf, offset, this.boundAt);
    return leaf;
  }
}

/** How many of the ascending `bounds` are at or below `offset`. It is quickest if that is `guess`. */
function countUpTo(bounds: readonly number[], offset: number, guess: number): number {
  let low = 0;
  let high = bounds.length;
  const hint = Math.min(guess, high);
  if (hint > 0 && (bounds[hint - 1] as number) > offset) high = hint - 1;
  else if (hint < high && (bounds[hint] as number) <= offset) low = hint + 1;
  else return hint;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((bounds[middle] as number) > offset) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Whether an offset that has this many bounds at or below it is in a range. */
function isInside(boundCount: number): boolean {
  return (boundCount & 1) === 1;
}

function endOf(leaf: Leaf): number {
  return leaf[leaf.length - 1] as number;
}

/** Moves the bounds from index `from` on to index `to`. `splice` would allocate, and take twice as long. */
function moveTail(leaf: Leaf, from: number, to: number): void {
  const count = leaf.length - from;
  if (to > from) {
    while (leaf.length < to + count) leaf.push(0);
    for (let index = count - 1; index >= 0; index--) leaf[to + index] = leaf[from + index] as number;
  } else {
    for (let index = 0; index < count; index++) leaf[to + index] = leaf[from + index] as number;
    while (leaf.length > to + count) leaf.pop();
  }
}

/** The keys from `from` up to `to`, in no order, by whichever of the two is shorter to walk. */
export function offsetsIn(map: ReadonlyMap<number, unknown>, from: number, to: number): number[] {
  if (to - from > map.size) return [...map.keys()].filter((offset) => offset >= from && offset < to);
  const offsets: number[] = [];
  for (let offset = from; offset < to; offset++) if (map.has(offset)) offsets.push(offset);
  return offsets;
}

/** Deletes the keys from `from` up to `to`, by whichever of the two is shorter to walk. */
export function deleteOffsets(map: Map<number, unknown>, from: number, to: number): void {
  if (to - from <= map.size) {
    for (let offset = from; offset < to; offset++) map.delete(offset);
  } else if (map.size > 0) {
    for (const offset of map.keys()) if (offset >= from && offset < to) map.delete(offset);
  }
}
