import { type Clock, type Collector, gauge, type Report, visitInTurns } from '@geminga/runtime';
import { isDeleted } from './kube/objects.ts';
import type { WorkQueue } from './kube/work-queue.ts';
import { conditionOf, type Verdict } from './reporter.ts';
import type { Cluster, Declaration, Pool } from './resources/index.ts';
import type { Watched } from './watched.ts';

const LEADER = gauge('leader_election_master_status', '1 at the leader, and 0 at an operator that stands by');
const RESOURCES = gauge('geminga_operator_resources', 'The resources that it runs, by kind and state');
const AVAILABLE = gauge('geminga_operator_cluster_available', '1 while messages can be published');
const WANTED = gauge('geminga_operator_pool_wanted_replicas', 'The pods that a pool is to have');
const READY = gauge('geminga_operator_pool_ready_replicas', 'Its pods that are ready');
const OUTDATED = gauge('geminga_operator_pool_outdated_replicas', 'Its pods that wait for a rollout');
const WAITING = gauge('geminga_operator_pool_waiting', '1 while a pool is not Ready, with the reason');

export interface MeteredOperator {
  readonly watched: Watched;
  /** By controller. */
  readonly queues: Readonly<Record<string, WorkQueue>>;
  readonly leaseName: string;
  readonly isLeading: () => boolean;
  readonly clock: Clock;
}

/** Only the leader reports on resources, so that sums are right. It asks Kubernetes nothing. */
export function operatorMetrics({
  watched,
  queues,
  leaseName,
  isLeading,
  clock,
}: MeteredOperator): Collector {
  return async (report) => {
    report.add(LEADER, Number(isLeading()), { name: leaseName });
    for (const [controller, queue] of Object.entries(queues)) queue.report(report, controller);
    for (const metric of [RESOURCES, AVAILABLE, WANTED, READY, OUTDATED, WAITING]) report.declare(metric);
    if (!isLeading()) return;

    // What names no existing Cluster is nobody's, and is counted by every operator that sees it.
    const isOwn = (clusterKey = ''): boolean => {
      const cluster = watched.clusters.get(clusterKey);
      return !cluster || watched.runs(cluster);
    };
    const ownOf = (pools: readonly Pool[]): Pool[] =>
      pools.filter(({ metadata, spec }) => isOwn(`${metadata.namespace}/${spec.cluster}`));
    const clusters = watched.clusters.all().filter((cluster) => watched.runs(cluster));
    const [brokerPools, bookiePools] = [ownOf(watched.brokerPools.all()), ownOf(watched.bookiePools.all())];
    for (const cluster of clusters) reportCluster(report, cluster);
    for (const pool of [...brokerPools, ...bookiePools]) reportPool(report, pool);

    const count = async <Resource extends Cluster | Pool | Declaration>(
      kind: string,
      resources: readonly Resource[],
      isCounted: (resource: Resource) => boolean = () => true,
    ): Promise<void> => {
      const counts = { ready: 0, progressing: 0, stalled: 0 };
      await visitInTurns(clock, resources, (resource) => {
        if (isCounted(resource)) counts[stateOf(resource)]++;
      });
      for (const [state, value] of Object.entries(counts)) report.add(RESOURCES, value, { kind, state });
    };
    await count('Cluster', clusters);
    await count('BrokerPool', brokerPools);
    await count('BookiePool', bookiePools);
    for (const [kind, cache] of Object.entries(watched.declarations))
      await count(kind, cache.all(), ({ status }) => isOwn(status?.cluster));
  };
}

function reportCluster(report: Report, cluster: Cluster): void {
  const { namespace, name } = cluster.metadata;
  const isAvailable = conditionOf(cluster, 'Available')?.status === 'True';
  report.add(AVAILABLE, Number(isAvailable), { resource_namespace: namespace, cluster: name });
}

function reportPool(report: Report, pool: Pool): void {
  const { kind, metadata, spec, status } = pool;
  const labels = { resource_namespace: metadata.namespace, cluster: spec.cluster, kind, pool: metadata.name };
  const { replicas = 0, readyReplicas = 0, updatedReplicas = 0 } = status ?? {};
  report.add(WANTED, isDeleted(pool) ? 0 : spec.replicas, labels);
  report.add(READY, readyReplicas, labels);
  report.add(OUTDATED, replicas - updatedReplicas, labels);
  const ready = conditionOf(pool, 'Ready');
  if (ready?.status === 'False') report.add(WAITING, 1, { ...labels, reason: ready.reason });
}

function stateOf(resource: Cluster | Pool | Declaration): Verdict['state'] {
  if (resource.status?.observedGeneration !== resource.metadata.generation) return 'progressing';
  if (conditionOf(resource, 'Stalled')?.status === 'True') return 'stalled';
  return conditionOf(resource, 'Ready')?.status === 'True' ? 'ready' : 'progressing';
}
