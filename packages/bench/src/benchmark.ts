import { once } from 'node:events';
import { coldBacklog } from './comparison/cold-backlog.ts';
import { contest } from './comparison/contest.ts';
import { Lab } from './lab.ts';
import type { ScenarioReport } from './report/markdown.ts';
import { activeTopics } from './scenarios/active-topics.ts';
import { backlog } from './scenarios/backlog.ts';
import { batched } from './scenarios/batched.ts';
import { failover } from './scenarios/cluster/failover.ts';
import { idleTopics } from './scenarios/cluster/idle-topics.ts';
import { manyTopics } from './scenarios/cluster/many-topics.ts';
import { replicated } from './scenarios/cluster/replicated.ts';
import { scaleOut } from './scenarios/cluster/scale-out.ts';
import { scrapedTopics } from './scenarios/cluster/scraped-topics.ts';
import { cpuChange, metricsCost, replicatedMetricsCost } from './scenarios/cpu-change.ts';
import { delayed } from './scenarios/delayed.ts';
import { diskBytes } from './scenarios/disk-bytes.ts';
import { geo } from './scenarios/geo.ts';
import { helmInstall } from './scenarios/helm-install.ts';
import { narrowQuery } from './scenarios/lakehouse/narrow-query.ts';
import { offloadRate } from './scenarios/lakehouse/offload-rate.ts';
import { replayRate } from './scenarios/lakehouse/replay-rate.ts';
import { tableMemory } from './scenarios/lakehouse/table-memory.ts';
import { visibility } from './scenarios/lakehouse/visibility.ts';
import { launch } from './scenarios/launch.ts';
import { neighbours } from './scenarios/neighbours.ts';
import { oneAtATime } from './scenarios/one-at-a-time.ts';
import { connections } from './scenarios/scale/connections.ts';
import { keySharedConsumers, sharedConsumers } from './scenarios/scale/consumers.ts';
import { gaps } from './scenarios/scale/gaps.ts';
import type { Plan } from './scenarios/scenario.ts';
import { unbatched } from './scenarios/unbatched.ts';

export const GROUPS = {
  comparison: {
    'one-node': contest(1),
    'three-replicas': contest(3),
    'cold-one-node': coldBacklog(1),
    'cold-three-replicas': coldBacklog(3),
  },
  standalone: {
    batched,
    unbatched,
    'one-at-a-time': oneAtATime,
    launch,
    backlog,
    delayed,
    neighbours,
    'disk-bytes': diskBytes(1),
  },
  cluster: {
    failover,
    'many-topics': manyTopics,
    'scale-out': scaleOut,
    replicated,
    'replicated-disk-bytes': diskBytes(3),
    geo,
  },
  scale: {
    connections,
    'shared-consumers': sharedConsumers,
    'key-shared-consumers': keySharedConsumers,
    gaps,
    'active-topics': activeTopics,
    'idle-topics': idleTopics,
    'scraped-topics': scrapedTopics,
  },
  lakehouse: {
    'table-visibility': visibility,
    'table-offload': offloadRate,
    'table-replay': replayRate,
    'table-query': narrowQuery,
    'table-memory': tableMemory,
  },
  kubernetes: { 'helm-install': helmInstall },
};

export const SCENARIOS = {
  ...GROUPS.comparison,
  ...GROUPS.standalone,
  ...GROUPS.cluster,
  ...GROUPS.scale,
  ...GROUPS.lakehouse,
  ...GROUPS.kubernetes,
  'cpu-change': cpuChange,
  'metrics-cost': metricsCost,
  'replicated-metrics-cost': replicatedMetricsCost,
};

export type ScenarioName = keyof typeof SCENARIOS;

/** Runs a scenario under `directory`, and leaves nothing there. A failure or an interruption is a result. */
export async function runScenario(
  name: ScenarioName,
  plan: Plan,
  directory: string,
  interruption: AbortSignal,
): Promise<ScenarioReport> {
  const startMs = performance.now();
  const lab = new Lab(directory);
  const interrupted = once(interruption, 'abort').then(() => Promise.reject(new Error('it was interrupted')));
  const outcome = await Promise.race([SCENARIOS[name](lab, plan), interrupted]).catch((error: unknown) => ({
    rows: [],
    notes: [],
    failure: (error as Error).message,
  }));
  await lab.close();
  return { name, seconds: (performance.now() - startMs) / 1000, ...outcome };
}
