import { ManualClock } from '@geminga/runtime/testing';
import type { Change, Snapshot, Table } from '../../src/formats/api.ts';
import { openDelta } from '../../src/formats/delta/index.ts';
import { ParquetWriter } from '../../src/parquet/writer.ts';
import type { Cell, ColumnType, TableSchema } from '../../src/schema.ts';
import type { ObjectStore } from '../../src/stores/api.ts';
import { richSchema } from './contract.ts';
import { DAY, TABLE_ID } from './fixture.ts';

type Row = Record<string, any>;

const ABILITIES = { hasTime: false, hasLocalTimestamp: false, widens: false };
export const [FIRST, EVOLVED] = [richSchema(ABILITIES), richSchema(ABILITIES, true)];
const START_MICROS = BigInt(DAY) * 86_400_000_000n;

export function rowOf(offset: number, isEvolved = false, day = DAY): Row {
  const struct = (x: number) => ({ x, ...(isEvolved && { later: `later ${x}` }) });
  return {
    _offset: BigInt(offset),
    _key: `${'é'.repeat(40)}${offset}`,
    _properties: [['n', String(offset)]],
    _publish_time: START_MICROS + BigInt(offset * 1_000_000 + 999),
    _publish_day: day,
    _raw: Buffer.from([0xff, offset]),
    a_boolean: offset % 2 === 0,
    a_int: -offset - 1,
    a_long: 2n ** 63n - 1n - BigInt(offset),
    a_float: Math.fround(offset + 0.1),
    a_double: offset === 1 ? Infinity : offset / 3,
    a_string: `"😀\n${String(offset).padStart(2, '0')}`,
    a_date: -offset - 1,
    a_timestamp: -1n - BigInt(offset),
    price: BigInt(offset * 100 - 5),
    nested: offset === 2 ? null : struct(offset),
    items: [struct(offset), null],
    byName: [['k', struct(offset)]],
    matrix: [[1n, null], []],
    ...(isEvolved && { later: 'top' }),
  };
}

/** With null for all that the value leaves out, and each struct as `makeStruct` has it. */
function filled(value: any, type: ColumnType, makeStruct: (entries: [string, any][]) => any): any {
  if (value === undefined || value === null) return null;
  const fill = (inner: any, innerType: ColumnType) => filled(inner, innerType, makeStruct);
  if (type.kind === 'list') return value.map((each: any) => fill(each, type.element.type));
  if (type.kind === 'map') return value.map(([key, each]: any) => [key, fill(each, type.value.type)]);
  if (type.kind !== 'struct') return value;
  return makeStruct(type.fields.map((field) => [field.name, fill(value[field.name], field.type)]));
}

/** A table of real Parquet files, and the rows that it should have. */
export class Lake {
  readonly clock = new ManualClock();
  readonly rowsByLabel = new Map<string, Row[]>();
  readonly table: Table;
  schema: TableSchema = FIRST;

  constructor(
    readonly store: ObjectStore,
    readonly isPartitioned = true,
  ) {
    this.table = this.open();
  }

  open(): Table {
    const { store, isPartitioned, clock } = this;
    return openDelta({ store, id: TABLE_ID, namespace: ['public'], name: 't', isPartitioned, clock });
  }

  get rows(): Row[] {
    const type = { kind: 'struct', fields: this.schema.fields } as const;
    return inOrder([...this.rowsByLabel.values()].flat().map((row) => filled(row, type, Object.fromEntries)));
  }

  async commit(
    files: Record<string, Row[]>,
    remove: string[] = [],
    rest: Partial<Change> = {},
  ): Promise<Snapshot> {
    const { schema } = this;
    this.clock.advance(1000);
    const base = await this.table.load();
    const draft = this.table.draft(base);
    const added = [];
    for (const [label, rows] of Object.entries(files)) {
      const writer = new ParquetWriter(schema);
      const cellOf = (value: any, type: ColumnType): Cell =>
        filled(value, type, (all) => all.map(([, cell]) => cell));
      writer.add(
        rows.length,
        schema.fields.map(({ name, type }) => rows.map((row) => cellOf(row[name], type))),
      );
      const { bytes, rowCount, stats } = writer.finish({});
      const day = this.isPartitioned ? rows[0]!._publish_day : undefined;
      const path = draft.pathOf(label, day);
      await this.store.write(path, bytes);
      added.push({ path, label, day, rowCount, byteCount: bytes.length, stats });
      this.rowsByLabel.set(label, rows);
    }
    for (const label of remove) this.rowsByLabel.delete(label);
    const removed = base?.files.filter(({ label }) => remove.includes(label)) ?? [];
    return draft.commit({
      schema,
      state: '{}',
      added,
      removed,
      isRewrite: false,
      keepVersionsMs: 1500,
      ...rest,
    });
  }

  async appendUpTo(version: number): Promise<void> {
    for (let next = ((await this.table.load())?.version ?? 0) + 1; next <= version; next++) {
      await this.commit({ [`more-${next}`]: [rowOf(20 + next, this.schema === EVOLVED)] });
    }
  }
}

export function inOrder(rows: Row[]): Row[] {
  return rows.toSorted((a, b) => Number(a._offset) - Number(b._offset));
}
