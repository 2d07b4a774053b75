import type { TopicName } from './names.ts';

export const PARTITIONS_MAX = 10_000;

const SUFFIX = /^(.+)-partition-(0|[1-9]\d{0,8})$/s;

export function partitionName(topic: TopicName, index: number): TopicName {
  return withLocal(topic, `${topic.local}-partition-${index}`);
}

/** The partitioned topic that this name would be a partition of, if it is shaped like one. */
export function partitionOf(name: TopicName): { parent: TopicName; index: number } | undefined {
  const [, local, index] = SUFFIX.exec(name.local) ?? [];
  return local === undefined ? undefined : { parent: withLocal(name, local), index: Number(index) };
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
