import { POLICIES, POLICY_NAMES } from './policies/table.ts';
import type { Policies, PolicyName, PolicyOverrides } from './policies/values.ts';

export type { PolicyDefinition } from './policies/definition.ts';
export { lakehouseSettingsOf, TABLE_FORMATS } from './policies/lakehouse.ts';
export type { LakehousePolicy, LakehouseSettings, TableFormat } from './policies/lakehouse.ts';
export { REPLICATION_CLUSTERS_MAX } from './policies/replication.ts';
export * from './policies/table.ts';
export * from './policies/values.ts';

const DEFAULT_POLICIES = Object.fromEntries(
  POLICY_NAMES.map((name) => [name, POLICIES[name].default]),
) as unknown as Policies;

/** Takes the levels from the widest to the narrowest. */
export function effectivePolicy<Name extends PolicyName>(
  name: Name,
  levels: readonly (PolicyOverrides | undefined)[],
): Policies[Name] {
  const value = levels.findLast((level) => level?.[name] !== undefined)?.[name];
  return value ?? POLICIES[name].default;
}

/** All of them at once. */
export function effectivePolicies(levels: readonly (PolicyOverrides | undefined)[]): Policies {
  return levels.reduce(withOverrides, DEFAULT_POLICIES);
}

/** Returns `wider` itself if the level sets nothing. */
export function withOverrides(wider: Policies, level: PolicyOverrides | undefined): Policies {
  return level && Object.keys(level).length > 0 ? { ...wider, ...level } : wider;
}
