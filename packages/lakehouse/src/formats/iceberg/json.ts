import { isInteger, isSafeNumber, parse, stringify } from 'lossless-json';

/** Integers beyond 2^53, as other engines' snapshot ids are, become bigints. Throws if it is not JSON. */
export function parseJson(text: string): unknown {
  // The exact parser is several times slower, and no number of ours has this many digits.
  if (!/[:,[]\s*-?\d{16}/.test(text)) return JSON.parse(text);
  return parse(text, null, (digits) =>
    isInteger(digits) && !isSafeNumber(digits) ? BigInt(digits) : Number(digits),
  );
}

export function toJson(value: object): string {
  try {
    return JSON.stringify(value);
  } catch {
    // It holds a bigint.
    return stringify(value) ?? '';
  }
}

/** Undefined for whatever is not a JSON object. */
export function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value = parseJson(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
