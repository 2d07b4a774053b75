import { entryOf, startWorld } from '../offload/world.ts';
import { query } from './support.ts';

const world = startWorld();
world.publish(entryOf('a'));

test.each([
  ['select 1', []],
  ['from Orders', ['public/default/Orders']],
  [`from "persistent://t/n/a", "t/n/b", t.n.c, 't/n/d', t.n.a`, ['t/n/a', 't/n/b', 't/n/c', 't/n/d']],
  ['from a where exists (from b) -- from c', ['public/default/a', 'public/default/b']],
  ['with a as (from a), b as (from A) from B, t.n.b x', ['public/default/a', 't/n/b']],
  ['from (with a as (select 1) from a), a', ['public/default/a']],
  ['with recursive r(n) as (select 1 union all select n + 1 from r where n < 3) from r', []],
  [`from "x""; drop view 'y.csv"`, [`public/default/x"; drop view 'y.csv`]],
  ['from "data.parquet", memory.n.a, range(1)', ['memory/n/a', 'public/default/data.parquet']],
])('%s', async (sql, topics) => {
  const seen: string[] = [];
  const { rows } = await query(world, sql, { seen });
  expect(seen.sort()).toEqual(topics.map((topic) => `persistent://${topic}`));
  expect(rows.length).toBeGreaterThan(0);
});

test.each([
  [' -- nothing', 'the query is empty'],
  ['selec 1', 'cannot be parsed: syntax error at or near "selec"'],
  ['select 1; select 2', 'only one query can be run, and this is 2'],
  ['install httpfs', 'only a query can be run'],
  ['with gone as (delete from a returning *) from gone', 'only a query can be run'],
  ['from n.a', '"n"."a" names no topic'],
  ['from "n/a"', 'invalid topic name "n/a"'],
  ['from a, "A" b', 'differs from another only in case: spell it in another way, such as "public/default/A"'],
  ['from system.n.a', 'such as "system/n/a"'],
  ['select nope from a', /column "nope" not found[^^]*$/],
  [`from read_text('${import.meta.filename}')`, 'disabled by configuration'],
  [`select 'x'::inet`, 'exists in the inet extension'],
])('%s is refused', (sql, message) => expect(query(world, sql)).rejects.toThrow(message));

test('no extension is fetched or loaded', async () => {
  const settings = ['autoinstall_known_extensions', 'autoload_known_extensions', 'enable_external_access'];
  const { rows } = await query(
    world,
    `select ${settings.map((name) => `current_setting('${name}')`).join()}`,
  );
  expect(rows).toEqual([[false, false, false]]);
});

test('only a query that names _raw has it', async () => {
  expect((await query(world, 'from a')).columns.at(-1)).toBe('_value');
  expect((await query(world, 'select octet_length(a._RAW) > 10 from a')).rows).toEqual([[true]]);
});
