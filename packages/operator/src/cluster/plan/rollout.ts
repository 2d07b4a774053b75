import { progressing, stalled } from '../../reporter.ts';
import type { Seat, SeenCluster, SeenPool } from '../seen.ts';
import { replicationDoubt, unreadiness } from './health.ts';
import { doing, type Task } from './step.ts';

/** One upgrade changes several resources, in any order. */
const SPEC_QUIET_MS = 2000;
/** A pod that fails soon after it starts stops the rollout too. */
const PROVING_MS = 5000;

/** Replaces an outdated pod that serves nothing. It waits for no one, since that is how a bad rollout is undone. */
export function replaceBroken(pool: SeenPool, cluster: SeenCluster): Task | undefined {
  const seats = pool.seats.slice(0, pool.size);
  // Pods that run may all be unready for one passing reason, so those go only as fast as their successors succeed.
  const mayTakeRunning =
    cluster.isEtcdSteady &&
    seats.every(({ pod }) => pod && pod.state !== 'terminating' && (pod.isOutdated || pod.state === 'ready'));
  const broken = outdated(pool).findLast(
    ({ pod, bookies }) =>
      pod?.state === 'down' ||
      (pod?.state === 'unready' && mayTakeRunning && !bookies.some(({ running }) => running)),
  );
  if (!broken) return undefined;
  return doing(
    { kind: 'replacePod', pod: broken.name },
    'Replacing',
    `replacing ${broken.name}, which is outdated and not ready`,
  );
}

/** One pod at a time in the whole cluster, pool by pool, and from the last to the first. */
export function rollOut(pool: SeenPool, cluster: SeenCluster): Task | undefined {
  const next = outdated(pool).at(-1);
  if (!next) return undefined;
  const wait = (why: string): Task => progressing('RollingOut', `${next.name} awaits its restart: ${why}`);
  const unready = unreadiness(cluster.pools.flatMap(({ seats, size }) => seats.slice(0, size)));
  if (unready?.state === 'stalled')
    return stalled('RolloutStopped', `the rollout has stopped, because ${unready.message}`);
  const first = cluster.pools.find((each) => outdated(each).length > 0);
  if (first && first !== pool) return wait(`${first.name} goes first`);
  const hold =
    unready?.message ??
    unsteadiness(cluster) ??
    replicationDoubt(cluster.replication) ??
    cluster.replication?.brokenLink;
  if (hold !== undefined) return wait(hold);
  return doing({ kind: 'restartPod', pod: next.name }, 'RollingOut', `restarting ${next.name}`);
}

function outdated({ seats, size, isCurrent }: SeenPool): Seat[] {
  return isCurrent
    ? seats.slice(0, size).filter(({ pod }) => pod?.isOutdated && pod.state !== 'terminating')
    : [];
}

function unsteadiness({ pools, specAgeMs, isEtcdSteady }: SeenCluster): string | undefined {
  if (!isEtcdSteady) return 'etcd is restarting, or lacks a member';
  if (specAgeMs < SPEC_QUIET_MS) return 'the spec has only just changed';
  for (const { name, seats, size, wanted, isCurrent, refusal } of pools) {
    if (refusal !== undefined) return `the spec of ${name} was refused`;
    if (!isCurrent || size < wanted || seats.slice(size).some(({ pod }) => pod)) return `${name} is changing`;
    const young = seats.find(({ pod }) => pod && pod.readyForMs < PROVING_MS);
    if (young) return `${young.name} has only just started`;
  }
  return undefined;
}
