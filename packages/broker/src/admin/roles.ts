import { checkName, GemingaError, quote } from '@geminga/protocol';
import type { Permission } from '@geminga/protocol/admin';
import type { Grant, Grants } from '../auth/grants.ts';

/** They are kept in a record that every broker has in memory. */
const GRANTED_ROLES_MAX = 1000;
const GRANTED_SUBSCRIPTIONS_MAX = 1000;
const ACTIONS = ['produce', 'consume', 'replicate', 'functions', 'sources', 'sinks', 'packages'];

/** Checks them. Of several for one role, the last counts. Undefined if there is none. */
export function grantsOf(permissions: readonly Permission[]): Grants | undefined {
  const grants = new Map(permissions.map((permission) => [permission.role, checkedGrant(permission)]));
  if (grants.size > GRANTED_ROLES_MAX) {
    throw new GemingaError(
      'InvalidArgument',
      `at most ${GRANTED_ROLES_MAX} roles have permissions at a level`,
    );
  }
  if (
    [...grants.values()].flatMap(({ subscriptions = [] }) => subscriptions).length > GRANTED_SUBSCRIPTIONS_MAX
  ) {
    throw new GemingaError(
      'InvalidArgument',
      `the permissions at a level name at most ${GRANTED_SUBSCRIPTIONS_MAX} subscriptions in all`,
    );
  }
  return grants.size > 0 ? Object.fromEntries(grants) : undefined;
}

export function withPermissions<Item extends { readonly permissions?: Grants }>(
  record: Item,
  permissions: Grants | undefined,
): Item {
  // What is undefined is not stored.
  return { ...record, permissions };
}

function checkedGrant({ role, actions, topic, subscriptions = [] }: Permission): Grant {
  checkName('role', role);
  const unknown = actions.find((action) => !ACTIONS.includes(action));
  if (unknown !== undefined) {
    throw new GemingaError(
      'InvalidArgument',
      `the action ${quote(unknown)} is not one of ${ACTIONS.join(', ')}`,
    );
  }
  if (actions.length === 0) {
    throw new GemingaError('InvalidArgument', `the role ${quote(role)} needs at least one action`);
  }
  if (topic !== undefined) {
    throw new GemingaError('InvalidArgument', `grant permissions on ${quote(topic)} once that topic exists`);
  }
  for (const subscription of subscriptions) checkName('subscription', subscription);
  if (subscriptions.length > 0 && !actions.includes('consume')) {
    throw new GemingaError(
      'InvalidArgument',
      `the role ${quote(role)} has subscriptions, which need the action consume`,
    );
  }
  return {
    actions: ACTIONS.filter((action) => actions.includes(action)),
    ...(subscriptions.length > 0 && { subscriptions: [...new Set(subscriptions)] }),
  };
}
