import { quote } from '@geminga/protocol';
import type { Temporal } from '../avro/meaning.ts';
import type { Long } from '../byte-reader.ts';
import { misfit } from '../misfit.ts';
import { checkLong, unscaledOfText } from '../numbers.ts';
import { checkDate, SECONDS_PER_DAY, timeOfDay, timestamp, timestampOfSeconds } from '../times.ts';
import { isNumber, wrongType, type Digits, type Payload } from './payload.ts';

const TIME = String.raw`(\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?`;
const ISO_TIME = new RegExp(`^${TIME}$`);
const ISO_DATE_TIME = new RegExp(
  String.raw`^(\d{4})-(\d\d)-(\d\d)(?:[Tt ]${TIME}(?:[Zz]|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?)?)?$`,
);
const JACKSON_SECONDS = /^-?\d+\.\d{9}$/;

/** Year, month, day, hour, minute, second and nanosecond. Those at the end may be left out. */
type Parts = readonly number[];
const EPOCH: Parts = [1970, 1, 1];

/** Reads a count of the type's unit, ISO 8601 text, or what Jackson makes of the `java.time` classes. */
export function temporalOf(type: Temporal, json: unknown, payload: Payload): Long {
  if (isNumber(json)) return ofNumber(type, json, payload);
  if (typeof json === 'string') return ofText(type, json);
  const [min, max] = type.kind === 'time' ? [2, 4] : [3, 7];
  if (Array.isArray(json) && json.length >= min && json.length <= max && json.every(isPart)) {
    return ofParts(type, type.kind === 'time' ? [...EPOCH, ...json] : json, 0);
  }
  throw wrongType(`a ${type.kind}`, json);
}

function isPart(json: unknown): json is number {
  return typeof json === 'number' && Number.isInteger(json) && json >= 0 && json < 1e9;
}

function ofNumber(type: Temporal, json: number | Digits, payload: Payload): Long {
  if (typeof json === 'number' && Number.isSafeInteger(json) && !payload.mayHideSeconds) {
    return ofCount(type, json + 0);
  }
  const digits = payload.digitsOf(json);
  if (type.kind !== 'timestamp' || !JACKSON_SECONDS.test(digits)) {
    return ofCount(type, checkLong(unscaledOfText(digits, 0)));
  }
  return timestamp(unscaledOfText(digits, 9), 'nanos');
}

function ofCount(type: Temporal, count: Long): Long {
  if (type.kind === 'date') return checkDate(count);
  return type.kind === 'time' ? timeOfDay(count, type.unit) : timestamp(count, type.unit);
}

function ofText(type: Temporal, text: string): Long {
  const match = (type.kind === 'time' ? ISO_TIME : ISO_DATE_TIME).exec(text);
  if (!match) throw misfit(`${quote(text)} is not a ${type.kind} in ISO 8601`);
  const groups: (string | undefined)[] = [
    ...(type.kind === 'time' ? EPOCH.map(String) : []),
    ...match.slice(1),
  ];
  const [fraction = '', sign, hours = '0', minutes = '0'] = groups.slice(6);
  const parts = [...groups.slice(0, 6), fraction.padEnd(9, '0')].map((part) => Number(part ?? 0));
  return ofParts(type, parts, (sign === '-' ? -60 : 60) * (60 * Number(hours) + Number(minutes)));
}

/** Only an instant is moved by the offset: the other kinds are what the writer's clock showed. */
function ofParts(type: Temporal, parts: Parts, offsetSeconds: number): Long {
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0, nanos = 0] = parts;
  const date = new Date(0);
  const days = date.setUTCFullYear(year, month - 1, day) / (1000 * SECONDS_PER_DAY);
  const exists = date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  if (!exists || hour > 23 || minute > 59 || second > 59) throw misfit(`a ${type.kind} does not exist`);
  if (type.kind === 'date') return checkDate(days);
  const seconds = days * SECONDS_PER_DAY + 3600 * hour + 60 * minute + second;
  return timestampOfSeconds(type.kind === 'timestamp' ? seconds - offsetSeconds : seconds, nanos);
}
