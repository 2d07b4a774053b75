import type { Condition, Operation } from '@geminga/metadata';
import { checkName, GemingaError, parseTopicId, partitionOf, quote, type TopicName } from '@geminga/protocol';
import type { Permission, PermissionScope } from '@geminga/protocol/admin';
import { topicRecords } from '@geminga/topic';
import type { Grants, Reservations } from '../auth/grants.ts';
import { getNamespace } from '../cluster/catalog.ts';
import { namespaceIdOf, namespaceRecords, topicIdOf, topicSpecs } from '../cluster/records.ts';
import type { Handler } from './api.ts';
import type { AdminAction, AdminCall } from './call.ts';
import { bringIntoForce, mirrored } from './in-force.ts';
import { noSuchTopic } from './partitions.ts';
import { grantsOf, withPermissions } from './roles.ts';

interface Scope {
  readonly namespaceId: string;
  readonly topic: TopicName | undefined;
}

/** What a namespace or a topic grants, and how to replace that. */
interface Grantor {
  readonly grants: Grants | undefined;
  readonly unchanged: readonly Condition[];
  put(grants: Grants | undefined): Operation;
  inForce(): Promise<unknown>;
}

export const getPermissions: Handler<'getPermissions'> = async (call, request) => {
  const { namespaceId, topic } = resolveScope(call, 'inspect', request);
  const ofNamespace = await namespaceGrantor(call, namespaceId);
  const ofTopic = topic && (await topicGrantor(call, topic));
  await Promise.all([ofNamespace.inForce(), ofTopic?.inForce()]);
  const specs = request.withTopics && !topic ? await topicSpecs.list(call.metadata, `${namespaceId}/`) : [];
  return {
    permissions: [
      ...listed(ofNamespace.grants),
      ...listed(ofTopic?.grants, topic),
      ...[...specs].flatMap(([id, { value }]) => listed(value.permissions, parseTopicId(id))),
    ],
    reservations: Object.entries(ofNamespace.reservations).map(([subscription, roles]) => ({
      subscription,
      roles,
    })),
  };
};

export const grantPermission: Handler<'grantPermission'> = async (call, request) => {
  const { role, actions, subscriptions } = request;
  await change(call, resolveScope(call, 'administer', request), (others) => [
    ...others,
    { role, actions, subscriptions },
  ]);
};

export const revokePermission: Handler<'revokePermission'> = async (call, { role, ...scope }) => {
  const resolved = resolveScope(call, 'administer', scope);
  checkName('role', role);
  await change(call, resolved, (all) => all.filter((each) => each.role !== role));
};

async function change(
  call: AdminCall,
  { namespaceId, topic }: Scope,
  edit: (permissions: Permission[]) => Permission[],
): Promise<void> {
  for (;;) {
    const grantor = await (topic ? topicGrantor(call, topic) : namespaceGrantor(call, namespaceId));
    const write = grantor.put(grantsOf(edit(listed(grantor.grants))));
    if ((await call.metadata.transact(grantor.unchanged, [write])).applied) break;
  }
  const scope: PermissionScope = topic
    ? { level: 'topic', target: topic.full }
    : { level: 'namespace', target: namespaceId };
  await bringIntoForce(call, 'getPermissions', getPermissions, scope);
}

function resolveScope(call: AdminCall, action: AdminAction, { level, target }: PermissionScope): Scope {
  switch (level) {
    case 'namespace':
      return { namespaceId: call.namespace(action, target), topic: undefined };
    case 'topic': {
      const named = call.topic(action, target);
      const topic = partitionOf(named)?.parent ?? named;
      if (topic !== named && action === 'administer') {
        throw new GemingaError(
          'NotAllowed',
          `a partition has the permissions of its topic: name ${topic.full}`,
        );
      }
      return { namespaceId: namespaceIdOf(topic), topic };
    }
    default:
      throw new GemingaError('InvalidArgument', `the level ${quote(level)} is not namespace or topic`);
  }
}

async function namespaceGrantor(
  call: AdminCall,
  id: string,
): Promise<Grantor & { reservations: Reservations }> {
  const namespace = await getNamespace(call.metadata, id);
  const { value, revision } = namespace;
  return {
    grants: value.permissions,
    reservations: value.reservations ?? {},
    unchanged: [namespaceRecords.at(id, revision)],
    put: (grants) => namespaceRecords.put(id, withPermissions(value, grants)),
    inForce: () => mirrored(call, call.broker.view.namespaces, id, namespace),
  };
}

async function topicGrantor(call: AdminCall, topic: TopicName): Promise<Grantor> {
  const { metadata } = call;
  const id = topicIdOf(topic);
  const [spec, stored] = await Promise.all([topicSpecs.get(metadata, id), topicRecords.get(metadata, id)]);
  if (!spec?.value.partitions && !stored) throw await noSuchTopic(metadata, topic);
  const value = spec?.value ?? { partitions: 0, policies: {} };
  const saysNothingElse = value.partitions === 0 && Object.keys(value.policies).length === 0;
  return {
    grants: value.permissions,
    unchanged: [
      topicSpecs.at(id, spec?.revision ?? 0),
      // Or a permission could outlive a topic that is being deleted.
      { key: topicRecords.prefix + id, createRevision: stored?.createRevision ?? 0 },
    ],
    put: (grants) =>
      saysNothingElse && !grants ? topicSpecs.delete(id) : topicSpecs.put(id, withPermissions(value, grants)),
    inForce: () => mirrored(call, call.broker.view.topicSpecs, id, spec),
  };
}

function listed(grants: Grants = {}, topic?: TopicName): Permission[] {
  return Object.entries(grants).map(([role, grant]) => ({ role, ...grant, topic: topic?.full }));
}
