import { BASE64_PREFIX } from '@geminga/client/schema/internal';

/* Takes back what `toJsonValue` has made of scalars that JSON lacks. Anything else is left for the encoder to refuse. */

const BYTES = new RegExp(`^${BASE64_PREFIX}[A-Za-z0-9+/]*={0,2}$`);
const NOT_FINITE: readonly unknown[] = ['NaN', 'Infinity', '-Infinity'];

export function bytesFrom(json: unknown): unknown {
  return typeof json === 'string' && BYTES.test(json)
    ? Buffer.from(json.slice(BASE64_PREFIX.length), 'base64')
    : json;
}

export function bigintFrom(json: unknown): unknown {
  const isWhole = typeof json === 'string' ? /^-?\d{1,20}$/.test(json) : Number.isSafeInteger(json);
  return isWhole ? BigInt(json as string | number) : json;
}

export function floatFrom(json: unknown): unknown {
  return typeof json === 'bigint' || NOT_FINITE.includes(json) ? Number(json) : json;
}
