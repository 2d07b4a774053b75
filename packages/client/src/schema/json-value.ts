import { isUint8Array } from 'node:util/types';

export const BASE64_PREFIX = 'base64:';

export function base64(bytes: Uint8Array): string {
  return `${BASE64_PREFIX}${Buffer.from(bytes).toString('base64')}`;
}

/** A decoded value in JSON's types. What a JSON number cannot hold exactly becomes a string. */
export function toJsonValue(value: unknown): unknown {
  if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)))
    return String(value);
  if (isUint8Array(value)) return base64(value);
  if (Array.isArray(value)) return value.map(toJsonValue);
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, toJsonValue(member)]));
}
