import fc from 'fast-check';
import protobuf from 'protobufjs';
import {
  admitEntry,
  buildEntry,
  ENTRY_BYTES_MAX,
  GemingaError,
  maskWithout,
  MESSAGE_BYTES_MAX,
} from '../src/index.ts';
import {
  ACK,
  decodeAck,
  decodeCommand,
  decodeFlow,
  decodeSend,
  encodeCommand,
  FrameReader,
  FrameWriter,
  SEND,
  topicsHashOf,
} from '../src/pulsar/index.ts';

// The hand-written codecs are checked against what protobufjs makes of the same messages.
const { root } = protobuf.parse(`syntax = "proto2";
  message Id { required uint64 ledger = 1; required uint64 entry = 2; repeated int64 set = 5; }
  message PackedId { required uint64 ledger = 1; required uint64 entry = 2; repeated int64 set = 5 [packed = true]; }
  message Send { required uint64 producer = 1; required uint64 sequence = 2; optional int32 count = 3; optional uint64 highest = 6; }
  message Receipt { required uint64 producer = 1; required uint64 sequence = 2; optional Id id = 3; optional uint64 highest = 4; }
  message Message { required uint64 consumer = 1; required Id id = 2; optional uint32 count = 3; repeated int64 set = 4; optional uint64 epoch = 5; }
  message Ack { required uint64 consumer = 1; required int32 type = 2; repeated Id ids = 3; optional uint64 request = 8; }
  message PackedAck { required uint64 consumer = 1; repeated PackedId ids = 3; }`);
const MAX = 2n ** 64n - 1n;

function frameOf(type, name, fields, entry = Buffer.alloc(0)) {
  const message = root.lookupType(name);
  const body = message.encode(message.fromObject(fields)).finish();
  const envelope = protobuf.Writer.create()
    .uint32(8)
    .uint32(type)
    .uint32(type * 8 + 2)
    .bytes(body)
    .finish();
  const lengths = Buffer.alloc(8);
  lengths.writeUInt32BE(4 + envelope.length + entry.length);
  lengths.writeUInt32BE(envelope.length, 4);
  return Buffer.concat([lengths, envelope, entry]);
}

function read(...chunks) {
  const frames: Parameters<typeof decodeSend>[0][] = [];
  const reader = new FrameReader((frame) => frames.push(frame));
  for (const chunk of chunks) reader.push(chunk);
  return frames;
}

const commandOf = (frame) => frame.bytes.subarray(frame.commandStart, frame.commandEnd);
const entryOf = (frame) => frame.bytes.subarray(frame.entryStart, frame.end);
const decodeAny = (frame) =>
  frame.type === SEND
    ? decodeSend(frame)
    : frame.type === ACK
      ? decodeAck(frame)
      : decodeCommand(frame.type, commandOf(frame));

const STREAM = Buffer.concat([
  encodeCommand('ping', {}),
  frameOf(SEND, 'Send', { producer: 1, sequence: 2, count: 1 }, Buffer.from('an entry')),
  frameOf(ACK, 'Ack', { consumer: 3, type: 1, ids: [{ ledger: 4, entry: 5 }] }),
  encodeCommand('flow', { consumerId: 3, permits: 1000 }),
]);

test('a stream reads the same wherever it is split', () => {
  const summary = (frames) =>
    JSON.stringify(frames.map((frame) => [decodeAny(frame), String(entryOf(frame))]));
  expect(read(STREAM).map((frame) => [decodeAny(frame), String(entryOf(frame))])).toMatchObject([
    [{ name: 'ping' }, ''],
    [{ producerId: 1, sequenceId: 2 }, 'an entry'],
    [
      { consumerId: 3, cumulative: true, runs: [{ ledgerId: 4, entryId: 5, count: 1, unacked: undefined }] },
      '',
    ],
    [{ name: 'flow', body: { consumerId: 3, permits: 1000 } }, ''],
  ]);
  const whole = summary(read(STREAM));
  for (let first = 0; first <= STREAM.length; first++) {
    for (let second = first; second <= STREAM.length; second++) {
      const chunks = [STREAM.subarray(0, first), STREAM.subarray(first, second), STREAM.subarray(second)];
      expect(summary(read(...chunks))).toBe(whole);
    }
  }
  expect(summary(read(...[...STREAM].map((byte) => Buffer.of(byte))))).toBe(whole);
});

test('a damaged stream gives frames or one of our errors, and nothing else', () => {
  const damage = fc.array(fc.tuple(fc.nat(STREAM.length - 1), fc.nat(255)), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(damage, (changes) => {
      const stream = Buffer.from(STREAM);
      for (const [at, byte] of changes) stream[at] = byte;
      try {
        return read(stream).every(decodeAny);
      } catch (error) {
        return error instanceof GemingaError && error.code === 'Malformed';
      }
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test('an oversized frame is refused from its first four bytes', () => {
  expect(() => read(Buffer.from('GET '))).toThrow('a frame claims 1195725856 bytes');
});

test('ids that clients choose keep all 64 bits', () => {
  const [send, close] = read(
    frameOf(SEND, 'Send', { producer: MAX, sequence: 2n ** 53n + 1n, highest: 2 ** 53 - 1 }),
    encodeCommand('closeProducer', { producerId: MAX, requestId: 7n }),
  );
  expect(decodeAny(send)).toEqual({
    producerId: MAX,
    sequenceId: 2n ** 53n + 1n,
    highestSequenceId: 2 ** 53 - 1,
  });
  expect(decodeAny(close)).toMatchObject({ body: { producerId: MAX, requestId: 7 } });
});

test('an acknowledged entry id can be -1', () => {
  const [frame] = read(frameOf(ACK, 'Ack', { consumer: 0, type: 1, ids: [{ ledger: 4, entry: MAX }] }));
  expect(decodeAck(frame!).runs).toMatchObject([{ ledgerId: 4, entryId: -1 }]);
});

test.each([1, 5000, 100_000])(
  'the largest admitted entry of %i messages can be redelivered in one frame',
  (count) => {
    const metadata = protobuf.Writer.create()
      .uint32(10)
      .string('p')
      .uint32(16)
      .uint32(0)
      .uint32(24)
      .uint32(0)
      .uint32(88)
      .uint32(count)
      .finish();
    const largest = (bytes) => {
      const entry = buildEntry(metadata, Buffer.alloc(bytes - metadata.length - 10));
      try {
        admitEntry(entry);
        return entry;
      } catch {
        return largest(bytes - 128);
      }
    };
    const writer = new FrameWriter();
    const entry = largest(ENTRY_BYTES_MAX);
    writer.message(MAX, MAX, {
      ledgerId: 2 ** 52,
      entryId: 2 ** 52,
      entry,
      redeliveryCount: 2 ** 31,
      unacked: maskWithout(0, 0, count),
    });
    expect(writer.byteCount).toBeLessThanOrEqual(MESSAGE_BYTES_MAX + 10 * 1024);
  },
);

test.each(['Ack', 'PackedAck'])('an ack set in %s is read lowest bit first', (name) => {
  const [frame] = read(
    frameOf(ACK, name, { consumer: 0, type: 0, ids: [{ ledger: 1, entry: 1, set: [-2n, 63n] }] }),
  );
  expect([...decodeAck(frame!).runs[0]!.unacked!]).toEqual([...maskWithout(0, 0, 70), 0, 0, 0, 0, 0, 0, 0]);
});

test('consecutive ids in an acknowledgement become runs, which an ack set or another ledger ends', () => {
  const ids = [
    [1, 5],
    [1, 6],
    [1, 7],
    [2, 8],
    [2, 9, [1n]],
    [2, 10],
    [2, 11],
    [2, 13],
    [2, 13],
  ].map(([ledger, entry, set]) => ({ ledger, entry, set }));
  const { runs } = decodeAck(read(frameOf(ACK, 'Ack', { consumer: 0, type: 0, ids }))[0]!);
  expect(
    runs.map((run) => `${run.ledgerId}:${run.entryId}+${run.count}${run.unacked ? ' part' : ''}`),
  ).toEqual(['1:5+3', '2:8+1', '2:9+1 part', '2:10+2', '2:13+1', '2:13+1']);
});

test('a FLOW is read as protobufjs reads it', () => {
  for (const body of [
    { consumerId: MAX, permits: 2 ** 32 - 1 },
    { consumerId: 0, permits: 0 },
  ])
    expect(decodeFlow(read(encodeCommand('flow', body))[0]!)).toEqual(body);
  expect(() => decodeFlow(read(encodeCommand('ping', {}))[0]!)).toThrow('a FLOW lacks');
});

test('receipts and messages are written as protobufjs would write them', () => {
  const id = fc.oneof(fc.nat(), fc.maxSafeNat());
  const wide = fc.oneof(id, fc.bigInt(0n, MAX));
  const step = fc.record({
    handle: wide,
    sequence: wide,
    ledger: id,
    entry: id,
    count: fc.nat(),
    epoch: fc.option(wide, { nil: undefined }),
    words: fc.array(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), { maxLength: 40, size: 'max' }),
    bytes: fc.nat(9000),
    takeAfter: fc.boolean(),
    recycleAfter: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(step), (steps) => {
      const writer = new FrameWriter();
      const [written, expected]: Buffer[][] = [[], []];
      for (const {
        handle,
        sequence,
        ledger,
        entry,
        count,
        epoch,
        words,
        bytes,
        takeAfter,
        recycleAfter,
      } of steps) {
        const payload = Buffer.alloc(bytes, count);
        const unacked = words.length > 0 ? new Uint8Array(BigInt64Array.from(words).buffer) : undefined;
        writer.receipt({ producerId: handle, sequenceId: sequence, highestSequenceId: count }, ledger, entry);
        writer.message(handle, epoch, {
          ledgerId: ledger,
          entryId: entry,
          entry: payload,
          redeliveryCount: count,
          unacked,
        });
        expected!.push(
          frameOf(7, 'Receipt', { producer: handle, sequence, id: { ledger, entry }, highest: count }),
          frameOf(
            9,
            'Message',
            { consumer: handle, id: { ledger, entry }, count: count || undefined, set: words, epoch },
            payload,
          ),
        );
        if (takeAfter) written!.push(...writer.take());
        if (!recycleAfter) continue;
        written!.push(Buffer.concat(written!.splice(0)));
        writer.recycle();
      }
      const pendingBytes = writer.byteCount;
      const rest = Buffer.concat(writer.take());
      expect(rest.length).toBe(pendingBytes);
      expect(Buffer.concat([...written!, rest]).equals(Buffer.concat(expected!))).toBe(true);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("a command's bytes outlive the frame that they came in", () => {
  const frame = encodeCommand('getSchema', { requestId: 1, topic: 't', schemaVersion: Buffer.of(1, 2) });
  let command;
  new FrameReader(({ type, bytes, commandStart, commandEnd }) => {
    command = decodeCommand(type, bytes.subarray(commandStart, commandEnd));
  }).push(frame);
  frame.fill(0);
  expect(command.body.schemaVersion).toEqual(Buffer.of(1, 2));
});

test('the hash of a topic list is its CRC32C with the lowest byte first, in any order', () => {
  expect(topicsHashOf(['123456789'])).toBe('839206e3');
  expect(topicsHashOf(['b', 'a'])).toBe(topicsHashOf(['a,b']));
});
