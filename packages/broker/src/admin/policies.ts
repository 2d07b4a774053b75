import {
  effectivePolicy,
  parseNamespaceName,
  POLICIES,
  POLICY_NAMES,
  type PolicyOverrides,
} from '@geminga/protocol';
import type { PolicyScope, PolicyValue } from '@geminga/protocol/admin';
import type { Handler } from './api.ts';
import type { AdminCall } from './call.ts';
import { bringIntoForce } from './in-force.ts';
import { checkMayChange, checkPolicies, checkPolicyName, checkTableStays } from './policy-checks.ts';
import { type ReadLayers, resolveScope } from './policy-layers.ts';
import { type Guard, guardReplication, UNGUARDED } from './replication-checks.ts';
import { persistentTopic } from './stored-topics.ts';
import { checkThresholdActs } from './threshold-checks.ts';

export const describePolicies: Handler<'describePolicies'> = (call) => {
  call.cluster('inspect');
  const policies = POLICY_NAMES.map((name) => {
    const { description, levels, schema } = POLICIES[name];
    const defaultValue = effectivePolicy(name, [call.broker.view.defaultPolicies]);
    return { name, description, levels, schema, defaultValue };
  });
  return Promise.resolve({ policies });
};

export const getPolicies: Handler<'getPolicies'> = async (call, request) => {
  const readLayers = resolveScope(call, 'inspect', request);
  const names = request.name === undefined ? POLICY_NAMES : [checkPolicyName(request.name)];
  const layers = await readLayers();
  await Promise.all(layers.map((layer) => layer.inForce()));
  const values = names.map((name): PolicyValue => {
    const layer = layers.find(({ policies }) => policies[name] !== undefined);
    const value = effectivePolicy(name, [call.broker.view.defaultPolicies, layer?.policies]);
    return { name, value, source: layer?.level ?? 'default' };
  });
  return { policies: values.filter(({ source }) => request.effective === true || source === request.level) };
};

export const setPolicy: Handler<'setPolicy'> = async (call, request) => {
  const readLayers = resolveScope(call, 'administer', request);
  const given = await checkPolicies(call, request, { [request.name]: request.value });
  if (given.lakehouse && given.lakehouse.format !== 'none' && request.level === 'topic')
    await checkTableStays(call, persistentTopic(call, 'administer', request.target ?? ''), given.lakehouse);
  const guard = async (layers: readonly PolicyOverrides[]): Promise<Guard> => {
    await checkThresholdActs(call.metadata, request, given, layers);
    return guardPolicies(call, request, given);
  };
  await change(call, readLayers, (policies) => ({ ...policies, ...given }), guard);
  await announce(call, request);
};

export const removePolicy: Handler<'removePolicy'> = async (call, request) => {
  const readLayers = resolveScope(call, 'administer', request);
  const name = checkPolicyName(request.name, request.level);
  checkMayChange(call, name);
  await change(call, readLayers, (policies) =>
    Object.fromEntries(Object.entries(policies).filter(([other]) => other !== name)),
  );
  await announce(call, request);
};

async function change(
  call: AdminCall,
  readLayers: ReadLayers,
  edit: (policies: PolicyOverrides) => PolicyOverrides,
  guard?: (widestFirst: readonly PolicyOverrides[]) => Promise<Guard>,
): Promise<void> {
  for (;;) {
    const layers = await readLayers();
    const [own] = layers;
    const { conditions, operations } =
      (await guard?.(layers.map(({ policies }) => policies).reverse())) ?? UNGUARDED;
    const { applied } = await call.metadata.transact(
      [...own.unchanged, ...conditions],
      [own.put(edit(own.policies)), ...operations],
    );
    if (applied) return;
  }
}

async function guardPolicies(
  call: AdminCall,
  { level, target = '' }: PolicyScope,
  { replication }: PolicyOverrides,
): Promise<Guard> {
  if (!replication?.clusters.some((cluster) => cluster !== call.broker.cluster)) return UNGUARDED;
  const { tenant } =
    level === 'topic' ? persistentTopic(call, 'administer', target) : parseNamespaceName(target);
  return guardReplication(call, tenant, replication);
}

function announce(call: AdminCall, { level, target }: PolicyScope): Promise<void> {
  return bringIntoForce(call, 'getPolicies', getPolicies, { level, target });
}
