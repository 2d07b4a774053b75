import { GemingaError } from '@geminga/protocol';
import type { Admin } from '../admin.ts';
import { ensembleFault, readPolicies } from '../policy-plan.ts';
import type { Declaration } from '../resources/index.ts';
import { type FoundTopic, type Plan, planNamespace, planTenant, planTopic } from './plan.ts';
import { fullNameOf } from './standing.ts';

/** Reads what the cluster has of a declaration, and plans from that. */
export async function planAgainst(admin: Admin, resource: Declaration): Promise<Plan> {
  const plan = await planChanges(admin, resource);
  if ('state' in plan || plan.length === 0 || resource.kind === 'Tenant') return plan;
  return (await ensembleFault(admin, resource.spec.policies)) ?? plan;
}

async function planChanges(admin: Admin, resource: Declaration): Promise<Plan> {
  const name = fullNameOf(resource);
  switch (resource.kind) {
    case 'Tenant':
      return planTenant(resource, await admin.getTenant({ tenant: name }).catch(ifAbsent));
    case 'Namespace':
      return planNamespace(resource, await admin.getNamespace({ namespace: name }).catch(ifAbsent));
    case 'Topic':
      return planTopic(resource, await readTopic(admin, name).catch(ifAbsent));
  }
}

export async function deleteDeclared(admin: Admin, resource: Declaration): Promise<unknown> {
  const name = fullNameOf(resource);
  switch (resource.kind) {
    case 'Tenant':
      return admin.deleteTenant({ tenant: name }).catch(ifAbsent);
    case 'Namespace':
      return admin.deleteNamespace({ namespace: name, force: true }).catch(ifAbsent);
    case 'Topic':
      // Clients that were forced off would come back and create it anew.
      return admin.deleteTopic({ topic: name }).catch(ifAbsent);
  }
}

export function isAbsence(error: unknown): boolean {
  return (
    error instanceof GemingaError && ['NotFound', 'NamespaceNotFound', 'TopicNotFound'].includes(error.code)
  );
}

async function readTopic(admin: Admin, topic: string): Promise<FoundTopic> {
  const summary = await admin.getTopic({ topic });
  return { ...summary, policies: await readPolicies(admin, { level: 'topic', target: topic }) };
}

function ifAbsent(error: unknown): undefined {
  if (!isAbsence(error)) throw error;
  return undefined;
}
