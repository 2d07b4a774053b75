import { setTimeout as sleep } from 'node:timers/promises';
import { buildEntry, MESSAGE_BYTES_MAX, splitEntry } from '@geminga/protocol';
import { status } from '@grpc/grpc-js';
import { jest } from '@jest/globals';
import { numbered, OK, startDoor, texts, until } from './stub.ts';

const topic = 't';
const MiB = 1024 * 1024;
let grpc;
beforeEach(async () => (grpc = await startDoor()));
afterEach(() => grpc.close());

const subscribe = (permits, fields = {}) =>
  grpc.consume({
    subscribe: {
      topic,
      subscription: 's',
      initialPosition: 'POSITION_EARLIEST',
      format: 'FORMAT_TEXT',
      ...fields,
    },
    permits,
  });
const SHARED = { mode: 'SUBSCRIPTION_MODE_SHARED' };

/** Sends a request, and returns its receipt. */
async function ask(stream, request) {
  const count = stream.all('receipts').length;
  stream.call.write({ ...request, requestId: count });
  return (await stream.atLeast(count + 1, 'receipts'))[count];
}

/** What the subscription still has. A message published now marks the end of it. */
async function backlog() {
  await grpc.publish({ topic, messages: [{ text: 'end' }] });
  const stream = subscribe(10_000);
  await until(() => stream.all('messages').at(-1)?.text === 'end');
  await stream.end();
  return texts(stream.all('messages')).slice(0, -1);
}

describe('Consume', () => {
  test('delivers no more than was permitted', async () => {
    await grpc.publish({ topic, messages: numbered(10) });
    const stream = subscribe(3);
    await stream.atLeast(3);
    await ask(stream, {});
    expect(texts(stream.all('messages'))).toEqual(['m0', 'm1', 'm2']);
    stream.call.write({ permits: 7 });
    expect(texts(await stream.atLeast(10))).toEqual(texts(numbered(10)));
  });

  test('a new subscription starts at the latest message by default', async () => {
    await grpc.publish({ topic, messages: [{ text: 'old' }] });
    const stream = subscribe(5, { initialPosition: undefined });
    await stream.atLeast(1, 'subscribed');
    await grpc.publish({ topic, messages: [{ text: 'new' }] });
    expect(texts(await stream.atLeast(1))).toEqual(['new']);
  });

  test.each([false, true])('keeps individual and cumulative acks, with batching %s', async (batching) => {
    const { ids } = await grpc.publish({ topic, messages: numbered(12), batching });
    const stream = subscribe(12);
    await stream.atLeast(12);
    stream.call.write({ ack: [ids[9], ids[4], ids[5]] });
    stream.call.write({ ack: [ids[11]], cumulativeAck: ids[2] });
    expect(await stream.end()).toEqual(OK);
    expect(await backlog()).toEqual(['m3', 'm6', 'm7', 'm8', 'm10']);
  });

  test('a receipt, and the status after a half-close, wait until the acks are durable', async () => {
    const openConsumer = grpc.service.openConsumer.bind(grpc.service);
    const gates = [];
    jest.spyOn(grpc.service, 'openConsumer').mockImplementation(async (...args) => {
      const consumer = await openConsumer(...args);
      for (const method of ['flushAcks', 'close']) {
        const real = consumer[method].bind(consumer);
        consumer[method] = () => new Promise((resolve) => gates.push(resolve)).then(real);
      }
      return consumer;
    });
    const { ids } = await grpc.publish({ topic, messages: numbered(1) });
    const stream = subscribe(1);
    stream.call.write({ ack: ids, requestId: '18446744073709551615' });
    let outcome;
    void stream.end().then((ended) => (outcome = ended));
    await until(() => gates.length === 1);
    await sleep(50);
    expect([stream.all('receipts'), outcome]).toEqual([[], undefined]);
    gates[0]();
    await until(() => gates.length === 2);
    expect(outcome).toBeUndefined();
    gates[1]();
    expect(await stream.ended).toEqual(OK);
    expect(stream.all('receipts')).toEqual([{ requestId: '18446744073709551615', error: null }]);
  });

  test('a negative ack brings back what is unacknowledged of its batch, and counts once', async () => {
    const { ids } = await grpc.publish({ topic, messages: numbered(4), batching: true });
    const stream = subscribe(100, SHARED);
    await stream.atLeast(4);
    stream.call.write({ ack: [ids[0]], negativeAck: [ids[1], ids[2]] });
    const again = (await stream.atLeast(7)).slice(4);
    expect(again).toMatchObject([1, 2, 3].map((n) => ({ text: `m${n}`, id: ids[n], redeliveryCount: 1 })));
  });

  test('a refused request is answered in its receipt, or else ends the call', async () => {
    const { ids } = await grpc.publish({ topic, messages: numbered(3), batching: true });
    const stream = subscribe(0, SHARED);
    expect((await ask(stream, { cumulativeAck: ids[1] })).error.code).toBe('NotAllowed');
    for (const damage of [
      { batchSize: 0 },
      { batchIndex: undefined },
      { batchIndex: 3 },
      { batchSize: 2 ** 31 },
    ]) {
      const { error } = await ask(stream, { ack: [ids[0], { ...ids[1], ...damage }] });
      expect(error).toEqual({ code: 'InvalidArgument', message: expect.stringContaining('batch_size') });
    }
    stream.call.write({ cumulativeAck: ids[1] });
    expect(await stream.ended).toMatchObject({ status: status.FAILED_PRECONDITION, code: 'NotAllowed' });
    expect(await backlog()).toEqual(['m0', 'm1', 'm2']);
  });

  test('Failover says who is active, and hands over what was not acknowledged', async () => {
    const { ids } = await grpc.publish({ topic, messages: numbered(2) });
    const first = subscribe(10, { mode: 'SUBSCRIPTION_MODE_FAILOVER' });
    await first.atLeast(2);
    const second = subscribe(10, { mode: 'SUBSCRIPTION_MODE_FAILOVER' });
    expect(await second.atLeast(1, 'active')).toEqual([false]);
    await ask(first, { ack: [ids[0]] });
    first.call.cancel();
    expect(texts(await second.atLeast(1))).toEqual(['m1']);
    expect([first.all('active'), second.all('active')]).toEqual([[true], [false, true]]);
  });

  test('Key_Shared keeps each key on one consumer and in order, however a call grouped them', async () => {
    const streams = [1, 2, 3].map(() => subscribe(1000, { mode: 'SUBSCRIPTION_MODE_KEY_SHARED' }));
    await Promise.all(streams.map((stream) => stream.atLeast(1, 'subscribed')));
    const messages = numbered(600).map((message, n) => ({ ...message, key: `k${(n >> 1) % 30}` }));
    await grpc.publish({ topic, messages, batching: true });
    await until(() => streams.flatMap((stream) => stream.all('messages')).length === 600);
    for (const stream of streams) {
      const keys = new Set(stream.all('messages').map(({ key }) => key));
      expect(keys.size).toBeGreaterThan(0);
      expect(texts(stream.all('messages'))).toEqual(texts(messages.filter(({ key }) => keys.has(key))));
    }
  });

  test('unsubscribing is refused beside other consumers, unless it is forced', async () => {
    const { ids } = await grpc.publish({ topic, messages: numbered(1) });
    const [one, other] = [subscribe(0, SHARED), subscribe(0, SHARED)];
    await ask(other, { ack: ids });
    expect((await ask(one, { unsubscribe: {} })).error.code).toBe('ConsumerBusy');
    one.call.write({ unsubscribe: { force: true }, requestId: 7 });
    expect(await one.end()).toEqual(OK);
    expect(one.all('receipts').at(-1)).toEqual({ requestId: '7', error: null });
    expect(await other.ended).toMatchObject({ code: 'NotAllowed' });
    expect(await backlog()).toEqual(['m0']);
  });

  test('an entry that cannot be opened arrives marked, costs one permit, and can be acknowledged', async () => {
    await grpc.publish({ topic: 'source', messages: numbered(50), batching: true });
    const packed = grpc.read({ topic: 'source', format: 'FORMAT_PACKED' });
    const [{ entry }] = await packed.atLeast(1, 'entries');
    const damaged = buildEntry(splitEntry(entry).metadata, Buffer.alloc(300, 'not a batch'));
    await grpc.produce({ open: { topic }, entries: [damaged] }).end();
    await grpc.publish({ topic, messages: [{ text: 'after' }] });

    const stream = subscribe(2);
    const [marked, after] = await stream.atLeast(2);
    expect(marked.unreadable).toEqual({
      entry: damaged,
      error: expect.objectContaining({ code: 'Malformed' }),
    });
    expect(after.text).toBe('after');
    stream.call.write({ ack: [marked.id] });
    await stream.end();
    expect(await backlog()).toEqual(['after']);
  });

  test('a peer that does not read holds back delivery, and gets everything once it does', async () => {
    const openConsumer = jest.spyOn(grpc.service, 'openConsumer');
    const stream = subscribe(1000);
    await stream.atLeast(1, 'subscribed');
    const sink = openConsumer.mock.calls[0]![3];
    const deliver = jest.spyOn(sink as never, 'deliver');
    stream.call.pause();
    for (let n = 0; n < 40; n++)
      await grpc.publish({ topic, messages: [{ value: Buffer.alloc(MiB, 0xff) }] });
    await sleep(200);
    // The stub itself reads 16 responses ahead.
    expect(deliver.mock.calls.length).toBeLessThan(25);
    stream.call.resume();
    expect(await stream.atLeast(40)).toHaveLength(40);
  });

  test('a call that is cancelled while it opens leaves the subscription free', async () => {
    const openConsumer = grpc.service.openConsumer.bind(grpc.service);
    let proceed;
    jest.spyOn(grpc.service, 'openConsumer').mockImplementationOnce(async (...args) => {
      const consumer = await openConsumer(...args);
      await new Promise((resolve) => (proceed = resolve));
      return consumer;
    });
    const stream = subscribe(1);
    await until(() => proceed);
    stream.call.cancel();
    expect(await subscribe(1).ended).toMatchObject({ code: 'ConsumerBusy' });
    proceed();
    expect(await subscribe(1).end()).toEqual(OK);
  });
});

describe('Read', () => {
  test('starts at or after any message, also inside a batch', async () => {
    const messages = ['a', 'a', 'a', 'b', 'c', 'c'].map((key, n) => ({ key, text: `m${n}` }));
    const { ids } = await grpc.publish({ topic, messages, batching: true });
    for (const [n, id] of ids.entries()) {
      expect(texts(await grpc.readAll({ topic, startAt: id }))).toEqual(texts(messages.slice(n)));
      expect(texts(await grpc.readAll({ topic, startAfter: id }))).toEqual(texts(messages.slice(n + 1)));
    }
    const { ledgerId, entryId } = ids[0];
    expect(await grpc.readAll({ topic, startAt: { ledgerId, entryId } })).toHaveLength(6);
    expect(await grpc.readAll({ topic, startAfter: { ledgerId, entryId } })).toHaveLength(3);
    expect(await grpc.lastMessageId({ topic })).toEqual({ id: ids[5], partitionIds: [] });
  });

  test('stops at once where there is nothing to read', async () => {
    expect(await grpc.readAll({ topic })).toEqual([]);
    await grpc.publish({ topic, messages: numbered(1) });
    expect(await grpc.readAll({ topic, position: 'POSITION_LATEST' })).toEqual([]);
    expect(await grpc.readAll({ topic, startAt: { ledgerId: '18446744073709551615' } })).toEqual([]);
  });

  test('follows the topic from the latest message, once its headers have come', async () => {
    await grpc.publish({ topic, messages: [{ text: 'old' }] });
    const stream = grpc.read({ topic, position: 'POSITION_LATEST', format: 'FORMAT_TEXT' });
    await grpc.opened(stream);
    await grpc.publish({ topic, messages: [{ text: 'new' }] });
    expect(texts(await stream.atLeast(1))).toEqual(['new']);
  });

  test('goes on past its first permits, and packs many messages into each response', async () => {
    for (let n = 0; n < 3; n++) await grpc.publish({ topic, messages: numbered(10_000), batching: true });
    const stream = grpc.read({ topic, stopAtEnd: true });
    expect(await stream.ended).toEqual(OK);
    expect(stream.all('messages')).toHaveLength(30_000);
    expect(stream.responses.length).toBeLessThan(100);
  });

  test("stays under gRPC's default limit however far entries expand, unless one message is larger", async () => {
    const messages = Array(12).fill({ value: Buffer.alloc(1.2 * MiB, 0xff) });
    await grpc.publish({ topic, messages, compression: 'COMPRESSION_LZ4' });
    expect(await grpc.readAll({ topic })).toHaveLength(12);

    const { ids } = await grpc.publish({
      topic,
      messages: [{ value: Buffer.alloc(MESSAGE_BYTES_MAX, 0xff) }],
    });
    const roomy = grpc.connect(undefined, { 'grpc.max_receive_message_length': 6 * MiB });
    const [largest] = await grpc.readAll({ topic, startAt: ids[0] }, roomy);
    expect(largest.value.length).toBe(MESSAGE_BYTES_MAX);
  });
});
