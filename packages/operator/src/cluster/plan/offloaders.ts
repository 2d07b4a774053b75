import { progressing } from '../../reporter.ts';
import { isBehind, poolsOf, type SeenCluster, type SeenOffloaders } from '../seen.ts';
import { unreadiness } from './health.ts';
import { doing, type Task } from './step.ts';

/** What they still need. Their Deployment restarts and scales them, since no order of that is unsafe. */
export function planOffloaders(offloaders: SeenOffloaders, cluster: SeenCluster): Task[] {
  const task = offloaders.wanted === 0 ? remove(offloaders.name, cluster) : awaited(offloaders);
  return task ? [task] : [];
}

function awaited({ name, wanted, isCurrent, creationFailure, seats }: SeenOffloaders): Task | undefined {
  if (!isCurrent) return progressing('Updating', `the Deployment ${name} is being updated`);
  if (creationFailure !== undefined)
    return progressing('PodNotCreated', `a pod cannot be created: ${creationFailure}`);
  const staying = seats.filter(({ pod }) => pod && !pod.isOutdated && pod.state !== 'terminating');
  const unready = unreadiness(staying);
  if (unready) return unready;
  if (seats.some(({ pod }) => pod?.isOutdated))
    return progressing('RollingOut', `${staying.length} of ${wanted} are up to date`);
  if (staying.length < wanted) return progressing('ScalingUp', `${staying.length} of ${wanted} exist`);
  return seats.length > wanted ? progressing('ScalingDown', `going down to ${wanted}`) : undefined;
}

/** A broker has no threads for tables until it has been restarted. */
function remove(name: string, cluster: SeenCluster): Task {
  const behind = poolsOf(cluster, 'broker').find(isBehind);
  return behind
    ? progressing('ScalingDown', `the offloaders stay until ${behind.name} can write tables`)
    : doing({ kind: 'removeOffloaders' }, 'OffloadersRemoved', `removing ${name}`);
}
