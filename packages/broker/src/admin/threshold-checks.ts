import type { MetadataStore } from '@geminga/metadata';
import {
  effectivePolicy,
  GemingaError,
  lakehouseSettingsOf,
  parseNamespaceName,
  parseTopicName,
  type PolicyOverrides,
  topicIdOf,
} from '@geminga/protocol';
import type { PolicyScope } from '@geminga/protocol/admin';
import { topicRecords } from '@geminga/topic';

const RECORDS_AT_ONCE = 1000;

/**
 * An upsert table takes the place of compaction, except in a topic that was compacted before. So a scope's own
 * threshold is refused beside one if it has no such topic. `levels` are what applies now, from the widest to its own.
 */
export async function checkThresholdActs(
  metadata: MetadataStore,
  scope: PolicyScope,
  given: PolicyOverrides,
  levels: readonly (PolicyOverrides | undefined)[],
): Promise<void> {
  if (!given.compactionThreshold && !given.lakehouse) return;
  const own = { ...levels.at(-1), ...given };
  const { upsert } = lakehouseSettingsOf(effectivePolicy('lakehouse', [...levels, own]));
  if (!upsert || (own.compactionThreshold?.bytes ?? 0) <= 0) return;
  if (await hasCompactedTopic(metadata, scope)) return;
  const remedy = given.compactionThreshold
    ? 'leave it unset, or turn upsert off in the lakehouse policy'
    : 'remove it first, with remove-compaction-threshold';
  throw new GemingaError(
    'NotAllowed',
    `an upsert table takes the place of compaction, so this ${scope.level}'s compactionThreshold would do nothing: ${remedy}`,
  );
}

async function hasCompactedTopic(
  metadata: MetadataStore,
  { level, target = '' }: PolicyScope,
): Promise<boolean> {
  if (level === 'cluster') return isAnyCompacted(metadata, '');
  if (level === 'namespace') {
    const { tenant, namespace } = parseNamespaceName(target);
    return isAnyCompacted(metadata, `${tenant}/${namespace}/`);
  }
  const id = topicIdOf(parseTopicName(target));
  const whole = await topicRecords.get(metadata, id);
  return whole?.value.compacted !== undefined || isAnyCompacted(metadata, `${id}-partition-`);
}

async function isAnyCompacted(metadata: MetadataStore, idPrefix: string): Promise<boolean> {
  const prefix = topicRecords.prefix + idPrefix;
  for (let afterKey = prefix; ;) {
    const { items } = await metadata.list(prefix, { afterKey, limit: RECORDS_AT_ONCE });
    if (items.some((item) => topicRecords.decode(item).value.compacted !== undefined)) return true;
    const last = items[RECORDS_AT_ONCE - 1];
    if (!last) return false;
    afterKey = last.key;
  }
}
