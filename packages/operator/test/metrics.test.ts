import { setImmediate as turn } from 'node:timers/promises';
import { Metrics, silentLogger as logger } from '@geminga/runtime';
import { ManualClock } from '@geminga/runtime/testing';
import { ApiError, KubeApi } from '../src/kube/api.ts';
import { WorkQueue } from '../src/kube/work-queue.ts';
import { operatorMetrics } from '../src/metrics.ts';
import { Watched } from '../src/watched.ts';
import { CLUSTER_SPEC, stored } from './resources.ts';

/** An operator of the namespace `ops`, whose Kubernetes holds these resources. */
async function operatorOf(
  resources: any[],
  work: (key: string) => Promise<any> = () => Promise.resolve('never'),
) {
  const clock = new ManualClock();
  const api = new KubeApi(({ path }: any) => {
    const items = resources.filter(({ kind }) => path.split('?')[0].endsWith(`/${kind.toLowerCase()}s`));
    return Promise.resolve({ metadata: { resourceVersion: '1' }, items });
  });
  const watch: any = { watch: () => Promise.resolve(new AbortController()) };
  const watched = new Watched('ops', ['ops'], { api, watch, clock, logger });
  await watched.start();
  const queue = new WorkQueue({ concurrency: 1, work, clock, logger });
  let isLeading = false;
  const metrics = new Metrics();
  metrics.register(
    operatorMetrics({
      watched,
      queues: { cluster: queue },
      leaseName: 'l',
      isLeading: () => isLeading,
      clock,
    }),
  );
  return {
    clock,
    queue,
    value: async (name, labels = {}) => (await metrics.collect()).sumOf(name, labels),
    elect: () => {
      isLeading = true;
      queue.start();
    },
  };
}

function standing(conditions: Record<string, boolean>, reason = 'Reconciled', more = {}) {
  const list = Object.entries(conditions).map(([type, holds]) => ({
    type,
    status: holds ? 'True' : 'False',
    reason,
  }));
  return { status: { observedGeneration: 1, conditions: list, ...more } };
}

test('reconciliations are counted by their result, and a conflict is no error', async () => {
  const outcomes = {
    broken: new ApiError(500, 'no'),
    overtaken: new ApiError(409, 'no'),
    unmet: 'back off',
    polled: { afterMs: 60_000 },
    done: 'never',
  };
  const finishers: (() => void)[] = [];
  const work = async (key) => {
    await new Promise<void>((resolve) => finishers.push(resolve));
    if (outcomes[key] instanceof Error) throw outcomes[key];
    return outcomes[key];
  };
  const { queue, clock, value, elect } = await operatorOf([], work);
  const load = async () => [await value('workqueue_depth'), await value('controller_runtime_active_workers')];
  for (const key of Object.keys(outcomes)) queue.add(key);
  expect([await value('leader_election_master_status'), await load()]).toEqual([0, [undefined, 0]]);

  elect();
  expect([await value('leader_election_master_status'), await load()]).toEqual([1, [4, 1]]);
  clock.advance(2000);
  while (finishers.length > 0) {
    finishers.shift()!();
    await turn();
  }
  const results = ['error', 'requeue', 'requeue_after', 'success'];
  const counts = results.map((result) => value('controller_runtime_reconcile_total', { result }));
  expect(await Promise.all(counts)).toEqual([1, 2, 1, 1]);
  expect(await value('controller_runtime_reconcile_errors_total', { controller: 'cluster' })).toBe(1);
  expect(await value('controller_runtime_reconcile_time_seconds_sum')).toBe(2);
  expect(await load()).toEqual([0, 0]);
});

test("the leader reports on its resources, and not on another operator's", async () => {
  const rolling = standing({ Ready: false }, 'RollingOut', {
    replicas: 3,
    readyReplicas: 2,
    updatedReplicas: 1,
  });
  const settled = standing({ Ready: true }, 'Reconciled', {
    replicas: 2,
    readyReplicas: 2,
    updatedReplicas: 2,
  });
  const topic = (name, more) => stored('Topic', `team/${name}`, { tenant: 't', namespace: 'n' }, more);
  const readyIn = (cluster) => standing({ Ready: true }, 'Reconciled', { cluster });
  const { value, elect } = await operatorOf([
    stored('Cluster', 'ops/main', CLUSTER_SPEC, standing({ Ready: false, Available: true })),
    stored('Cluster', 'ops/down', CLUSTER_SPEC, standing({ Ready: false, Available: false })),
    stored('Cluster', 'ops/theirs', { ...CLUSTER_SPEC, operatorNamespace: 'other' }),
    stored('BookiePool', 'ops/bookies', { cluster: 'main', replicas: 4 }, rolling),
    stored('BrokerPool', 'ops/brokers', { cluster: 'main' }, settled),
    stored('BrokerPool', 'ops/foreign', { cluster: 'theirs' }, rolling),
    topic('ready', readyIn('ops/main')),
    topic('edited', { ...readyIn('ops/main'), metadata: { generation: 2 } }),
    topic('refused', standing({ Ready: false, Stalled: true })),
    topic('foreign', readyIn('ops/theirs')),
  ]);
  const own = (name, labels = {}) => value(`geminga_operator_${name}`, labels);
  expect([await own('resources'), await own('pool_wanted_replicas')]).toEqual([undefined, undefined]);

  elect();
  const states = (kind) =>
    Promise.all(['ready', 'progressing', 'stalled'].map((state) => own('resources', { kind, state })));
  expect(await Promise.all(['Cluster', 'BrokerPool', 'Tenant', 'Topic'].map(states))).toEqual([
    [0, 2, 0],
    [1, 0, 0],
    [0, 0, 0],
    [1, 1, 1],
  ]);
  const available = ['main', 'down', 'theirs'].map((cluster) => own('cluster_available', { cluster }));
  expect(await Promise.all(available)).toEqual([1, 0, undefined]);
  const pool = { resource_namespace: 'ops', cluster: 'main', kind: 'BookiePool', pool: 'bookies' };
  const replicas = ['wanted', 'ready', 'outdated'].map((name) => own(`pool_${name}_replicas`, pool));
  expect(await Promise.all(replicas)).toEqual([4, 2, 2]);
  expect([await own('pool_waiting', { ...pool, reason: 'RollingOut' }), await own('pool_waiting')]).toEqual([
    1, 1,
  ]);
});
