import { GemingaError } from './errors.ts';

/** A list has the shape of its items. A field whose name ends in `?` may be absent, and others may be there too. */
export type JsonShape =
  'count' | 'number' | 'text' | readonly [JsonShape] | { readonly [field: string]: JsonShape };

export function hasShape(value: unknown, shape: JsonShape): boolean {
  if (shape === 'count') return Number.isSafeInteger(value) && (value as number) >= 0;
  if (shape === 'number') return Number.isFinite(value);
  if (shape === 'text') return typeof value === 'string';
  if (Array.isArray(shape))
    return Array.isArray(value) && value.every((item) => hasShape(item, shape[0] as JsonShape));
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return false;
  for (const [field, inner] of Object.entries<JsonShape>(shape)) {
    const isOptional = field.endsWith('?');
    const member = (value as Record<string, unknown>)[isOptional ? field.slice(0, -1) : field];
    if (!(isOptional && member === undefined) && !hasShape(member, inner)) return false;
  }
  return true;
}

/** For JSON of our own. What is not as we write it is damage, and is reported here and not where it is used. */
export function parseStored(what: string, text: string, shape: JsonShape): unknown {
  let cause: unknown;
  try {
    const value: unknown = JSON.parse(text);
    if (hasShape(value, shape)) return value;
  } catch (error) {
    cause = error;
  }
  throw new GemingaError('DataDamaged', `${what} is not the JSON that Geminga writes`, { cause });
}
