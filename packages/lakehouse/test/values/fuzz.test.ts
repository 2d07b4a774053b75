import { protobuf } from '@geminga/client/schema';
import { GemingaError, SCHEMA_TYPES, type SchemaInfo, type SchemaType } from '@geminga/protocol';
import fc from 'fast-check';
import protobufjs from 'protobufjs';
import { allFields, type TableSchema } from '../../src/schema.ts';
import { SYSTEM_SCHEMA } from '../../src/system-columns.ts';
import type { Binding } from '../../src/values/api.ts';
import { bind } from '../../src/values/bind.ts';
import {
  ABLE,
  array,
  bound,
  decimal,
  expectSound,
  infoOf,
  logical,
  map,
  record,
  rowOf,
  UNABLE,
} from './support.ts';

const SEED = 7;

/** How many of the payloads give cells, which `rowOf` checks. The others must be refused as malformed. */
function countFitting(binding: Binding, payloads: (Uint8Array | string)[], schema?: TableSchema): number {
  return payloads.filter((payload) => {
    try {
      return rowOf(binding, payload, schema) !== undefined;
    } catch (error) {
      if (error instanceof GemingaError && error.code === 'Malformed') return false;
      throw error;
    }
  }).length;
}

const SCALARS = [
  ...['null', 'boolean', 'int', 'long', 'float', 'double', 'string', 'bytes'],
  ...[decimal(2, 1), decimal(9, 1), decimal(40, 0), logical('int', 'date'), logical('long', 'time-micros')],
  ...[logical('long', 'timestamp-millis'), logical('long', 'local-timestamp-nanos')],
];
const names = fc.constantFrom('a', 'A', 'b', 'a_long', '_key', 'value');

const { row: definitions } = fc.letrec<{ type: unknown; row: any }>((tie) => ({
  type: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...SCALARS),
    fc.constantFrom<unknown>(...SCALARS, ['null', 'R0'], ['int', 'string', array('long'), 'R0']),
    tie('type').map(array),
    tie('type').map(map),
    tie('row'),
  ),
  row: fc
    .uniqueArray(fc.record({ name: names, type: tie('type'), aliases: fc.array(names, { maxLength: 1 }) }), {
      maxLength: 3,
      selector: ({ name }) => name,
    })
    .map((fields) => ({ ...record({}), fields })),
}));

/** Gives each record a name of its own. The outermost is R0. */
function named(definition: unknown): unknown {
  let count = 0;
  return JSON.parse(JSON.stringify(definition).replaceAll('"Row"', () => `"R${count++}"`));
}

/** Mostly small, since those are the bytes that are counts, indexes and tags. */
const bytes = fc
  .array(fc.oneof({ arbitrary: fc.constantFrom(0, 0, 1, 2, 2, 4), weight: 5 }, fc.nat(255)), {
    maxLength: 12,
  })
  .map((list) => Buffer.from(list));

const { object: jsonTexts } = fc.letrec<{ value: string; object: string }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(
      'null',
      'true',
      '-0',
      '1',
      '0.5',
      '1e30',
      '1e400',
      '9007199254740993',
      '1.000000000',
      '"x"',
      '"\\udc00"',
      '"2024-02-03"',
      '"04:05"',
      '[1,2,3]',
    ),
    fc.array(tie('value'), { maxLength: 2 }).map((items) => `[${items.join()}]`),
    tie('object'),
  ),
  object: fc
    .array(fc.tuple(names, tie('value')), { maxLength: 3 })
    .map((pairs) => `{${pairs.map(([name, value]) => `"${name}":${value}`).join()}}`),
}));

test.each<[SchemaType, (Uint8Array | string)[]]>([
  ['AVRO', fc.sample(bytes, { seed: SEED, numRuns: 40 })],
  ['JSON', fc.sample(jsonTexts, { seed: SEED, numRuns: 40 })],
])(
  'any versions of %s, in any order, keep their columns and give cells that fit the last schema',
  (type, payloads) => {
    let fittingCount = 0;
    const versions = fc.array(
      definitions.map((definition) => infoOf(type, named(definition))),
      { minLength: 2, maxLength: 5 },
    );
    fc.assert(
      fc.property(versions, fc.constantFrom(ABLE, UNABLE), (infos, abilities) => {
        let schema = SYSTEM_SCHEMA;
        const bindings = infos.map((info) => {
          const binding = bind(schema, info, abilities);
          const namesAfter = new Map([...allFields(binding.schema.fields)].map(({ id, name }) => [id, name]));
          expect([...allFields(schema.fields)].every(({ id, name }) => namesAfter.get(id) === name)).toBe(
            true,
          );
          schema = binding.schema;
          return binding;
        });
        expectSound(schema);
        bindings.forEach((binding, index) => {
          const again = bind(schema, infos[index]!, abilities);
          expect(again.schema).toBe(schema);
          expect(again.columns).toEqual(binding.columns);
          expect(new Set(binding.columns).size).toBe(binding.columns.length);
          fittingCount += countFitting(binding, payloads, schema);
        });
      }),
      { seed: SEED, numRuns: 100 },
    );
    expect(fittingCount).toBeGreaterThan(200);
  },
);

describe('Protobuf', () => {
  const { root } = protobufjs.parse(`syntax = "proto3"; message M {
    enum E { A = 0; } repeated sint64 a = 1; oneof o { uint64 b = 2; M c = 3; } map<int32, M> d = 4; string e = 5; repeated E f = 6;
  }`);
  const type = root.lookupType('M');
  const info = protobuf(type).info!;
  const inner = { a: [-1, 2 ** 40], b: 5, e: 'é', f: [0] };

  function damaged(whole: Uint8Array, numRuns: number): Buffer[] {
    const edits = fc.array(fc.tuple(fc.nat(whole.length - 1), fc.nat(255)), { minLength: 1, maxLength: 3 });
    return fc.sample(edits, { seed: SEED, numRuns }).map((list) => {
      const copy = Buffer.from(whole);
      for (const [at, byte] of list) copy[at] = byte;
      return copy;
    });
  }

  const payload = type.encode({ c: inner, d: { 1: inner }, e: 'x' }).finish();

  test('a damaged message gives cells that fit, or is refused', () => {
    expect(countFitting(bound(info), damaged(payload, 3000))).toBeGreaterThan(100);
  });

  test('damaged descriptors give a sound binding, or are refused', () => {
    const definition = JSON.parse(Buffer.from(info.definition).toString());
    const infos = damaged(Buffer.from(definition.fileDescriptorSet, 'base64'), 600).map((set): SchemaInfo =>
      infoOf('PROTOBUF_NATIVE', { ...definition, fileDescriptorSet: set.toString('base64') }),
    );
    let boundCount = 0;
    for (const each of infos) {
      try {
        const binding = bound(each);
        expectSound(binding.schema);
        boundCount += countFitting(binding, [payload, '']);
      } catch (error) {
        if (!(error instanceof GemingaError && error.code === 'InvalidSchema')) throw error;
      }
    }
    expect(boundCount).toBeGreaterThan(20);
  });
});

const DEFINED = ['NONE', 'AVRO', 'JSON', 'PROTOBUF', 'PROTOBUF_NATIVE', 'KEY_VALUE'];

test.each(Object.keys(SCHEMA_TYPES).filter((type) => !DEFINED.includes(type)))('any bytes as %s', (type) => {
  const long = fc
    .tuple(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.bigInt(0n, 63n))
    .map(([n, by]) => n >> by);
  const payloads = fc.sample(fc.tuple(long, long), { seed: SEED, numRuns: 40 }).flatMap((longs) => {
    const whole = Buffer.from(new BigInt64Array(longs).buffer).swap64();
    return [1, 2, 4, 8, 12, 16].map((width) => whole.subarray(0, width));
  });
  expect(countFitting(bound(infoOf(type as SchemaType)), payloads)).toBeGreaterThan(0);
});
