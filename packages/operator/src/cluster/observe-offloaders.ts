import { type Deployment, isDeleted, type Pod } from '../kube/objects.ts';
import type { Cluster } from '../resources/index.ts';
import { isManaged } from './applier.ts';
import type { Inventory } from './inventory.ts';
import { COMPONENT_LABEL, offloaderNameOf, TEMPLATE_ANNOTATION } from './names.ts';
import { isCurrent, observePodAs } from './observe-pod.ts';
import type { SeenOffloaders } from './seen.ts';
import { offloadersOf } from './server.ts';

/** Undefined if the cluster has no Deployment of them. */
export function observeOffloaders(
  cluster: Cluster,
  { deployments, pods }: Pick<Inventory, 'deployments' | 'pods'>,
  nowMs: number,
): SeenOffloaders | undefined {
  const name = offloaderNameOf(cluster);
  const deployment = deployments.find(({ metadata }) => metadata.name === name);
  if (!deployment || !isManaged(deployment) || isDeleted(deployment)) return undefined;
  const failure = deployment.status?.conditions?.find(
    ({ type, status }) => type === 'ReplicaFailure' && status === 'True',
  );
  return {
    name,
    wanted: offloadersOf(cluster)?.replicas ?? 0,
    isCurrent: isCurrent(deployment),
    creationFailure: failure?.message,
    seats: pods
      .filter((pod) => pod.metadata.labels?.[COMPONENT_LABEL] === 'offloader' && !hasEnded(pod))
      .map((pod) => ({
        name: pod.metadata.name,
        pod: observePodAs(pod, { isOutdated: isOutdated(pod, deployment), isKnown: true }, nowMs),
      })),
  };
}

function isOutdated({ metadata }: Pod, { spec }: Deployment): boolean {
  const wanted = spec?.template.metadata?.annotations?.[TEMPLATE_ANNOTATION];
  return metadata.annotations?.[TEMPLATE_ANNOTATION] !== wanted;
}

/** One that its node has evicted is replaced, and yet stays listed. */
function hasEnded({ status }: Pod): boolean {
  return status?.phase === 'Failed' || status?.phase === 'Succeeded';
}
