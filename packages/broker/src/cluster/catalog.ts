import type { Condition, MetadataStore, Stored } from '@geminga/metadata';
import { GemingaError, parseTopicName, partitionName, partitionOf, type TopicName } from '@geminga/protocol';
import { listTopics, topicExists } from '@geminga/topic';
import {
  namespaceIdOf,
  type NamespaceRecord,
  namespaceRecords,
  type TenantRecord,
  tenantRecords,
  topicIdOf,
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

/** A partition exists from the moment that it is declared, though it is stored only on first use. */
export async function isKnownTopic(metadata: MetadataStore, topic: TopicName): Promise<boolean> {
  const partition = partitionOf(topic);
  if ((await countPartitions(metadata, partition?.parent ?? topic)) > (partition?.index ?? 0)) return true;
  return topicExists(metadata, topic);
}

/** The unpartitioned topics and the partitions of a namespace, in order. */
export async function topicsOf(metadata: MetadataStore, namespaceId: string): Promise<TopicName[]> {
  const [, stored, specs] = await Promise.all([
    getNamespace(metadata, namespaceId),
    listTopics(metadata, namespaceId),
    topicSpecs.list(metadata, `${namespaceId}/`),
  ]);
  const topics = new Map(stored.map((topic) => [topic.full, topic]));
  for (const [id, { value }] of specs) {
    const parent = parseTopicName(id);
    for (let index = 0; index < value.partitions; index++) {
      const partition = partitionName(parent, index);
      topics.set(partition.full, partition);
    }
  }
  return [...topics.values()].sort((one, other) => (one.full < other.full ? -1 : 1));
}
