import { partitionOf, POLICY_NAMES, topicIdOf, type TopicName } from '@geminga/protocol';
import type { TopicFacts } from '@geminga/topic';
import { activeBookies } from '../admin/bookie-check.ts';
import type { Broker } from '../broker.ts';
import { CLUSTER_ID, namespaceIdOf } from '../cluster/records.ts';
import { tableRecords } from '../offload/records.ts';
import { type OffloadTrouble, troubleOf } from '../offload/trouble.ts';
import type { Direction } from '../quotas/records.ts';
import { StorageQuotaExceeded } from '../quotas/storage-rules.ts';
import type { ScopedQuota, Setting } from './setting.ts';

/** At the piece's owner, from the same view that the topic goes by. What judges and words it is pure. */
export async function gatherSetting(
  broker: Broker,
  piece: TopicName,
  { storage, publishing: { storageRefusal } }: TopicFacts,
  mayRead: boolean,
): Promise<Setting> {
  const { view, quotas, options } = broker;
  const whole = partitionOf(piece)?.parent ?? piece;
  const rateQuota = (direction: Direction): ScopedQuota => {
    const scope = quotas.scopeHolding(direction, piece);
    return { scope, limits: view.quotas.records.get(scope)?.value.limits ?? {} };
  };
  const full = storageRefusal instanceof StorageQuotaExceeded ? storageRefusal : undefined;
  return {
    ...{ piece, whole, mayRead },
    partitions: view.topicSpecs.records.get(topicIdOf(whole))?.value.partitions ?? 0,
    nowMs: options.clock.now(),
    policies: view.policiesOf(piece),
    levels: levelsOf(broker, whole),
    rateQuotas: { publish: rateQuota('publish'), dispatch: rateQuota('dispatch') },
    storageQuota: full && {
      scope: full.scope,
      limitBytes: full.limitBytes,
      usedBytes: quotas.usageOf(full.scope).storageBytes ?? 0,
    },
    writableBookies: activeBookies(options.bookies).writable.filter(([, { isReachable }]) => isReachable)
      .length,
    offload: storage.holders.some(({ kind }) => kind === 'offload')
      ? await offloadTroubleOf(broker, whole)
      : undefined,
  };
}

function levelsOf({ view }: Broker, whole: TopicName): Setting['levels'] {
  const layers = [
    ['topic', view.topicSpecs.records.get(topicIdOf(whole))?.value.policies],
    ['namespace', view.namespaces.records.get(namespaceIdOf(whole))?.value.policies],
    ['cluster', view.cluster.records.get(CLUSTER_ID)?.value.policies],
  ] as const;
  return Object.fromEntries(
    POLICY_NAMES.map((name) => [name, layers.find(([, policies]) => policies?.[name] !== undefined)?.[0]]),
  );
}

async function offloadTroubleOf(
  { view, tables, options }: Broker,
  whole: TopicName,
): Promise<OffloadTrouble> {
  const record = (await tableRecords.get(options.metadata, topicIdOf(whole)))?.value;
  return troubleOf(view, tables.tiering, view.policyOf('lakehouse', whole), record);
}
