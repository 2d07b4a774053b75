import {
  bundleHashOf,
  formatHash,
  formatRange,
  GemingaError,
  parseTopicId,
  partitionOf,
  quote,
  rangeHolding,
  type TopicName,
} from '@geminga/protocol';
import type { TopicLocation, TopicSummary } from '@geminga/protocol/admin';
import { topicAbsence, topicExists, topicRecords } from '@geminga/topic';
import { countPartitions, creationConditions, creationOf, getNamespace } from '../cluster/catalog.ts';
import { namespaceIdOf, topicIdOf, type TopicSpec, topicSpecs } from '../cluster/records.ts';
import { parseBundleId } from '../ownership/records.ts';
import type { Handler } from './api.ts';
import { existingRange, holds } from './bundle-ranges.ts';
import { ignoring, mapFew } from './call.ts';
import { declaredPartitions } from './declared-partitions.ts';
import { Paging } from './paging.ts';
import { checkPartitionCount, countExisting, piecesOf, storedPieces } from './partitions.ts';

/** Either kind compares the other's record, so of two that race for a name, one wins. */
export const createTopic: Handler<'createTopic'> = async (call, { topic: text, partitions = 0 }) => {
  const { metadata } = call;
  const topic = call.topic('administer', text);
  if (partitionOf(topic)) {
    throw new GemingaError(
      'InvalidTopicName',
      `cannot create ${topic.full}: only partitions end in -partition-N`,
    );
  }
  if (partitions !== 0) checkPartitionCount(partitions);
  const operations = creationOf(topic, partitions);

  for (;;) {
    // It refuses only the name of a partitioned topic.
    const conditions = await creationConditions(metadata, topic).catch(ignoring('NotAllowed'));
    if (!conditions || (await topicExists(metadata, topic))) {
      const kind = conditions ? 'without' : 'with';
      throw new GemingaError('AlreadyExists', `${topic.full} exists already, ${kind} partitions`);
    }
    const { topics } = call.broker.quotas;
    if (await topics.create(topic, partitions || 1, [...conditions, topicAbsence(topic)], operations)) return;
  }
};

export const getTopic: Handler<'getTopic'> = async (call, request) => {
  const topic = call.topic('lookup', request.topic);
  await countExisting(call.metadata, topic);
  return summarise(topic, (await topicSpecs.get(call.metadata, topicIdOf(topic)))?.value);
};

export const listTopics: Handler<'listTopics'> = async (call, request) => {
  const id = call.namespace('lookup', request.namespace);
  const paging = new Paging(request);
  const isWanted = domainFilter(request.domain);
  const [namespace, stored, declared] = await Promise.all([
    getNamespace(call.metadata, id),
    paging.read(call.metadata, `${topicRecords.prefix}${id}/`),
    declaredPartitions(call.metadata, id, paging),
  ]);
  const { bundle } = request;
  const range = bundle === undefined ? undefined : existingRange(id, namespace.value.boundaries, bundle);
  const { names, nextPageToken } = paging.cut([...stored.keys(), ...declared.names], declared.horizon);
  const topics = names
    .map((local) => parseTopicId(`${id}/${local}`))
    .filter((topic) => isWanted(topic) && (!range || holds(range, bundleHashOf(topic))))
    .map(({ full }) => full);
  return { topics, nextPageToken };
};

export const listPartitionedTopics: Handler<'listPartitionedTopics'> = async (call, request) => {
  const id = call.namespace('lookup', request.namespace);
  const paging = new Paging(request);
  const isWanted = domainFilter(request.domain);
  await getNamespace(call.metadata, id);
  const stored = await paging.read(call.metadata, `${topicSpecs.prefix}${id}/`);
  const { names, nextPageToken } = paging.cut(stored.keys());
  const topics = [...stored]
    .slice(0, names.length)
    .map(([local, item]) => ({ topic: parseTopicId(`${id}/${local}`), spec: topicSpecs.decode(item).value }))
    .filter(({ topic, spec }) => spec.partitions > 0 && isWanted(topic))
    .map(({ topic, spec }) => summarise(topic, spec));
  return { topics, nextPageToken };
};

export const lookupTopic: Handler<'lookupTopic'> = async (call, request) => {
  const topic = call.topic('lookup', request.topic);
  const locate = async (piece: TopicName): Promise<TopicLocation> => {
    const { bundleId, brokerId, broker } = await call.broker.locator.locate(piece);
    const { pulsarUrl, grpcAddress, httpUrl } = broker;
    const bundle = formatRange(parseBundleId(bundleId).range);
    return { topic: piece.full, bundle, broker: brokerId, pulsarUrl, grpcAddress, httpUrl };
  };
  await getNamespace(call.metadata, namespaceIdOf(topic));
  return { locations: await mapFew(piecesOf(topic, await countPartitions(call.metadata, topic)), locate) };
};

export const getBundleRange: Handler<'getBundleRange'> = async (call, request) => {
  const topic = call.topic('inspect', request.topic);
  const { boundaries } = (await getNamespace(call.metadata, namespaceIdOf(topic))).value;
  const hash = bundleHashOf(topic);
  return { bundle: formatRange(rangeHolding(boundaries, hash)), hash: formatHash(hash) };
};

export const unloadTopic: Handler<'unloadTopic'> = async (call, request) => {
  const topic = call.topic('administer', request.topic);
  await mapFew(await storedPieces(call.metadata, topic), (piece) =>
    call.atOwner(piece, 'unloadTopic', {}, async ({ topics }) => {
      // On these words, Pulsar's C++ client keeps its connection.
      await topics.unload(piece, new GemingaError('NotOwner', `${piece.full} is being unloaded`));
      return {};
    }),
  );
};

function domainFilter(domain = 'persistent'): (topic: TopicName) => boolean {
  if (domain === 'all') return () => true;
  if (domain === 'persistent') return ({ isPersistent }) => isPersistent;
  if (domain === 'non-persistent') return ({ isPersistent }) => !isPersistent;
  throw new GemingaError(
    'InvalidArgument',
    `the domain ${quote(domain)} is not persistent, non-persistent or all`,
  );
}

function summarise(topic: TopicName, spec: TopicSpec | undefined): TopicSummary {
  return { topic: topic.full, partitions: spec?.partitions ?? 0, deleting: spec?.deleting === true };
}
