import type { Clock, Logger } from '@geminga/runtime';
import { isDeleted, keyOf } from '../kube/objects.ts';
import { WorkQueue } from '../kube/work-queue.ts';
import { conditionOf } from '../reporter.ts';
import type { Cluster, Declaration } from '../resources/index.ts';
import type { Watched } from '../watched.ts';
import { type DeclarationContext, DeclarationReconciler, type Surroundings } from './reconciler.ts';
import { fullNameOf, parentOf } from './standing.ts';

const DECLARATIONS_AT_ONCE = 16;

type Kind = Declaration['kind'];

/** Has a declaration reconciled whenever it changes, or something that it depends on does. */
export function controlDeclarations(
  watched: Pick<Watched, 'clusters' | 'declarations' | 'runs'>,
  context: DeclarationContext,
  clock: Clock,
  logger: Logger,
): WorkQueue {
  const { Tenant: tenants, Namespace: namespaces, Topic: topics } = watched.declarations;
  const byName = {
    Tenant: tenants.index(fullNameOf),
    Namespace: namespaces.index(fullNameOf),
    Topic: topics.index(fullNameOf),
  };
  const byParent = { Tenant: namespaces.index(parentOf), Namespace: topics.index(parentOf), Topic: () => [] };
  const around: Surroundings = {
    get clusters() {
      return watched.clusters.all();
    },
    named: (kind, name) => byName[kind](name),
    inside: (parent) => byParent[parent.kind](fullNameOf(parent)),
    runs: (cluster) => watched.runs(cluster),
  };
  const reconciler = new DeclarationReconciler(context, around);
  const queue = new WorkQueue({
    concurrency: DECLARATIONS_AT_ONCE,
    clock,
    logger,
    async work(key) {
      const [kind, name = ''] = key.split(' ');
      const resource = watched.declarations[kind as Kind].get(name);
      return resource ? reconciler.reconcile(resource) : 'never';
    },
  });
  const wake = (resources: readonly Declaration[]): void => {
    for (const resource of resources) queue.add(`${resource.kind} ${keyOf(resource)}`);
  };

  const onChange = (before: Declaration | undefined, after = before): void => {
    if (!after) return;
    const name = fullNameOf(after);
    wake([after, ...around.named(after.kind, name), ...around.inside(after)]);
    // A Tenant's list admits Topics too, whether or not a Namespace declares theirs.
    if (after.kind === 'Tenant') wake(topics.all().filter((topic) => parentOf(topic).startsWith(`${name}/`)));
    else
      wake(around.named(after.kind === 'Topic' ? 'Namespace' : 'Tenant', parentOf(after)).filter(isDeleted));
  };
  for (const cache of [tenants, namespaces, topics]) cache.changed.subscribe(onChange);
  watched.clusters.changed.subscribe((before, after) => {
    if (gistOf(before) !== gistOf(after)) wake([...tenants.all(), ...namespaces.all(), ...topics.all()]);
  });
  return queue;
}

/** All that declarations depend on. */
function gistOf(cluster: Cluster | undefined): string | undefined {
  return (
    cluster && JSON.stringify([conditionOf(cluster, 'Available')?.status, cluster.spec.operatorNamespace])
  );
}
