import type { Long } from './byte-reader.ts';
import { misfit } from './misfit.ts';
import { toLong } from './numbers.ts';

export type TimeUnit = 'millis' | 'micros' | 'nanos';

export const SECONDS_PER_DAY = 86_400;
const MICROS_PER_DAY = SECONDS_PER_DAY * 1e6;

/* Engines read the years 1 to 9999, and some fail a whole query on a value outside them. */
const FIRST_DAY = -719_162;
const END_DAY = 2_932_897;
const FIRST_MICROS = BigInt(FIRST_DAY) * BigInt(MICROS_PER_DAY);
const END_MICROS = BigInt(END_DAY) * BigInt(MICROS_PER_DAY);

export function checkDate(days: Long): number {
  if (days < FIRST_DAY || days >= END_DAY) throw misfit('a date is outside the years 1 to 9999');
  return Number(days);
}

export function timeOfDay(count: Long, unit: TimeUnit): number {
  const micros = toMicros(count, unit);
  if (micros < 0 || micros >= MICROS_PER_DAY) throw misfit('a time is outside the day');
  return Number(micros);
}

export function timestamp(count: Long, unit: TimeUnit): Long {
  const micros = toMicros(count, unit);
  // Safe integers reach from the year 1684 to 2255.
  if (typeof micros === 'number' || (micros >= FIRST_MICROS && micros < END_MICROS)) return micros;
  throw misfit('a timestamp is outside the years 1 to 9999');
}

export function timestampOfSeconds(seconds: Long, nanos: number): Long {
  if (nanos < 0 || nanos >= 1e9) throw misfit(`a timestamp has ${nanos} nanoseconds`);
  const micros = Math.floor(nanos / 1000);
  if (typeof seconds === 'number' && Math.abs(seconds) < 9e9) return seconds * 1e6 + micros;
  return timestamp(toLong(BigInt(seconds) * 1_000_000n + BigInt(micros)), 'micros');
}

/** Nanoseconds are rounded down. */
function toMicros(count: Long, unit: TimeUnit): Long {
  if (unit === 'micros') return count;
  if (unit === 'millis') {
    return typeof count === 'number' && Math.abs(count) < 9e12 ? count * 1000 : toLong(BigInt(count) * 1000n);
  }
  if (typeof count === 'bigint') return toLong((count < 0n ? count - 999n : count) / 1000n);
  const rest = count % 1000;
  return (count - rest) / 1000 - (rest < 0 ? 1 : 0);
}

/** In ISO 8601, without a zone. */
export function timestampText(micros: Long): string {
  const fraction = ((BigInt(micros) % 1_000_000n) + 1_000_000n) % 1_000_000n;
  const second = new Date(Number((BigInt(micros) - fraction) / 1000n));
  return `${second.toISOString().slice(0, 19)}.${String(fraction).padStart(6, '0')}`;
}
