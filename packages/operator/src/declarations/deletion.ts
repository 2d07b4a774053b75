import { isDeleted, keyOf } from '../kube/objects.ts';
import type { Cluster, Declaration } from '../resources/index.ts';
import { claimantsOf, fullNameOf, isHeldIn, type Peers, type Standing } from './standing.ts';

/** What becomes of the data of a resource that is deleted with the policy Delete. */
export type Fate =
  { readonly kind: 'delete'; readonly cluster: Cluster } | { readonly kind: 'keep'; readonly why: string };

export function fateOf(resource: Declaration, standing: Standing, peers: Peers): Fate {
  if (standing.kind === 'holds') return unlessWanted(resource, standing.cluster, peers);
  const { cluster } = standing;
  // Its Tenant may have been deleted a moment before it. What it was granted until then still counts, and no more.
  const wasGranted = cluster && isHeldIn(resource, cluster) && resource.status?.deletionPolicy === 'Delete';
  if (standing.kind === 'undecided' && wasGranted) return unlessWanted(resource, cluster, peers);
  return { kind: 'keep', why: standing.verdict.message };
}

/** A resource is renamed or moved by making a new one and deleting the old. */
function unlessWanted(resource: Declaration, cluster: Cluster, peers: Peers): Fate {
  const heir = claimantsOf(resource.kind, fullNameOf(resource), cluster, peers).find(
    (each) => !isDeleted(each),
  );
  return heir
    ? { kind: 'keep', why: `the ${heir.kind} ${keyOf(heir)} declares it too` }
    : { kind: 'delete', cluster };
}
