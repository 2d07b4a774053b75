import { GemingaError } from './errors.ts';
import { faultInName, PARTITION_SUFFIX_PATTERN, parseTopicName, quote, type TopicName } from './names.ts';

export const PARTITIONS_MAX = 10_000;

const SUFFIX = new RegExp(`^(.+)${PARTITION_SUFFIX_PATTERN}`, 's');

export function partitionName(topic: TopicName, index: number): TopicName {
  return withLocal(topic, `${topic.local}-partition-${index}`);
}

/** The partitioned topic that this name would be a partition of, if it is shaped like one. */
export function partitionOf(name: TopicName): { parent: TopicName; index: number } | undefined {
  const [, local, index] = SUFFIX.exec(name.local) ?? [];
  return local === undefined ? undefined : { parent: withLocal(name, local), index: Number(index) };
}

/** Like `partitionOf`, for a topic's key in metadata. */
export function partitionOfId(id: string): { parentId: string; index: number } | undefined {
  const [, parentId, index] = (id.includes('-partition-') ? SUFFIX.exec(id) : null) ?? [];
  return parentId === undefined || parentId.endsWith('/') ? undefined : { parentId, index: Number(index) };
}

/** The topic itself, or the one that it is a partition of. */
export function wholeTopicOf(topic: string): TopicName {
  const name = parseTopicName(topic);
  return partitionOf(name)?.parent ?? name;
}

/** The full name that Pulsar's clients give a subscription's dead-letter or retry topic. */
export function companionOf(topic: string, subscription: string, kind: 'DLQ' | 'RETRY'): string {
  const whole = wholeTopicOf(topic);
  const { local, full } = withLocal(whole, `${whole.local}-${subscription}-${kind}`);
  const fault = faultInName('topic', local);
  if (fault === undefined) return full;
  const what = kind === 'DLQ' ? 'dead-letter' : 'retry';
  throw new GemingaError(
    'InvalidTopicName',
    `the ${what} topic would be called ${quote(local)}, which ${fault}: name one yourself`,
  );
}

/** Refuses at once what would else be refused when a topic that a pattern matches has its first dead letter. */
export function checkSuitsCompanions(subscription: string): void {
  companionOf('*', subscription, 'DLQ');
}

/** The partition that Pulsar's Java client picks by default. It hashes a binary key in its base64 form. */
export function partitionOfKey(key: string, partitions: number): number {
  let hash = 0;
  for (let at = 0; at < key.length; at++) hash = (Math.imul(hash, 31) + key.charCodeAt(at)) | 0;
  return (hash & 0x7fffffff) % partitions;
}

function withLocal(name: TopicName, local: string): TopicName {
  return { ...name, local, full: name.full.slice(0, name.full.length - name.local.length) + local };
}
