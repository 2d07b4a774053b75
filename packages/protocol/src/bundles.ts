import { crc32 } from 'node:zlib';
import { GemingaError } from './errors.ts';
import { quote, type TopicName } from './names.ts';

export const HASH_MAX = 0xffffffff;
export const DEFAULT_BUNDLES = 16;
export const BUNDLES_MAX = 4096;

/** The hashes from `from` up to `to`. Only a range that ends at `HASH_MAX` includes its end. */
export interface BundleRange {
  readonly from: number;
  readonly to: number;
}

/** A topic's place among its namespace's bundles, as in Pulsar. Each partition has its own. */
export function bundleHashOf(topic: Pick<TopicName, 'full'>): number {
  return crc32(topic.full);
}

/** Boundaries rise from 0 to `HASH_MAX`, and each two neighbours make a bundle. */
export function evenBoundaries(bundles: number): number[] {
  if (!Number.isInteger(bundles) || bundles < 1 || bundles > BUNDLES_MAX) {
    throw new GemingaError('InvalidArgument', `a namespace has 1 to ${BUNDLES_MAX} bundles, not ${bundles}`);
  }
  const width = Math.floor(2 ** 32 / bundles);
  return [...Array.from({ length: bundles }, (_, index) => index * width), HASH_MAX];
}

export function rangesOf(boundaries: readonly number[]): BundleRange[] {
  return boundaries.slice(1).map((to, index) => ({ from: boundaries[index] ?? 0, to }));
}

export function rangeHolding(boundaries: readonly number[], hash: number): BundleRange {
  const index = boundaries.findLastIndex((boundary) => boundary <= hash && boundary < HASH_MAX);
  return { from: boundaries[index] ?? 0, to: boundaries[index + 1] ?? HASH_MAX };
}

export function hasRange(boundaries: readonly number[], { from, to }: BundleRange): boolean {
  const found = rangeHolding(boundaries, from);
  return found.from === from && found.to === to;
}

export function formatHash(hash: number): string {
  return `0x${hash.toString(16).padStart(8, '0')}`;
}

/** As in `0x40000000_0x80000000`. */
export function formatRange({ from, to }: BundleRange): string {
  return `${formatHash(from)}_${formatHash(to)}`;
}

/** Takes `-` in place of `_` too. */
export function parseRange(text: string): BundleRange {
  const [, from = '', to = ''] = /^(0x[\da-f]{1,8})[-_](0x[\da-f]{1,8})$/i.exec(text.trim()) ?? [];
  if (Number(from) < Number(to)) return { from: Number(from), to: Number(to) };
  throw new GemingaError(
    'InvalidArgument',
    `${quote(text)} is not a bundle: expected a rising range such as 0x00000000_0x40000000`,
  );
}
