import { ManualClock } from '@geminga/runtime/testing';
import type { Change, NewFile, Table } from '../../../src/formats/api.ts';
import { ABILITIES } from '../../../src/formats/hudi/avro-schema.ts';
import { openHudi } from '../../../src/formats/hudi/index.ts';
import { ParquetWriter } from '../../../src/parquet/writer.ts';
import type { Cell, ColumnType, Field, TableSchema } from '../../../src/schema.ts';
import type { ObjectStore } from '../../../src/stores/api.ts';
import { richSchema } from '../contract.ts';
import { DAY, HOUR_MS, TABLE_ID } from '../fixture.ts';

export type Row = Record<string, unknown>;

/** A row, with the schema and the day that it was first written with. */
interface Seed {
  readonly offset: number;
  readonly schema: TableSchema;
  readonly day: number;
}

const FIRST = richSchema(ABILITIES);
const EVOLVED = richSchema(ABILITIES, true);

/** Takes a table through all that can happen to one, and says at each stage what an engine has to find in it. */
export async function tellStory(
  store: ObjectStore,
  isPartitioned: boolean,
  check: (stage: string, rows: Row[]) => Promise<void>,
): Promise<void> {
  const clock = new ManualClock();
  const open = () =>
    openHudi({ store, id: TABLE_ID, namespace: ['public', 'default'], name: 't', isPartitioned, clock });
  const live = new Map<string, Seed[]>();
  let schema = FIRST;
  let nextOffset = 0;
  const fresh = (day = DAY): Seed[] => [0, 1, 2].map(() => ({ offset: nextOffset++, schema, day }));

  async function prepare(table: Table, add: Record<string, Seed[]>, remove: string[] = []) {
    const base = await table.load();
    const draft = table.draft(base);
    const files = Object.entries(add).map(([label, seeds]) => {
      const day = isPartitioned ? seeds[0]!.day : undefined;
      const { bytes, ...counts } = parquetOf(schema, seeds);
      const file: NewFile = {
        path: draft.pathOf(label, day),
        label,
        day,
        byteCount: bytes.length,
        ...counts,
      };
      return { file, bytes };
    });
    const write = () => Promise.all(files.map(({ file, bytes }) => store.write(file.path, bytes)));
    const commit = async (rest?: Partial<Change>) => {
      await write();
      const added = files.map(({ file }) => file);
      const removed = base?.files.filter(({ label }) => remove.includes(label)) ?? [];
      await draft.commit({
        schema,
        state: '{}',
        added,
        removed,
        isRewrite: false,
        keepVersionsMs: HOUR_MS,
        ...rest,
      });
      for (const label of remove) live.delete(label);
      for (const [label, seeds] of Object.entries(add)) live.set(label, seeds);
    };
    return { draft, write, commit };
  }
  const commit = async (
    table: Table,
    add: Record<string, Seed[]>,
    remove?: string[],
    rest?: Partial<Change>,
  ) => {
    await (await prepare(table, add, remove)).commit(rest);
    clock.advance(1000);
  };
  const merge = (table: Table, labels: string[]) => {
    const seeds = labels.flatMap((label) => live.get(label)!);
    return commit(table, { [labels.join('-')]: seeds }, labels, { isRewrite: true });
  };
  const reach = (stage: string) => {
    const seeds = [...live.values()].flat().sort((a, b) => a.offset - b.offset);
    return check(
      stage,
      seeds.map((seed) => objectOf(schema.fields, cellsOf(seed))),
    );
  };

  const [deposed, table] = [open(), open()];
  await commit(deposed, { a: fresh(), b: fresh(DAY + 1) });
  await commit(deposed, { c: fresh() });
  await reach('appended');

  // The clock stands still, so all three drafts are of the same millisecond.
  const losers = [await prepare(deposed, { lost: fresh() }), await prepare(open(), { lost: fresh() })];
  const writeLosers = () => Promise.all(losers.map((loser) => loser.write()));
  await writeLosers();
  await commit(table, { d: fresh() });
  await reach('drafts lost');

  const partial = await prepare(table, { g: fresh() });
  await store.write(
    partial.draft.pathOf('left-out', isPartitioned ? DAY : undefined),
    parquetOf(schema, fresh()).bytes,
  );
  await partial.commit();
  await reach('a file left out');

  schema = EVOLVED;
  await commit(table, { e: fresh(), f: fresh(DAY + 1) });
  await reach('evolved');
  await merge(table, ['a', 'e']);
  await commit(table, {}, ['b']);
  await reach('rewritten and removed');

  await commit(table, {});
  clock.advance(2 * HOUR_MS);
  await merge(table, ['c']);
  clock.advance(2 * HOUR_MS);
  await commit(table, { 'a-e-d': [...live.get('a-e')!, ...live.get('d')!] }, ['a-e', 'd'], {
    isRewrite: true,
  });
  for (const stage of ['swept', 'swept again']) {
    await table.sweep();
    await writeLosers();
    await reach(stage);
  }

  await commit(table, {}, [...live.keys()]);
  await reach('emptied');
  clock.advance(2 * HOUR_MS);
  await commit(table, {});
  await table.sweep();
  await reach('emptied and swept');
}

function parquetOf(schema: TableSchema, seeds: Seed[]) {
  const writer = new ParquetWriter(schema);
  const rows = seeds.map(cellsOf);
  writer.add(
    rows.length,
    schema.fields.map((_, at) => rows.map((row) => row[at] ?? null)),
  );
  return writer.finish({});
}

/** Every third row has nulls only. */
function cellsOf({ offset, schema, day }: Seed): Cell[] {
  return schema.fields.map(({ name, type }) => {
    if (name === '_offset') return BigInt(offset);
    if (name === '_publish_day') return day;
    return offset % 3 === 2 ? null : sampleOf(type, offset);
  });
}

function sampleOf(type: ColumnType, n: number): Cell {
  switch (type.kind) {
    case 'struct':
      return type.fields.map((field) => sampleOf(field.type, n));
    case 'list':
      return [sampleOf(type.element.type, n), null];
    case 'map':
      return [
        ['full', sampleOf(type.value.type, n)],
        ['none', null],
      ];
    case 'boolean':
      return n % 2 === 0;
    case 'int':
    case 'date':
      return n;
    case 'float':
    case 'double':
      return n + 0.5;
    case 'string':
      return `é${n}`;
    case 'binary':
      return Buffer.from([0xff, n]);
    default:
      return BigInt(n) * -1_000_001n;
  }
}

function objectOf(fields: readonly Field[], cells: readonly Cell[]): Row {
  return Object.fromEntries(fields.map(({ name, type }, at) => [name, asRead(type, cells[at] ?? null)]));
}

function asRead(type: ColumnType, cell: Cell): unknown {
  if (!Array.isArray(cell)) return cell;
  if (type.kind === 'struct') return objectOf(type.fields, cell);
  if (type.kind === 'list') return cell.map((each) => asRead(type.element.type, each));
  return type.kind === 'map' && cell.map(([key, value]) => [key, asRead(type.value.type, value)]);
}
