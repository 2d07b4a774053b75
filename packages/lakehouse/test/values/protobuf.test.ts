import { protobuf } from '@geminga/client/schema';
import protobufjs from 'protobufjs';
import descriptor from 'protobufjs/ext/descriptor.js';
import {
  array,
  bound,
  columnsOf,
  expectSound,
  hex,
  infoOf,
  invalid,
  misfit,
  record,
  rowOf,
} from './support.ts';

function native(source: string, syntax = 'proto3') {
  const root = new protobufjs.Root();
  for (const name of ['timestamp', 'wrappers']) {
    root.addJSON(protobufjs.common.get(`google/protobuf/${name}.proto`)!.nested!);
  }
  protobufjs.parse(`syntax = "${syntax}"; package shop; ${source}`, root, { keepCase: true });
  const type = root.lookupType('shop.M');
  const binding = bound(protobuf(type).info!);
  const row = (value: object) => rowOf(binding, type.encode(type.fromObject(value)).finish());
  return { columns: columnsOf(binding.schema), row, read: (bytes: string) => rowOf(binding, hex(bytes)) };
}

function described(...messageType: object[]) {
  const { FileDescriptorSet } = descriptor;
  const set = FileDescriptorSet.encode(FileDescriptorSet.fromObject({ file: [{ messageType }] })).finish();
  return infoOf('PROTOBUF_NATIVE', {
    fileDescriptorSet: Buffer.from(set).toString('base64'),
    rootMessageTypeName: 'M',
  });
}

describe('PROTOBUF_NATIVE', () => {
  test.each<[string, string, unknown, unknown]>([
    ['bool', 'boolean', true, false],
    ['int32', 'int', -(2 ** 31), 0],
    ['sint32', 'int', -(2 ** 31), 0],
    ['sfixed32', 'int', -2, 0],
    ['uint32', 'long', 2 ** 32 - 1, 0],
    ['fixed32', 'long', 2 ** 32 - 1, 0],
    ['int64', 'long', -5, 0],
    ['sint64', 'long', -(2n ** 63n), 0],
    ['sfixed64', 'long', 2n ** 63n - 1n, 0],
    ['uint64', 'decimal(20,0)', 2n ** 64n - 1n, 0n],
    ['fixed64', 'decimal(20,0)', 2n ** 63n, 0n],
    ['float', 'float', 1.5, 0],
    ['double', 'double', 0.1, 0],
    ['string', 'string', '名', ''],
    ['bytes', 'binary', hex('ff'), hex('')],
  ])('%s is a %s', (type, column, value, zero) => {
    const { columns, row } = native(
      `message M { ${type} a = 1; optional ${type} b = 2; repeated ${type} c = 3; }`,
    );
    const given = typeof value === 'bigint' ? String(value) : value;
    expect(columns).toEqual([`a ${column}`, `b ${column}`, `c list<${column}>`]);
    expect(row({ a: given, b: given, c: [given, given] })).toEqual({ a: value, b: value, c: [value, value] });
    expect(row({})).toEqual({ a: zero, b: null, c: [] });
  });

  test('messages, maps, enums, well-known types and recursion', () => {
    const { columns, row } = native(`message M {
      enum E { NONE = 0; BIG = 10; }
      message Line { string sku = 1; E size = 2; }
      Line first = 1; map<sint64, Line> lines = 2; map<bool, string> flags = 3; repeated E sizes = 4;
      google.protobuf.Timestamp at = 5; google.protobuf.Int32Value count = 6; repeated M children = 7;
    }`);
    const line = '{sku string, size string}';
    expect(columns).toEqual([
      `first ${line}`,
      `lines map<${line}>`,
      'flags map<string>',
      'sizes list<string>',
      'at timestamp',
      'count int',
      'children list<string>',
    ]);
    const value = {
      first: {},
      lines: { '-3': { sku: 'a', size: 10 } },
      flags: { true: 'y' },
      sizes: [10, 7],
      at: { seconds: -1, nanos: 1999 },
      count: {},
      children: [{ at: {} }],
    };
    expect(row(value)).toEqual({
      first: { sku: '', size: 'NONE' },
      lines: [['-3', { sku: 'a', size: 'BIG' }]],
      flags: [['true', 'y']],
      sizes: ['BIG', '7'],
      at: -999_999,
      count: 0,
      children: ['{"lines":{},"flags":{},"sizes":[],"at":"1970-01-01T00:00:00.000000Z","children":[]}'],
    });
    expect(row({})).toMatchObject({ first: null, lines: [], at: null, count: null });
  });

  test('in proto2 an absent field is null', () => {
    const { row } = native(
      'message M { optional int32 a = 1 [default = 5]; repeated int32 b = 2; }',
      'proto2',
    );
    expect(row({ b: [1, 2] })).toEqual({ a: null, b: [1, 2] });
  });

  const { read } = native(`message M {
    message P { int32 x = 1; int32 y = 2; }
    P p = 1; oneof choice { int32 n = 2; string s = 3; } map<string, P> m = 4; google.protobuf.Timestamp at = 5; M next = 6;
  }`);

  test('what comes twice is merged or replaced, as Protobuf has it', () => {
    expect(read('0a020801 0a021002 1005 1a0161 2204 12020801 2200')).toMatchObject({
      p: { x: 1, y: 2 },
      n: null,
      s: 'a',
      m: [['', { x: 0, y: 0 }]],
    });
  });

  test('unknown fields are passed over', () => {
    expect(read('7801 790000000000000000 7a0100 7b 0801 7c 7d00000000 1000')).toMatchObject({
      p: null,
      n: 0,
    });
  });

  test.each([
    ['1a01ff', 'not UTF-8'],
    ['1200', '"n" has wire type 2'],
    ['0a01 0801', 'ends in the middle'],
    ['0000', 'number that none may have'],
    ['7c', 'wire type 4'],
    ['2a07 08808080808008', 'years 1 to 9999'],
    ['2a06 108094ebdc03', '1000000000 nanoseconds'],
    ['7b'.repeat(300), 'nested more than 200'],
    ['33'.repeat(300), 'nested more than 200'],
  ])('misfit %#', (bytes, problem) => {
    expect(() => read(bytes)).toThrow(misfit(problem));
  });

  test('empty messages of a wide type cannot claim more than their share', () => {
    const field = Array.from({ length: 500 }, (_, index) => ({
      name: `f${index}`,
      number: index + 1,
      type: 5,
    }));
    const info = described(
      { name: 'M', field: [{ name: 'a', number: 1, label: 3, typeName: 'W' }] },
      { name: 'W', field },
    );
    expect(() => rowOf(bound(info), hex('0a00'.repeat(100)))).toThrow(misfit('more values'));
  });

  test('any name can be a column', () => {
    const field = ['a b', '"; drop', '1st', '\u0301', 'x'.repeat(1000)].map((name, index) => ({
      name,
      number: index + 1,
      type: 8,
    }));
    const { schema } = bound(described({ name: 'M', field }));
    expectSound(schema);
    expect(schema.fields.slice(-5).map(({ name }) => name)).toEqual([
      'a_b',
      'f___drop',
      'f_1st',
      'f_',
      'x'.repeat(100),
    ]);
  });

  test('unsound descriptors are refused', () => {
    const a = { name: 'a', number: 1, type: 5 };
    const withFields =
      (...field: object[]) =>
      () =>
        bound(described({ name: 'M', field }, { name: 'E', options: { mapEntry: true } }));
    expect(withFields(a, { ...a, name: 'b' })).toThrow(invalid('no other has'));
    expect(withFields({ ...a, type: 11, typeName: '.Gone' })).toThrow(invalid('no type ".Gone"'));
    expect(withFields({ ...a, type: 11, typeName: '.E', label: 3 })).toThrow(invalid('a key and a value'));
    expect(() =>
      bound(infoOf('PROTOBUF_NATIVE', { fileDescriptorSet: '/w==', rootMessageTypeName: 'M' })),
    ).toThrow(invalid('cannot be read'));
  });
});

describe('PROTOBUF', () => {
  const fields: [string, string, string, unknown, unknown?][] = [
    ['id', 'SINT32', 'OPTIONAL', 'int', 0],
    ['name', 'STRING', 'OPTIONAL', 'string', ''],
    ['tries', 'INT32', 'OPTIONAL', 'int', 3],
    ['kind', 'ENUM', 'OPTIONAL', { type: 'enum', name: 'Kind', symbols: ['A', 'B'] }, 'A'],
    ['inner', 'MESSAGE', 'OPTIONAL', ['null', record({ x: 'int' }, 'Inner')], null],
    [
      'at',
      'MESSAGE',
      'OPTIONAL',
      ['null', record({ seconds: 'long', nanos: 'int' }, 'com.google.protobuf.Timestamp')],
      null,
    ],
    ['my_tags', 'MESSAGE', 'REPEATED', array(record({ key: 'string', value: 'string' }, 'MyTagsEntry'))],
  ];
  const definition = {
    ...record({}),
    fields: fields.map(([name, , , type, value]) => ({ name, type, default: value })),
  };
  const parsingInfo = fields.map(([name, type, label], index) => ({
    number: 2 * index + 1,
    name,
    type,
    label: `LABEL_${label}`,
    definition: null,
  }));

  test('reads as much as the parsing info allows', () => {
    const binding = bound(infoOf('PROTOBUF', definition, { __PARSING_INFO__: JSON.stringify(parsingInfo) }));
    expect(columnsOf(binding.schema)).toEqual([
      'id int',
      'name string',
      'tries int',
      'kind int',
      'inner binary',
      'at timestamp',
      'my_tags map<string>',
    ]);
    expect(rowOf(binding, hex('0803 380a 4a020801 5a020802 6a06 0a016b 120176'))).toEqual({
      id: -2,
      name: '',
      tries: null,
      kind: 10,
      inner: hex('0801'),
      at: 2e6,
      my_tags: [['k', 'v']],
    });
  });

  test('is refused without it', () => {
    expect(() => bound(infoOf('PROTOBUF', definition))).toThrow(invalid('numbers of its fields are unknown'));
    expect(() => bound(infoOf('PROTOBUF', definition, { __PARSING_INFO__: '{' }))).toThrow(
      invalid('not a JSON list'),
    );
  });
});
