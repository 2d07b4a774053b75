import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Engine, pathLiteral } from '../../src/sql/engine.ts';
import { Scratch } from '../../src/sql/scratch.ts';
import { converterOf } from '../../src/sql/values.ts';
import { DAY_MS, entryOf, range, startWorld } from '../offload/world.ts';
import { jsonSchema, plain, query } from './support.ts';

/* Whatever is left unread, the answer is the one that DuckDB gives over the whole files. */

const DAYS = 4;
const world = startWorld();
let directory: string;
let whole: Engine;

beforeAll(async () => {
  const nested = { type: 'record', name: 'S', fields: ['x', 'y'].map((name) => ({ name, type: 'int' })) };
  const ints = ['a', 'b', 'c'].map((name) => ({ name, type: 'int' }));
  const list = { type: 'array', items: 'int' };
  world.schemas.push(jsonSchema(...ints, { name: 's', type: nested }, { name: 'l', type: list }));
  for (const a of range(DAYS * 3)) {
    const value = JSON.stringify({ a, b: a % 5, c: a % 2, s: { x: -a, y: a % 3 }, l: range(a % 3) });
    // The first moment of each day, its middle and its last.
    const publishTimeMs = DAY_MS * (1 + Math.floor(a / 3)) + [0, DAY_MS / 2, DAY_MS - 1][a % 3]!;
    world.publish(entryOf(value, { version: 0, publishTimeMs }));
  }
  await world.process().catchUp();

  directory = await mkdtemp(join(await realpath(tmpdir()), 'geminga-'));
  const scratch = new Scratch(directory);
  const paths: string[] = [];
  for (const { path } of (await world.snapshot())!.files)
    paths.push(await scratch.write(await world.store.read(path)));
  whole = await Engine.open(directory);
  await whole.run(
    `create table t as select * exclude (_raw) from read_parquet([${paths.map(pathLiteral).join()}]) order by a`,
  );
});

afterAll(async () => {
  whole.close();
  await rm(directory, { recursive: true });
});

async function checked(sql) {
  const { rows, stats } = await query(world, sql);
  const expected = plain(await (await whole.stream(sql)).convertRows(converterOf(whole.duckdb)));
  const sorted = (list) => list.map((row) => JSON.stringify(row)).sort();
  expect(sorted(rows)).toEqual(sorted(expected));
  return stats;
}

test.each([
  'select count(*), min(a), max(b) from t',
  'select a from t where b = 1 and s.y > 0 order by c, s.x limit 2',
  'select t from t',
  `select '"nan\\', 'nan'::double from t where a::double between '-inf'::double and 'inf'::double`,
  "select columns('^[bc]$'), #19 from t",
  'select count(*) from (select distinct b, c from t)',
  'select count(*) from (select b, c from t except select a, s.y from t)',
  'select count(*) from t natural join (select b, c from t) other',
  'with x as materialized (from t) select one.a from x one join x other on one.b = other.c',
  'select (select sum(b) from t inside where inside.c = t.s.y) from t',
  'select a from t qualify row_number() over (partition by c order by b, s.x) = 1',
  'select unnest(l) from t limit 4',
  'select sum(b) over () from t limit 1',
  'select distinct on (c) a from t order by c, s.x limit 2',
  'select one.a from t one left join t other on one.b = other.c',
  'from (pivot (select b, c, a from t) on c in (0, 1) using sum(a))',
  'select column_name, min, max from (summarize t)',
])('%s', async (sql) => {
  expect((await checked(sql)).filesRead).toBe(DAYS);
});

test.each([
  ["_publish_day = '1970-01-03'", 1],
  ["_publish_day > '1970-01-03'", 2],
  ["_publish_day between '1970-01-03' and '1970-01-04' and b > 0", 2],
  ["_publish_time >= '1970-01-04' and _publish_time < '1970-01-05'", 1],
  ["_publish_time <= '1970-01-03'", 2],
  ["_publish_time > '1970-01-03 23:59:59.998'", 3],
  ["_publish_time < '1970-01-03 01:00:00+02'", 1],
  ['_publish_time > now() - interval 1 day', 0],
  ["_publish_day = '1970-01-03' or b = 1", DAYS],
  ["_publish_day <> '1970-01-03'", DAYS],
  ["_publish_time < 'infinity'", DAYS],
  ["_stored_time > '1970-01-04'", DAYS],
  ["_publish_day = '1970-01-02' and a in (select b from t where _publish_day = '1970-01-05')", 2],
])('where %s reads %i files', async (condition, files) => {
  expect((await checked(`select a from t where ${condition}`)).filesRead).toBe(files);
});

test.each([
  ['from t limit 3', 1],
  ['from t limit 2 offset 2', 2],
  ['from t offset 2', DAYS],
  ['from t limit 50%', DAYS],
  ['from t where a > 8 limit 1', DAYS],
  ['from t where a % 10 = 9 limit 1', DAYS],
  ['select a, (select max(a) from t) from (from t limit 1)', DAYS],
  ['describe t', 0],
])('%s reads %i files', async (sql, files) => {
  expect((await checked(sql)).filesRead).toBe(files);
});

test('a WITH hides no more of what is needed than a subquery does', async () => {
  const { bytesRead } = await checked('select a from t');
  expect((await checked('with x as (from t) select a from x')).bytesRead).toBe(bytesRead);
  expect((await checked('from t')).bytesRead).toBeGreaterThan(bytesRead);
});
