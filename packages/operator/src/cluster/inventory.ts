import type { KubeApi } from '../kube/api.ts';
import {
  type Deployment,
  DEPLOYMENTS,
  DISRUPTION_BUDGETS,
  EVENTS,
  type Kind,
  type KubeObject,
  type Pod,
  PODS,
  SERVICES,
  STATEFUL_SETS,
  type StatefulSet,
  VOLUME_CLAIMS,
  type VolumeClaim,
} from '../kube/objects.ts';
import type { Pool } from '../resources/index.ts';
import { BOOKIE_POOLS, BROKER_POOLS } from '../resources/kinds.ts';
import { CLUSTER_LABEL } from './names.ts';

/** What Kubernetes holds of one cluster. */
export interface Inventory {
  readonly pools: readonly Pool[];
  /** etcd's too, if it has the cluster's label. */
  readonly sets: readonly StatefulSet[];
  readonly deployments: readonly Deployment[];
  readonly pods: readonly Pod[];
  readonly claims: readonly VolumeClaim[];
  /** Services and disruption budgets. */
  readonly shared: readonly KubeObject[];
  /** By the name of a StatefulSet that lacks a pod, why it last failed to create one. */
  readonly creationFailures: ReadonlyMap<string, string>;
}

/** From the API server and no cache, since a step that overlooks the last one could take a second bookie down. */
export async function takeInventory(api: KubeApi, namespace: string, cluster: string): Promise<Inventory> {
  const labelled = async <Object extends KubeObject>(kind: Kind<Object>): Promise<Object[]> =>
    (await api.list(kind, { namespace, labelSelector: `${CLUSTER_LABEL}=${cluster}` })).items;
  const [bookiePools, brokerPools, sets, deployments, services, budgets] = await Promise.all([
    api.list(BOOKIE_POOLS, { namespace }),
    api.list(BROKER_POOLS, { namespace }),
    labelled(STATEFUL_SETS),
    labelled(DEPLOYMENTS),
    labelled(SERVICES),
    labelled(DISRUPTION_BUDGETS),
  ]);
  // After the StatefulSets and Deployments, so that they show all that those say has been done.
  const [pods, claims] = await Promise.all([labelled(PODS), labelled(VOLUME_CLAIMS)]);
  const pools = [...bookiePools.items, ...brokerPools.items].filter(({ spec }) => spec.cluster === cluster);
  return {
    pools,
    sets,
    deployments,
    pods,
    claims,
    shared: [...services, ...budgets],
    creationFailures: await readCreationFailures(api, sets),
  };
}

/** A quota or an admission policy leaves no pod behind, only an Event. */
async function readCreationFailures(
  api: KubeApi,
  sets: readonly StatefulSet[],
): Promise<Map<string, string>> {
  const failures = new Map<string, string>();
  for (const { metadata, spec, status } of sets) {
    if ((status?.replicas ?? 0) >= (spec?.replicas ?? 0)) continue;
    const fieldSelector = `involvedObject.uid=${metadata.uid},reason=FailedCreate`;
    const { items } = await api.list(EVENTS, { namespace: metadata.namespace, fieldSelector });
    const last = items.sort((a, b) => (a.lastTimestamp ?? '').localeCompare(b.lastTimestamp ?? '')).at(-1);
    if (last?.message !== undefined) failures.set(metadata.name, last.message);
  }
  return failures;
}

/** The number at the end of `PREFIX-N`. Undefined for any other name. */
export function ordinalIn({ metadata }: KubeObject, prefix: string): number | undefined {
  const [, stem, digits] = /^(.*)-(0|[1-9]\d*)$/.exec(metadata.name) ?? [];
  return stem === prefix ? Number(digits) : undefined;
}
