import {
  type BundleRange,
  formatRange,
  GemingaError,
  HASH_MAX,
  hasRange,
  parseRange,
  rangesOf,
} from '@geminga/protocol';

const RANGES_NAMED_MAX = 16;

/** The bundle that a user named. If there is none, the error names those that cover its hashes. */
export function existingRange(namespaceId: string, boundaries: readonly number[], text: string): BundleRange {
  const range = parseRange(text);
  if (hasRange(boundaries, range)) return range;
  const all = rangesOf(boundaries);
  const near = all.length > RANGES_NAMED_MAX ? all.filter((other) => overlaps(other, range)) : all;
  const named = near.slice(0, RANGES_NAMED_MAX).map(formatRange);
  const others = all.length > named.length ? ` and ${all.length - named.length} more` : '';
  throw new GemingaError(
    'NotFound',
    `namespace ${namespaceId} has no bundle ${formatRange(range)}: it has ${named.join(', ')}${others}`,
  );
}

export function overlaps(one: BundleRange, other: BundleRange): boolean {
  return one.from < other.to && other.from < one.to;
}

export function holds({ from, to }: BundleRange, hash: number): boolean {
  return from <= hash && (hash < to || to === HASH_MAX);
}
