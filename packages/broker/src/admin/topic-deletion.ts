import type { Stored } from '@geminga/metadata';
import { GemingaError, partitionOf, type TopicName } from '@geminga/protocol';
import { topicAbsence, topicExists } from '@geminga/topic';
import { topicIdOf, type TopicSpec, topicSpecs } from '../cluster/records.ts';
import type { Handler } from './api.ts';
import { type AdminCall, ignoring, mapFew } from './call.ts';
import { noSuchTopic, storedPartitions } from './partitions.ts';
import { statsOf } from './topic-stats.ts';

export const deleteTopic: Handler<'deleteTopic'> = async (call, { topic: text, force = false }) => {
  const { metadata } = call;
  const topic = call.topic('administer', text);
  const id = topicIdOf(topic);
  const spec = await topicSpecs.get(metadata, id);
  if (spec?.value.partitions) return deletePartitioned(call, topic, spec, force);
  if (!(await deletePiece(call, topic, force)) && !spec) throw await noSuchTopic(metadata, topic);

  // Its policies go last. They stay if a client has created the topic anew by then.
  const left = await topicSpecs.get(metadata, id);
  if (left?.value.partitions !== 0) return;
  await metadata.transact([topicSpecs.at(id, left.revision), topicAbsence(topic)], [topicSpecs.delete(id)]);
};

/** The mark keeps partitions from being created, and stays until all are gone, so a repeat finishes the work. */
async function deletePartitioned(
  call: AdminCall,
  topic: TopicName,
  found: Stored<TopicSpec>,
  force: boolean,
): Promise<void> {
  const { metadata } = call;
  const id = topicIdOf(topic);
  if (!force && !found.value.deleting) await checkUnused(call, topic);

  let spec: Stored<TopicSpec> | undefined = found;
  while (spec?.createRevision === found.createRevision) {
    const unchanged = [topicSpecs.at(id, spec.revision)];
    if (spec.value.deleting) {
      await mapFew(await storedPartitions(metadata, topic), (partition) =>
        deletePiece(call, partition, true),
      );
      await metadata.transact(unchanged, [topicSpecs.delete(id)]);
    } else {
      await metadata.transact(unchanged, [topicSpecs.put(id, { ...spec.value, deleting: true })]);
    }
    spec = await topicSpecs.get(metadata, id);
  }
}

/** All partitions are looked at before any is deleted, so that a refusal leaves the topic whole. */
async function checkUnused(call: AdminCall, topic: TopicName): Promise<void> {
  await mapFew(await storedPartitions(call.metadata, topic), async (partition) => {
    const { producers, subscriptions } = await statsOf(call, partition);
    if (producers.length > 0 || subscriptions.some(({ consumers }) => consumers.length > 0)) {
      throw new GemingaError('NotAllowed', `${topic.full} has connected producers or consumers`);
    }
  });
}

/** Deletes an unpartitioned topic, or a partition that its topic has let go. Returns whether it was stored. */
async function deletePiece(call: AdminCall, piece: TopicName, force: boolean): Promise<boolean> {
  const partition = partitionOf(piece);
  const parent = partition && (await topicSpecs.get(call.metadata, topicIdOf(partition.parent)))?.value;
  if (partition && parent?.partitions && !parent.deleting) {
    throw new GemingaError('NotAllowed', `${piece.full} can be deleted only with ${partition.parent.full}`);
  }
  if (!(await topicExists(call.metadata, piece))) return false;
  await call
    .atOwner(piece, 'deleteTopic', { force }, async (bundle) => {
      await bundle.deleteTopic(piece, force);
      return {};
    })
    .catch(ignoring('TopicNotFound'));
  return true;
}
