import { isLoopback } from '@geminga/runtime';
import { file, type SettingTable, type SettingType, type SettingValues } from '@geminga/runtime/settings';
import { roleName } from './name-settings.ts';
import type { CLIENT_CA_SETTINGS } from './tls-settings.ts';

function words(placeholder: string): SettingType<string> {
  return {
    placeholder,
    expected: '1 to 255 printable characters',
    parse: (text) => (/^[^\p{Cc}\p{Cs}]{1,255}$/u.test(text.trim()) ? text.trim() : undefined),
  };
}

const jwksUrl: SettingType<string> = {
  placeholder: 'url',
  expected: 'an https:// URL, or an http:// one on loopback',
  parse(text) {
    const url = URL.parse(text);
    // The usual complaint would repeat the text, and with it the password.
    if (url?.host ? url.username || url.password : text.includes('@'))
      throw new Error('--token-jwks-url must hold no user or password');
    const isLocal = url?.protocol === 'http:' && isLoopback(url.hostname.replace(/^\[|\]$/g, ''));
    return url?.protocol === 'https:' || isLocal ? url.href : undefined;
  },
};

export const SIGN_IN_SETTINGS = {
  'token-secret-file': {
    type: file,
    description: 'Takes tokens that are signed with the secret in this file',
  },
  'token-public-key-file': {
    type: file,
    description: 'Takes tokens that a public key in this file verifies',
  },
  'token-jwks-url': {
    type: jwksUrl,
    description: 'Takes tokens that a key at this URL verifies; needs --token-audience',
  },
  'token-issuer': { type: words('issuer'), description: 'The issuer that those tokens must name' },
  'token-audience': { type: words('name'), description: 'The audience that those tokens must name' },
  'token-role-claim': { type: words('name'), description: 'The claim that holds the role; by default sub' },
  'kubernetes-audience': {
    type: words('name'),
    description: "Takes pods' service-account tokens that are for this audience",
  },
  'password-file': { type: file, description: 'Takes the users and passwords of this htpasswd file' },
  'anonymous-role': { type: roleName, description: 'The role of callers that give no credentials' },
} as const satisfies SettingTable;

export type SignInSettings = SettingValues<typeof SIGN_IN_SETTINGS & typeof CLIENT_CA_SETTINGS>;

type Name = keyof SignInSettings;

const TOKEN_WAYS: readonly Name[] = ['token-secret-file', 'token-public-key-file', 'token-jwks-url'];
const WAYS: readonly Name[] = [...TOKEN_WAYS, 'kubernetes-audience', 'password-file', 'tls-client-ca-file'];

/** Settings that mean nothing without one of some others. */
const NEEDS: readonly (readonly [Name, readonly Name[]])[] = [
  ['token-issuer', TOKEN_WAYS],
  ['token-audience', TOKEN_WAYS],
  ['token-role-claim', TOKEN_WAYS],
  // Or a token that the provider made for any other service would do.
  ['token-jwks-url', ['token-audience']],
  ['anonymous-role', WAYS],
];

export function hasWayToSignIn(settings: Partial<SignInSettings>): boolean {
  return WAYS.some((name) => settings[name] !== undefined);
}

export function checkSignInSettings(settings: SignInSettings): void {
  for (const [name, others] of NEEDS) {
    if (settings[name] === undefined || others.some((other) => settings[other] !== undefined)) continue;
    const flags = others.map((other) => `--${other}`).join(', ');
    throw new Error(`--${name} needs ${others.length > 1 ? 'one of ' : ''}${flags}`);
  }
}
