import { type Condition, type Operation, RecordKind, type Stored } from '@geminga/metadata';
import { GemingaError, isName, parseTopicId, type Policies, quote } from '@geminga/protocol';
import { getTenant } from '../cluster/catalog.ts';
import { type PeerCluster, peerClusters } from '../cluster/peer-clusters.ts';
import { namespaceRecords, tenantRecords, topicSpecs } from '../cluster/records.ts';
import type { AdminCall } from './call.ts';

/* Keeps replication policies, peers and tenants' allowed clusters in agreement, also when changes race. */

/** Rewritten with each policy that names a peer, so its revision vouches for a search that found none. */
const policyChanges = new RecordKind<object>('replication-changes', 1);
const LATEST = 'latest';

/** What goes into the transaction that stores a policy. */
export interface Guard {
  readonly conditions: readonly Condition[];
  readonly operations: readonly Operation[];
}

export const UNGUARDED: Guard = { conditions: [], operations: [] };

export async function getPeer(
  { broker, metadata }: AdminCall,
  cluster: string,
): Promise<Stored<PeerCluster>> {
  const found = isName('cluster', cluster) ? await peerClusters.get(metadata, cluster) : undefined;
  if (found) return found;
  throw new GemingaError(
    'NotFound',
    `cluster ${quote(cluster)} does not exist: this one is ${quote(broker.cluster)}`,
  );
}

/** Throws unless a namespace or topic of this tenant may have the policy. */
export async function guardReplication(
  call: AdminCall,
  tenantId: string,
  policy: Policies['replication'] | undefined,
): Promise<Guard> {
  const own = call.broker.cluster;
  const peers = policy?.clusters.filter((cluster) => cluster !== own) ?? [];
  if (peers.length === 0) return UNGUARDED;
  if (!policy?.clusters.includes(own))
    throw new GemingaError(
      'InvalidArgument',
      `the replication clusters must include this one, ${quote(own)}`,
    );

  const tenant = await getTenant(call.metadata, tenantId);
  const { allowedClusters } = tenant.value;
  const conditions = [tenantRecords.at(tenantId, tenant.revision)];
  for (const cluster of peers) {
    const { value, revision } = await getPeer(call, cluster);
    if (allowedClusters.length > 0 && !allowedClusters.includes(cluster))
      throw notAllowed(`tenant ${tenantId} does not have ${quote(cluster)} among its allowed clusters`);
    if (value.grpcAddress === '') {
      throw notAllowed(
        `cluster ${quote(cluster)} has no gRPC address: Geminga replicates over gRPC with other Geminga clusters, and not with Apache Pulsar`,
      );
    }
    conditions.push(peerClusters.at(cluster, revision));
  }
  return { conditions, operations: [policyChanges.put(LATEST, {})] };
}

/**
 * Throws if a policy, of the tenant if one is given, names a cluster that `isLost`. Otherwise it returns a
 * condition that holds for as long as that is so.
 */
export async function checkNoPolicyNeeds(
  { metadata }: AdminCall,
  isLost: (cluster: string) => boolean,
  { consequence, tenant }: { readonly consequence: string; readonly tenant?: string },
): Promise<Condition> {
  const latest = await policyChanges.get(metadata, LATEST);
  const prefix = tenant === undefined ? '' : `${tenant}/`;
  for (const kind of latest ? [namespaceRecords, topicSpecs] : []) {
    for (const [id, { value }] of await kind.list(metadata, prefix)) {
      const lost = value.policies.replication?.clusters.find(isLost);
      if (lost === undefined) continue;
      const user = kind === topicSpecs ? parseTopicId(id).full : `namespace ${id}`;
      throw notAllowed(
        `${user} is replicated to ${quote(lost)}, so ${consequence}: change that replication policy first`,
      );
    }
  }
  return policyChanges.at(LATEST, latest?.revision ?? 0);
}

function notAllowed(message: string): GemingaError {
  return new GemingaError('NotAllowed', message);
}
