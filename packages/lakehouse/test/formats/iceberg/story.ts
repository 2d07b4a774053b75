import type { ManualClock } from '@geminga/runtime/testing';
import type { Change, Draft, NewFile, Table } from '../../../src/formats/api.ts';
import { ParquetWriter } from '../../../src/parquet/writer.ts';
import type { Cell, ColumnType, Field, TableSchema } from '../../../src/schema.ts';
import type { ObjectStore } from '../../../src/stores/api.ts';
import { SYSTEM_SCHEMA } from '../../../src/system-columns.ts';
import type { ReadRequest, ReadResult } from '../../support/readers.ts';
import { pathsIn } from '../../support/stores.ts';

const DAY_US = 86_400_000_000n;
const KEEP_MS = 60_000;
const dayOf = (date: string) => Date.parse(date) / 86_400_000;

/** The label of each file, its day, and the numbers of its rows. */
const FILES: Record<string, readonly [string, number[]]> = {
  first: ['0001-01-01', [1, 2]],
  eve: ['1969-12-31', [3]],
  a: ['2026-12-31', [10, 11]],
  b: ['2026-12-31', [12, 13]],
  ab: ['2026-12-31', [10, 11, 12, 13]],
  wide: ['2027-01-01', [20, 21]],
  cut: ['2027-01-01', [21]],
  last: ['9999-12-31', [30]],
  ...Object.fromEntries([40, 41, 42, 43, 44, 45, 46, 47, 48].map((n) => [`n${n}`, ['2027-01-02', [n]]])),
};
/** Rows from here on are of the evolved schema. */
const FIRST_EVOLVED = 20;

function schemaOf(isEvolved: boolean): TableSchema {
  const field = (id: number, name: string, type: ColumnType): Field => ({ id, name, type });
  const later = (id: number) => (isEvolved ? [field(id, 'later', { kind: 'string' })] : []);
  const struct = (id: number): ColumnType => ({
    kind: 'struct',
    fields: [field(id, 'x', { kind: 'int' }), ...later(id + 100)],
  });
  const fields = [
    field(22, 'count', { kind: isEvolved ? 'long' : 'int' }),
    field(23, 'ratio', { kind: isEvolved ? 'double' : 'float' }),
    field(24, 'price', { kind: 'decimal', precision: isEvolved ? 30 : 9, scale: 2 }),
    { ...field(25, 'full_name', { kind: 'string' }), source: 'full-name' },
    field(26, 'is_first', { kind: 'boolean' }),
    field(27, 'seen', { kind: 'local_timestamp' }),
    field(28, 'nested', struct(29)),
    field(30, 'items', { kind: 'list', element: field(31, 'element', struct(32)) }),
  ];
  return { fields: [...SYSTEM_SCHEMA.fields, ...fields, ...later(200)] };
}

/** As a reader gives it. */
function rowOf(n: number, day: number, isEvolved: boolean): Record<string, unknown> {
  const isNew = n >= FIRST_EVOLVED;
  const later = isEvolved ? { later: isNew ? `later ${n}` : null } : {};
  return {
    ...Object.fromEntries(SYSTEM_SCHEMA.fields.map(({ name }) => [name, null])),
    _offset: BigInt(n),
    _properties: [['n', String(n)]],
    _publish_time: BigInt(day) * DAY_US + BigInt(n),
    _publish_day: day,
    _raw: Buffer.of(n, 255),
    count: isEvolved ? BigInt(n) + (isNew ? 2n ** 40n : 0n) : n,
    ratio: n / 4,
    price: BigInt(n) * (isNew ? 10n ** 20n : -128n),
    full_name: `é${String(n).padStart(2, '0')}`,
    is_first: n === 1,
    seen: BigInt(n) * DAY_US,
    nested: { x: n, ...later },
    items: [{ x: -n, ...later }, null],
    ...later,
  };
}

function cellOf(value: any): Cell {
  if (value === null || typeof value !== 'object' || Buffer.isBuffer(value)) return value;
  return Object.values(value).map(cellOf);
}

export interface Stage {
  readonly table: Table;
  readonly store: ObjectStore;
  readonly clock: ManualClock;
  readonly isPartitioned: boolean;
  read(filter?: ReadRequest['filter']): Promise<ReadResult>;
}

/** A table's life, in which a reader that is not ours must see just the right rows after each kind of change. */
export async function tellStory(stage: Stage): Promise<void> {
  const { table, store, clock, isPartitioned } = stage;
  let isEvolved = false;
  const rowsOf = (label: string) => FILES[label]![1].map((n) => rowOf(n, dayOf(FILES[label]![0]), isEvolved));

  async function write(draft: Draft, label: string): Promise<NewFile> {
    const [schema, rows] = [schemaOf(isEvolved), rowsOf(label)];
    const writer = new ParquetWriter(schema);
    writer.add(
      rows.length,
      schema.fields.map(({ name }) => rows.map((row) => cellOf(row[name]))),
    );
    const { bytes, rowCount, stats } = writer.finish({});
    const day = isPartitioned ? dayOf(FILES[label]![0]) : undefined;
    const path = draft.pathOf(label, day);
    await store.write(path, bytes);
    return { path, label, day, rowCount, byteCount: bytes.length, stats };
  }

  async function commit(add: string[], remove: string[] = [], rest: Partial<Change> = {}): Promise<void> {
    clock.advance(1000);
    const base = await table.load();
    const draft = table.draft(base);
    await draft.commit({
      schema: schemaOf(isEvolved),
      state: JSON.stringify({ add }),
      added: await Promise.all(add.map((label) => write(draft, label))),
      removed: base?.files.filter(({ label }) => remove.includes(label)) ?? [],
      isRewrite: false,
      keepVersionsMs: KEEP_MS,
      ...rest,
    });
  }

  /** The reader opens just these files, and returns all their rows. */
  async function expectFiles(labels: string[], filter?: ReadRequest['filter']): Promise<void> {
    const { rows, fileCount } = await stage.read(filter);
    const inOrder = (some: Record<string, any>[]) =>
      some.toSorted((a, b) => Number(a._offset) - Number(b._offset));
    expect({ filter, fileCount, rows: inOrder(rows) }).toEqual({
      filter,
      fileCount: labels.length,
      rows: inOrder(labels.flatMap(rowsOf)),
    });
  }

  await commit([]);
  await expectFiles([]);
  await commit(['first', 'eve', 'a']);
  await commit(['b']);
  await expectFiles(['first', 'eve', 'a', 'b']);

  isEvolved = true;
  await commit(['wide', 'last']);
  await expectFiles(['first', 'eve', 'a', 'b', 'wide', 'last']);
  await expectFiles(['first'], [['_publish_time', '<', '0001-01-02T00:00:00+00:00']]);
  await expectFiles(['last'], [['_publish_time', '>=', '9999-12-31T00:00:00+00:00']]);
  await expectFiles(['eve'], [['_publish_day', '=', '1969-12-31']]);
  await expectFiles(['b', 'wide', 'last'], [['count', '>', 11]]);

  await commit(['ab'], ['a', 'b'], { isRewrite: true });
  await commit(['cut'], ['wide']);
  await commit([], ['eve']);
  await expectFiles(['first', 'ab', 'cut', 'last']);

  // Enough for manifests to be merged, so that statistics have been copied.
  const small = Object.keys(FILES).filter((label) => label.startsWith('n'));
  for (const label of small) await commit([label]);
  clock.advance(2 * KEEP_MS);
  await commit([]);
  await table.sweep();
  expect(await pathsIn(store, 'data/')).toHaveLength(4 + small.length);
  await expectFiles(['first', 'ab', 'cut', 'last', ...small]);
  await expectFiles(['n42'], [['_offset', '=', 42]]);
  await expectFiles(['first'], [['ratio', '<', 1.5]]);
  await expectFiles(['first', 'ab'], [['price', '<=', '-1.28']]);
  await expectFiles(['cut'], [['full_name', '=', 'é21']]);
  await expectFiles(['last'], [['nested.x', '=', 30]]);
  await expectFiles(['first'], [['seen', '<', '1970-01-04T00:00:00']]);
}
