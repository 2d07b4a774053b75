import type { Stored } from '@geminga/metadata';
import { GemingaError, type TopicName } from '@geminga/protocol';
import { topicCreation, topicExists, topicRecords } from '@geminga/topic';
import { topicIdOf, type TopicSpec, topicSpecs } from '../cluster/records.ts';
import type { Handler } from './api.ts';
import { type AdminCall, mapFew } from './call.ts';
import { checkPartitionCount, countExisting, partitionsOf } from './partitions.ts';
import { durableSubscriptionsOf, subscribe } from './subscriptions.ts';

/**
 * Producers learn of partitions from the count, so that changes last: the new ones are stored and given the
 * topic's subscriptions first. Every step can be repeated, which is how an interrupted growth is finished.
 */
export const growTopic: Handler<'growTopic'> = async (call, request) => {
  const { metadata } = call;
  const topic = call.topic('administer', request.topic);
  const { partitions } = request;
  const id = topicIdOf(topic);
  checkPartitionCount(partitions);

  for (;;) {
    const spec = await growableSpec(call, topic, partitions);
    if (spec.value.grownFrom !== undefined) {
      await settle(call, topic, spec, []);
      continue;
    }
    const added = partitionsOf(topic, partitions).slice(spec.value.partitions);
    if (added.length === 0) return;
    await checkNotTerminated(call, topic, spec.value.partitions);
    await checkQuotaHasRoom(call, topic, added);
    const unchanged = topicSpecs.at(id, spec.revision);

    const stored = await mapFew(added, async (partition) => {
      const { conditions, operations } = topicCreation(partition);
      const applied = await call.broker.quotas.topics.create(
        partition,
        1,
        [unchanged, ...conditions],
        operations,
      );
      return applied || topicExists(metadata, partition);
    });
    if (stored.includes(false)) continue;

    const inherited = await durableSubscriptionsOf(call, topic);
    for (const each of inherited) await subscribe(call, added, each.name, 'earliest', each);
    const value = { ...spec.value, partitions, grownFrom: spec.value.partitions };
    const { applied, revision } = await metadata.transact([unchanged], [topicSpecs.put(id, value)]);
    if (applied) return settle(call, topic, { ...spec, value, revision }, inherited);
  }
};

/** Whoever subscribed while the topic grew saw the old count, so the new partitions get those subscriptions too. */
async function settle(
  call: AdminCall,
  topic: TopicName,
  spec: Stored<TopicSpec>,
  inherited: readonly { readonly name: string }[],
): Promise<void> {
  const id = topicIdOf(topic);
  const { grownFrom, ...settled } = spec.value;
  const added = partitionsOf(topic, settled.partitions).slice(grownFrom);
  for (const { name, properties, replicated } of await durableSubscriptionsOf(call, topic)) {
    if (!inherited.some((each) => each.name === name))
      await subscribe(call, added, name, 'earliest', { properties, replicated });
  }
  await call.metadata.transact([topicSpecs.at(id, spec.revision)], [topicSpecs.put(id, settled)]);
}

/** An interrupted growth may have stored some of them, which count already. */
async function checkQuotaHasRoom(
  { broker, metadata }: AdminCall,
  topic: TopicName,
  added: readonly TopicName[],
): Promise<void> {
  const { topics } = broker.quotas;
  if (!topics.areLimited(topic)) return;
  const stored = await mapFew(added, (partition) => topicExists(metadata, partition));
  const missingCount = stored.filter((isStored) => !isStored).length;
  if (missingCount > 0) await topics.checkRoom(topic, missingCount);
}

/** Its new partitions would take messages, after its consumers were told that it had ended. */
async function checkNotTerminated(call: AdminCall, topic: TopicName, partitions: number): Promise<void> {
  for (const partition of partitionsOf(topic, partitions)) {
    if (!(await topicRecords.get(call.metadata, topicIdOf(partition)))?.value.terminated) return;
  }
  throw new GemingaError('NotAllowed', `${topic.full} is terminated, and cannot be given more partitions`);
}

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
