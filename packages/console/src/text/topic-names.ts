import { PARTITION_SUFFIX_PATTERN } from '@geminga/protocol/name-rules';

export interface TopicParts {
  readonly isPersistent: boolean;
  readonly tenant: string;
  /** `TENANT/NAMESPACE`. */
  readonly namespace: string;
  readonly local: string;
}

/** Takes a full name apart, as the admin API gives it. */
export function partsOf(topic: string): TopicParts {
  const [, domain, tenant = '', namespace = '', local = topic] =
    /^([^:]*):\/\/([^/]*)\/([^/]*)\/(.*)$/s.exec(topic) ?? [];
  return { isPersistent: domain !== 'non-persistent', tenant, namespace: `${tenant}/${namespace}`, local };
}

/** The usual domain is left out. */
export function shortNameOf(topic: string): string {
  return topic.replace(/^persistent:\/\//, '');
}

export function partitionOf(topic: string, index: number): string {
  return `${topic}-partition-${index}`;
}

/** The topic that `topic` is a partition of, or else itself. */
export function wholeTopicOf(topic: string): string {
  return topic.replace(new RegExp(PARTITION_SUFFIX_PATTERN), '');
}
