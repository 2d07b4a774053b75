import { progressing } from '../../reporter.ts';
import { isReady, poolsOf, type SeenCluster, type SeenPool } from '../seen.ts';
import { takeoverDoubt } from './health.ts';
import { counted, doing, type Task } from './step.ts';

/** Brokers leave one at a time, so that a topic is not handed to one that is about to leave too. */
export function resizeBrokers(pool: SeenPool, cluster: SeenCluster): Task | undefined {
  const { size, wanted, seats } = pool;
  if (size < wanted)
    return doing({ kind: 'resize', size: wanted }, 'ScalingUp', `going to ${counted(wanted, 'broker')}`);
  const leaving = seats.slice(size).find(({ pod }) => pod);
  if (leaving) return progressing('ScalingDown', `${leaving.name} is handing its topics over`);
  const last = seats[size - 1];
  if (!last || size === wanted) return undefined;

  if (isReady(last)) {
    const pools = poolsOf(cluster, 'broker');
    const stopping = pools.flatMap((each) => each.seats).find(({ pod }) => pod?.state === 'terminating');
    const hold = stopping ? `${stopping.name} is stopping` : takeoverDoubt(pools);
    if (hold !== undefined) return progressing('ScalingDown', `${last.name} stays for now, because ${hold}`);
  }
  return doing({ kind: 'resize', size: size - 1 }, 'ScalingDown', `stopping ${last.name}`);
}
