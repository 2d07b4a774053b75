import { checkName, GemingaError, quote } from '@geminga/protocol';
import type { AdminRequest } from '@geminga/protocol/admin';
import { getTenant as getTenantRecord } from '../cluster/catalog.ts';
import { namespaceRecords, type TenantRecord, tenantRecords } from '../cluster/records.ts';
import { quotaRecords } from '../quotas/records.ts';
import type { Handler } from './api.ts';
import type { AdminCall } from './call.ts';
import { checkClusterIsKnown } from './clusters.ts';
import { bringIntoForce, mirrored } from './in-force.ts';
import { hasAny, Paging } from './paging.ts';
import { checkNoPolicyNeeds } from './replication-checks.ts';

const ROLES_MAX = 100;

/* Changing a tenant is the cluster's business: its own administrators could otherwise appoint anyone. */

export const createTenant: Handler<'createTenant'> = async (call, request) => {
  call.cluster('administer');
  const tenant = call.tenant('administer', request.tenant);
  const { applied } = await call.metadata.transact(
    [tenantRecords.at(tenant, 0)],
    [tenantRecords.put(tenant, await checkedRecord(call, request))],
  );
  if (!applied) throw new GemingaError('AlreadyExists', `tenant ${tenant} exists already`);
  await bringIntoForce(call, 'getTenant', getTenant, { tenant });
};

export const getTenant: Handler<'getTenant'> = async (call, request) => {
  const tenant = call.tenant('inspect', request.tenant);
  const stored = await getTenantRecord(call.metadata, tenant);
  await mirrored(call, call.broker.view.tenants, tenant, stored);
  const { adminRoles, allowedClusters } = stored.value;
  return { tenant, adminRoles, allowedClusters };
};

export const listTenants: Handler<'listTenants'> = async (call, request) => {
  call.cluster('inspect');
  const paging = new Paging(request);
  const { names, nextPageToken } = paging.cut(
    (await paging.read(call.metadata, tenantRecords.prefix)).keys(),
  );
  return { tenants: names, nextPageToken };
};

export const updateTenant: Handler<'updateTenant'> = async (call, request) => {
  call.cluster('administer');
  const tenant = call.tenant('administer', request.tenant);
  const record = await checkedRecord(call, request);
  for (;;) {
    const { revision } = await getTenantRecord(call.metadata, tenant);
    if (!allowsThisCluster(call, record) && (await hasNamespaces(call, tenant))) {
      throw new GemingaError(
        'NotAllowed',
        `tenant ${tenant} has namespaces here, so ${quote(call.broker.cluster)} must stay among its clusters`,
      );
    }
    const unused = await checkNoPolicyNeeds(call, (cluster) => !allows(record, cluster), {
      tenant,
      consequence: "it must stay among the tenant's clusters",
    });
    const { applied } = await call.metadata.transact(
      [tenantRecords.at(tenant, revision), unused],
      [tenantRecords.put(tenant, record)],
    );
    if (applied) return bringIntoForce(call, 'getTenant', getTenant, { tenant });
  }
};

export const deleteTenant: Handler<'deleteTenant'> = async (call, request) => {
  call.cluster('administer');
  const tenant = call.tenant('administer', request.tenant);
  for (;;) {
    // Creating a namespace rewrites its tenant, so this revision vouches for there being none.
    const { revision } = await getTenantRecord(call.metadata, tenant);
    if (await hasNamespaces(call, tenant)) {
      throw new GemingaError('NotAllowed', `tenant ${tenant} has namespaces: delete them first`);
    }
    const { applied } = await call.metadata.transact(
      [tenantRecords.at(tenant, revision)],
      [tenantRecords.delete(tenant), quotaRecords.delete(tenant)],
    );
    if (applied) return;
  }
};

export function allowsThisCluster({ broker }: AdminCall, tenant: TenantRecord): boolean {
  return allows(tenant, broker.cluster);
}

function allows({ allowedClusters }: TenantRecord, cluster: string): boolean {
  return allowedClusters.length === 0 || allowedClusters.includes(cluster);
}

async function checkedRecord(call: AdminCall, request: AdminRequest<'createTenant'>): Promise<TenantRecord> {
  const adminRoles = [...new Set(request.adminRoles)];
  const allowedClusters = [...new Set(request.allowedClusters)];
  if (adminRoles.length > ROLES_MAX) {
    throw new GemingaError('InvalidArgument', `a tenant has at most ${ROLES_MAX} admin roles`);
  }
  for (const role of adminRoles) checkName('role', role);
  for (const cluster of allowedClusters) await checkClusterIsKnown(call, cluster);
  return { adminRoles, allowedClusters };
}

function hasNamespaces({ metadata }: AdminCall, tenant: string): Promise<boolean> {
  return hasAny(metadata, `${namespaceRecords.prefix}${tenant}/`);
}
