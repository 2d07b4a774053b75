import type { AvroType } from '@geminga/protocol/avro';
import type { Cell, ScalarKind } from '../../schema.ts';
import { decimalCells, logicalTypeOf, type Temporal } from '../avro/meaning.ts';
import type { Budget } from '../budget.ts';
import type { Long } from '../byte-reader.ts';
import { misfit } from '../misfit.ts';
import { checkInt, checkLong, unscaledOfText } from '../numbers.ts';
import type { Shape } from '../shape.ts';
import { isNumber, isObject, rounded, wrongType, type Payload } from './payload.ts';
import { temporalOf } from './times.ts';

export interface Converter {
  readonly shape: Shape;
  /** It is not given null, which fits everywhere. */
  readonly convert: (json: unknown) => Cell;
}

/** Java describes these as records without fields, and writes them as milliseconds. */
const JAVA_DATES = ['java.util.Date', 'java.sql.Date', 'java.sql.Timestamp'];
/** Java describes these as strings, and writes them as numbers. */
const JAVA_NUMBERS: readonly unknown[] = ['java.math.BigDecimal', 'java.math.BigInteger'];
const NOT_FINITE: readonly unknown[] = ['NaN', 'Infinity', '-Infinity'];
const LONE_SURROGATE = /\p{Surrogate}/u;

const scalar = (kind: ScalarKind, convert: Converter['convert']): Converter => ({ shape: { kind }, convert });

/** Undefined for a type that holds others. */
export function scalarConverter(type: AvroType, payload: Payload, budget: Budget): Converter | undefined {
  const temporal = (of: Temporal): Converter => scalar(of.kind, (json) => temporalOf(of, json, payload));
  const textOrDigits = scalar('string', (json) => (isNumber(json) ? payload.digitsOf(json) : textOf(json)));

  const logical = logicalTypeOf(type);
  if (logical?.kind === 'uuid') return scalar('string', textOf);
  if (logical?.kind === 'decimal') {
    const { shape, cellOf } = decimalCells(logical, budget);
    return {
      shape,
      convert(json) {
        if (!isNumber(json) && typeof json !== 'string') throw wrongType('a decimal', json);
        return cellOf(unscaledOfText(isNumber(json) ? payload.exactTextOf(json) : json, logical.scale));
      },
    };
  }
  if (logical) return temporal(logical);

  switch (type.kind) {
    case 'null':
      return scalar('string', (json) => {
        throw wrongType('null', json);
      });
    case 'boolean':
      return scalar('boolean', booleanOf);
    case 'int':
      if (type.attributes['java-class'] === 'java.lang.Character') return scalar('string', textOf);
      return scalar('int', (json) => checkInt(Number(longOf(json, payload))));
    case 'long':
      return scalar('long', (json) => longOf(json, payload));
    case 'float':
      return scalar('float', (json) => realOf(json, Math.fround));
    case 'double':
      return scalar('double', (json) => realOf(json, Number));
    case 'string':
      return JAVA_NUMBERS.includes(type.attributes['java-class']) ? textOrDigits : scalar('string', textOf);
    // Python writes the member's value, of which the definition says nothing.
    case 'enum':
      return scalar('string', (json) => (isNumber(json) ? String(longOf(json, payload)) : textOf(json)));
    case 'bytes':
    case 'fixed':
      return scalar('binary', (json) => bytesOf(json, payload));
    case 'record':
      return JAVA_DATES.includes(type.fullName) ? temporal({ kind: 'timestamp', unit: 'millis' }) : undefined;
    default:
      return undefined;
  }
}

export function textOf(json: unknown): string {
  if (typeof json !== 'string') throw wrongType('a string', json);
  if (LONE_SURROGATE.test(json)) throw misfit('its text is not Unicode');
  return json;
}

function booleanOf(json: unknown): boolean {
  if (typeof json !== 'boolean') throw wrongType('a boolean', json);
  return json;
}

function longOf(json: unknown, payload: Payload): Long {
  if (!isNumber(json)) throw wrongType('an integer', json);
  // The sum makes 0 of -0.
  if (typeof json === 'number' && Number.isSafeInteger(json)) return json + 0;
  return checkLong(unscaledOfText(payload.digitsOf(json), 0));
}

function realOf(json: unknown, round: (value: number) => number): number {
  if (!isNumber(json)) {
    if (NOT_FINITE.includes(json)) return Number(json);
    throw wrongType('a number', json);
  }
  const value = round(rounded(json));
  if (!Number.isFinite(value)) throw misfit('a number is too large for its type');
  return value;
}

/** Java and Go write base64, Python writes the bytes as text, and JavaScript writes a Buffer as a list. */
function bytesOf(json: unknown, payload: Payload): Buffer {
  if (typeof json === 'string') {
    if (payload.isFromPython) return Buffer.from(textOf(json));
    const bytes = Buffer.from(json, 'base64');
    return bytes.toString('base64') === json ? bytes : Buffer.from(textOf(json));
  }
  const list = isObject(json) && json.type === 'Buffer' ? json.data : json;
  if (Array.isArray(list) && list.every(isByte)) return Buffer.from(list);
  throw wrongType('bytes', json);
}

function isByte(json: unknown): json is number {
  return typeof json === 'number' && (json & 0xff) === json;
}
