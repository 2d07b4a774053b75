import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describeWith } from '../../../../e2e/support/tools.ts';
import { allFields, type ColumnType, type Field } from '../../src/schema.ts';
import {
  columnsOf,
  field,
  LEAF_TYPES,
  list,
  map,
  oneColumn,
  type Sample,
  samples,
  samplesOf,
  struct,
  write,
} from './tables.ts';

const sampleOf = (fields: Field[]) => fc.sample(samplesOf(fields, 12), { seed: 4, numRuns: 1 })[0]!;
const flatFields = LEAF_TYPES.map((type) => field(type));
const flat: Sample = {
  fields: flatFields,
  groups: fc.sample(samplesOf(flatFields), { seed: 5, numRuns: 4 }).flatMap(({ groups }) => groups),
};
const all: Sample[] = [
  flat,
  sampleOf(
    LEAF_TYPES.flatMap((type) => [list(type), map(type), struct(field(type))]).map((type) => field(type)),
  ),
  ...fc.sample(samples, { seed: 6, numRuns: 20 }),
  oneColumn(
    list('string'),
    Array.from({ length: 300 }, (_, at) => [`${at}`.repeat(2000), null]),
  ),
  oneColumn('string', ['same', 'same'], [null, null]),
  oneColumn('int'),
];

let directory: string;
const pathOf = (sample: Sample) => join(directory, `${all.indexOf(sample)}.parquet`);
beforeAll(() => {
  directory = mkdtempSync(join(tmpdir(), 'geminga-parquet-'));
  for (const sample of all) writeFileSync(pathOf(sample), write(sample).bytes);
});
afterAll(() => rmSync(directory, { recursive: true }));

/** A cell in a form that JSON keeps exactly. */
function spelled(type: ColumnType, cell: any): unknown {
  if (cell === null || type.kind === 'boolean') return cell;
  if (type.kind === 'struct') return type.fields.map((each, at) => spelled(each.type, cell[at]));
  if (type.kind === 'list') return cell.map((item: any) => spelled(type.element.type, item));
  if (type.kind === 'map') return cell.map(([key, value]: any) => [key, spelled(type.value.type, value)]);
  if (type.kind === 'binary') return Buffer.from(cell).toString('hex');
  if ((type.kind !== 'float' && type.kind !== 'double') || Number.isNaN(cell)) return String(cell);
  return Buffer.from(Float64Array.of(cell).buffer).reverse().toString('hex');
}

function spelledColumns(fields: readonly Field[], rows: any[]) {
  return columnsOf(fields, rows).map((cells, at) => cells.map((cell) => spelled(fields[at]!.type, cell)));
}

describeWith('table-readers', 'PyArrow', (python) => {
  let seen: any[];
  beforeAll(() => {
    const script = fileURLToPath(new URL('describe_parquet.py', import.meta.url));
    seen = JSON.parse(execFileSync(python, [script, ...all.map(pathOf)], { maxBuffer: 2 ** 26 }).toString());
  });

  test('reads every cell, and accepts the checksums', () => {
    all.forEach(({ fields, groups }, at) =>
      expect(seen[at].columns).toEqual(spelledColumns(fields, groups.flat())),
    );
  });

  test('finds ids at every depth, and the types that Iceberg prescribes', () => {
    all.forEach(({ fields }, at) => {
      expect(seen[at].fields.map(([id]: any) => id)).toEqual([...allFields(fields)].map(({ id }) => id));
    });
    expect(
      seen[0].fields.map(([, name]: any, at: number) => `${name}: ${seen[0].physicalTypes[at]}`),
    ).toEqual([
      'bool: BOOLEAN',
      'int32: INT32',
      'int64: INT64',
      'float: FLOAT',
      'double: DOUBLE',
      'string: BYTE_ARRAY',
      'binary: BYTE_ARRAY',
      'date32[day]: INT32',
      'time64[us]: INT64',
      'timestamp[us, tz=UTC]: INT64',
      'timestamp[us]: INT64',
      'decimal128(1, 0): INT32',
      'decimal128(9, 4): INT32',
      'decimal128(10, 5): INT64',
      'decimal128(18, 9): INT64',
      'decimal128(19, 9): FIXED_LEN_BYTE_ARRAY 9',
      'decimal128(26, 13): FIXED_LEN_BYTE_ARRAY 11',
      'decimal128(38, 19): FIXED_LEN_BYTE_ARRAY 16',
    ]);
  });

  test("finds each row group's statistics", () => {
    const expected = flat.groups.map((rows) =>
      write({ ...flat, groups: [rows] }).stats.map(({ valueCount, nullCount, bounds }, at) => ({
        valueCount,
        nullCount,
        bounds: bounds
          ? [bounds.lower, bounds.upper].map((bound) => spelled(flatFields[at]!.type, bound))
          : null,
      })),
    );
    expect(seen[0].statistics).toEqual(expected);
  });
});

describe('DuckDB', () => {
  let instance: DuckDBInstance;
  let connection: DuckDBConnection;
  beforeAll(async () => {
    instance = await DuckDBInstance.create(':memory:', {
      threads: '1',
      autoinstall_known_extensions: 'false',
    });
    connection = await instance.connect();
  });
  afterAll(() => {
    connection.closeSync();
    instance.closeSync();
  });

  async function query(sql: string, sample: Sample) {
    return (await connection.runAndReadAll(sql, [pathOf(sample)])).getRows();
  }

  function cellOf(value: any): unknown {
    if (value === null || typeof value !== 'object') return value;
    if (value.items) return value.items.map(cellOf);
    if (Array.isArray(value.entries))
      return value.entries.map((entry: any) => [entry.key, cellOf(entry.value)]);
    if (value.entries) return Object.values(value.entries).map(cellOf);
    return value.bytes ?? value.days ?? value.micros ?? value.value;
  }

  test('reads every cell', async () => {
    for (const sample of all) {
      const rows = (await query('select * from read_parquet($1)', sample)).map((row) => row.map(cellOf));
      expect(spelledColumns(sample.fields, rows)).toEqual(
        spelledColumns(sample.fields, sample.groups.flat()),
      );
    }
  });

  test('loses no row to the statistics', async () => {
    await query('create table copied as select * from read_parquet($1)', flat);
    for (const { name } of flatFields) {
      for (const extreme of ['min', 'max']) {
        const sought = await connection.runAndReadAll(`select ${extreme}(${name}) from copied`);
        const count = async (table: string) => {
          const sql = `select count(*) from ${table} where ${name} = $1`;
          return (await connection.runAndReadAll(sql, sought.getRows()[0], sought.columnTypes())).getRows();
        };
        expect([name, await count(`'${pathOf(flat)}'`)]).toEqual([name, await count('copied')]);
      }
    }
  });
});
