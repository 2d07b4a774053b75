import { type MetadataStore, RecordKind } from '@geminga/metadata';
import { DEFAULT_NAMESPACE, DEFAULT_TENANT, GemingaError, quote, type TopicName } from '@geminga/protocol';

const identities = new RecordKind<{ readonly name: string }>('cluster', 1);
const tenants = new RecordKind<object>('tenants', 1);
const namespaces = new RecordKind<object>('namespaces', 1);
const IDENTITY = 'identity';

/** Names an empty store's cluster and gives it `public/default`. Refuses a store that has another name. */
export async function initialiseCluster(metadata: MetadataStore, name: string): Promise<void> {
  await metadata.transact(
    [identities.at(IDENTITY, 0)],
    [
      identities.put(IDENTITY, { name }),
      tenants.put(DEFAULT_TENANT, {}),
      namespaces.put(`${DEFAULT_TENANT}/${DEFAULT_NAMESPACE}`, {}),
    ],
  );
  const stored = (await identities.get(metadata, IDENTITY))?.value.name ?? name;
  if (stored !== name) {
    throw new GemingaError(
      'InvalidArgument',
      `the stored metadata belongs to cluster ${quote(stored)}, and --cluster is ${quote(name)}`,
    );
  }
}

export async function checkNamespaceExists(metadata: MetadataStore, topic: TopicName): Promise<void> {
  const namespace = `${topic.tenant}/${topic.namespace}`;
  if (!(await namespaces.get(metadata, namespace))) {
    throw new GemingaError('NamespaceNotFound', `namespace ${namespace} does not exist`);
  }
}
