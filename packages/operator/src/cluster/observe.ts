import type { Bookie } from '@geminga/protocol/admin';
import { formatAddress } from '@geminga/runtime';
import { isDeleted, type KubeObject, type Pod, type StatefulSet, type VolumeClaim } from '../kube/objects.ts';
import type { Cluster, Pool } from '../resources/index.ts';
import { isManaged } from './applier.ts';
import { type Inventory, ordinalIn } from './inventory.ts';
import {
  BOOKIE_PORTS,
  bookieHostOf,
  BROKER_PORTS,
  COMPONENT_LABEL,
  setNameOf,
  VOLUME_NAMES,
  type VolumeName,
} from './names.ts';
import { isCurrent, isOutdated, observePod } from './observe-pod.ts';
import type { Autoscaling, Replication, Seat, SeenCluster, SeenPool, SeenVolume } from './seen.ts';
import { bytesIn } from './server.ts';
import type { Survey } from './survey.ts';

export interface Sources {
  readonly cluster: Cluster;
  readonly inventory: Inventory;
  readonly refusals: ReadonlyMap<KubeObject, string>;
  /** It must be taken after the inventory: a pod that is gone there has then done all its registering. */
  readonly survey: Survey | undefined;
  readonly specAgeMs: number;
  readonly nowMs: number;
}

/** Joins what Kubernetes and the brokers say into what the planners take. */
export function observe(sources: Sources): SeenCluster {
  const { inventory, survey, specAgeMs } = sources;
  const names = new Set([
    ...inventory.pools.map(setNameOf),
    ...inventory.sets.filter((set) => isManaged(set) && !isDeleted(set)).map(({ metadata }) => metadata.name),
  ]);
  const pools = [...names]
    .map((name) => observePool(name, sources))
    .sort((a, b) => a.role.localeCompare(b.role) || a.name.localeCompare(b.name));
  const etcd = inventory.sets.filter(({ metadata }) => metadata.labels?.[COMPONENT_LABEL] === 'etcd');
  return {
    pools,
    specAgeMs,
    isEtcdSteady: etcd.every(isSteady),
    replication: survey && observeReplication(survey, pools),
  };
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
    autoscaling: pool && autoscalingOf(pool),
    seats: Array.from({ length }, (_, ordinal) => observeSeat(`${name}-${ordinal}`, pool, set, sources)),
  };
}

function observeSeat(
  name: string,
  pool: Pool | undefined,
  set: StatefulSet | undefined,
  sources: Sources,
): Seat {
  const { cluster, inventory, survey, nowMs } = sources;
  const pod = inventory.pods.find(({ metadata }) => metadata.name === name);
  const address = formatAddress({ host: bookieHostOf(cluster, name), port: BOOKIE_PORTS.ledgers });
  const bookies = survey?.bookies.filter((bookie) => bookie.address === address) ?? [];
  const storage = pool?.kind === 'BookiePool' ? pool.spec.storage : undefined;
  const volumes = VOLUME_NAMES.flatMap((kind) => {
    const claim = inventory.claims.find(({ metadata }) => metadata.name === `${kind}-${name}`);
    return claim ? observeVolume(claim, kind, storage?.[kind].size) : [];
  });
  const usage = storage
    ? fullness(bookies, bytesIn(storage.journal.size) + bytesIn(storage.data.size))
    : loadOf(pod, survey);
  return { name, pod: pod && observePod(pod, set, nowMs), volumes, bookies, usage };
}

function observeVolume(claim: VolumeClaim, kind: VolumeName, size: string | undefined): SeenVolume {
  const isSmaller =
    size !== undefined && bytesIn(claim.spec?.resources?.requests?.storage ?? '') < bytesIn(size);
  const state = isDeleted(claim) ? 'terminating' : claim.status?.phase === 'Pending' ? 'pending' : 'bound';
  return { name: claim.metadata.name, kind, state, growTo: isSmaller ? size : undefined };
}

/** A volume that is a directory of its node shows all the node's free space, so the claims' size counts too. */
function fullness(bookies: readonly Bookie[], claimedBytes: number): number | undefined {
  const bookie = bookies.find(({ running }) => running);
  return (
    bookie && bookie.usedBytes / Math.max(1, Math.min(bookie.usedBytes + bookie.freeBytes, claimedBytes))
  );
}

function loadOf(pod: Pod | undefined, survey: Survey | undefined): number | undefined {
  const id = formatAddress({ host: pod?.status?.podIP ?? '', port: BROKER_PORTS.http });
  return survey?.brokers.find((broker) => broker.id === id)?.load?.cpu;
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
    brokenLink,
  } = survey;
  const seated = new Set(
    pools.flatMap(({ seats }) => seats.flatMap(({ bookies }) => bookies.map(({ id }) => id))),
  );
  const outsiders = survey.bookies.filter(
    ({ id, state, running }) => state === 'active' && running && !seated.has(id),
  );
  return { underReplicatedLedgers, largestEnsemble, outsiders: outsiders.length, brokenLink };
}

function isSteady(set: StatefulSet): boolean {
  const { readyReplicas, updatedReplicas } = set.status ?? {};
  return isCurrent(set) && readyReplicas === set.spec?.replicas && updatedReplicas === set.spec?.replicas;
}
