import { type BundleRange, bundleHashOf, HASH_MAX, partitionOfId, topicNameOfId } from '@geminga/protocol';
import { firstIndex } from '@geminga/runtime';
import { topicRecords } from '@geminga/topic';
import { LRUCache } from 'lru-cache';
import type { Broker } from '../broker.ts';
import { topicSpecs } from '../cluster/records.ts';
import type { AdminCall } from './call.ts';
import { KEYS_PER_TURN, nextTurn, scan } from './key-scan.ts';

/** From this size on, a namespace's census is shared and reused, or callers that poll would tie up the store. */
const REUSED_FROM_TOPICS = 5000;
const REUSE_MS_PER_TOPIC = 0.3;
/** Each takes four bytes a topic. */
const CENSUSES_MAX = 32;

interface Census {
  readonly hashes: Promise<Uint32Array>;
  untilMs: number;
}

const censuses = new WeakMap<Broker, LRUCache<string, Census>>();

/** The hashes of a namespace's unpartitioned topics and partitions, in order. */
export async function topicHashesOf(
  call: AdminCall,
  id: string,
  createRevision: number,
): Promise<Uint32Array> {
  const { broker, clock } = call;
  const recent = censuses.get(broker) ?? new LRUCache<string, Census>({ max: CENSUSES_MAX });
  censuses.set(broker, recent);
  const key = `${id}@${createRevision}`;
  const known = recent.get(key);
  if (known && clock.monotonic() < known.untilMs) return known.hashes;

  const census: Census = { hashes: takeCensus(call, id, () => recent.set(key, census)), untilMs: Infinity };
  let reuseMs = 0;
  try {
    const hashes = await census.hashes;
    reuseMs = hashes.length * REUSE_MS_PER_TOPIC;
    return hashes;
  } finally {
    census.untilMs = clock.monotonic() + reuseMs;
  }
}

export function countIn(hashes: Uint32Array, { from, to }: BundleRange): number {
  const countBelow = (bound: number): number => firstIndex(hashes.length, (at) => (hashes[at] ?? 0) >= bound);
  return (to === HASH_MAX ? hashes.length : countBelow(to)) - countBelow(from);
}

async function takeCensus(call: AdminCall, namespaceId: string, isLarge: () => void): Promise<Uint32Array> {
  const hashes: number[] = [];
  const add = (id: string): void => {
    if (hashes.push(bundleHashOf({ full: topicNameOfId(id) })) === REUSED_FROM_TOPICS) isLarge();
  };
  const declared = new Map<string, number>();
  for await (const items of scan(call, `${topicSpecs.prefix}${namespaceId}/`)) {
    for (const item of items) {
      const { partitions } = topicSpecs.decode(item).value;
      const id = topicSpecs.idOf(item.key);
      if (partitions > 0) declared.set(id, partitions);
      for (let index = 0; index < partitions; index++) {
        add(`${id}-partition-${index}`);
        if (hashes.length % KEYS_PER_TURN === 0) await nextTurn(call.clock);
      }
    }
  }
  for await (const items of scan(call, `${topicRecords.prefix}${namespaceId}/`)) {
    for (const { key } of items) {
      const id = topicRecords.idOf(key);
      const partition = partitionOfId(id);
      if (!partition || partition.index >= (declared.get(partition.parentId) ?? 0)) add(id);
    }
  }
  return Uint32Array.from(hashes).sort();
}
