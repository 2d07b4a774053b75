import { GemingaError } from '@geminga/protocol';

const SILENCE_MS_DEFAULT = 10_000;

/** How long a server may be silent before its request fails. */
export function silenceMsIn(env: NodeJS.ProcessEnv): number {
  const text = env.GEMINGA_STORE_TIMEOUT_MS;
  if (!text) return SILENCE_MS_DEFAULT;
  if (!/^[1-9]\d{0,7}$/.test(text)) {
    throw new GemingaError('InvalidArgument', `GEMINGA_STORE_TIMEOUT_MS must be milliseconds, not "${text}"`);
  }
  return Number(text);
}

export function pathStyleIn(env: NodeJS.ProcessEnv): boolean | undefined {
  const text = env.GEMINGA_S3_PATH_STYLE;
  if (!text) return undefined;
  if (text === 'true' || text === 'false') return text === 'true';
  throw new GemingaError('InvalidArgument', `GEMINGA_S3_PATH_STYLE must be true or false, not "${text}"`);
}

/** Without a slash at its end. The error does not repeat it, since it may hold a password. */
export function urlIn(env: NodeJS.ProcessEnv, name: string, defaultScheme?: string): string | undefined {
  const text = env[name];
  if (!text) return undefined;
  const url = defaultScheme && !text.includes('://') ? `${defaultScheme}://${text}` : text;
  if (!/^https?:\/\/[^@?#]+$/.test(url) || !URL.canParse(url)) {
    throw new GemingaError(
      'InvalidArgument',
      `${name} must be an http:// or https:// URL with no user or query`,
    );
  }
  return url.replace(/\/+$/, '');
}
