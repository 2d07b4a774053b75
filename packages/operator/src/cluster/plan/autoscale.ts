import { poolsOf, type SeenCluster, type SeenPool, stayingSeats } from '../seen.ts';
import { spareBookies } from './bookies.ts';

/** A mean this far above the target is still on it. */
const TOLERANCE = 1.1;
/** A pod goes only if the rest would be this far below the target, or the pool would soon grow back. */
const SHRINK_MARGIN = 0.6;

export interface Advice {
  readonly replicas: number;
  /** How long advice in this direction must have stood before it is taken. */
  readonly settlingMs: number;
  readonly why: string;
}

/** The replicas that a pool should have by its own autoscaling, if not those that it has. */
export function advise(pool: SeenPool, cluster: SeenCluster): Advice | undefined {
  const { autoscaling, wanted } = pool;
  if (!autoscaling) return undefined;
  const { minReplicas, maxReplicas, settlingMs, target } = autoscaling;
  const within = (replicas: number): number => Math.min(Math.max(replicas, minReplicas), maxReplicas);
  if (within(wanted) !== wanted)
    return {
      replicas: within(wanted),
      settlingMs: 0,
      why: `the bounds are ${minReplicas} to ${maxReplicas}`,
    };

  const usages = usagesOf(pool);
  if (pool.size !== wanted || usages.length < wanted) return undefined;
  const total = usages.reduce((sum, usage) => sum + usage, 0);
  const over = usages.filter((usage) => usage > target).length;
  const isBookies = pool.role === 'bookie';

  const forMean = total > wanted * target * TOLERANCE ? Math.ceil(total / target) : wanted;
  let replicas = Math.max(
    forMean,
    isBookies ? wanted + Math.min(over, roomyBookiesLacking(cluster, target)) : 0,
  );
  const canSpare = !isBookies || (spareBookies(cluster) ?? 0) > 0;
  if (over === 0 && canSpare && total <= (wanted - 1) * target * SHRINK_MARGIN) replicas = wanted - 1;
  if (within(replicas) === wanted) return undefined;
  const figures = `${percent(total / wanted)} on average and ${percent(Math.max(...usages))} at most`;
  const why = `${isBookies ? 'disk use' : 'load'} is ${figures}, and the target is ${percent(target)}`;
  return { replicas: within(replicas), settlingMs, why };
}

/** Old ledgers stay where they are, so full bookies are relieved only by a whole ensemble with room. */
function roomyBookiesLacking(cluster: SeenCluster, target: number): number {
  const { largestEnsemble, outsiders = 0 } = cluster.replication ?? {};
  const roomy = poolsOf(cluster, 'bookie').reduce(
    (sum, pool) => sum + pool.wanted - usagesOf(pool).filter((usage) => usage > target).length,
    outsiders,
  );
  return (largestEnsemble?.bookies ?? 0) - roomy;
}

function usagesOf(pool: SeenPool): number[] {
  return stayingSeats(pool).flatMap(({ usage }) => usage ?? []);
}

function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}
