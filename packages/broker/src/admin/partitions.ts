import type { MetadataStore } from '@geminga/metadata';
import { GemingaError, parseTopicId, partitionOf, PARTITIONS_MAX, type TopicName } from '@geminga/protocol';
import { topicExists, topicRecords } from '@geminga/topic';
import { countPartitions, getNamespace, isKnownTopic } from '../cluster/catalog.ts';
import { namespaceIdOf, topicIdOf } from '../cluster/records.ts';

export { partitionsOf, piecesOf } from '../cluster/catalog.ts';

export function checkPartitionCount(partitions: number): void {
  if (!Number.isInteger(partitions) || partitions < 1 || partitions > PARTITIONS_MAX) {
    throw new GemingaError(
      'InvalidArgument',
      `a topic has 1 to ${PARTITIONS_MAX} partitions, not ${partitions}`,
    );
  }
}

/** Like `countPartitions`, but refuses a topic that does not exist. */
export async function countExisting(metadata: MetadataStore, topic: TopicName): Promise<number> {
  const partitions = await countPartitions(metadata, topic);
  if (partitions > 0 || (await isKnownTopic(metadata, topic))) return partitions;
  throw await noSuchTopic(metadata, topic);
}

export async function noSuchTopic(metadata: MetadataStore, topic: TopicName): Promise<GemingaError> {
  await getNamespace(metadata, namespaceIdOf(topic));
  return new GemingaError('TopicNotFound', `${topic.full} does not exist`);
}

/** The partitions that have been used, and any that an interrupted growth has prepared. */
export async function storedPartitions(metadata: MetadataStore, topic: TopicName): Promise<TopicName[]> {
  const stored = await topicRecords.list(metadata, `${topicIdOf(topic)}-partition-`);
  return [...stored.keys()].map(parseTopicId).filter((name) => partitionOf(name)?.parent.full === topic.full);
}

/** Those pieces of an existing topic that can be loaded. */
export async function storedPieces(metadata: MetadataStore, topic: TopicName): Promise<TopicName[]> {
  if ((await countExisting(metadata, topic)) > 0) return storedPartitions(metadata, topic);
  return (await topicExists(metadata, topic)) ? [topic] : [];
}
