import { randomBytes } from 'node:crypto';
import { constants, deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { admitEntry, buildEntry, MESSAGE_BYTES_MAX, routingKeyOf, splitEntry } from '../src/index.ts';
import { PRODUCER_NAME_BYTES_MAX } from '../src/name-rules.ts';
import { FieldWriter } from '../src/messages/field-writer.ts';
import { BATCHED, ENTRY } from '../src/entry-fields.ts';
import {
  checkMessage,
  COMPRESSIONS,
  EntryDraft,
  loadCodec,
  openEntry,
  prepareToOpen,
  sequenceIdAfter,
  UNCOMPRESSED_BYTES_MAX,
} from '../src/messages/index.ts';

const CODECS = COMPRESSIONS.filter((name) => name !== 'none');
const SEEDED = { seed: 20240501, numRuns: 150 };

const message = (fields = {}) => ({
  value: Buffer.from('v'),
  nullValue: false,
  key: undefined,
  binaryKey: undefined,
  orderingKey: undefined,
  properties: {},
  eventTimeMs: 0,
  sequenceId: 0,
  schemaVersion: undefined,
  ...fields,
});

function seal([first, ...others], codec?, producerName = 'p') {
  const draft = new EntryDraft(first, checkMessage(first));
  for (const other of others) expect(draft.tryAdd(other, checkMessage(other))).toBe(true);
  return draft.seal({ producerName, publishTimeMs: 1234, codec });
}

/** An entry whose metadata has the required fields, and whatever `write` adds. */
function handMade(payload, write) {
  const metadata = new FieldWriter(200);
  metadata.string(ENTRY.producerName, 'p');
  metadata.uint(ENTRY.sequenceId, 40);
  metadata.uint(ENTRY.publishTime, 1);
  write(metadata);
  return buildEntry(metadata.written, payload);
}

const compressedAs = (name, payload, plainBytes) =>
  handMade(payload, (metadata) => {
    metadata.uint(ENTRY.compression, COMPRESSIONS.indexOf(name));
    metadata.uint(ENTRY.uncompressedSize, plainBytes);
  });

const messagesOf = (entry) => [...openEntry(entry).messages];

const failure = (code, text) => expect.objectContaining({ code, message: expect.stringMatching(text) });

const bytes = fc.uint8Array({ maxLength: 300, size: 'max' }).map((array) => Buffer.from(array));
const text = fc.string({ unit: 'binary', maxLength: 60, size: 'max' });
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined });
const uint64 = fc
  .oneof(fc.bigInt(0n, 2n ** 64n - 1n), fc.bigInt(0n, 2n ** 53n + 1n), fc.bigInt(0n, 300n))
  .map((value) => (value <= Number.MAX_SAFE_INTEGER ? Number(value) : value));
const shared = fc.tuple(
  fc.oneof(fc.record({ key: maybe(text) }), fc.record({ binaryKey: bytes })),
  fc.record({ orderingKey: maybe(bytes), schemaVersion: maybe(bytes) }),
);
const own = fc.tuple(
  fc.oneof(fc.record({ value: bytes }), fc.constant({ value: Buffer.alloc(0), nullValue: true })),
  fc.record({
    properties: fc.dictionary(text, text, { maxKeys: 3 }),
    eventTimeMs: uint64,
    sequenceId: uint64,
  }),
);
const batches = fc
  .tuple(shared, fc.array(own, { minLength: 1, maxLength: 6 }))
  .map(([common, each]) => each.map((fields) => message(Object.assign({}, ...common, ...fields))));

test('an entry that needs a codec says so until the codec is loaded', async () => {
  const entry = compressedAs('zlib', deflateSync('hello'), 5);
  const loading = prepareToOpen(entry);
  expect(loading).toBeDefined();
  await loading;
  expect(prepareToOpen(entry)).toBeUndefined();
  expect(messagesOf(entry)[0]!.value.toString()).toBe('hello');
});

test.each(COMPRESSIONS)('messages come back as they went in, with %s', async (compression) => {
  const codec = await loadCodec(compression);
  fc.assert(
    fc.property(batches, (messages) => {
      const entry = seal(messages, codec);
      expect(admitEntry(entry)).toBe(messages.length);
      expect(openEntry(entry)).toEqual({
        batchSize: messages.length > 1 ? messages.length : undefined,
        schemaVersion: messages[0].schemaVersion,
        messages: messages.map((sent) => ({ ...sent, producerName: 'p', publishTimeMs: 1234 })),
      });
    }),
    SEEDED,
  );
});

test('a property called __proto__ is a property like any other', () => {
  const properties = JSON.parse('{"__proto__":"x","constructor":"y"}');
  const [opened] = openEntry(seal([message({ properties })])).messages;
  expect(Object.entries(opened!.properties)).toEqual(Object.entries(properties));
});

test('a batch is routed by the key of its messages, and takes no other', () => {
  const binaryKey = Buffer.from([0xff, 0]);
  expect(routingKeyOf(seal([message({ binaryKey }), message({ binaryKey })]))).toEqual(binaryKey);
  const draft = new EntryDraft(message({ key: 'a' }), 100);
  for (const other of [
    {},
    { key: 'b' },
    { binaryKey: Buffer.from('a') },
    { key: 'a', orderingKey: Buffer.from('a') },
    { key: 'a', schemaVersion: Buffer.from([1]) },
  ]) {
    expect(draft.tryAdd(message(other), 100)).toBe(false);
  }
  expect(draft.tryAdd(message({ key: 'a' }), 128 * 1024)).toBe(false);
  expect(draft.tryAdd(message({ key: 'a' }), 100)).toBe(true);
});

test('whatever passes the size check makes an entry that a topic admits', async () => {
  const largest = message({ value: randomBytes(MESSAGE_BYTES_MAX), key: 'k'.repeat(8 * 1024 - 80) });
  expect(admitEntry(seal([largest], await loadCodec('lz4'), 'p'.repeat(PRODUCER_NAME_BYTES_MAX)))).toBe(1);
  for (const more of [
    { key: `${largest.key}k` },
    { value: Buffer.alloc(MESSAGE_BYTES_MAX + 1), key: undefined },
  ]) {
    expect(() => checkMessage({ ...largest, ...more })).toThrow(failure('MessageTooLarge', /5242880/));
  }
});

test('sequence ids count exactly past 2^53, and wrap at 2^64', () => {
  expect(sequenceIdAfter(Number.MAX_SAFE_INTEGER)).toBe(2n ** 53n);
  expect(sequenceIdAfter(2n ** 53n)).toBe(2n ** 53n + 1n);
  expect(sequenceIdAfter(2n ** 64n - 1n)).toBe(0);
});

describe("other clients' entries", () => {
  test('batched messages without sequence ids count on from the entry, and take nothing else from it', () => {
    const one = Buffer.from([0, 0, 0, 2, BATCHED.valueSize, 1, 0x61]);
    const entry = handMade(Buffer.concat([one, one]), (metadata) => {
      metadata.uint(ENTRY.batchSize, 2);
      metadata.string(ENTRY.key, 'outer');
      metadata.property(ENTRY.property, 'outer', 'yes');
    });
    const seen = messagesOf(entry).map(({ sequenceId, key, properties }) => [sequenceId, key, properties]);
    expect(seen).toEqual([
      [40, undefined, {}],
      [41, undefined, {}],
    ]);
  });

  test('a key that is not UTF-8 is a binary key', () => {
    const key = Buffer.from([0xc3, 0x28]);
    const [opened] = openEntry(
      handMade(Buffer.alloc(0), (metadata) => metadata.bytes(ENTRY.key, key)),
    ).messages;
    expect(opened).toMatchObject({ key: undefined, binaryKey: key });
  });

  test('a zlib stream may be flushed and never finished', async () => {
    await loadCodec('zlib');
    const payload = deflateSync('from java', { finishFlush: constants.Z_SYNC_FLUSH });
    expect(messagesOf(compressedAs('zlib', payload, 9))[0]!.value.toString()).toBe('from java');
  });

  test('a ZSTD frame need not declare its size', async () => {
    await loadCodec('zstd');
    // Magic, no content size, the smallest window, and one last block that repeats "a" 100 times.
    const frame = Buffer.from('28b52ffd' + '00' + '00' + '230300' + '61', 'hex');
    expect(messagesOf(compressedAs('zstd', frame, 100))[0]!.value.toString()).toBe('a'.repeat(100));
    expect(() => openEntry(compressedAs('zstd', frame, 99))).toThrow(failure('Malformed', /zstd/));
  });
});

describe('an entry that cannot be opened', () => {
  test.each(CODECS)('%s: the sizes disagree, the payload is cut, or it is too large', async (name) => {
    const plain = Buffer.alloc(100_000, 'abc');
    const payload = (await loadCodec(name))!.compress(plain);
    expect(messagesOf(compressedAs(name, payload, plain.length))[0]!.value.equals(plain)).toBe(true);
    for (const entry of [
      compressedAs(name, payload, 10),
      compressedAs(name, payload, plain.length + 1),
      compressedAs(name, payload.subarray(0, payload.length >> 1), plain.length),
    ]) {
      expect(() => openEntry(entry)).toThrow(failure('Malformed', name));
    }
    expect(() => openEntry(compressedAs(name, payload, UNCOMPRESSED_BYTES_MAX + 1))).toThrow(
      failure('MessageTooLarge', /uncompressed/),
    );
  });

  test.each([
    ['zstd', '28b52ffd' + 'a0' + '00000070' + '010000'],
    ['snappy', '8080808007' + '0061'],
  ])('%s: a payload that claims gigabytes is refused before it is given any', async (name, hex) => {
    await loadCodec(name as 'zstd');
    const before = process.memoryUsage().external;
    expect(() => openEntry(compressedAs(name, Buffer.from(hex, 'hex'), 5))).toThrow(
      failure('Malformed', name),
    );
    expect(process.memoryUsage().external - before).toBeLessThan(100e6);
  });

  test('says whether it is encrypted, of an unknown compression, or fails its checksum', () => {
    const encrypted = handMade(Buffer.from('x'), (metadata) => metadata.string(ENTRY.encryptionKeys, 'k'));
    expect(() => openEntry(encrypted)).toThrow(failure('NotImplemented', /encrypted/));
    const unknown = handMade(Buffer.from('x'), (metadata) => metadata.uint(ENTRY.compression, 9));
    expect(() => openEntry(unknown)).toThrow(failure('Malformed', /compression type 9/));
    const flipped = seal([message()]);
    flipped[flipped.length - 1] ^= 1;
    expect(() => openEntry(flipped)).toThrow(failure('ChecksumMismatch', /CRC32C/));
  });

  test('a batch that is cut anywhere, or runs on, is malformed', () => {
    const { metadata, payload } = splitEntry(
      seal([message({ properties: { a: 'b' } }), message(), message()]),
    );
    const payloads = Array.from(payload, (_, length) => payload.subarray(0, length));
    for (const damaged of [...payloads, Buffer.concat([payload, Buffer.from([0])])]) {
      expect(() => openEntry(buildEntry(metadata, damaged))).toThrow(failure('Malformed', /batch of 3/));
    }
  });

  test.each(COMPRESSIONS)('%s: any changed byte gives messages or one of our errors', async (compression) => {
    const padded = message({ key: 'k', value: Buffer.alloc(60, 'ab'), properties: { a: 'b' } });
    const { metadata, payload } = splitEntry(seal([padded, padded], await loadCodec(compression)));
    const errorNames = new Set();
    for (let at = 0; at < metadata.length + payload.length; at++) {
      for (const byte of [0, 0x7f, 0xff]) {
        const whole = Buffer.concat([metadata, payload]).fill(byte, at, at + 1);
        try {
          openEntry(buildEntry(whole.subarray(0, metadata.length), whole.subarray(metadata.length)));
        } catch (error) {
          errorNames.add((error as Error).name);
        }
      }
    }
    expect([...errorNames]).toEqual(['GemingaError']);
  });
});

test('a draft that is written as a field is the same entry, whatever room its lengths take', () => {
  const from = { producerName: 'é'.repeat(20), publishTimeMs: 1, codec: undefined };
  const lengths = [0, 8100, 16_250].flatMap((first) => Array.from({ length: 140 }, (_, n) => first + n));
  const differing = lengths.filter((length) => {
    const one = message({ value: Buffer.alloc(length, 7), key: 'k' });
    const draft = new EntryDraft(one, checkMessage(one));
    if (length % 2 === 1) draft.tryAdd(one, checkMessage(one));
    const writer = new FieldWriter(draft.fieldBytesMax(from));
    const entry = writer.buffer.subarray(draft.writeField(writer, ENTRY.key, from), writer.position);
    const expected = new FieldWriter(entry.length + 4);
    expected.bytes(ENTRY.key, draft.seal(from));
    const values = [...openEntry(entry).messages].map(({ value }) => value);
    return !writer.written.equals(expected.written) || !values.every((value) => value.equals(one.value));
  });
  expect(differing).toEqual([]);
});
