import { GemingaError } from '@geminga/protocol';
import { firstIndex } from '@geminga/runtime';
import type { HashRange } from '../api.ts';

export const HASH_RANGE = 65536;

/** Sticky Key_Shared: each member owns the hashes that it named. Their ranges do not overlap. */
export class RangeTable<Member> {
  private ranges: (HashRange & { readonly owner: Member })[] = [];

  constructor(private readonly rangesOf: (member: Member) => readonly HashRange[]) {}

  ownerOf(hash: number): Member | undefined {
    const range =
      this.ranges[firstIndex(this.ranges.length, (index) => (this.ranges[index]?.to ?? 0) >= hash)];
    return range && range.from <= hash ? range.owner : undefined;
  }

  /** The hashes that nobody owns. */
  gaps(): HashRange[] {
    const starts = [0, ...this.ranges.map(({ to }) => to + 1)];
    return starts
      .map((from, index) => ({ from, to: (this.ranges[index]?.from ?? HASH_RANGE) - 1 }))
      .filter(({ from, to }) => from <= to);
  }

  add(owner: Member): void {
    this.ranges = inOrder([
      ...this.ranges,
      ...this.rangesOf(owner).map(({ from, to }) => ({ from, to, owner })),
    ]);
  }

  remove(member: Member): void {
    this.ranges = this.ranges.filter(({ owner }) => owner !== member);
  }
}

export function checkKeyRanges(ranges: readonly HashRange[]): void {
  if (ranges.length === 0) throw new GemingaError('KeyRangeConflict', 'a sticky consumer needs a hash range');
  for (const { from, to } of ranges) {
    if (Number.isInteger(from) && Number.isInteger(to) && from >= 0 && from <= to && to < HASH_RANGE)
      continue;
    throw new GemingaError(
      'KeyRangeConflict',
      `the hash range [${from}, ${to}] does not rise within [0, ${HASH_RANGE - 1}]`,
    );
  }
  const overlap = overlapIn(ranges);
  if (overlap)
    throw new GemingaError('KeyRangeConflict', `the consumer's own hash ranges ${overlap} overlap`);
}

/** Names two ranges that overlap, if there are such. */
export function overlapIn(ranges: readonly HashRange[]): string | undefined {
  let previous: HashRange | undefined;
  for (const range of inOrder(ranges)) {
    if (previous && previous.to >= range.from)
      return `[${previous.from}, ${previous.to}] and [${range.from}, ${range.to}]`;
    previous = range;
  }
  return undefined;
}

function inOrder<Range extends HashRange>(ranges: readonly Range[]): Range[] {
  return ranges.toSorted((one, other) => one.from - other.from);
}
