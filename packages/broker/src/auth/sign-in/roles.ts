import { faultInName } from '@geminga/protocol';
import { unauthenticated } from './authenticator.ts';

export const SERVICE_ACCOUNT_PREFIX = 'system:serviceaccount:';

/** `source` starts the sentence of a refusal. */
export function roleFrom(source: string, value: unknown): string {
  if (typeof value !== 'string') throw unauthenticated(`${source} is not a role`);
  const fault = faultInName('role', value);
  if (fault !== undefined) throw unauthenticated(`${source} is not a role: it ${fault}`);
  return value;
}

/** For names that somebody else chooses, who must not be able to pass for a pod. */
export function foreignRoleFrom(source: string, value: unknown): string {
  const role = roleFrom(source, value);
  if (!role.startsWith(SERVICE_ACCOUNT_PREFIX)) return role;
  throw unauthenticated(`${source} may not name a Kubernetes service account`);
}
