import { deflateRawSync, gunzipSync, gzipSync, inflateRawSync } from 'node:zlib';
import { avro, json, protobuf } from '@geminga/client/schema';
import { writeEntryHeader } from '@geminga/protocol';
import { loadCodec } from '@geminga/protocol/messages';
import { fuzz, FUZZ_TIMEOUT_MS, type FuzzTarget, mutateBytes, mutateJson } from '@geminga/runtime/testing';
import { crc32 } from '@node-rs/crc32';
import avsc from 'avsc';
import protobufjs from 'protobufjs';
import { openDelta } from '../src/formats/delta/index.ts';
import { openHudi } from '../src/formats/hudi/index.ts';
import { openIceberg } from '../src/formats/iceberg/index.ts';
import { encodeState, stateOf } from '../src/offload/state.ts';
import { Bindings } from '../src/rows/bindings.ts';
import { Chunks } from '../src/rows/chunks.ts';
import { Unpacker } from '../src/rows/unpacker.ts';
import { parseLocation } from '../src/stores/location.ts';
import { SYSTEM_SCHEMA } from '../src/system-columns.ts';
import { Fixture, plain } from './formats/fixture.ts';
import { entryOf } from './offload/world.ts';
import { field, list, readAll, struct, write } from './parquet/tables.ts';
import { ABLE, array, bound, decimal, logical, map, record, rowOf } from './values/support.ts';

async function tableOf(open, commitCount) {
  const fixture = new Fixture(open);
  const writer = fixture.writer();
  for (let n = 0; n < commitCount; n++) {
    const state = encodeState({ positions: [n, 0], storedAtMs: [5, 0] });
    await writer.commit({ add: [`f${n}`], remove: n === 1 ? ['f0'] : [], state });
  }
  return fixture;
}

/** Loads the table with one of its objects changed. */
function objects(name, fixture: Fixture, pattern: RegExp, options, { unpack, pack }: any = {}): FuzzTarget {
  const found = [...fixture.store.objects].filter(([path]) => pattern.test(path));
  return {
    name,
    samples: found.map(([, bytes]) => unpack?.(bytes) ?? bytes),
    inputCount: 120,
    async parse(bytes, sampleAt) {
      const copy = fixture.copy();
      copy.store.objects.set(found[sampleAt]![0], pack?.(bytes, found[sampleAt]![1]) ?? bytes);
      const snapshot = await copy.load();
      stateOf(snapshot).positions.at(0);
      return plain(snapshot);
    },
    ...options,
  };
}

function mutateLine(bytes, random) {
  const lines = bytes.toString().trim().split('\n');
  const at = random.integer(0, lines.length - 1);
  return Buffer.from(lines.with(at, mutateJson(Buffer.from(lines[at]), random).toString()).join('\n'));
}

/** The records of an Avro file of one block, which follows the header's copy of the file's last 16 bytes. */
const LONG = avsc.Type.forSchema('long');
const BYTES = avsc.Type.forSchema('bytes');
const blockAt = (file) => LONG.decode(file, file.indexOf(file.subarray(-16)) + 16).offset;
const RECORDS = {
  unpack: (file) => inflateRawSync(BYTES.decode(file, blockAt(file)).value),
  pack: (records, file) =>
    Buffer.concat([
      file.subarray(0, blockAt(file)),
      BYTES.toBuffer(deflateRawSync(records)),
      file.subarray(-16),
    ]),
};

function repairFooter(file: Buffer) {
  if (file.length < 20 || file.readUInt32LE(file.length - 8) + 20 > file.length) return;
  const footer = file.subarray(-16 - file.readUInt32LE(file.length - 8));
  footer.writeUInt32LE(crc32(footer.subarray(4)));
}

function mutateInPlace(file, random) {
  const [copy, at] = [Buffer.from(file), random.integer(0, file.length - 1)];
  mutateBytes(copy.subarray(at, at + 12), random).copy(copy, at, 0, 12);
  return random.chance(0.9) ? copy : mutateBytes(file, random);
}

const [iceberg, delta, hudi] = [
  await tableOf(openIceberg, 2),
  await tableOf(openDelta, 11),
  await tableOf(openHudi, 2),
];
const fields = [field('string'), field(list('long')), field(struct(field('int'), field('boolean')))];
const rows = [
  ['a', [1, null], [1, true]],
  ['a', [], null],
];

const TABLES: FuzzTarget[] = [
  objects("Iceberg's metadata", iceberg, /v2\.metadata\.json$/, { mutate: mutateJson, inputCount: 250 }),
  objects("Iceberg's manifests", iceberg, /\.avro$/, {}),
  objects("the records of Iceberg's manifests", iceberg, /\.avro$/, {}, RECORDS),
  objects("Delta's log", delta, /(09|10)\.json$|_last_checkpoint/, { mutate: mutateLine }),
  objects("Delta's checkpoints", delta, /checkpoint\.parquet$/, {
    mutate: mutateInPlace,
    isSealed: true,
  }),
  objects("Hudi's log", hudi, /\.json\.gz$/, { mutate: mutateInPlace, isSealed: true }),
  objects(
    "the entries of Hudi's log",
    hudi,
    /\.json\.gz$/,
    { mutate: mutateJson },
    { unpack: gunzipSync, pack: (text) => gzipSync(text) },
  ),
  {
    name: 'Parquet files',
    samples: [write({ fields, groups: [rows] }).bytes],
    inputCount: 500,
    mutate: mutateInPlace,
    repair: repairFooter,
    parse: (file) => readAll(file, fields),
  },
  {
    name: 'locations',
    samples: ['s3://bucket/a%20b/c', 'file:///a/b', 'webhdfs://host:9870/a'].map((text) => Buffer.from(text)),
    inputCount: 500,
    parse: (text) => parseLocation(text.toString()),
  },
];

const DEFINITION = record({
  id: 'long',
  price: decimal(9, 2),
  at: logical('long', 'timestamp-millis'),
  tags: map(array(['null', 'string'])),
  next: ['null', 'Row'],
});
const leaf = { id: 1, price: Buffer.of(5), at: 5, tags: { a: ['b', null] }, next: null };
const { root } = protobufjs.parse(
  'syntax = "proto3"; message M { repeated sint64 n = 1; M m = 2; map<int32, string> d = 3; }',
);
const SCHEMAS: [any, unknown][] = [
  [avro(DEFINITION), { ...leaf, next: leaf }],
  [json(DEFINITION), { ...leaf, price: 1.25, next: { id: 2 } }],
  [protobuf(root.lookupType('M')), { n: [-1], m: { n: [2] }, d: { 1: 'é' } }],
];
const valueOf = ([schema, value]) => Buffer.from(schema.encode(value).value);
const bindings = SCHEMAS.map(([{ info }]) => bound(info));
const versions = new Bindings(SYSTEM_SCHEMA, ABLE, {
  schemaOf: (version) => Promise.resolve(SCHEMAS[version]?.[0].info),
});

const ROWS: FuzzTarget[] = [
  {
    name: 'values as rows',
    samples: SCHEMAS.map(valueOf),
    parse: (value, sampleAt) => rowOf(bindings[sampleAt]!, value),
  },
  {
    name: 'definitions as columns',
    samples: SCHEMAS.slice(0, 2).map(([{ info }]) => info.definition),
    inputCount: 300,
    mutate: mutateJson,
    parse: (definition, at) => rowOf(bound({ ...SCHEMAS[at]![0].info, definition }), valueOf(SCHEMAS[at]!)),
  },
  {
    name: 'entries as rows',
    samples: [
      entryOf(
        [valueOf(SCHEMAS[0]!), valueOf(SCHEMAS[0]!)].map((value) => ({ value })),
        { version: 0, codec: await loadCodec('snappy') },
      ),
      entryOf([{ value: valueOf(SCHEMAS[1]!) }], { version: 1, key: 'k', properties: { a: 'b' } }),
    ],
    // Whatever an entry holds, the table goes on.
    isRefusal: () => false,
    async parse(entry) {
      if (entry.length >= 10) writeEntryHeader(entry, 0, entry.length, entry.readUInt32BE(6));
      const sink = { useSchema: () => undefined, add: () => undefined };
      const unpacker = new Unpacker(versions, new Chunks({} as never, 0, 0), sink);
      await unpacker.add({ entry, item: entry, offset: 0, ledgerId: 1, entryId: 0, storedAtMs: 0 });
      unpacker.flush();
    },
  },
];

test.each([...TABLES, ...ROWS])('$name', fuzz, FUZZ_TIMEOUT_MS);
