import {
  type BundleRange,
  bundleHashOf,
  BUNDLES_MAX,
  formatRange,
  GemingaError,
  HASH_MAX,
  parseTopicName,
  quote,
  rangeHolding,
  rangesOf,
  type TopicName,
} from '@geminga/protocol';
import type { Bundle, SplitBundleRequest } from '@geminga/protocol/admin';
import { mayTakeBundle } from '../balancer/index.ts';
import { countPartitions, getNamespace, topicsOf } from '../cluster/catalog.ts';
import { namespaceIdOf, namespaceRecords, topicSpecs } from '../cluster/records.ts';
import { brokerRecords, bundleIdOf, ownerRecords } from '../ownership/records.ts';
import { hasRoomFor } from '../ownership/transfers.ts';
import type { Handler } from './api.ts';
import { type LoadOf, readBundleLoads } from './bundle-loads.ts';
import { existingRange, holds, overlaps } from './bundle-ranges.ts';
import { type AdminCall, mapFew } from './call.ts';
import { handOver } from './handover.ts';
import { aroundTopic, atPositions, byTopicCount, inHalf } from './split-points.ts';
import { countIn, topicHashesOf } from './topic-hashes.ts';

/** Few enough that most of a namespace is being served at any moment. */
const UNLOADS_AT_ONCE = 4;
const ALL_HASHES: BundleRange = { from: 0, to: HASH_MAX };

export const listBundles: Handler<'listBundles'> = async (call, request) => {
  const id = call.namespace('inspect', request.namespace);
  return { bundles: await describeBundles(call, id, ALL_HASHES, await readBundleLoads(call)) };
};

/** This and a split change the load of brokers that other tenants share, so they are the cluster's business. */
export const unloadNamespace: Handler<'unloadNamespace'> = async (call, request) => {
  call.cluster('administer');
  const id = call.namespace('administer', request.namespace);
  const { bundle, destinationBroker: to } = request;
  const { boundaries } = (await getNamespace(call.metadata, id)).value;
  const only = bundle === undefined ? undefined : existingRange(id, boundaries, bundle);
  const ranges = only ? [only] : rangesOf(boundaries);
  if (to !== undefined) await checkDestination(call, id, ranges, to);

  const unload = async (range: BundleRange): Promise<void> => {
    await handOver(call, id, range, (owner) => {
      if (to === undefined) return {};
      return owner === to ? undefined : { to };
    });
  };
  await mapFew(ranges, unload, UNLOADS_AT_ONCE);
  const bundles = await describeBundles(call, id, only ?? ALL_HASHES);
  const stray = to === undefined ? undefined : bundles.find(({ broker }) => broker !== to);
  if (stray) throw new GemingaError('Unavailable', `bundle ${stray.range} was unloaded, but is not on ${to}`);
  return { bundles };
};

export const splitBundle: Handler<'splitBundle'> = async (call, request) => {
  call.cluster('administer');
  const id = call.namespace('administer', request.namespace);
  const namespace = (await getNamespace(call.metadata, id)).value;
  const around =
    request.aroundTopic === undefined ? undefined : await loneTopic(call, id, request.aroundTopic);
  const range =
    request.bundle === undefined
      ? around && rangeHolding(namespace.boundaries, bundleHashOf(around))
      : existingRange(id, namespace.boundaries, request.bundle);
  if (!range)
    throw new GemingaError('InvalidArgument', 'name the bundle to split, or a topic to split around');

  const splitAt = await chooseCuts(call, id, range, request, around);
  if (!hasRoomFor(splitAt, namespace)) {
    throw new GemingaError('NotAllowed', `namespace ${id} would have more than ${BUNDLES_MAX} bundles`);
  }
  if (splitAt.length > 0) {
    await handOver(call, id, range, (owner) => (request.unload ? { splitAt } : { splitAt, to: owner }));
    const { boundaries } = (await getNamespace(call.metadata, id)).value;
    if (!splitAt.every((cut) => boundaries.includes(cut))) {
      throw new GemingaError('Unavailable', `bundle ${formatRange(range)} changed before it could be split`);
    }
  }
  return { bundles: await describeBundles(call, id, range) };
};

async function checkDestination(
  { metadata }: AdminCall,
  namespaceId: string,
  ranges: readonly BundleRange[],
  brokerId: string,
): Promise<void> {
  // From the store, since this may follow a change of policy more closely than the mirrors do.
  const [brokers, namespaces, specs] = await Promise.all([
    brokerRecords.list(metadata),
    namespaceRecords.list(metadata),
    topicSpecs.list(metadata),
  ]);
  const broker = brokers.get(brokerId);
  if (!broker) {
    const known = [...brokers.keys()].join(', ');
    throw new GemingaError('NotFound', `there is no broker ${quote(brokerId)}: the brokers are ${known}`);
  }
  if (broker.value.leaving) throw new GemingaError('NotAllowed', `broker ${brokerId} is shutting down`);
  const cluster = {
    brokers: { records: brokers },
    namespaces: { records: namespaces },
    topicSpecs: { records: specs },
  };
  const barred = ranges.find((range) => !mayTakeBundle(cluster, brokerId, bundleIdOf(namespaceId, range)));
  if (barred) {
    throw new GemingaError(
      'NotAllowed',
      `isolation policies keep bundle ${formatRange(barred)} off broker ${brokerId}`,
    );
  }
}

async function chooseCuts(
  call: AdminCall,
  namespaceId: string,
  range: BundleRange,
  { byTopicCount: isByCount = false, positions = [] }: SplitBundleRequest,
  around: TopicName | undefined,
): Promise<number[]> {
  if ([isByCount, positions.length > 0, around].filter(Boolean).length > 1) {
    throw new GemingaError(
      'InvalidArgument',
      'split by topic count, at positions or around a topic: choose one',
    );
  }
  if (around) return aroundTopic(range, around);
  if (positions.length > 0) return atPositions(range, positions);
  if (!isByCount) return inHalf(range);
  const hashes = (await topicsOf(call.metadata, namespaceId)).map(bundleHashOf);
  return byTopicCount(
    range,
    hashes.filter((hash) => holds(range, hash)),
  );
}

/** A name without a slash is taken to be in the namespace. */
async function loneTopic(call: AdminCall, namespaceId: string, text: string): Promise<TopicName> {
  const topic = parseTopicName(text.includes('/') ? text : `${namespaceId}/${text}`);
  if (namespaceIdOf(topic) !== namespaceId) {
    throw new GemingaError('InvalidArgument', `${topic.full} is not in namespace ${namespaceId}`);
  }
  if ((await countPartitions(call.metadata, topic)) > 0) {
    throw new GemingaError('NotAllowed', `${topic.full} is partitioned: name one of its partitions`);
  }
  return topic;
}

async function describeBundles(
  call: AdminCall,
  id: string,
  within: BundleRange,
  loadOf?: LoadOf,
): Promise<Bundle[]> {
  // This can take a while, and the owners should be those of afterwards.
  const hashes = await topicHashesOf(call, id, (await getNamespace(call.metadata, id)).createRevision);
  const [namespace, owners] = await Promise.all([
    getNamespace(call.metadata, id),
    ownerRecords.list(call.metadata, `${id}/`),
  ]);
  return rangesOf(namespace.value.boundaries)
    .filter((range) => overlaps(range, within))
    .map((range) => {
      const bundleId = bundleIdOf(id, range);
      const broker = owners.get(bundleId)?.value.brokerId;
      const load = broker === undefined ? undefined : loadOf?.(bundleId, broker);
      return { range: formatRange(range), broker, topics: countIn(hashes, range), ...(load && { load }) };
    });
}
