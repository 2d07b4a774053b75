import { type BundleLoad, costOf, type LoadRecord, type ProcessLoad, type Rates } from './records.ts';

const BUSIEST_BUNDLES_MAX = 64;
const FULLEST_BUNDLES_MAX = 16;
/** A split that parts less than this share from the rest leaves the bundle as hot as it was. */
const SPLIT_SHARE_MIN = 0.1;

/** A change is material if it is above both this share and the floor for its kind. */
const CHANGE_SHARE = 0.15;
const CHANGE_FLOORS = { messagesPerSecond: 10, bytesPerSecond: 10_000, memoryBytes: 32 * 1024 * 1024 };
const CPU_CHANGE = 0.05;

export interface TopicLoad extends Rates {
  readonly hash: number;
}

/** What changes only when topics come or go. */
export interface Census {
  readonly count: number;
  readonly splitAt: number | undefined;
}

export interface BundleTopics {
  readonly census: Census;
  /** At least those that have traffic. */
  readonly loads: readonly TopicLoad[];
}

const IDLE: BundleLoad = { messagesPerSecond: 0, bytesPerSecond: 0, topics: 0 };

export function censusOf(hashes: readonly number[]): Census {
  const byHash = Array.from(Uint32Array.from(hashes).sort(), (hash) => ({ hash }));
  return { count: hashes.length, splitAt: halvingHash(byHash, () => 1) };
}

/** Takes the topics in memory, by bundle id. The record's size does not grow with their number. */
export function summariseLoad(
  topicsByBundle: ReadonlyMap<string, BundleTopics>,
  process: ProcessLoad | undefined,
): LoadRecord {
  const all = [...topicsByBundle]
    .filter(([, { census }]) => census.count > 0)
    .map(([id, topics]) => ({ id, topics, rates: sumOf(topics.loads) }));
  const busiest = all.toSorted((one, other) => costOf(other.rates) - costOf(one.rates));
  const fullest = all.toSorted((one, other) => other.topics.census.count - one.topics.census.count);
  const listed = new Set([
    ...busiest.slice(0, BUSIEST_BUNDLES_MAX),
    ...fullest.slice(0, FULLEST_BUNDLES_MAX),
  ]);
  return {
    ...(process && { process }),
    ...sumOf(all.map(({ rates }) => rates)),
    topics: all.reduce((sum, { topics }) => sum + topics.census.count, 0),
    bundles: Object.fromEntries([...listed].map(({ id, topics }) => [id, summariseBundle(topics)])),
  };
}

export function differsMaterially(before: LoadRecord, now: LoadRecord): boolean {
  const bundleIds = new Set([...Object.keys(before.bundles), ...Object.keys(now.bundles)]);
  return (
    Math.abs((before.process?.cpu ?? 0) - (now.process?.cpu ?? 0)) > CPU_CHANGE ||
    differs(before.process?.memoryBytes ?? 0, now.process?.memoryBytes ?? 0, CHANGE_FLOORS.memoryBytes) ||
    bundleDiffers(before, now) ||
    [...bundleIds].some((id) => bundleDiffers(before.bundles[id] ?? IDLE, now.bundles[id] ?? IDLE))
  );
}

function bundleDiffers(before: BundleLoad, now: BundleLoad): boolean {
  return (
    differs(before.messagesPerSecond, now.messagesPerSecond, CHANGE_FLOORS.messagesPerSecond) ||
    differs(before.bytesPerSecond, now.bytesPerSecond, CHANGE_FLOORS.bytesPerSecond) ||
    differs(before.topics, now.topics, 0) ||
    (before.messagesPerSecond === 0) !== (now.messagesPerSecond === 0) ||
    (before.trafficSplitAt === undefined) !== (now.trafficSplitAt === undefined)
  );
}

function differs(one: number, other: number, floor: number): boolean {
  return Math.abs(one - other) > Math.max(floor, CHANGE_SHARE * Math.max(one, other));
}

function summariseBundle({ census, loads }: BundleTopics): BundleLoad {
  const byHash = loads.toSorted((one, other) => one.hash - other.hash);
  const trafficSplitAt = halvingHash(byHash, costOf);
  const topicsSplitAt = census.splitAt;
  return {
    ...sumOf(loads),
    topics: census.count,
    ...(trafficSplitAt !== undefined && { trafficSplitAt }),
    ...(topicsSplitAt !== undefined && { topicsSplitAt }),
  };
}

/** The cut, midway between two neighbours, that leaves the most weight in the lighter part. */
function halvingHash<Topic extends { readonly hash: number }>(
  byHash: readonly Topic[],
  weigh: (topic: Topic) => number,
): number | undefined {
  const total = byHash.reduce((sum, topic) => sum + weigh(topic), 0);
  let best: number | undefined;
  let bestWeight = total * SPLIT_SHARE_MIN;
  let below = 0;
  for (const [index, topic] of byHash.entries()) {
    below += weigh(topic);
    const nextHash = byHash[index + 1]?.hash ?? topic.hash;
    const lighter = Math.min(below, total - below);
    if (nextHash === topic.hash || lighter <= bestWeight) continue;
    best = Math.ceil((topic.hash + nextHash) / 2);
    bestWeight = lighter;
  }
  return best;
}

function sumOf(parts: readonly Rates[]): Rates {
  return {
    messagesPerSecond: Math.round(parts.reduce((sum, part) => sum + part.messagesPerSecond, 0)),
    bytesPerSecond: Math.round(parts.reduce((sum, part) => sum + part.bytesPerSecond, 0)),
  };
}
