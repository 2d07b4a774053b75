import {
  type BundleRange,
  bundleHashOf,
  formatHash,
  formatRange,
  GemingaError,
  HASH_MAX,
  type TopicName,
} from '@geminga/protocol';

/* The ways to choose where a bundle is cut. Each returns hashes that lie strictly inside the range. */

export function inHalf(range: BundleRange): number[] {
  const middle = Math.floor((range.from + range.to) / 2);
  if (middle > range.from) return [middle];
  throw new GemingaError('NotAllowed', `bundle ${formatRange(range)} is too narrow to split`);
}

/** Takes the hashes of the bundle's topics. */
export function byTopicCount(range: BundleRange, topicHashes: readonly number[]): number[] {
  const hashes = [...new Set(topicHashes)].sort((one, other) => one - other);
  const [below, above] = hashes.slice(Math.floor(hashes.length / 2) - 1);
  if (below === undefined || above === undefined) {
    throw new GemingaError('NotAllowed', `bundle ${formatRange(range)} has fewer than two topics to divide`);
  }
  return atPositions(range, [Math.ceil((below + above) / 2)]);
}

export function atPositions(range: BundleRange, positions: readonly number[]): number[] {
  const outside = positions.find((at) => !Number.isInteger(at) || at <= range.from || at >= range.to);
  if (outside === undefined) return [...new Set(positions)];
  throw new GemingaError(
    'InvalidArgument',
    `position ${formatHash(outside)} is not inside bundle ${formatRange(range)}`,
  );
}

/** None, if the topic has the bundle to itself already. */
export function aroundTopic(range: BundleRange, topic: TopicName): number[] {
  const hash = Math.min(bundleHashOf(topic), HASH_MAX - 1);
  if (hash < range.from || hash >= range.to) {
    throw new GemingaError('InvalidArgument', `${topic.full} is not in bundle ${formatRange(range)}`);
  }
  return [hash, hash + 1].filter((at) => range.from < at && at < range.to);
}
