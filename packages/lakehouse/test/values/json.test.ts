import {
  array,
  bound,
  columnsOf,
  decimal,
  hex,
  infoOf,
  invalid,
  logical,
  map,
  misfit,
  record,
  rowOf,
} from './support.ts';

const read = (type: unknown, json: string) =>
  rowOf(bound(infoOf('JSON', record({ x: type }))), `{"x":${json}}`).x;

const INSTANT = logical('long', 'timestamp-millis');
const LOCAL = logical('long', 'local-timestamp-micros');
const DATE = logical('int', 'date');
const TIME = logical('int', 'time-millis');
const MICROS = Date.UTC(2024, 1, 3, 4, 5, 6) * 1000;

test('missing fields are null, and extra ones are ignored', () => {
  const definition = record({
    a: 'int',
    constructor: 'string',
    inner: record({ b: map(array('boolean')) }, 'Inner'),
  });
  expect(
    rowOf(
      bound(infoOf('JSON', definition)),
      '{"z":1,"a":null,"inner":{"b":{"__proto__":[true,null]},"y":[]}}',
    ),
  ).toEqual({
    a: null,
    constructor: null,
    inner: { b: [['__proto__', [true, null]]] },
  });
});

test('what the Java client 4.2.4 writes for a class', () => {
  const java = (type: string, name: string) => ({ type, 'java-class': name });
  const definition = record({
    big: 'long',
    b: java('bytes', '[B'),
    d: java('string', 'java.math.BigDecimal'),
    bi: java('string', 'java.math.BigInteger'),
    i: logical('long', 'timestamp-micros'),
    ld: DATE,
    lt: TIME,
    ldt: logical('long', 'local-timestamp-millis'),
    date: record({}, 'java.util.Date'),
    ch: java('int', 'java.lang.Character'),
    nan: 'double',
    f: 'float',
    im: array(record({ key: 'int', value: 'string' }, 'org.apache.avro.reflect.PairIntegerString')),
  });
  const payload =
    '{"big":9223372036854775807,"b":"AQL/","d":12.50,"bi":123456789012345678901234,"i":1706933106.789123000,' +
    '"ld":[2024,2,3],"lt":[4,5,6,789000000],"ldt":[2024,2,3,4,5,6,789000000],"date":1706933106789,"ch":"x",' +
    '"nan":"NaN","f":0.1,"im":{"1":"a"}}';
  expect(rowOf(bound(infoOf('JSON', definition)), payload)).toEqual({
    big: 2n ** 63n - 1n,
    b: hex('0102ff'),
    d: '12.50',
    bi: '123456789012345678901234',
    i: MICROS + 789_123,
    ld: 19_756,
    lt: 14_706_789_000,
    ldt: MICROS + 789_000,
    date: MICROS + 789_000,
    ch: 'x',
    nan: NaN,
    f: Math.fround(0.1),
    im: [['1', 'a']],
  });
});

test.each<[unknown, string, unknown]>([
  ['long', '9007199254740993', 9007199254740993n],
  ['long', '1,"x":-9007199254740993', -9007199254740993n],
  ['int', '1e3', 1000],
  ['double', '3', 3],
  [decimal(30, 10), '12345678901234567890.0123456789', 123456789012345678900123456789n],
  [decimal(5, 2), '"-1.5"', -150n],
  [decimal(5, 2), '12e-1', 120n],
  [decimal(20, 19), '-0.1000000000000000001', -1000000000000000001n],
  [decimal(30, 0), '1e25', 10n ** 25n],
  [decimal(40, 1), '7', '7.0'],
  [INSTANT, '1706933106000', MICROS],
  [INSTANT, '1706933106000.0', MICROS],
  [INSTANT, '1706933106.000000000', MICROS],
  [INSTANT, '"2024-02-03T06:35:06.1234567+02:30"', MICROS + 123_456],
  [INSTANT, '"2024-02-03 04:05:06"', MICROS],
  [INSTANT, '"0001-01-01T00:00:00Z"', -62_135_596_800_000_000n],
  [LOCAL, '"2024-02-03T04:05:06-08:00"', MICROS],
  [LOCAL, '[2024,2,3,4,5]', MICROS - 6e6],
  [DATE, '"1969-12-31"', -1],
  [DATE, '3', 3],
  [TIME, '"00:01:02.5"', 62_500_000],
  ['bytes', '{"type":"Buffer","data":[0,255]}', hex('00ff')],
  ['bytes', '"not base64"', Buffer.from('not base64')],
  ['string', '"\\ud83d\\ude00"', '😀'],
])('%j reads %s', (type, json, cell) => {
  expect(read(type, json)).toEqual(cell);
});

test('a value goes into the branch of a union that suits it best', () => {
  const union = [
    'string',
    'double',
    'long',
    'int',
    record({ x: 'int', y: 'int' }, 'P'),
    record({ x: 'int' }, 'Q'),
    map('int'),
  ];
  const cells = read(array(union), '["a",1.5,4294967296,1,{"x":1,"y":2},{"x":1},{"z":1}]');
  expect(cells.map((cell: object) => Object.entries(cell).filter(([, value]) => value !== null))).toEqual([
    [['string', 'a']],
    [['double', 1.5]],
    [['long', 2 ** 32]],
    [['int', 1]],
    [['P', { x: 1, y: 2 }]],
    [['Q', { x: 1 }]],
    [['map', [['z', 1]]]],
  ]);
});

test('a top level that is not a record is the column "value"', () => {
  const binding = bound(infoOf('JSON', array('long')));
  expect(columnsOf(binding.schema)).toEqual(['value list<long>']);
  expect(rowOf(binding, '[1]')).toEqual({ value: [1] });
  expect(rowOf(binding, 'null')).toEqual({ value: null });
});

test.each<[unknown, string, string]>([
  ['int', '"1"', 'string in place of an integer'],
  ['int', '1.5', 'decimal places'],
  ['int', '2147483648', '32 bits'],
  ['long', '9223372036854775808', '64 bits'],
  ['long', '1e999999999', 'too many digits'],
  ['float', '1e39', 'too large'],
  ['string', '1', 'number in place of a string'],
  ['string', '"\\ud800"', 'not Unicode'],
  [map('int'), '{"\\ud800":1}', 'not Unicode'],
  [map('int'), '[]', 'array in place of a map'],
  [['int', 'string'], 'true', 'any branch'],
  [decimal(3, 2), '10', 'over 3 digits'],
  [decimal(3, 2), '0.001', 'decimal places'],
  [DATE, '"2023-02-29"', 'does not exist'],
  [DATE, '[999999999,1,1]', 'does not exist'],
  [INSTANT, '"0001-01-01T00:00:00+01:00"', 'years 1 to 9999'],
  [INSTANT, '"yesterday"', 'ISO 8601'],
  ['int', '', 'not JSON'],
])('%j does not read %s', (type, json, problem) => {
  expect(() => read(type, json)).toThrow(misfit(problem));
});

test('a type that holds itself with no record between is refused', () => {
  const name = 'org.apache.avro.reflect.PairOfMaps';
  const definition = array(record({ key: 'int', value: array(name) }, name));
  expect(() => bound(infoOf('JSON', definition))).toThrow(invalid('nested too deeply'));
});

test('deep nesting is a misfit, in either parser', () => {
  const deep = '{"x":'.repeat(50_000) + 'null' + '}'.repeat(50_000);
  expect(() => read(['null', 'Row'], deep)).toThrow(misfit('nested more than 200'));
  expect(() => read('long', `9007199254740993,"y":${deep}`)).toThrow(misfit('not JSON'));
});
