import fc from 'fast-check';
import protobuf from 'protobufjs';
import {
  admitEntry,
  factsOf,
  SHAPE_CHUNK,
  SHAPE_DELAYED,
  batchSizeOf,
  buildEntry,
  ENTRY_BYTES_MAX,
  GemingaError,
  packRun,
  ProtoReader,
  hashKey,
  routingHashOf,
  routingKeyOf,
  sliceRun,
  splitEntry,
  unpackRun,
  writeVarint,
} from '../src/index.ts';

const SEEDED = { seed: 1, numRuns: 500 };

function entryWith(fields, payload = Buffer.from('payload')) {
  const writer = protobuf.Writer.create();
  for (const [field, value] of Object.entries({ 1: 'producer', 2: 0, 3: 1_700_000_000_000, ...fields })) {
    if (typeof value === 'string') writer.uint32(Number(field) * 8 + 2).string(value);
    else if (typeof value === 'number') writer.uint32(Number(field) * 8).int64(value);
  }
  return buildEntry(writer.finish(), payload);
}

test('an entry is admitted with its message count, and a batch of one is still a batch', () => {
  const entries = [
    entryWith({}),
    entryWith({ 11: 1 }),
    entryWith({ 11: 500, 99: 'from a newer client' }, Buffer.alloc(3000)),
  ];
  expect(entries.map(admitEntry)).toEqual([1, 1, 500]);
  expect(entries.map(batchSizeOf)).toEqual([undefined, 1, 500]);
  expect(String(splitEntry(entries[1]!).payload)).toBe('payload');
});

test.each([
  [{ 3: undefined }, 'lacks a producer name, sequence id or publish time'],
  [{ 11: 0 }, 'a batch holds from 1'],
  [{ 11: -1 }, 'a batch holds from 1'],
  [{ 11: 131_073, 8: 3, 9: 1e6 }, 'a batch holds from 1 to 131072'],
  [{ 11: 2 }, 'a batch of 2 messages cannot fit into its 7 bytes'],
  [{ 11: 20, 8: 3, 9: 100 }, 'cannot fit into its 100 bytes'],
  [{ 8: 3, 9: 2 ** 25 + 1 }, 'uncompressed, and the limit is 33554432'],
  [{ 27: 2, 8: 3, 9: 2 ** 27 + 1 }, 'uncompressed, and the limit is 134217728'],
  [{ 27: 2, 28: 2 ** 27 + 1 }, 'the limit is 134217728'],
  [{ 27: 65_537 }, 'chunks, and the limit is 65536'],
  [{ 27: 2, 29: 2 }, 'has none with the index 2'],
  [{ 27: 2, 11: 2 }, 'a chunk cannot be a batch'],
  [{ 4: '\n\u0001a' }, 'is not a name and a value'],
  [{ 13: '\n\0\u0012\0\u001a\0' }, 'is not a name and a value'],
  [{ 0: 1 }, 'a field number out of range'],
  [{ 22: 0 }, 'transactions'],
  [{ 5: 'elsewhere' }, 'from another cluster'],
  [{ 2000: 'abc' }, 'from another cluster'],
  [{ 20: 10 }, 'markers'],
])('metadata with %j is refused: %s', (fields, reason) => {
  expect(() => admitEntry(entryWith(fields))).toThrow(reason);
});

test('admission notes a delay and a chunk, and their facts can be read', () => {
  const entry = entryWith({ 2: 4, 19: 1800000000000, 24: 9, 26: 'p-4', 27: 3, 29: 1 });
  expect(admitEntry(entry)).toBe(1 | SHAPE_DELAYED | SHAPE_CHUNK);
  expect(factsOf(entry)).toMatchObject({
    lastSequenceId: 9,
    deliverAtMs: 1800000000000,
    chunk: { uuid: 'p-4', index: 1, count: 3 },
  });
  expect(factsOf(entryWith({ 27: 1 }))).toMatchObject({ deliverAtMs: 0, chunk: undefined });
});

test('an entry that is too large, or has any bit flipped, is refused', () => {
  expect(() => admitEntry(entryWith({}, Buffer.alloc(ENTRY_BYTES_MAX)))).toThrow('the limit is 5242880');
  const good = entryWith({});
  for (let bit = 0; bit < good.length * 8; bit++) {
    const bad = Buffer.from(good);
    bad[bit >> 3]! ^= 1 << (bit & 7);
    expect(() => admitEntry(bad)).toThrow(/checksum/);
  }
});

test('whatever is admitted can be routed, and anything else is refused with one of our errors', () => {
  const required = splitEntry(entryWith({})).metadata;
  const tags = fc.constantFrom(0x32, 0x58, 0x88, 0x92, 0, 1, 2);
  fc.assert(
    fc.property(fc.array(fc.oneof(tags, fc.nat(255)), { maxLength: 8 }), (noise) => {
      const entry = buildEntry(Buffer.concat([required, Buffer.from(noise)]), Buffer.alloc(0));
      try {
        admitEntry(entry);
      } catch (error) {
        return error instanceof GemingaError;
      }
      return routingKeyOf(entry) instanceof Uint8Array && batchSizeOf(entry) !== 0;
    }),
    { ...SEEDED, numRuns: 5000 },
  );
});

test.each([
  [{}, 'NONE_KEY'],
  [{ 6: 'key' }, 'key'],
  [{ 6: 'a2V5', 17: 1 }, 'key'],
  [{ 6: 'key', 18: 'order' }, 'order'],
])('metadata with %j is routed by %s', (fields, key) => {
  expect(Buffer.from(routingKeyOf(entryWith(fields))).toString()).toBe(key);
  expect(routingHashOf(entryWith(fields))).toBe(hashKey(Buffer.from(key)));
});

test('varints of all 64 bits agree with protobufjs', () => {
  const anyWidth = fc.integer({ min: 0, max: 64 }).chain((bits) => fc.bigInt(0n, 2n ** BigInt(bits) - 1n));
  fc.assert(
    fc.property(anyWidth, (value) => {
      const exact = value <= Number.MAX_SAFE_INTEGER ? Number(value) : value;
      const bytes = Buffer.alloc(10);
      const end = writeVarint(bytes, 0, exact);
      expect(bytes.subarray(0, end)).toEqual(
        Buffer.from(protobuf.Writer.create().uint64(String(value)).finish()),
      );
      expect(new ProtoReader(bytes, 0, end).uint64()).toBe(exact);
    }),
    SEEDED,
  );
});

test('a run is sliced by entry id, and one that is cut short is noticed', () => {
  const run = packRun(
    10,
    ['a', '', 'ccc', 'd'].map((text) => Buffer.from(text)),
  );
  expect(unpackRun(sliceRun(run, 11, 12)).map(String)).toEqual(['', 'ccc']);
  expect(sliceRun(run, 0, 99)).toBe(run);
  expect(() => unpackRun({ ...run, bytes: run.bytes.subarray(0, -1) })).toThrow('in the middle');
});
