import { BASE64_PREFIX, expected, misfit } from '@geminga/client/schema/internal';

/* Takes back what `toJsonValue` has made of scalars that JSON lacks. Anything else is left for the encoder to refuse. */

const DIGIT = '[A-Za-z0-9+/]';
const BYTES = new RegExp(`^${BASE64_PREFIX}(?:${DIGIT}{4})*(?:${DIGIT}{2}(?:==)?|${DIGIT}{3}=?)?$`);
const TIME = /^((?:\d{4}|[+-]\d{6})-\d\d-\d\d)(?:T\d\d:\d\d(?::\d\d(?:\.\d{1,3}0*)?)?(?:Z|[+-]\d\d:\d\d))?$/;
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

export function doubleFrom(json: unknown): unknown {
  return typeof json === 'bigint' || NOT_FINITE.includes(json) ? Number(json) : json;
}

/** A number that would become infinite is given back as text, which no float takes. */
export function floatFrom(json: unknown): unknown {
  const double = doubleFrom(json);
  const overflows = Number.isFinite(double) && !Number.isFinite(Math.fround(double as number));
  return overflows ? String(double) : double;
}

/** `Date` by itself would read "order 1", the 30th of February, and a time without a zone in the broker's. */
export function dateFrom(json: unknown): Date {
  if (Number.isInteger(json)) return new Date(json as number);
  const [time, day = ''] = (typeof json === 'string' ? TIME.exec(json) : null) ?? [];
  if (time !== undefined && new Date(day).getUTCDate() === Number(day.slice(-2))) return new Date(time);
  throw misfit(expected('whole milliseconds since 1970, or a time such as "2024-05-01T12:00:00Z"', json));
}
