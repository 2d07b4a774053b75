import { isDeepStrictEqual } from 'node:util';
import { POLICY_NAMES, type PolicyOverrides } from '@geminga/protocol';
import type { PolicyScope } from '@geminga/protocol/admin';
import type { Admin, Change } from './admin.ts';
import { stalled, type Verdict } from './reporter.ts';

/** Those that are set at this very level. */
export async function readPolicies(admin: Admin, scope: PolicyScope): Promise<PolicyOverrides> {
  const { policies } = await admin.getPolicies(scope);
  return Object.fromEntries(policies.map(({ name, value }) => [name, value]));
}

/** A broker accepts such a policy. Its ledgers could then never be whole, which would hold up every rollout. */
export async function ensembleFault(
  admin: Admin,
  { persistence }: PolicyOverrides = {},
): Promise<Verdict | undefined> {
  if (!persistence) return undefined;
  const active = (await admin.listBookies()).bookies.filter(({ state }) => state === 'active').length;
  if (persistence.ensemble <= active) return undefined;
  return stalled(
    'TooFewBookies',
    `an ensemble of ${persistence.ensemble} needs as many bookies, and the cluster has ${active}`,
  );
}

/** A policy that this release does not know is left as it is. */
export function planPolicies(
  scope: PolicyScope,
  wanted: PolicyOverrides = {},
  found: PolicyOverrides = {},
): Change[] {
  // A threshold is refused beside an upsert table, so one that is wanted is set once that has been turned off.
  const isLate = (name: string): boolean =>
    name === 'compactionThreshold' && (wanted.compactionThreshold?.bytes ?? 0) > 0;
  const names = POLICY_NAMES.filter((name) => !isDeepStrictEqual(wanted[name], found[name]));
  return [...names.filter((name) => !isLate(name)), ...names.filter(isLate)].map((name) => {
    const value = wanted[name];
    return value === undefined
      ? {
          method: 'removePolicy',
          request: { ...scope, name },
          reason: 'PolicyRemoved',
          message: `removed the ${name} policy`,
        }
      : {
          method: 'setPolicy',
          request: { ...scope, name, value },
          reason: 'PolicySet',
          message: `set the ${name} policy to ${JSON.stringify(value)}`,
        };
  });
}
