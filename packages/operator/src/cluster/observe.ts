import { isDeleted, type KubeObject, type StatefulSet } from '../kube/objects.ts';
import type { Cluster, Pool } from '../resources/index.ts';
import { isManaged } from './applier.ts';
import { type Inventory, ordinalIn } from './inventory.ts';
import { COMPONENT_LABEL, setNameOf, VOLUME_NAMES } from './names.ts';
import { observeOffloaders } from './observe-offloaders.ts';
import { isCurrent, isOutdated } from './observe-pod.ts';
import { observeSeat } from './observe-seat.ts';
import type { Autoscaling, Replication, SeenCluster, SeenPool } from './seen.ts';
import type { Survey } from './survey.ts';

export interface Sources {
  readonly cluster: Cluster;
  readonly inventory: Inventory;
  readonly refusals: ReadonlyMap<KubeObject, string>;
  /** It must be taken after the inventory: a pod that is gone there has then done all its registering. */
  readonly survey: Survey | undefined;
  readonly specAgeMs: number;
  readonly etcdAgeMs: number;
  readonly nowMs: number;
}

/** Joins what Kubernetes and the brokers say into what the planners take. */
export function observe(sources: Sources): SeenCluster {
  const { inventory, survey, specAgeMs, etcdAgeMs } = sources;
  const names = new Set([
    ...inventory.pools.map(setNameOf),
    ...inventory.sets.filter((set) => isManaged(set) && !isDeleted(set)).map(({ metadata }) => metadata.name),
  ]);
  const pools = [...names]
    .map((name) => observePool(name, sources))
    .sort((a, b) => a.role.localeCompare(b.role) || a.name.localeCompare(b.name));
  return {
    pools,
    offloaders: observeOffloaders(sources.cluster, inventory, sources.nowMs),
    specAgeMs,
    isEtcdSteady: isEtcdSteady(inventory),
    etcdAgeMs,
    replication: survey && observeReplication(survey, pools),
  };
}

export function isEtcdSteady({ sets }: Inventory): boolean {
  return sets.filter(({ metadata }) => metadata.labels?.[COMPONENT_LABEL] === 'etcd').every(isSteady);
}

export function hasOutdatedBookie({ sets, pods }: Inventory): boolean {
  return sets.some(
    (set) =>
      set.metadata.labels?.[COMPONENT_LABEL] === 'bookie' &&
      pods.some((pod) => ordinalIn(pod, set.metadata.name) !== undefined && isOutdated(pod, set)),
  );
}

function observePool(name: string, sources: Sources): SeenPool {
  const { pools, sets, pods, claims } = sources.inventory;
  const pool = pools.find((each) => setNameOf(each) === name);
  const set = sets.find(({ metadata }) => metadata.name === name);
  const size = set?.spec?.replicas ?? 0;
  const ordinals = [
    ...pods.map((pod) => ordinalIn(pod, name)),
    ...VOLUME_NAMES.flatMap((kind) => claims.map((claim) => ordinalIn(claim, `${kind}-${name}`))),
  ];
  const length = Math.max(size, ...ordinals.map((ordinal) => (ordinal ?? -1) + 1));
  return {
    name,
    role: name.endsWith('-bookie') ? 'bookie' : 'broker',
    isDeleted: pool === undefined,
    wanted: pool?.spec.replicas ?? 0,
    size,
    isCurrent: set !== undefined && !isDeleted(set) && isCurrent(set),
    refusal: pool && sources.refusals.get(pool),
    creationFailure: sources.inventory.creationFailures.get(name),
    autoscaling: pool && autoscalingOf(pool),
    seats: Array.from({ length }, (_, ordinal) => observeSeat(`${name}-${ordinal}`, pool, set, sources)),
  };
}

function autoscalingOf({ spec: { autoscaling } }: Pool): Autoscaling | undefined {
  if (!autoscaling) return undefined;
  const { minReplicas, maxReplicas, settlingSeconds } = autoscaling;
  const percent =
    'targetLoadPercent' in autoscaling ? autoscaling.targetLoadPercent : autoscaling.targetDiskPercent;
  return { minReplicas, maxReplicas, settlingMs: settlingSeconds * 1000, target: percent / 100 };
}

function observeReplication(survey: Survey, pools: readonly SeenPool[]): Replication {
  const {
    underReplicatedLedgers,
    largestEnsemble = { bookies: 1, owner: 'the cluster' },
    silentBroker,
  } = survey;
  const seated = new Set(
    pools.flatMap(({ seats }) => seats.flatMap(({ bookies }) => bookies.map(({ id }) => id))),
  );
  const outsiders = survey.bookies.filter(
    ({ id, state, running }) => state === 'active' && running && !seated.has(id),
  );
  return { underReplicatedLedgers, largestEnsemble, outsiders: outsiders.length, silentBroker };
}

function isSteady(set: StatefulSet): boolean {
  const { readyReplicas, updatedReplicas } = set.status ?? {};
  return isCurrent(set) && readyReplicas === set.spec?.replicas && updatedReplicas === set.spec?.replicas;
}
