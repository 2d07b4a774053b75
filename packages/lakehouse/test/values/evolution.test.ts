import avsc from 'avsc';
import type { TableSchema } from '../../src/schema.ts';
import { allFields, childrenOf } from '../../src/schema.ts';
import { SYSTEM_SCHEMA } from '../../src/system-columns.ts';
import { bind } from '../../src/values/bind.ts';
import {
  ABLE,
  array,
  bound,
  columnsOf,
  decimal,
  expectSound,
  hex,
  infoOf,
  invalid,
  map,
  misfit,
  record,
  rowOf,
  UNABLE,
} from './support.ts';

/** Binds the versions in turn, each to the last one's schema after a trip through JSON. */
function evolve(versions: unknown[], abilities = ABLE) {
  let schema = SYSTEM_SCHEMA;
  const bindings = versions.map((version) => {
    const binding = bind(schema, infoOf('AVRO', version), abilities);
    schema = JSON.parse(JSON.stringify(binding.schema)) as TableSchema;
    return binding;
  });
  expectSound(schema);
  versions.forEach((version, index) => {
    const again = bind(schema, infoOf('AVRO', version), abilities);
    expect(again.schema).toBe(schema);
    expect(again.columns).toEqual(bindings[index]!.columns);
  });
  const row = (index: number, value: unknown) =>
    rowOf(bindings[index]!, avsc.Type.forSchema(versions[index] as any).toBuffer(value), schema);
  return { columns: columnsOf(schema), schema, row };
}

const aliased = (name: string, type: unknown, ...aliases: string[]) => ({
  ...record({}),
  fields: [{ name, type, aliases }],
});
const flat = (count: number, prefix: string) =>
  record(Object.fromEntries(Array.from({ length: count }, (_, i) => [prefix + i, 'int'])));
const leafCount = ({ fields }: TableSchema) =>
  [...allFields(fields)].filter(({ type }) => childrenOf(type).length === 0).length;

test('fields are appended at any depth, and removed ones stay', () => {
  const version = (fields: Record<string, string>) =>
    record({ one: record(fields, 'A'), many: array(['null', 'A']), byName: map('A') });
  const { columns, row } = evolve([version({ a: 'int', b: 'int' }), version({ c: 'string', a: 'int' })]);
  const struct = '{a int, b int, c string}';
  expect(columns).toEqual([`one ${struct}`, `many list<${struct}>`, `byName map<${struct}>`]);
  for (const [index, value] of [
    { a: 1, b: 2 },
    { c: 'x', a: 3 },
  ].entries()) {
    const cell = { b: null, c: null, ...value };
    expect(row(index, { one: value, many: [null, value], byName: { k: value } })).toEqual({
      one: cell,
      many: [null, cell],
      byName: [['k', cell]],
    });
  }
});

const NARROW = record({ n: 'int', x: 'float', d: decimal(5, 2), l: array('int') });
const WIDE = record({ n: 'long', x: 'double', d: decimal(9, 2), l: array('long') });
const WIDE_COLUMNS = ['n long', 'x double', 'd decimal(9,2)', 'l list<long>'];

test('a column widens in place if the format can, and keeps its id', () => {
  const { columns, schema, row } = evolve([NARROW, WIDE]);
  expect(columns).toEqual(WIDE_COLUMNS);
  expect(schema.fields.slice(-4).map(({ id }) => id)).toEqual([22, 23, 24, 25]);
  expect(row(0, { n: 1, x: 0.5, d: hex('07'), l: [2] })).toEqual({ n: 1, x: 0.5, d: 7n, l: [2] });
});

test('otherwise the wider type gets a sibling, though a narrower one never does', () => {
  expect(evolve([NARROW, WIDE], UNABLE).columns.slice(4)).toEqual([
    'n_long(n) long',
    'x_double(x) double',
    'd_decimal_9_2(d) decimal(9,2)',
    'l_long_list(l) list<long>',
  ]);
  expect(evolve([WIDE, NARROW], UNABLE).columns).toEqual(WIDE_COLUMNS);
});

test('an incompatible type gets a sibling, whose name a later field does not take over', () => {
  const { columns, row } = evolve([
    record({ a: 'int', d: decimal(5, 2) }),
    record({ a: 'string', d: decimal(5, 3) }),
    record({ a_string: 'string', a: record({ b: 'int' }, 'A') }),
  ]);
  expect(columns).toEqual([
    'a int',
    'd decimal(5,2)',
    'a_string(a) string',
    'd_decimal_5_3(d) decimal(5,3)',
    'a_string_2(a_string) string',
    'a_struct(a) {b int}',
  ]);
  expect(row(1, { a: 'x', d: hex('01') })).toEqual({ a_string: 'x', d_decimal_5_3: 1n });
});

test('an alias keeps filling the old column, unless a field still has its name', () => {
  const versions = [record({ old: 'int' }), aliased('new', 'long', 'old'), record({ new: 'int' })];
  const { columns, row } = evolve(versions);
  expect(columns).toEqual(['old long', 'new int']);
  expect(row(1, { new: 5 })).toEqual({ old: 5 });

  const both = aliased('new', 'int', 'old');
  both.fields.push({ name: 'old', type: 'int', aliases: [] });
  expect(evolve([versions[0], both]).row(1, { new: 1, old: 2 })).toEqual({ new: 1, old: 2 });
});

test('names are made safe, and keep their source', () => {
  const names = [
    '名字',
    'größe',
    'a$b',
    'a_b',
    'id',
    'ID',
    '_key',
    '_future',
    '_hoodie_commit_time',
    '__proto__',
  ];
  const fields = Object.fromEntries(names.map((name) => [name, 'string']));
  const inner = record(
    Object.fromEntries(['_key', '__proto__', '_hoodie_x'].map((name) => [name, 'int'])),
    'Inner',
  );
  expect(evolve([record({ ...fields, inner })]).columns).toEqual([
    'u540du5b57(名字) string',
    'grou00dfe(größe) string',
    'a_b_2(a$b) string',
    'a_b string',
    'id string',
    'ID_2(ID) string',
    'f_key(_key) string',
    'f_future(_future) string',
    'f_hoodie_commit_time(_hoodie_commit_time) string',
    'f__proto__(__proto__) string',
    'inner {_key int, f__proto__(__proto__) int, f_hoodie_x(_hoodie_x) int}',
  ]);
});

test('types that double at each level are cut off, and so are their values', () => {
  const doubling = (leaf: unknown) => {
    let type = record({ leaf }, 'T0');
    for (let level = 1; level <= 40; level++) type = record({ a: type, b: `T${level - 1}` }, `T${level}`);
    return type;
  };
  expect(leafCount(evolve([doubling('int')]).schema) - leafCount(SYSTEM_SCHEMA)).toBe(512);
  expect(() => rowOf(bound(infoOf('AVRO', doubling('null'))), '')).toThrow(misfit('more values'));
});

test('what is deeper than 16 levels is JSON text', () => {
  const nest = (inner: unknown, wrap: (inner: unknown) => unknown, depth: number): unknown =>
    depth === 0 ? inner : wrap(nest(inner, wrap, depth - 1));
  const listOf = (item: unknown) => [item];
  expect(evolve([nest('int', array, 18)]).row(0, nest(1, listOf, 18))).toEqual({
    value: nest('[[1]]', listOf, 16),
  });
});

test('a version that the table has no room for is one column of JSON text', () => {
  const { columns, row } = evolve([flat(1979, 'a'), flat(2, 'b'), flat(2001, 'c'), flat(1, 'a')]);
  expect(columns.slice(1978)).toEqual(['a1978 int', 'value string']);
  expect(row(1, { b0: 1, b1: 2 })).toEqual({ value: '{"b0":1,"b1":2}' });
  expect(row(3, { a0: 1 })).toEqual({ a0: 1 });
});

test('a schema that cannot be used is refused', () => {
  expect(() => bound(infoOf('NONE'))).toThrow(invalid('NONE'));
  expect(() => bound(infoOf('JSON', { type: 'object' }))).toThrow(invalid('JSON Schema'));
  expect(() => bound(infoOf('AVRO'))).toThrow(invalid('not JSON'));
});
