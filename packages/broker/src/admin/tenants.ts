import { GemingaError, quote } from '@geminga/protocol';
import type { AdminRequest } from '@geminga/protocol/admin';
import { getTenant as getTenantRecord } from '../cluster/catalog.ts';
import { namespaceRecords, type TenantRecord, tenantRecords } from '../cluster/records.ts';
import type { Handler } from './api.ts';
import type { AdminCall } from './call.ts';
import { checkClusterIsKnown } from './clusters.ts';
import { hasAny, Paging } from './paging.ts';

const ROLES_MAX = 100;
const ROLE = /^[^\p{Cc}\p{Cs}]{1,255}$/u;

/* Changing a tenant is the cluster's business: its own administrators could otherwise appoint anyone. */

export const createTenant: Handler<'createTenant'> = async (call, request) => {
  call.cluster('administer');
  const tenant = call.tenant('administer', request.tenant);
  const { applied } = await call.metadata.transact(
    [tenantRecords.at(tenant, 0)],
    [tenantRecords.put(tenant, checkedRecord(call, request))],
  );
  if (!applied) throw new GemingaError('AlreadyExists', `tenant ${tenant} exists already`);
};

export const getTenant: Handler<'getTenant'> = async (call, request) => {
  const tenant = call.tenant('inspect', request.tenant);
  const { adminRoles, allowedClusters } = (await getTenantRecord(call.metadata, tenant)).value;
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
  const record = checkedRecord(call, request);
  for (;;) {
    const { revision } = await getTenantRecord(call.metadata, tenant);
    const { applied } = await call.metadata.transact(
      [tenantRecords.at(tenant, revision)],
      [tenantRecords.put(tenant, record)],
    );
    if (applied) return;
  }
};

export const deleteTenant: Handler<'deleteTenant'> = async (call, request) => {
  call.cluster('administer');
  const tenant = call.tenant('administer', request.tenant);
  for (;;) {
    // Creating a namespace rewrites its tenant, so this revision vouches for there being none.
    const { revision } = await getTenantRecord(call.metadata, tenant);
    if (await hasAny(call.metadata, `${namespaceRecords.prefix}${tenant}/`)) {
      throw new GemingaError('NotAllowed', `tenant ${tenant} has namespaces: delete them first`);
    }
    const { applied } = await call.metadata.transact(
      [tenantRecords.at(tenant, revision)],
      [tenantRecords.delete(tenant)],
    );
    if (applied) return;
  }
};

function checkedRecord(call: AdminCall, request: AdminRequest<'createTenant'>): TenantRecord {
  const adminRoles = [...new Set(request.adminRoles)];
  const allowedClusters = [...new Set(request.allowedClusters)];
  if (adminRoles.length > ROLES_MAX) {
    throw new GemingaError('InvalidArgument', `a tenant has at most ${ROLES_MAX} admin roles`);
  }
  const faulty = adminRoles.find((role) => !ROLE.test(role));
  if (faulty !== undefined) {
    throw new GemingaError(
      'InvalidArgument',
      `the role ${quote(faulty)} is not 1 to 255 printable characters`,
    );
  }
  for (const cluster of allowedClusters) checkClusterIsKnown(call, cluster);
  return { adminRoles, allowedClusters };
}
