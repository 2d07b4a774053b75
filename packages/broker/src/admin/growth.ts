import type { Stored } from '@geminga/metadata';
import { GemingaError, type TopicName } from '@geminga/protocol';
import { topicCreation, topicExists } from '@geminga/topic';
import { topicIdOf, type TopicSpec, topicSpecs } from '../cluster/records.ts';
import type { Handler } from './api.ts';
import { type AdminCall, mapFew } from './call.ts';
import { checkPartitionCount, countExisting, partitionsOf } from './partitions.ts';
import { subscribe, subscriptionsOf } from './subscriptions.ts';

/**
 * Producers learn of partitions from the count, so that changes last: the new ones are stored and given the
 * topic's subscriptions first. Every step can be repeated, which is how an interrupted growth is finished.
 */
export const growTopic: Handler<'growTopic'> = async (call, request) => {
  const { metadata } = call;
  const topic = call.topic('administer', request.topic);
  const { partitions } = request;
  const id = topicIdOf(topic);
  checkPartitionCount(topic, partitions);

  for (;;) {
    const spec = await growableSpec(call, topic, partitions);
    const added = partitionsOf(topic, partitions).slice(spec.value.partitions);
    if (added.length === 0) return;
    const unchanged = topicSpecs.at(id, spec.revision);

    const stored = await mapFew(added, async (partition) => {
      const { conditions, operations } = topicCreation(partition);
      const { applied } = await metadata.transact([unchanged, ...conditions], operations);
      return applied || topicExists(metadata, partition);
    });
    if (stored.includes(false)) continue;

    const inherited = new Set<string>();
    const inherit = async (): Promise<void> => {
      for (const name of await subscriptionsOf(call, topic)) {
        if (!inherited.has(name)) await subscribe(call, added, name, 'earliest');
        inherited.add(name);
      }
    };
    await inherit();
    const grown = topicSpecs.put(id, { ...spec.value, partitions });
    // Whoever subscribed while this ran saw the old count.
    if ((await metadata.transact([unchanged], [grown])).applied) return inherit();
  }
};

async function growableSpec(
  call: AdminCall,
  topic: TopicName,
  partitions: number,
): Promise<Stored<TopicSpec>> {
  const spec = await topicSpecs.get(call.metadata, topicIdOf(topic));
  if (!spec?.value.partitions) {
    await countExisting(call.metadata, topic);
    throw new GemingaError('NotAllowed', `${topic.full} is not partitioned`);
  }
  if (spec.value.deleting) throw new GemingaError('TopicNotFound', `${topic.full} is being deleted`);
  if (partitions < spec.value.partitions) {
    throw new GemingaError(
      'NotAllowed',
      `${topic.full} has ${spec.value.partitions} partitions, and they cannot be reduced to ${partitions}`,
    );
  }
  return spec;
}
