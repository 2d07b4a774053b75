import { PassThrough } from 'node:stream';
import { setImmediate as turn } from 'node:timers/promises';
import fc from 'fast-check';
import { FRAME_PREFIX_BYTES, frameOf, FrameReader } from '../src/grpc/index.ts';
import { fromTrailers, messagingService, messagingStreams, toTrailers } from '../src/grpc/index.ts';
import { decodeConsumeRequest, decodeProduceRequest } from '../src/grpc/hot-decoders.ts';

const SEEDED = { seed: 20240502, numRuns: 60 };

const some = (fields) => fc.record(fields, { requiredKeys: [] });
const list = (item) => fc.array(item, { maxLength: 3 });
const uint32 = fc.oneof(fc.nat(200), fc.constant(2 ** 32 - 1));
const uint64 = fc.oneof(fc.nat(200), fc.maxSafeNat(), fc.constant(2n ** 64n - 1n));
const text = fc.constantFrom('', 'a', 'é', '\ufeffmarked', '😀'.repeat(40), 'x'.repeat(130));
const bytes = fc.nat(300).map((length) => Buffer.alloc(length, length));
const id = some({
  ledgerId: uint64,
  entryId: uint64,
  batchIndex: uint32,
  batchSize: uint32,
  partition: uint32,
  topic: text,
});
const content = {
  value: bytes,
  text,
  nullValue: fc.boolean(),
  key: text,
  binaryKey: bytes,
  orderingKey: bytes,
  properties: fc.dictionary(fc.oneof(text, fc.constant('__proto__')), text, { maxKeys: 3 }),
  eventTimeMs: uint64,
  sequenceId: uint64,
  schemaVersion: bytes,
};
const received = some({
  ...content,
  id,
  producerName: text,
  publishTimeMs: uint64,
  redeliveryCount: uint32,
  deliverAtMs: uint64,
});
const packed = {
  ledgerId: uint64,
  entryId: uint64,
  entry: fc.oneof(bytes, fc.constantFrom(Buffer.alloc(8192, 1), Buffer.alloc(16_375, 2))),
  redeliveryCount: uint32,
  batchMask: bytes,
};
const deliveries = fc.oneof(
  some({ entries: list(some(packed)) }),
  some({ entries: list(some({ ...packed, partition: uint32, topic: text })), messages: list(received) }),
  some({ entries: list(some(packed)), endOfTopic: fc.boolean() }),
);

describe.each([
  ['produce', 'request', some({ messages: list(some(content)), entries: list(bytes) })],
  [
    'produce',
    'response',
    some({ receipts: list(some({ id, sequenceId: uint64, duplicate: fc.boolean() })) }),
  ],
  ['consume', 'request', some({ ack: list(id), permits: uint32, requestId: uint64 })],
  [
    'consume',
    'response',
    fc.oneof(deliveries, some({ entries: list(some(packed)), receipts: list(some({ requestId: uint64 })) })),
  ],
  ['read', 'response', deliveries],
])('a %s %s', (method, side, messages) => {
  const codec = messagingStreams[method][`${side}s`];
  const serialize = messagingService[method][`${side}Serialize`];
  const deserialize = messagingService[method][`${side}Deserialize`];
  const outcomeOf = (decode, encoded) => {
    try {
      return serialize(decode(encoded)).toString('hex');
    } catch (error) {
      return error.message;
    }
  };

  test('is written and read as protobufjs does it', () => {
    const agree = (message) => {
      const encoded = serialize(message);
      const frame = Buffer.concat([codec.frame(message)].flat());
      expect([frame[0], frame.readUInt32BE(1)]).toEqual([0, encoded.length]);
      expect(outcomeOf(deserialize, frame.subarray(FRAME_PREFIX_BYTES))).toBe(encoded.toString('hex'));
      expect(outcomeOf(codec.decode, encoded)).toBe(encoded.toString('hex'));
    };
    fc.assert(fc.property(messages, agree), SEEDED);
  });

  test('with a damaged byte is read or refused as protobufjs does it', () => {
    const agree = (message, at, byte) => {
      const encoded = serialize(message);
      encoded[at % encoded.length] = byte;
      expect(outcomeOf(codec.decode, encoded)).toBe(outcomeOf(deserialize, encoded));
    };
    fc.assert(fc.property(messages, fc.nat(40), fc.nat(255), agree), SEEDED);
  });
});

test('the usual requests need no protobufjs', () => {
  const { produce, consume } = messagingService;
  const messages = [{ text: 'é', key: 'k', properties: { a: 'b' } }];
  expect(decodeProduceRequest(produce.requestSerialize({ messages }))).toMatchObject({ messages });
  const request = { ack: [{ ledgerId: 1, entryId: 2, batchIndex: 0, batchSize: 3 }], permits: 4 };
  expect(decodeConsumeRequest(consume.requestSerialize(request))).toMatchObject(request);
});

test('any details survive the trailers', () => {
  const outcome = { status: 'NOT_FOUND', details: '100% é\n', errorCode: 'TopicNotFound' } as const;
  expect(fromTrailers(toTrailers(outcome))).toEqual(outcome);
  expect(fromTrailers(toTrailers({ status: 'OK', details: '\ud800' })).details).toBe('\ufffd');
});

describe('a frame reader', () => {
  const framed = (...texts) => Buffer.concat(texts.map((one) => frameOf(Buffer.from(one))));
  function follow({ pausesAtEach = false } = {}) {
    const stream = new PassThrough();
    const heard = [];
    const reader = new FrameReader(stream, 10, {
      message(message) {
        heard.push(message.toString());
        if (pausesAtEach) reader.pause();
      },
      tooLarge: (tooLarge) => heard.push({ tooLarge }),
      ended: (isCutShort) => heard.push({ isCutShort }),
    });
    return { stream, reader, heard };
  }

  test('finds the messages wherever the chunks end', async () => {
    const all = framed('one', '', 'three');
    for (let cut = 0; cut <= all.length; cut++) {
      const { stream, heard } = follow();
      for (const chunk of [all.subarray(0, cut), all.subarray(cut, cut + 2), all.subarray(cut + 2)])
        stream.write(chunk);
      stream.end();
      await turn();
      expect(heard).toEqual(['one', '', 'three', { isCutShort: false }]);
    }
  });

  test.each([2, FRAME_PREFIX_BYTES, FRAME_PREFIX_BYTES + 1])(
    'notices an end after %d bytes of a frame',
    async (length) => {
      const { stream, heard } = follow();
      stream.end(framed('one').subarray(0, length));
      await turn();
      expect(heard).toEqual([{ isCutShort: true }]);
    },
  );

  test('stops at a message that is too large', async () => {
    const { stream, heard } = follow();
    stream.end(framed('0123456789', '0123456789!', 'later'));
    await turn();
    expect(heard).toEqual(['0123456789', { tooLarge: 11 }]);
  });

  test('takes no chunk from the stream while it is paused, or has messages left', async () => {
    const { stream, reader, heard } = follow({ pausesAtEach: true });
    stream.write(framed('a', 'b'));
    await turn();
    stream.end(framed('c'));
    reader.resume();
    expect(heard).toEqual(['a']);
    await turn();
    expect([heard, stream.readableLength]).toEqual([['a', 'b'], framed('c').length]);
    for (const expected of ['c', { isCutShort: false }]) {
      reader.resume();
      await turn();
      expect(heard.at(-1)).toEqual(expected);
    }
  });
});
