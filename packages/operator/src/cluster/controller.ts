import type { Logger } from '@geminga/runtime';
import type { KubeObject } from '../kube/objects.ts';
import { WorkQueue } from '../kube/work-queue.ts';
import type { Watched } from '../watched.ts';
import { CLUSTER_LABEL } from './names.ts';
import { type ClusterContext, ClusterReconciler } from './reconciler.ts';

const CLUSTERS_AT_ONCE = 4;

/** Has a cluster reconciled whenever anything of it changes. */
export function controlClusters(watched: Watched, context: ClusterContext, logger: Logger): WorkQueue {
  const reconcilers = new Map<string, ClusterReconciler>();
  const queue = new WorkQueue({
    concurrency: CLUSTERS_AT_ONCE,
    clock: context.clock,
    logger,
    async work(key) {
      const cluster = watched.clusters.get(key);
      if (cluster && !watched.runs(cluster)) return 'never';
      const [namespace = '', name = ''] = key.split('/');
      const reconciler = reconcilers.get(key) ?? new ClusterReconciler(namespace, name, context);
      reconcilers.set(key, reconciler);
      const next = await reconciler.reconcile();
      if (next === 'never') reconcilers.delete(key);
      return next;
    },
  });

  const wake =
    <Object extends KubeObject>(clusterOf: (object: Object) => string | undefined) =>
    (before: Object | undefined, after = before): void => {
      const cluster = after && clusterOf(after);
      if (after && cluster !== undefined && watched.manages(after.metadata.namespace))
        queue.add(`${after.metadata.namespace}/${cluster}`);
    };
  const byLabel = wake(({ metadata }) => metadata.labels?.[CLUSTER_LABEL]);
  watched.clusters.changed.subscribe(wake(({ metadata }) => metadata.name));
  watched.brokerPools.changed.subscribe(wake(({ spec }) => spec.cluster));
  watched.bookiePools.changed.subscribe(wake(({ spec }) => spec.cluster));
  watched.sets.changed.subscribe(byLabel);
  watched.pods.changed.subscribe(byLabel);
  return queue;
}
