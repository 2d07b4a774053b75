import { Closer, type ReloadContext, type Service } from '@geminga/runtime';
import { type Authenticator, unauthenticated } from './authenticator.ts';
import { identifyCertificate } from './certificates.ts';
import { issuerAt } from './jwks.ts';
import { publicKeysIn, secretKeysIn, type TokenKey } from './keys.ts';
import type { Passwords } from './passwords.ts';
import { type KubernetesOptions, openServiceAccounts } from './service-accounts.ts';
import { openSettingFile } from './setting-file.ts';
import { issuerInFile, type TokenIssuer } from './token-issuers.ts';
import { Tokens } from './tokens.ts';

export interface SignInOptions {
  readonly tokenSecretFile?: string | undefined;
  readonly tokenPublicKeyFile?: string | undefined;
  readonly tokenJwksUrl?: string | undefined;
  /** These three hold for the tokens of the three above. */
  readonly tokenIssuer?: string | undefined;
  readonly tokenAudience?: string | undefined;
  readonly tokenRoleClaim?: string | undefined;
  readonly kubernetes?: KubernetesOptions | undefined;
  readonly passwordFile?: string | undefined;
  /** The listeners ask for client certificates, and verify them. */
  readonly takesCertificates?: boolean | undefined;
  readonly anonymousRole?: string | undefined;
}

/** Every way to sign in that is configured, as one. */
export function openAuthenticator(
  options: SignInOptions,
  context: ReloadContext,
): Promise<Authenticator & Service> {
  const { passwordFile, takesCertificates, anonymousRole } = options;
  return Closer.assemble(async (parts) => {
    const issuers = await openIssuers(options, context, parts);
    const tokens = issuers.length > 0 ? new Tokens(issuers, context.clock) : undefined;
    const passwords =
      passwordFile === undefined ? undefined : parts.add(await openPasswords(passwordFile, context));
    const ways = [
      tokens && 'a token',
      passwords && 'a password',
      takesCertificates && 'a client certificate',
    ];
    const advice = `sign in with ${ways.filter(Boolean).join(' or ')}`;
    return {
      schemes: [...(tokens ? (['Bearer'] as const) : []), ...(passwords ? (['Basic'] as const) : [])],
      identify({ secret, certificate }, host) {
        if (secret?.kind === 'token' && tokens) return tokens.identify(secret.token);
        if (secret?.kind === 'password' && passwords)
          return passwords.identify(secret.user, secret.password, host);
        if (secret) throw unauthenticated(`this server takes no ${secret.kind}s: ${advice}`);
        if (certificate && takesCertificates) return identifyCertificate(certificate, context.clock);
        if (anonymousRole !== undefined) return { role: anonymousRole, expiresAt: Infinity };
        throw unauthenticated(`no credentials were given: ${advice}`);
      },
      close: () => parts.close(),
    };
  });
}

/** Files come first, so that their tokens never wait for a key server. */
async function openIssuers(
  options: SignInOptions,
  context: ReloadContext,
  parts: Closer,
): Promise<TokenIssuer[]> {
  const { tokenJwksUrl, kubernetes } = options;
  const rules = {
    issuer: options.tokenIssuer,
    audience: options.tokenAudience,
    roleClaim: options.tokenRoleClaim ?? 'sub',
  };
  const issuers: TokenIssuer[] = [];
  const add = (issuer: TokenIssuer): void => void issuers.push(parts.add(issuer));
  const addFile = async (
    setting: string,
    path: string | undefined,
    parse: (bytes: Buffer) => TokenKey[],
  ): Promise<void> => {
    if (path !== undefined)
      add(issuerInFile(await openSettingFile(setting, path, parse, context), rules, context.clock));
  };
  await addFile('token-secret-file', options.tokenSecretFile, secretKeysIn);
  await addFile('token-public-key-file', options.tokenPublicKeyFile, publicKeysIn);
  if (kubernetes) add(await openServiceAccounts(kubernetes, context));
  if (tokenJwksUrl !== undefined) add(issuerAt(tokenJwksUrl, rules, context));
  return issuers;
}

/** It loads a native module. */
async function openPasswords(path: string, context: ReloadContext): Promise<Passwords> {
  const { Passwords } = await import('./passwords.ts');
  return Passwords.open(path, context);
}
