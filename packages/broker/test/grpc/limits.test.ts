import { buildEntry, BATCH_MESSAGES_MAX, splitEntry } from '@geminga/protocol';
import { status } from '@grpc/grpc-js';
import { jest } from '@jest/globals';
import { deflateSync } from 'node:zlib';
import { numbered, OK, startDoor, texts } from './stub.ts';

const topic = 't';
const MiB = 1024 * 1024;
const subscribe = { topic, subscription: 's', initialPosition: 'POSITION_EARLIEST', format: 'FORMAT_TEXT' };
let grpc;
beforeEach(async () => (grpc = await startDoor()));
afterEach(() => grpc.close());

const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)]);
const refusal = (code, details) => ({
  status: status.INVALID_ARGUMENT,
  code,
  details: expect.stringMatching(details),
});

/** A batch compressed with ZLIB, whatever its payload holds. */
function batchOf(batchSize, payload) {
  const required = [0x0a, 1, 0x70, 0x10, 0, 0x18, 1];
  const metadata = [...required, 0x40, 2, 0x48, ...varint(payload.length), 0x58, ...varint(batchSize)];
  return buildEntry(Buffer.from(metadata), deflateSync(payload));
}

async function store(entries) {
  const stream = grpc.produce({ open: { topic }, entries });
  expect(await stream.end()).toEqual(OK);
  return stream.all('receipts').map(({ id }) => id);
}

describe('a small entry that opens into much', () => {
  const EMPTY_MESSAGE = Buffer.from([0, 0, 0, 2, 0x18, 0]);

  test('is not held as all its messages at once', async () => {
    await store([batchOf(BATCH_MESSAGES_MAX, Buffer.alloc(6 * BATCH_MESSAGES_MAX, EMPTY_MESSAGE))]);
    const before = process.memoryUsage().heapUsed;
    const stream = grpc.consume({ subscribe, permits: 1 });
    stream.call.on('data', ({ messages }) => messages.length > 0 && stream.call.pause());
    const [first] = await stream.atLeast(1);
    expect(process.memoryUsage().heapUsed - before).toBeLessThan(30 * MiB);
    expect(first.id).toMatchObject({ batchIndex: 0, batchSize: BATCH_MESSAGES_MAX });
    stream.call.cancel();
  });

  test('arrives whole and in order, or as one marked message if its very end is damaged', async () => {
    const payload = Buffer.alloc(7 * 50_000, Buffer.from([0, 0, 0, 2, 0x18, 1, 0x61]));
    await store([batchOf(50_001, payload), batchOf(50_000, payload)]);
    const [marked, ...messages] = await grpc.readAll({ topic });
    expect(marked.unreadable.error.code).toBe('Malformed');
    expect(messages.map(({ id }) => id.batchIndex)).toEqual([...Array(50_000).keys()]);
  });

  test('is marked if one message has more properties than a whole entry could', async () => {
    const metadata = Buffer.concat([Buffer.from([0x18, 0]), Buffer.alloc(6 * MiB, Buffer.from([0x0a, 0]))]);
    const payload = Buffer.concat([Buffer.alloc(4), metadata]);
    payload.writeUInt32BE(metadata.length);
    await store([batchOf(1, payload)]);
    expect(await grpc.readAll({ topic })).toMatchObject([
      { unreadable: { error: { code: 'MessageTooLarge' } } },
    ]);
  });

  test('ends its response although little of it is delivered, so that other calls get their turn', async () => {
    const large = Buffer.concat([Buffer.from([0, 0, 0, 5, 0x18, ...varint(2 * MiB)]), Buffer.alloc(2 * MiB)]);
    const partlyWanted = batchOf(2, Buffer.concat([large, EMPTY_MESSAGE]));
    const damaged = batchOf(3, Buffer.concat([large, EMPTY_MESSAGE]));
    expect(splitEntry(damaged).payload.length).toBeLessThan(10_000);
    const ids = await store([...Array(5).fill(partlyWanted), ...Array(5).fill(damaged)]);
    const ack = ids.slice(0, 5).map((id) => ({ ...id, batchIndex: 0, batchSize: 2 }));
    const stream = grpc.consume({ subscribe, ack, permits: 100 });
    await stream.atLeast(10);
    expect(Math.max(...stream.responses.map(({ messages }) => messages.length))).toBe(1);
  });
});

describe('a request', () => {
  const sendRaw = (bytes) =>
    new Promise((resolve) => {
      const asItIs = (each) => each;
      grpc.connect().makeUnaryRequest('/geminga.v1.Messaging/Publish', asItIs, asItIs, bytes, (error) => {
        const code = error?.metadata.get('geminga-error-code')[0];
        resolve({ status: error?.code, code, details: error?.details });
      });
    });
  const TOPIC_FIELD = Buffer.from([0x0a, 1, 0x74]);

  test('with millions of tiny parts is refused before it is decoded', async () => {
    const messages = Buffer.alloc(4 * MiB, Buffer.from([0x12, 0]));
    const properties = Buffer.alloc(4 * MiB, Buffer.from([0x3a, 0]));
    const oneMessage = Buffer.concat([Buffer.from([0x12, ...varint(properties.length)]), properties]);
    for (const parts of [messages, oneMessage]) {
      expect(await sendRaw(Buffer.concat([TOPIC_FIELD, parts]))).toEqual(
        refusal('InvalidArgument', /more than 500000 messages, properties/),
      );
    }
    const stream = grpc.consume({ subscribe, ack: Array(500_001).fill({}) });
    expect(await stream.end()).toEqual(refusal('InvalidArgument', /more than 500000/));
  });

  test('with text that is not UTF-8 is told so', async () => {
    const message = Buffer.from([0x12, 4, 0x12, 2, 0xff, 0xfe]);
    expect(await sendRaw(Buffer.concat([TOPIC_FIELD, message]))).toEqual(refusal('Malformed', /utf-?8/i));
  });

  test('cannot make a few bytes of ids cost gigabytes of batch masks', async () => {
    const { ids } = await grpc.publish({ topic, messages: numbered(1100) });
    const ack = ids.map((id) => ({ ...id, batchIndex: 0, batchSize: BATCH_MESSAGES_MAX }));
    const stream = grpc.consume({ subscribe, ack, requestId: 1 });
    const [{ error }] = await stream.atLeast(1, 'receipts');
    expect(error).toEqual({ code: 'InvalidArgument', message: expect.stringMatching(/batch_size/) });
    stream.call.write({ permits: 1100 });
    expect(texts(await stream.atLeast(1100))).toEqual(texts(numbered(1100)));
  });

  test('that alternates between batches makes one acknowledgement of each', async () => {
    const openConsumer = jest.spyOn(grpc.service, 'openConsumer');
    const publish = async () => (await grpc.publish({ topic, messages: numbered(4), batching: true })).ids;
    const [one, other] = [await publish(), await publish()];
    const stream = grpc.consume({ subscribe });
    await stream.atLeast(1, 'subscribed');
    const ack = jest.spyOn((await openConsumer.mock.results[0]!.value) as never, 'ackRuns');
    stream.call.write({ ack: [one[0], other[1], one[2], other[3], one[3]], permits: 8 });
    expect(texts(await stream.atLeast(3))).toEqual(['m1', 'm0', 'm2']);
    expect(ack.mock.calls).toMatchObject([[[{ count: 1 }, { count: 1 }]]]);
  });

  test('that waits for the publish budget counts at its size before compression', async () => {
    const { publishBudget } = grpc.service;
    publishBudget.take(2 ** 40);
    const messages = Array(3).fill({ value: Buffer.alloc(4 * MiB) });
    const calls = Array.from({ length: 4 }, () =>
      grpc.publish({ topic, messages, compression: 'COMPRESSION_LZ4' }),
    );
    expect(await Promise.race(calls)).toMatchObject({ code: 'QueueFull' });
    publishBudget.release(2 ** 40);
    expect((await Promise.all(calls)).filter(({ ids }) => ids)).toHaveLength(3);
  });
});
