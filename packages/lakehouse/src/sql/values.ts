import type { DuckDBType, DuckDBValue, DuckDBValueConverter } from '@duckdb/node-api';
import type { DuckDBModule } from './engine.ts';

const FLOAT_DIGITS_MAX = 9;
const MICROSECOND_DIGITS = 6;

/** A finite number, with all its digits, in a form that JSON allows. */
export class Numeral {
  constructor(readonly text: string) {}
}

/** A cell of a result. Times, and numbers that are not finite, are text. */
export type Value = null | boolean | string | Numeral | Uint8Array | readonly Value[] | Members;

/** A struct or a map. */
export class Members {
  constructor(readonly entries: readonly (readonly [key: Value, value: Value])[]) {}
}

export function converterOf(duckdb: DuckDBModule): DuckDBValueConverter<Value> {
  const { DuckDBTypeId: Id } = duckdb;

  function convert(value: DuckDBValue, type: DuckDBType | undefined): Value {
    if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
    if (typeof value === 'number') {
      if (!Number.isFinite(value)) return String(value);
      return new Numeral(String(type?.typeId === Id.FLOAT ? shortestFloat(value) : value));
    }
    if (typeof value === 'bigint' || value instanceof duckdb.DuckDBDecimalValue)
      return new Numeral(String(value));
    if (value instanceof duckdb.DuckDBBlobValue) return value.bytes;
    if (value instanceof duckdb.DuckDBVariantValue) return convert(value.value, value.type);
    if (value instanceof duckdb.DuckDBUnionValue) return convert(value.value, undefined);
    return nested(value, type) ?? textOf(value);
  }

  function nested(value: DuckDBValue, type: DuckDBType | undefined): Value | undefined {
    const valueType = type && 'valueType' in type ? type.valueType : undefined;
    if (value instanceof duckdb.DuckDBListValue || value instanceof duckdb.DuckDBArrayValue)
      return value.items.map((item) => convert(item, valueType));
    if (value instanceof duckdb.DuckDBTupleValue) return value.items.map((item) => convert(item, undefined));
    if (value instanceof duckdb.DuckDBMapValue) {
      const keyType = type?.typeId === Id.MAP ? type.keyType : undefined;
      return new Members(value.entries.map((at) => [convert(at.key, keyType), convert(at.value, valueType)]));
    }
    if (value instanceof duckdb.DuckDBStructValue) {
      const struct = type?.typeId === Id.STRUCT ? type : undefined;
      const names = struct?.entryNames ?? Object.keys(value.entries);
      return new Members(
        names.map((name, at) => [name, convert(value.entries[name] ?? null, struct?.entryTypes[at])]),
      );
    }
    return undefined;
  }

  function textOf(value: DuckDBValue): string {
    if (value instanceof duckdb.DuckDBTimestampTZValue) return iso(duckdb.timestampValue(value.micros), 'Z');
    if (value instanceof duckdb.DuckDBTimestampTZNanosecondsValue)
      return iso(duckdb.timestampNanosValue(value.nanos), 'Z');
    return iso(value, '');
  }

  return convert;
}

/** Only a date with a time is changed. Its fraction has a fixed length, so that such texts sort by time. */
function iso(value: DuckDBValue, zone: string): string {
  const text = String(value);
  const [, day, time = '', fraction = ''] = /^(\d+-\d\d-\d\d) ([\d:]+)\.?(\d*)$/.exec(text) ?? [];
  return day === undefined ? text : `${day}T${time}.${fraction.padEnd(MICROSECOND_DIGITS, '0')}${zone}`;
}

/** A float's 0.1 is a double's 0.10000000149011612. */
function shortestFloat(value: number): number {
  for (let digits = 1; digits < FLOAT_DIGITS_MAX; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return rounded;
  }
  return Number(value.toPrecision(FLOAT_DIGITS_MAX));
}
