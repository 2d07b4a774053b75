import type { MetadataChange } from '@geminga/ledger';
import type { Condition, MetadataStore, Operation, Stored } from '@geminga/metadata';
import { GemingaError, parseTopicId, partitionName, partitionOf, type TopicName } from '@geminga/protocol';
import { listTopics, topicCreation, topicExists } from '@geminga/topic';
import {
  namespaceIdOf,
  type NamespaceRecord,
  namespaceRecords,
  type TenantRecord,
  tenantRecords,
  topicIdOf,
  type TopicSpec,
  topicSpecs,
} from './records.ts';

/* What exists right now. These ask the store, since a mirror may not show what was made a moment ago. */

export async function getTenant(metadata: MetadataStore, id: string): Promise<Stored<TenantRecord>> {
  const tenant = await tenantRecords.get(metadata, id);
  if (!tenant) throw new GemingaError('NotFound', `tenant ${id} does not exist`);
  return tenant;
}

export async function getNamespace(metadata: MetadataStore, id: string): Promise<Stored<NamespaceRecord>> {
  const namespace = await namespaceRecords.get(metadata, id);
  if (!namespace) throw new GemingaError('NamespaceNotFound', `namespace ${id} does not exist`);
  return namespace;
}

/** 0 for a topic that is not partitioned. */
export async function countPartitions(metadata: MetadataStore, topic: TopicName): Promise<number> {
  return (await topicSpecs.get(metadata, topicIdOf(topic)))?.value.partitions ?? 0;
}

/** Throws if the topic is being deleted. */
export async function getLivingSpec(
  metadata: MetadataStore,
  topic: TopicName,
): Promise<Stored<TopicSpec> | undefined> {
  const spec = await topicSpecs.get(metadata, topicIdOf(topic));
  if (spec?.value.deleting) throw new GemingaError('TopicNotFound', `${topic.full} is being deleted`);
  return spec;
}

/** What has an owner: the partitions of a partitioned topic, and otherwise the name itself. */
export function piecesOf(topic: TopicName, partitions: number): TopicName[] {
  return partitions > 0 ? partitionsOf(topic, partitions) : [topic];
}

export function partitionsOf(topic: TopicName, count: number): TopicName[] {
  return Array.from({ length: count }, (_, index) => partitionName(topic, index));
}

/** The writes that create a topic. Its partitions are only declared. */
export function creationOf(topic: TopicName, partitions: number): readonly Operation[] {
  if (partitions === 0) return topicCreation(topic).operations;
  return [topicSpecs.put(topicIdOf(topic), { partitions, policies: {} })];
}

/** What must still hold when this topic or partition is created. Throws if it cannot be. */
export async function creationConditions(metadata: MetadataStore, topic: TopicName): Promise<Condition[]> {
  const partition = partitionOf(topic);
  const namespaceId = namespaceIdOf(topic);
  const specId = topicIdOf(partition?.parent ?? topic);
  const [namespace, spec] = await Promise.all([
    getNamespace(metadata, namespaceId),
    topicSpecs.get(metadata, specId),
  ]);
  if (namespace.value.deleting) {
    throw new GemingaError('NamespaceNotFound', `namespace ${namespaceId} is being deleted`);
  }
  if (spec?.value.deleting) throw new GemingaError('TopicNotFound', `${topic.full} is being deleted`);

  const partitions = spec?.value.partitions ?? 0;
  if (partition && partition.index >= partitions) {
    throw new GemingaError(
      'TopicNotFound',
      `${topic.full} does not exist: ${partition.parent.full} has ${partitions || 'no'} partitions`,
    );
  }
  if (!partition && partitions > 0) {
    throw new GemingaError('NotAllowed', `${topic.full} is partitioned: name one of its partitions`);
  }
  return [namespaceRecords.at(namespaceId, namespace.revision), topicSpecs.at(specId, spec?.revision ?? 0)];
}

/** For the transaction that deletes an unpartitioned topic, so that a new one of its name has none of its grants. */
export function specDeletion(topic: TopicName): MetadataChange {
  return { conditions: [], operations: [topicSpecs.delete(topicIdOf(topic))] };
}

/** Calls off the deletion of a partitioned topic for inactivity, and throws if it is too late for that. */
export async function reprieve(metadata: MetadataStore, topic: TopicName): Promise<void> {
  const id = topicIdOf(topic);
  for (let spec; (spec = await getLivingSpec(metadata, topic));) {
    const { retiring, ...kept } = spec.value;
    if (!retiring) return;
    await metadata.transact([topicSpecs.at(id, spec.revision)], [topicSpecs.put(id, kept)]);
  }
}

/** A partition exists from the moment that it is declared, though it is stored only on first use. */
export async function isKnownTopic(metadata: MetadataStore, topic: TopicName): Promise<boolean> {
  const partition = partitionOf(topic);
  if ((await countPartitions(metadata, partition?.parent ?? topic)) > (partition?.index ?? 0)) return true;
  return topicExists(metadata, topic);
}

/** The unpartitioned topics and the partitions of a namespace, persistent or not, in order. */
export async function topicsOf(metadata: MetadataStore, namespaceId: string): Promise<TopicName[]> {
  const [, stored, specs] = await Promise.all([
    getNamespace(metadata, namespaceId),
    listTopics(metadata, namespaceId),
    topicSpecs.list(metadata, `${namespaceId}/`),
  ]);
  const topics = new Map(stored.map((topic) => [topic.full, topic]));
  for (const [id, { value }] of specs) {
    for (const partition of partitionsOf(parseTopicId(id), value.partitions))
      topics.set(partition.full, partition);
  }
  return [...topics.values()].sort((one, other) => (one.full < other.full ? -1 : 1));
}
