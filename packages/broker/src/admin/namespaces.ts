import { type Stored, TRANSACTION_OPERATIONS_MAX } from '@geminga/metadata';
import {
  DEFAULT_BUNDLES,
  evenBoundaries,
  formatHash,
  GemingaError,
  parseNamespaceName,
  parseTopicId,
  rangesOf,
} from '@geminga/protocol';
import { listTopics, topicRecords } from '@geminga/topic';
import { getNamespace as getNamespaceRecord, getTenant } from '../cluster/catalog.ts';
import {
  CLUSTER_ID,
  type NamespaceRecord,
  namespaceRecords,
  tenantRecords,
  topicSpecs,
} from '../cluster/records.ts';
import { brokerRecords, bundleIdOf, ownerRecords } from '../ownership/records.ts';
import { assignBundle } from '../ownership/transfers.ts';
import { quotaRecords } from '../quotas/records.ts';
import type { Handler } from './api.ts';
import { type AdminCall, ignoring, mapFew } from './call.ts';
import { untilServed } from './handover.ts';
import { bringIntoForce } from './in-force.ts';
import { hasAny, Paging } from './paging.ts';
import { getPermissions } from './permissions.ts';
import { checkPolicies } from './policy-checks.ts';
import { guardReplication } from './replication-checks.ts';
import { grantsOf, withPermissions } from './roles.ts';
import { allowsThisCluster } from './tenants.ts';
import { checkThresholdActs } from './threshold-checks.ts';
import { deleteTopic, purgeSchemasIn } from './topic-deletion.ts';

export const createNamespace: Handler<'createNamespace'> = async (call, request) => {
  const { metadata } = call;
  const id = call.namespace('administer', request.namespace);
  const tenantId = parseNamespaceName(id).tenant;
  const boundaries = evenBoundaries(request.bundles ?? DEFAULT_BUNDLES);
  const scope = { level: 'namespace', target: id } as const;
  const policies = await checkPolicies(call, scope, request.policies ?? {});
  const inherited = call.broker.view.cluster.records.get(CLUSTER_ID)?.value.policies;
  await checkThresholdActs(metadata, scope, policies, [inherited, {}]);
  const record = withPermissions<NamespaceRecord>(
    { boundaries, policies },
    grantsOf(request.permissions ?? []),
  );
  for (;;) {
    const tenant = await getTenant(metadata, tenantId);
    if (!allowsThisCluster(call, tenant.value)) {
      throw new GemingaError(
        'NotAllowed',
        `tenant ${tenantId} does not have this cluster among its allowed ones`,
      );
    }
    const found = await namespaceRecords.get(metadata, id);
    if (found) {
      const state = found.value.deleting ? 'is being deleted' : 'exists already';
      throw new GemingaError('AlreadyExists', `namespace ${id} ${state}`);
    }
    const guard = await guardReplication(call, tenantId, policies.replication);
    const { applied } = await metadata.transact(
      [tenantRecords.at(tenantId, tenant.revision), namespaceRecords.at(id, 0), ...guard.conditions],
      // Rewriting the tenant stops a deletion that has just found it empty.
      [tenantRecords.put(tenantId, tenant.value), namespaceRecords.put(id, record), ...guard.operations],
    );
    if (applied) break;
  }
  if (record.permissions)
    await bringIntoForce(call, 'getPermissions', getPermissions, { level: 'namespace', target: id });
};

export const getNamespace: Handler<'getNamespace'> = async (call, request) => {
  const namespace = call.namespace('inspect', request.namespace);
  const { boundaries, policies, deleting } = (await getNamespaceRecord(call.metadata, namespace)).value;
  return {
    namespace,
    boundaries: boundaries.map(formatHash),
    policies,
    deleting: deleting === true,
    cluster: call.broker.cluster,
  };
};

export const listNamespaces: Handler<'listNamespaces'> = async (call, request) => {
  const tenant = call.tenant('inspect', request.tenant);
  const paging = new Paging(request);
  await getTenant(call.metadata, tenant);
  const stored = await paging.read(call.metadata, `${namespaceRecords.prefix}${tenant}/`);
  const { names, nextPageToken } = paging.cut(stored.keys());
  return { namespaces: names.map((name) => `${tenant}/${name}`), nextPageToken };
};

/**
 * Each round takes one step from what is stored, so an interrupted deletion goes on where it stopped. No topic
 * can be created while the mark is on, so a namespace that is empty at the marked revision stays empty.
 */
export const deleteNamespace: Handler<'deleteNamespace'> = async (call, request) => {
  const { metadata } = call;
  const id = call.namespace('administer', request.namespace);
  let namespace: Stored<NamespaceRecord> | undefined = await getNamespaceRecord(metadata, id);
  const { createRevision } = namespace;
  while (namespace?.createRevision === createRevision) {
    const { deleting, ...usable } = namespace.value;
    const unchanged = [namespaceRecords.at(id, namespace.revision)];
    const hasTopics =
      (await hasAny(metadata, `${topicRecords.prefix}${id}/`)) ||
      (await hasAny(metadata, `${topicSpecs.prefix}${id}/`));

    if (hasTopics && !request.force) {
      if (!deleting || (await metadata.transact(unchanged, [namespaceRecords.put(id, usable)])).applied) {
        throw new GemingaError('NotAllowed', `namespace ${id} has topics: delete them first, or use force`);
      }
    } else if (!deleting) {
      await metadata.transact(unchanged, [namespaceRecords.put(id, { ...usable, deleting: true })]);
    } else if (hasTopics) {
      await deleteTopics(call, id, namespace);
    } else {
      await purgeSchemasIn(call, id);
      // The record goes with the last of the keys, so that the leader cannot place a bundle in between.
      const limit = TRANSACTION_OPERATIONS_MAX - 2;
      const { items } = await metadata.list(`${ownerRecords.prefix}${id}/`, { limit });
      const deletions = items.map(({ key }) => ownerRecords.delete(ownerRecords.idOf(key)));
      if (items.length < limit) deletions.push(namespaceRecords.delete(id), quotaRecords.delete(id));
      await metadata.transact(unchanged, deletions);
    }
    namespace = await namespaceRecords.get(metadata, id);
  }
};

async function deleteTopics(call: AdminCall, id: string, namespace: Stored<NamespaceRecord>): Promise<void> {
  const remove = (topic: string): Promise<void> =>
    deleteTopic(call, { topic, force: true }).catch(ignoring('TopicNotFound'));
  await adoptUnowned(call, id, namespace);
  // A partition can go only with its topic.
  const declared = [...(await topicSpecs.list(call.metadata, `${id}/`)).keys()];
  await mapFew(declared, (topicId) => remove(parseTopicId(topicId).full), 4);
  await mapFew(await listTopics(call.metadata, id), ({ full }) => remove(full));
}

/** Only its owner deletes a topic, and the leader finds none for the bundles of a namespace that is going. */
async function adoptUnowned(call: AdminCall, id: string, namespace: Stored<NamespaceRecord>): Promise<void> {
  const { metadata, broker } = call;
  const { id: brokerId = '' } = broker;
  const [self, owners] = await Promise.all([
    brokerRecords.get(metadata, brokerId),
    ownerRecords.list(metadata, `${id}/`),
  ]);
  if (!self) throw new GemingaError('Unavailable', 'this broker is not a member of the cluster just now');
  const unowned = rangesOf(namespace.value.boundaries).filter((range) => !owners.has(bundleIdOf(id, range)));
  await mapFew(unowned, async (range) => {
    const isAdopted = await assignBundle(metadata, bundleIdOf(id, range), namespace, brokerId, self);
    if (isAdopted) await untilServed(call, id, range, 0);
  });
}
