import { checkName } from '@geminga/protocol';
import { SignJWT } from 'jose';
import type { TokenKey } from './keys.ts';

export { privateKeyIn, secretKeysIn, type TokenKey } from './keys.ts';

export interface TokenContents {
  readonly role: string;
  /** A claim that names the role as well as `sub` does. */
  readonly roleClaim?: string | undefined;
  readonly issuer?: string | undefined;
  readonly audience?: string | undefined;
  /** Milliseconds since the epoch. Without it, the token lasts as long as its key. */
  readonly expiresAt?: number | undefined;
}

export function createToken({ key, algorithms }: TokenKey, contents: TokenContents): Promise<string> {
  const { role, roleClaim = 'sub', issuer, audience, expiresAt } = contents;
  checkName('role', role);
  const token = new SignJWT({ sub: role, [roleClaim]: role }).setProtectedHeader({ alg: algorithms[0] });
  if (issuer !== undefined) token.setIssuer(issuer);
  if (audience !== undefined) token.setAudience(audience);
  if (expiresAt !== undefined) token.setExpirationTime(Math.ceil(expiresAt / 1000));
  return token.sign(key);
}
