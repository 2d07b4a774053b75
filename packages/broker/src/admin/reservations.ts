import { checkName, GemingaError } from '@geminga/protocol';
import { entryIn } from '../auth/grants.ts';
import { getNamespace } from '../cluster/catalog.ts';
import { namespaceRecords } from '../cluster/records.ts';
import type { Handler } from './api.ts';
import type { AdminCall } from './call.ts';
import { bringIntoForce } from './in-force.ts';
import { getPermissions } from './permissions.ts';

/** Of all subscriptions together. They are kept in a record that every broker has in memory. */
const RESERVED_ROLES_MAX = 1000;

export const reserveSubscription: Handler<'reserveSubscription'> = async (call, request) => {
  const id = call.namespace('administer', request.namespace);
  if (request.roles.length === 0) throw new GemingaError('InvalidArgument', 'name at least one role');
  for (const role of request.roles) checkName('role', role);
  await change(call, id, request.subscription, () => [...new Set(request.roles)]);
};

export const releaseSubscription: Handler<'releaseSubscription'> = async (call, request) => {
  const id = call.namespace('administer', request.namespace);
  checkName('role', request.role);
  await change(call, id, request.subscription, (roles) => roles.filter((role) => role !== request.role));
};

async function change(
  call: AdminCall,
  id: string,
  subscription: string,
  edit: (roles: readonly string[]) => string[],
): Promise<void> {
  const { metadata } = call;
  checkName('subscription', subscription);
  for (;;) {
    const { value, revision } = await getNamespace(metadata, id);
    const edited = {
      ...value.reservations,
      [subscription]: edit(entryIn(value.reservations, subscription) ?? []),
    };
    const kept = Object.entries(edited).filter(([, roles]) => roles.length > 0);
    if (kept.flatMap(([, roles]) => roles).length > RESERVED_ROLES_MAX) {
      throw new GemingaError(
        'InvalidArgument',
        `the subscriptions of a namespace are reserved for at most ${RESERVED_ROLES_MAX} roles in all`,
      );
    }
    const reservations = kept.length > 0 ? Object.fromEntries(kept) : undefined;
    const write = namespaceRecords.put(id, { ...value, reservations });
    if ((await metadata.transact([namespaceRecords.at(id, revision)], [write])).applied) break;
  }
  await bringIntoForce(call, 'getPermissions', getPermissions, { level: 'namespace', target: id });
}
