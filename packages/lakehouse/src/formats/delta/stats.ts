import type { Cell, ColumnStats, ColumnType, Field, TableSchema } from '../../schema.ts';
import { SYSTEM, SYSTEM_SCHEMA } from '../../system-columns.ts';
import type { NewFile } from '../api.ts';

/** Statistics are in every checkpoint, so 32 columns have them, as is usual: these, and the messages' first. */
const FILTERED_SYSTEM_IDS = new Set(
  [
    SYSTEM.partition,
    SYSTEM.offset,
    SYSTEM.key,
    SYSTEM.publishTime,
    SYSTEM.eventTime,
    SYSTEM.producer,
    SYSTEM.schemaVersion,
    SYSTEM.undecoded,
  ].map(({ id }) => id),
);
const SYSTEM_IDS = new Set(SYSTEM_SCHEMA.fields.map(({ id }) => id));

/** How many columns, from the first, an engine must look at. Each field of a struct counts. */
export const INDEXED_COLUMN_COUNT = SYSTEM_IDS.size + 32 - FILTERED_SYSTEM_IDS.size;

const FIRST_MS = Date.parse('0001-01-01T00:00:00.000Z');
const LAST_MS = Date.parse('9999-12-31T23:59:59.999Z');
const DAY_MS = 86_400_000;

type Side = 'lower' | 'upper';

/** The `stats` of a file's `add`. It is put together as text, since longs and decimals do not fit a number. */
export function encodeStats(schema: TableSchema, file: NewFile): string {
  const indexed = columnsOf(schema.fields).slice(0, INDEXED_COLUMN_COUNT);
  const ids = new Set(
    indexed.map(({ id }) => id).filter((id) => FILTERED_SYSTEM_IDS.has(id) || !SYSTEM_IDS.has(id)),
  );
  const byId = new Map(
    file.stats.filter(({ fieldId }) => ids.has(fieldId)).map((each) => [each.fieldId, each]),
  );

  function section(
    fields: readonly Field[],
    textOf: (stats: ColumnStats, type: ColumnType) => string | undefined,
  ): string {
    const members = fields.flatMap(({ id, name, type }) => {
      const stats = byId.get(id);
      const text = type.kind === 'struct' ? section(type.fields, textOf) : stats && textOf(stats, type);
      return text === undefined || text === '{}' ? [] : `${JSON.stringify(name)}:${text}`;
    });
    return `{${members.join(',')}}`;
  }

  const [lower, upper] = (['lower', 'upper'] as const).map((side) =>
    section(schema.fields, ({ bounds }, type) => bounds && boundText(type, bounds[side], side)),
  );
  const nulls = section(schema.fields, ({ nullCount }) => String(nullCount));
  return `{"numRecords":${file.rowCount},"minValues":${lower},"maxValues":${upper},"nullCount":${nulls}}`;
}

function columnsOf(fields: readonly Field[]): Field[] {
  return fields.flatMap((field) => (field.type.kind === 'struct' ? columnsOf(field.type.fields) : field));
}

/** Undefined where Delta has no way to write it. An engine then reads the file. */
function boundText(type: ColumnType, value: Cell, side: Side): string | undefined {
  switch (type.kind) {
    case 'int':
    case 'long':
      return (value as number | bigint).toString();
    case 'float':
    case 'double':
      if (!Number.isFinite(value)) return undefined;
      return Object.is(value, -0) ? '-0.0' : (value as number).toExponential();
    case 'decimal':
      return decimalText(value as bigint, type.scale);
    case 'string':
      return JSON.stringify(value);
    case 'date':
      return timeText((value as number) * DAY_MS)?.replace(/T.*Z/, '');
    case 'timestamp':
      return timeText(outwardMs(value as bigint, side));
    default:
      return undefined;
  }
}

function decimalText(unscaled: bigint, scale: number): string {
  if (unscaled < 0n) return `-${decimalText(-unscaled, scale)}`;
  const digits = unscaled.toString().padStart(scale + 1, '0');
  return scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

/** Delta's bounds are in milliseconds. Not every engine allows for an upper one that was cut short. */
function outwardMs(micros: bigint, side: Side): number {
  const [ms, rest] = [Number(micros / 1000n), micros % 1000n];
  return side === 'lower' ? ms - Number(rest < 0n) : ms + Number(rest > 0n);
}

function timeText(ms: number): string | undefined {
  return ms >= FIRST_MS && ms <= LAST_MS ? JSON.stringify(new Date(ms)) : undefined;
}
