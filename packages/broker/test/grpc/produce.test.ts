import { setTimeout as sleep } from 'node:timers/promises';
import { batchSizeOf, MESSAGE_BYTES_MAX, routingKeyOf } from '@geminga/protocol';
import { jest } from '@jest/globals';
import { status } from '@grpc/grpc-js';
import { numbered, OK, startDoor, texts, until } from './stub.ts';

const topic = 't';
const MiB = 1024 * 1024;
let grpc;
beforeEach(async () => (grpc = await startDoor()));
afterEach(() => grpc.close());

async function storedEntries() {
  const stream = grpc.read({ topic, stopAtEnd: true, format: 'FORMAT_PACKED' });
  await stream.ended;
  return stream.all('entries').map(({ entry }) => entry);
}

describe('Publish', () => {
  test.each([false, true])('keeps every field, with batching %s', async (batching) => {
    const common = { orderingKey: Buffer.from('o'), schemaVersion: Buffer.from([0, 1]) };
    const messages = [
      {
        ...common,
        key: 'kü',
        value: Buffer.from([0xff]),
        properties: { a: 'b', empty: '' },
        eventTimeMs: '1700000000000',
      },
      { ...common, key: 'kü', text: 'héllo', sequenceId: '9007199254740993' },
      { binaryKey: Buffer.from([0xfe]), nullValue: true, eventTimeMs: '18446744073709551615' },
      { key: '' },
    ];
    const before = Date.now();
    const { ids } = await grpc.publish({ topic, messages, batching, producerName: 'me' });
    const read = await grpc.readAll({ topic });

    expect(read).toMatchObject(
      messages.map((message, n) => ({ ...message, id: ids[n], producerName: 'me' })),
    );
    expect(read.map(({ sequenceId }) => sequenceId)).toEqual([
      '0',
      '9007199254740993',
      '9007199254740994',
      '9007199254740995',
    ]);
    expect(ids.map(({ batchIndex }) => batchIndex)).toEqual([
      ...(batching ? [0, 1] : [undefined, undefined]),
      undefined,
      undefined,
    ]);
    expect(read[3].nullValue).toBe(false);
    expect(Number(read[0].publishTimeMs)).toBeGreaterThanOrEqual(before);
    expect(await grpc.lastMessageId({ topic })).toEqual({ id: ids[3], partitionIds: [] });
  });

  test('batches only neighbours with the same key', async () => {
    const keys = ['a', 'a', 'b', 'a', undefined, undefined];
    await grpc.publish({ topic, batching: true, messages: keys.map((key, n) => ({ key, text: `m${n}` })) });
    const entries = await storedEntries();
    expect(entries.map((entry) => [Buffer.from(routingKeyOf(entry)).toString(), batchSizeOf(entry)])).toEqual(
      [
        ['a', 2],
        ['b', undefined],
        ['a', undefined],
        ['NONE_KEY', 2],
      ],
    );
    expect(texts(await grpc.readAll({ topic }))).toEqual(texts(numbered(6)));
  });

  test.each(['LZ4', 'ZLIB', 'ZSTD', 'SNAPPY'])('compresses with %s', async (codec) => {
    const messages = numbered(20, { text: 'again '.repeat(500) });
    await grpc.publish({ topic, messages, batching: true, compression: `COMPRESSION_${codec}` });
    expect(Buffer.concat(await storedEntries()).length).toBeLessThan(6000);
    expect(texts(await grpc.readAll({ topic }))).toEqual(texts(messages));
  });

  test.each([
    [
      { messages: [{}, { value: Buffer.alloc(MESSAGE_BYTES_MAX + 1) }] },
      'MessageTooLarge',
      /^messages\[1\]: /,
    ],
    [{ messages: [{}, { value: Buffer.from('a'), text: 'a' }] }, 'InvalidArgument', /value or a text/],
    [{ messages: [{ key: 'a', binaryKey: Buffer.from('a') }] }, 'InvalidArgument', /binary key/],
    [{ messages: [{ text: 'a', nullValue: true }] }, 'InvalidArgument', /null/],
    [{ messages: [] }, 'InvalidArgument', /no messages/],
    [{ messages: numbered(10_001) }, 'InvalidArgument', /limit is 10000/],
    [{ messages: [{}], compression: 77 }, 'InvalidArgument', /compression has the unknown value 77/],
    [{ messages: [{}], topic: 'ü/b' }, 'InvalidTopicName', /"ü\/b"/],
  ])('refuses bad request %#, and stores none of it', async (request, code, details) => {
    expect(await grpc.publish({ topic, ...request })).toEqual({
      status: status.INVALID_ARGUMENT,
      code,
      details: expect.stringMatching(details),
    });
    expect(await grpc.lastMessageId({ topic })).toMatchObject({ id: null });
  });

  test('waits for the publish budget, and refuses more than can wait', async () => {
    grpc.service.publishBudget.take(1024 * MiB);
    const outcomes = [];
    const calls = Array.from({ length: 10 }, async () => {
      outcomes.push(await grpc.publish({ topic, messages: [{ value: Buffer.alloc(4 * MiB) }] }));
    });
    await until(() => outcomes.length === 2);
    expect(outcomes).toMatchObject(Array(2).fill({ status: status.RESOURCE_EXHAUSTED, code: 'QueueFull' }));
    expect(await grpc.lastMessageId({ topic })).toMatchObject({ id: null });
    grpc.service.publishBudget.release(1024 * MiB);
    await Promise.all(calls);
    expect(outcomes.filter(({ ids }) => ids?.length === 1)).toHaveLength(8);
  });
});

describe('Produce', () => {
  test('a half-close right after the requests still brings every receipt, in few responses', async () => {
    const stream = grpc.produce({ open: { topic }, messages: numbered(5000) });
    stream.call.write({ messages: numbered(5000) });
    expect(await stream.end()).toEqual(OK);
    expect(stream.responses[0].opened.producerName).toMatch(/^test-/);
    const receipts = stream.all('receipts');
    expect(receipts.map(({ sequenceId }) => Number(sequenceId))).toEqual([...Array(10_000).keys()]);
    expect(receipts.map(({ id }) => id)).toEqual((await grpc.readAll({ topic })).map(({ id }) => id));
    expect(stream.responses.length).toBeLessThan(20);
  });

  test('a refused message or entry costs only itself, and its receipt keeps its place', async () => {
    await grpc.publish({ topic, messages: [{ text: 'packed' }] });
    const [entry] = await storedEntries();
    const flipped = Buffer.from(entry).fill('!', entry.length - 1);

    const stream = grpc.produce({
      open: { topic, batching: true },
      entries: [flipped, entry, Buffer.from('junk')],
    });
    stream.call.write({
      messages: [{ text: 'a' }, { value: Buffer.alloc(MESSAGE_BYTES_MAX + 1) }, { text: 'b' }],
    });
    expect(await stream.end()).toEqual(OK);
    expect(stream.all('receipts').map(({ id, error }) => error?.code ?? id.entryId)).toEqual([
      'ChecksumMismatch',
      '1',
      'Malformed',
      '2',
      'MessageTooLarge',
      '3',
    ]);
    expect(texts(await grpc.readAll({ topic }))).toEqual(['packed', 'packed', 'a', 'b']);
  });

  test('a request out of place ends the call, after the receipts that were due', async () => {
    expect(await grpc.produce({ messages: [{}] }).ended).toMatchObject({
      details: 'the first request must set `open`',
    });
    const stream = grpc.produce({ open: { topic }, messages: [{}] });
    stream.call.write({ open: { topic } });
    expect(await stream.ended).toMatchObject({ code: 'InvalidArgument' });
    expect(stream.all('receipts')).toHaveLength(1);
  });

  test('a name is held until its call ends', async () => {
    const open = { topic, producerName: 'only' };
    const holder = grpc.produce({ open });
    await holder.atLeast(1, 'opened');
    expect(await grpc.produce({ open }).ended).toMatchObject({
      status: status.FAILED_PRECONDITION,
      code: 'ProducerBusy',
    });
    await holder.end();
    expect(await grpc.produce({ open }).end()).toEqual(OK);
  });

  test('is not read while the publish budget is exhausted, so the sender is held back', async () => {
    const stream = grpc.produce({ open: { topic } }, grpc.connect(undefined, { 'grpc.enable_retries': 0 }));
    await stream.atLeast(1, 'opened');
    grpc.service.publishBudget.take(1024 * MiB);
    let writtenCount = 0;
    for (let n = 0; n < 20; n++)
      stream.call.write({ messages: [{ value: Buffer.alloc(MiB) }] }, () => writtenCount++);
    await sleep(300);
    expect(stream.all('receipts')).toHaveLength(0);
    expect(writtenCount).toBeLessThan(6);

    grpc.service.publishBudget.release(1024 * MiB);
    expect(await stream.end()).toEqual(OK);
    expect(stream.all('receipts')).toHaveLength(20);
  });

  test('a call that is cancelled while it opens publishes nothing and frees its name', async () => {
    const openProducer = grpc.service.openProducer.bind(grpc.service);
    let proceed;
    let close;
    jest.spyOn(grpc.service, 'openProducer').mockImplementationOnce(async (...args) => {
      const producer = await openProducer(...args);
      close = jest.spyOn(producer, 'close');
      await new Promise((resolve) => (proceed = resolve));
      return producer;
    });
    const stream = grpc.produce({ open: { topic, producerName: 'only' }, messages: [{}] });
    await until(() => proceed);
    stream.call.cancel();
    // The cancellation is ahead of this call on their connection.
    await grpc.lastMessageId({ topic });
    await grpc.lastMessageId({ topic });
    proceed();
    await until(() => close.mock.calls.length > 0);
    const { ids } = await grpc.publish({ topic, producerName: 'only', messages: [{}] });
    expect(ids[0].entryId).toBe('0');
  });
});
