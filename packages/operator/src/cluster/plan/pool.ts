import { progressing, ready, stalled, type Verdict } from '../../reporter.ts';
import type { SeenCluster, SeenPool } from '../seen.ts';
import { checkClasses, growVolumes, resizeBookies, shortfallOf } from './bookies.ts';
import { resizeBrokers } from './brokers.ts';
import { unreadiness } from './health.ts';
import { replaceBroken, rollOut } from './rollout.ts';
import { counted, doing, type Task } from './step.ts';

/** All that a pool still needs, most urgent first. One step is taken in a cluster before it is observed again. */
export function planPool(pool: SeenPool, cluster: SeenCluster): Task[] {
  const { name, role, seats, size, refusal } = pool;
  const refused =
    refusal === undefined ? undefined : stalled('Refused', `Kubernetes refuses ${name}: ${refusal}`);
  if (!pool.isCurrent)
    return [refused ?? progressing('Updating', `the StatefulSet ${name} is being updated`)];
  const tasks = [
    refused,
    pool.creationFailure === undefined
      ? undefined
      : progressing(
          'PodNotCreated',
          `a pod is missing, and the last failure to create one was: ${pool.creationFailure}`,
        ),
    replaceBroken(pool, cluster),
    ...(role === 'bookie' ? resizeBookies(pool, cluster) : [resizeBrokers(pool, cluster)]),
    checkClasses(pool),
    growVolumes(pool),
    rollOut(pool, cluster),
    unreadiness(seats.slice(0, size)),
  ].filter((task) => task !== undefined);
  if (!pool.isDeleted || tasks.length > 0) return tasks;
  return [doing({ kind: 'removeSet' }, 'PoolRemoved', `removing ${name}, whose pool was deleted`)];
}

/** Even when nothing is being scaled down, since ledgers that can never be whole hold up every rollout. */
export function tooFewBookies(cluster: SeenCluster): Verdict | undefined {
  const shortfall = shortfallOf(cluster);
  return shortfall === undefined ? undefined : stalled('TooFewBookies', shortfall);
}

/** What needs a person comes before what only needs time. */
export function gravest(verdicts: readonly Verdict[]): Verdict | undefined {
  return verdicts.find(({ state }) => state === 'stalled') ?? verdicts.find(({ state }) => state !== 'ready');
}

export function verdictOn({ role, size }: SeenPool, tasks: readonly Task[]): Verdict {
  return gravest(tasks) ?? ready(`${counted(size, role)} ready and up to date`);
}
