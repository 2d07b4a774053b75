import { joinKeyValueSchema, joinPair, type KeyValueEncoding, type SchemaType } from '@geminga/protocol';
import { bound, columnsOf, hex, infoOf, invalid, messageOf, misfit, record, rowOf } from './support.ts';

const MICROS = 1_706_933_106_789_000;

// The times are as the Java client 4.2.4 writes 2024-02-03T04:05:06.789.
test.each<[SchemaType, string, string, unknown]>([
  ['STRING', 'efbbbf c3a9', 'string', '\ufeffé'],
  ['BOOLEAN', '01', 'boolean', true],
  ['INT8', 'ff', 'int', -1],
  ['INT16', '0102', 'int', 258],
  ['INT32', '80000000', 'int', -(2 ** 31)],
  ['INT64', 'fffffffffffffffe', 'long', -2],
  ['INT64', '7fffffffffffffff', 'long', 2n ** 63n - 1n],
  ['FLOAT', '3fc00000', 'float', 1.5],
  ['DOUBLE', '3ff8000000000000', 'double', 1.5],
  ['DATE', '0000018d6d243865', 'timestamp', MICROS],
  ['TIME', '0000018d6d243865', 'timestamp', MICROS],
  ['TIMESTAMP', '0000018d6d243865', 'timestamp', MICROS],
  ['INSTANT', '0000000065bdbb72 2f090fb8', 'timestamp', MICROS + 123],
  ['LOCAL_DATE', '0000000000004d2c', 'date', 19_756],
  ['LOCAL_TIME', '00000d6030ef2340', 'time', 14_706_789_000],
  ['LOCAL_DATE_TIME', '0000000000004d2c 00000d6030ef2340', 'local_timestamp', MICROS],
])('%s %s', (type, bytes, column, value) => {
  const binding = bound(infoOf(type));
  expect(columnsOf(binding.schema)).toEqual([`value ${column}`]);
  expect(rowOf(binding, hex(bytes))).toEqual({ value });
  expect(() => rowOf(binding, hex(`${bytes}ff`))).toThrow(misfit(''));
});

test("a string is read in the schema's character set", () => {
  const read = (__charset: string, bytes: string) =>
    rowOf(bound(infoOf('STRING', undefined, { __charset })), hex(bytes)).value;
  expect(read('UTF-16', 'feff006800e9')).toBe('hé');
  expect(read('UTF-16', 'fffe6800e900')).toBe('hé');
  expect(read('ISO-8859-1', '80e9')).toBe('\x80é');
  expect(read('GBK', 'c3fb')).toBe('名');
  expect(() => read('UTF-16BE', 'd800')).toThrow(misfit('not UTF-16BE'));
  expect(() => read('US-ASCII', '80')).toThrow(misfit('not ASCII'));
  expect(() => read('Klingon', '')).toThrow(invalid('unknown'));
});

describe('KEY_VALUE', () => {
  const pair = (encoding: KeyValueEncoding, key = infoOf('STRING')) =>
    joinKeyValueSchema({ key, value: infoOf('AVRO', record({ n: 'int' })), encoding });

  test('inline', () => {
    const binding = bound(pair('INLINE'));
    expect(columnsOf(binding.schema)).toEqual(['key string', 'value {n int}']);
    expect(rowOf(binding, joinPair(hex('6b'), hex('02')))).toEqual({ key: 'k', value: { n: 1 } });
    expect(rowOf(binding, joinPair(null, null))).toEqual({ key: null, value: null });
    expect(binding.decode({ ...messageOf(''), nullValue: true })).toEqual([null, null]);
    expect(() => rowOf(binding, 'k')).toThrow(misfit('each after its length'));
  });

  test('separated', () => {
    const binding = bound(pair('SEPARATED', infoOf('NONE')));
    const message = messageOf(hex('02'));
    expect(columnsOf(binding.schema)).toEqual(['key binary', 'value {n int}']);
    expect(binding.decode({ ...message, binaryKey: hex('ff') })).toEqual([hex('ff'), [1]]);
    expect(binding.decode(message)).toEqual([null, [1]]);
    expect(binding.decode({ ...messageOf(''), key: 'k', nullValue: true })).toEqual([hex('6b'), null]);
  });

  test('with a pair for a key', () => {
    expect(
      rowOf(bound(pair('INLINE', pair('INLINE'))), joinPair(joinPair(hex('6b'), hex('02')), null)),
    ).toEqual({
      key: { key: 'k', value: { n: 1 } },
      value: null,
    });
  });
});
