import type { MetadataStore } from '@geminga/metadata';
import {
  DEFAULT_BUNDLES,
  DEFAULT_NAMESPACE,
  DEFAULT_TENANT,
  evenBoundaries,
  GemingaError,
  quote,
} from '@geminga/protocol';
import { CLUSTER_ID, clusterRecords, namespaceIdOf, namespaceRecords, tenantRecords } from './records.ts';

const NAME_BY_DEFAULT = 'geminga';

/**
 * Names an empty store's cluster and gives it `public/default`. Returns the cluster's name, and refuses a
 * store that has another than the one asked for.
 */
export async function initialiseCluster(metadata: MetadataStore, name: string | undefined): Promise<string> {
  const namespaceId = namespaceIdOf({ tenant: DEFAULT_TENANT, namespace: DEFAULT_NAMESPACE });
  await metadata.transact(
    [clusterRecords.at(CLUSTER_ID, 0)],
    [
      clusterRecords.put(CLUSTER_ID, { name: name ?? NAME_BY_DEFAULT, policies: {} }),
      tenantRecords.put(DEFAULT_TENANT, { adminRoles: [], allowedClusters: [] }),
      namespaceRecords.put(namespaceId, { boundaries: evenBoundaries(DEFAULT_BUNDLES), policies: {} }),
    ],
  );
  const stored = (await clusterRecords.get(metadata, CLUSTER_ID))?.value.name ?? NAME_BY_DEFAULT;
  if (name !== undefined && stored !== name) {
    throw new GemingaError(
      'InvalidArgument',
      `the stored metadata belongs to cluster ${quote(stored)}, and --cluster is ${quote(name)}`,
    );
  }
  return stored;
}
