import avsc from 'avsc';
import fc from 'fast-check';
import {
  array,
  bound,
  columnsOf,
  decimal,
  hex,
  infoOf,
  logical,
  map,
  misfit,
  record,
  rowOf,
  UNABLE,
} from './support.ts';

const LONG = avsc.types.LongType.__with({
  fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
  toBuffer: (value: bigint | number) => Buffer.from(new BigInt64Array([BigInt(value)]).buffer),
  fromJSON: BigInt,
  toJSON: Number,
  isValid: (value: unknown) => typeof value === 'bigint' || Number.isInteger(value),
  compare: (a: bigint, b: bigint) => Number(a - b),
});

function encode(definition: any, value: unknown): Buffer {
  return avsc.Type.forSchema(definition, {
    registry: { long: LONG },
    wrapUnions: 'auto',
    typeHook: (type: any) => (type?.type === 'long' ? LONG : undefined),
  }).toBuffer(value);
}

function through(definition: unknown, value: unknown) {
  const binding = bound(infoOf('AVRO', definition));
  return { columns: columnsOf(binding.schema), row: rowOf(binding, encode(definition, value)) };
}

const read = (definition: unknown, bytes: Buffer) => rowOf(bound(infoOf('AVRO', definition)), bytes).value;

test("a record's fields become columns", () => {
  const definition = record({
    flag: 'boolean',
    count: 'int',
    big: 'long',
    ratio: 'float',
    mean: 'double',
    text: 'string',
    blob: 'bytes',
    hash: { type: 'fixed', name: 'Hash', size: 2 },
    colour: { type: 'enum', name: 'Colour', symbols: ['RED', 'GREEN'] },
    note: ['null', 'string'],
    last: ['int', 'null'],
    lines: array(record({ sku: 'string' }, 'Line')),
    stock: map(array('int')),
  });
  const value = {
    flag: true,
    count: -(2 ** 31),
    big: 2n ** 63n - 1n,
    ratio: 0.5,
    mean: -0.1,
    text: 'é名\ufffd',
    blob: hex('00ff'),
    hash: hex('0102'),
    colour: 'GREEN',
    note: null,
    last: 7,
    lines: [{ sku: 'a' }, { sku: 'b' }],
  };
  expect(through(definition, { ...value, stock: { x: [1, 2], y: [] } })).toEqual({
    columns: [
      'flag boolean',
      'count int',
      'big long',
      'ratio float',
      'mean double',
      'text string',
      'blob binary',
      'hash binary',
      'colour string',
      'note string',
      'last int',
      'lines list<{sku string}>',
      'stock map<list<int>>',
    ],
    row: {
      ...value,
      stock: [
        ['x', [1, 2]],
        ['y', []],
      ],
    },
  });
});

test('every long is exact, and a number if that is safe', () => {
  const binding = bound(infoOf('AVRO', 'long'));
  const longs = fc
    .tuple(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.bigInt(0n, 63n))
    .map(([n, by]) => n >> by);
  const edges = [
    2n ** 53n - 1n,
    2n ** 53n,
    1n - 2n ** 53n,
    -(2n ** 53n),
    2n ** 31n,
    -(2n ** 31n) - 1n,
    -(2n ** 63n),
  ];
  fc.assert(
    fc.property(longs, (value) => {
      const expected = Number.isSafeInteger(Number(value)) ? Number(value) : value;
      expect(rowOf(binding, LONG.toBuffer(value)).value).toBe(expected);
    }),
    { seed: 1, numRuns: 500, examples: edges.map((edge): [bigint] => [edge]) },
  );
});

test.each([
  [logical('int', 'date'), -719_162, 'date', -719_162],
  [logical('int', 'time-millis'), 86_399_999, 'time', 86_399_999_000],
  [logical('long', 'time-micros'), 5, 'time', 5],
  [logical('long', 'timestamp-millis'), 253_402_300_799_999, 'timestamp', 253_402_300_799_999_000n],
  [logical('long', 'timestamp-micros'), 1_706_933_106_789_123, 'timestamp', 1_706_933_106_789_123],
  [logical('long', 'timestamp-nanos'), 1_706_933_106_789_123_999n, 'timestamp', 1_706_933_106_789_123],
  [logical('long', 'timestamp-nanos'), -1, 'timestamp', -1],
  [logical('long', 'local-timestamp-millis'), -5, 'local_timestamp', -5000],
  [logical('int', 'timestamp-millis'), 5, 'int', 5],
  [decimal(4, 2), hex('fb2e'), 'decimal(4,2)', -1234n],
  [{ ...decimal(38, 0), type: 'fixed', name: 'F', size: 16 }, hex('ff'.repeat(16)), 'decimal(38,0)', -1n],
  [decimal(50, 5), hex('fb2e'), 'string', '-0.01234'],
  [decimal(2, 5), hex('01'), 'binary', hex('01')],
  [
    { ...logical('fixed', 'uuid'), name: 'U', size: 16 },
    hex('0123456789abcdef'.repeat(2)),
    'string',
    '01234567-89ab-cdef-0123-456789abcdef',
  ],
])('the logical type %j', (definition, value, type, cell) => {
  expect(through(definition, value)).toEqual({ columns: [`value ${type}`], row: { value: cell } });
});

test('a kind that the format lacks gets the nearest', () => {
  const definition = record({
    at: logical('int', 'time-millis'),
    on: logical('long', 'local-timestamp-micros'),
  });
  const binding = bound(infoOf('AVRO', definition), UNABLE);
  expect(columnsOf(binding.schema)).toEqual(['at long', 'on timestamp']);
  expect(rowOf(binding, encode(definition, { at: 2, on: 3 }))).toEqual({ at: 2000, on: 3 });
});

test('a union is a struct with a member for each branch', () => {
  const union = ['int', 'null', record({ x: 'int' }, 'a.P'), record({ y: 'int' }, 'b.P')];
  expect(through(array(union), [{ int: 1 }, null, { 'b.P': { y: 2 } }])).toEqual({
    columns: ['value list<{int int, a_P(a.P) {x int}, b_P(b.P) {y int}}>'],
    row: { value: [{ int: 1, a_P: null, b_P: null }, null, { int: null, a_P: null, b_P: { y: 2 } }] },
  });
});

test('a type is JSON text from where it recurs', () => {
  const definition = record({
    id: 'long',
    at: logical('long', 'timestamp-micros'),
    price: decimal(5, 2),
    blob: 'bytes',
    ratio: 'double',
    tags: map(logical('int', 'date')),
    next: ['null', 'Row'],
  });
  const node = {
    id: 2n ** 62n,
    at: -1,
    price: hex('05'),
    blob: hex('ff'),
    ratio: NaN,
    tags: { '"': 1 },
    next: null,
  };
  const { columns, row } = through(definition, { ...node, next: node });
  expect(columns.at(-1)).toBe('next string');
  expect(row.next).toBe(
    '{"id":4611686018427387904,"at":"1969-12-31T23:59:59.999999Z","price":0.05,"blob":"/w==","ratio":"NaN","tags":{"\\"":"1970-01-02"}}',
  );
});

test('records without fields', () => {
  expect(through(record({}), {})).toEqual({ columns: [], row: {} });
  expect(through(record({ unit: record({}, 'Unit'), nothing: 'null' }), { unit: {}, nothing: null })).toEqual(
    {
      columns: ['unit string', 'nothing string'],
      row: { unit: '{}', nothing: null },
    },
  );
});

test('blocks may carry their size, and the last of two equal keys counts', () => {
  expect(read(array('int'), hex('03 04 0204 02 06 00'))).toEqual([1, 2, 3]);
  expect(read(map('int'), hex('04 0261 02 0261 04 00'))).toEqual([['a', 2]]);
});

test.each([
  ['int', LONG.toBuffer(2 ** 31), '32 bits'],
  ['long', hex('ff'.repeat(9) + '02'), '64 bits'],
  ['string', hex('04 c328'), 'not UTF-8'],
  ['string', hex('06 eda080'), 'not UTF-8'],
  ['string', hex('01'), 'ends in the middle'],
  ['double', hex('00'), 'ends in the middle'],
  ['int', hex('00 00'), '1 bytes follow'],
  ['boolean', hex('02'), 'number 2 of 2'],
  [['null', 'int'], hex('01'), 'number -1 of 2'],
  [logical('int', 'date'), LONG.toBuffer(2_932_897), 'years 1 to 9999'],
  [logical('int', 'time-millis'), LONG.toBuffer(86_400_000), 'outside the day'],
  [logical('long', 'timestamp-millis'), LONG.toBuffer(253_402_300_800_000), 'years 1 to 9999'],
  [logical('long', 'timestamp-micros'), LONG.toBuffer(-62_135_596_800_000_001n), 'years 1 to 9999'],
  [decimal(2, 0), hex('02 9c'), 'over 2 digits'],
  [array('null'), LONG.toBuffer(4e9), 'more values'],
  [array(array(record({}))), hex('7e' + 'd00f00'.repeat(63) + '00'), 'more values'],
  [record({ next: ['null', 'Row'] }), hex('02'.repeat(100_000) + '00'), 'nested more than 200'],
  [record({ self: 'Row' }), hex(''), 'nested more than 200'],
])('a misfit for %j, case %#', (definition, bytes, problem) => {
  expect(() => read(definition, bytes)).toThrow(misfit(problem));
});

test('a misfit leaves nothing behind for the next message', () => {
  const binding = bound(infoOf('AVRO', record({ next: ['null', 'Row'] })));
  expect(() => rowOf(binding, hex('02'.repeat(300)))).toThrow(misfit('nested'));
  expect(rowOf(binding, hex('0200'))).toEqual({ next: '{}' });
});
