import { once } from 'node:events';
import http2 from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';
import { frameOf, messagingService } from '@geminga/protocol/grpc';
import { loadCodec, sealChunks } from '@geminga/protocol/messages';
import { SharedBudget } from '@geminga/runtime';
import { Topic } from '@geminga/topic';
import { StreamDecoder } from '@grpc/grpc-js/build/src/stream-decoder.js';
import { jest } from '@jest/globals';
import { BULKY_CALLS_MAX, PeerChannel } from '../../src/peers/channels.ts';
import { adminOf } from '../admin/support.ts';
import { startTestCluster } from '../test-cluster.ts';
import { SHARED } from './scenes.ts';
import { OK, STILL, stubFor, until } from './stub.ts';

/* What a broker keeps for its gRPC consumers outside their queues. */

const MiB = 1024 * 1024;
const BUDGET_BYTES = 32 * MiB;
const QUIET_MS = 300;
let cluster, here, there, admin, grpc, session, input, output;

beforeEach(async () => {
  cluster = await startTestCluster(1, STILL);
  [there] = cluster.servers;
  here = await cluster.addBroker({ bufferedBytesMax: BUDGET_BYTES });
  admin = adminOf(here);
  grpc = stubFor(here.endpoints.grpcAddress, {}, { 'grpc.max_receive_message_length': -1 });
  session = http2.connect(`http://${here.endpoints.grpcAddress}`);
  for (const [name, owner] of Object.entries({ here, there })) {
    await admin.createNamespace({ namespace: `public/${name}`, bundles: 1 });
    await cluster.move(`public/${name}/t`, owner);
  }
  // A streaming call opens its share of input, and then of output.
  const open = jest.spyOn(SharedBudget.prototype, 'open');
  await grpc.produce({ open: { topic: 'public/here/t' } }).end();
  [input, output] = open.mock.contexts;
  open.mockRestore();
  // Nobody is dropped for stalling, however slow the machine is.
  for (const budget of [input, output]) jest.spyOn(budget, 'tick').mockImplementation(() => undefined);
});
afterEach(() => {
  jest.restoreAllMocks();
  grpc.close();
  session.destroy();
  return cluster.close();
});

const publish = (topic, bytes, fields = {}) =>
  grpc.publish({ topic, messages: [{ value: Buffer.alloc(bytes) }], ...fields });

async function subscribe(topic, subscription, request = {}, fields = {}) {
  const initialPosition = 'POSITION_EARLIEST';
  const stream = grpc.consume({ subscribe: { topic, subscription, initialPosition, ...fields }, ...request });
  await stream.atLeast(1, 'subscribed');
  return stream;
}

/** It reads nothing until `readAtLeast`. */
async function deafCall(method, request) {
  const { path, requestSerialize } = messagingService[method];
  const stream = session.request({ ':method': 'POST', ':path': path, 'content-type': 'application/grpc' });
  stream.on('error', () => undefined).write(frameOf(requestSerialize(request)));
  await once(stream, 'response');
  return stream;
}

async function readAtLeast(stream, bytes) {
  stream.on('data', ({ length }) => (bytes -= length));
  await until(() => bytes <= 0 || stream.closed);
  expect(bytes).toBeLessThanOrEqual(0);
}

const crowd = (count, open) => Promise.all(Array.from({ length: count }, (_, index) => open(`s${index}`)));
/** But for the request with which the other broker watches this one. */
const bothAreEmpty = () => until(() => input.heldBytes + output.heldBytes < 100);

async function store(topic, entries) {
  expect(await grpc.produce({ open: { topic }, entries }).end()).toEqual(OK);
}

async function entriesOf(bytes, compression, entryBytesMax?) {
  const origin = { producerName: 'p', publishTimeMs: 1, codec: await loadCodec(compression) };
  return sealChunks({ value: Buffer.alloc(bytes), properties: {}, sequenceId: 0 }, origin, entryBytesMax);
}

test('an owner sends no more while the forwarding broker is full, and goes on when it has room', async () => {
  const topic = 'public/there/t';
  const consumers = await crowd(30, (subscription) =>
    deafCall('consume', { subscribe: { topic, subscription }, permits: 1 }),
  );
  await publish(topic, MiB);
  await until(() => output.heldBytes >= output.fullBytes);
  await sleep(QUIET_MS);
  expect((await admin.getTopicStats({ topic })).stats.delivered.messages).toBeLessThan(22);

  await Promise.all(consumers.map((stream) => readAtLeast(stream, MiB)));
  await bothAreEmpty();
});

test('all forwarded consumers of a non-persistent topic get a large message, which cannot wait', async () => {
  const topic = 'non-persistent://public/there/passing';
  const latest = { initialPosition: 'POSITION_LATEST' };
  const consumers = await crowd(10, (name) => subscribe(topic, name, { permits: 1 }, latest));
  const subscriptions = async () => (await admin.getTopicStats({ topic })).stats.subscriptions;
  await until(async () => (await subscriptions()).every(({ consumers: [one] }) => one.permits > 0));
  await publish(topic, MiB);
  expect((await Promise.all(consumers.map((consumer) => consumer.atLeast(1)))).flat()).toHaveLength(10);
});

describe('partitions at another broker, with more in their first entries than there is room for', () => {
  const [topic, partitions] = ['public/there/parts', 40];
  beforeEach(async () => {
    await admin.createTopic({ topic, partitions });
    await subscribe(topic, 'keeper');
    for (let index = 0; index < partitions; index++) await publish(`${topic}-partition-${index}`, MiB);
  });

  test('wait for a consumer that takes one at a time', async () => {
    const consumer = await subscribe(topic, 's', { permits: 1 });
    await consumer.atLeast(1);
    await sleep(QUIET_MS);
    expect(input.heldBytes).toBeGreaterThan(MiB);
    for (let count = 2; count <= partitions; count++) {
      consumer.call.write({ permits: 1 });
      await consumer.atLeast(count);
    }
    expect(new Set(consumer.all('messages').map(({ id }) => id.partition)).size).toBe(partitions);
    await bothAreEmpty();
  });

  test('end the calls that would keep too much together', async () => {
    const consumers = await crowd(30, (name) => subscribe(topic, name));
    for (const { call } of consumers) call.write({ permits: 1 });
    expect(await Promise.race(consumers.map(({ ended }) => ended))).toMatchObject({
      code: 'Unavailable',
      details: expect.stringContaining('no room for the messages that it keeps'),
    });
    for (const { call } of consumers) call.cancel();
    await bothAreEmpty();
  });

  test('leave room for others while a reader does not read', async () => {
    const reader = await deafCall('read', { topic });
    await until(() => output.heldBytes > 2 * MiB);
    await sleep(QUIET_MS);
    expect(output.heldBytes).toBeLessThan(output.fullBytes);
    await readAtLeast(reader, partitions * MiB);
  });
});

test('an entry counts as what it opens into, so that only some are given it at once', async () => {
  const topic = 'public/here/t';
  const consumers = await crowd(12, (name) => subscribe(topic, name, { permits: 1 }));
  await store(topic, await entriesOf(5 * MiB, 'zlib'));
  const firsts = await Promise.all(consumers.map((consumer) => consumer.atLeast(1)));
  expect(firsts.map(([{ value }]) => value.length)).toEqual(Array(12).fill(5 * MiB));
  await bothAreEmpty();
});

test('many entries that open into much count as one, since they are opened in turn', async () => {
  const topic = 'public/there/t';
  await subscribe(topic, 'keeper');
  await store(topic, Array(16).fill((await entriesOf(3 * MiB, 'zlib'))[0]));
  expect(await (await subscribe(topic, 's', { permits: 16 })).atLeast(16)).toHaveLength(16);
});

test('an entry that opens into much does not count again while it is written', async () => {
  const topic = 'public/there/t';
  await subscribe(topic, 'keeper');
  const small = (await entriesOf(10, 'none'))[0];
  await store(topic, [...(await entriesOf(20 * MiB, 'zlib', 5 * MiB)), small, small, small]);
  expect(await (await subscribe(topic, 's', { permits: 4 })).atLeast(4)).toHaveLength(4);
});

test('unfinished chunks count until their consumer or reader leaves', async () => {
  const topic = 'public/here/t';
  const [head] = await entriesOf(3 * MiB, 'none', 2 * MiB);
  const streams = [await subscribe(topic, 's', { permits: 1 }), grpc.read({ topic })];
  await store(topic, [head]);
  await until(() => input.heldBytes > 3 * MiB);
  for (const { call } of streams) call.cancel();
  await bothAreEmpty();
});

test('dead letters count until their copies are stored', async () => {
  const topic = 'public/here/t';
  const deadLetter = { maxRedeliveries: 1, deadLetterTopic: 'public/there/dead' };
  const consumer = await subscribe(topic, 's', { permits: 10 }, { ...SHARED, deadLetter });
  await publish(topic, MiB);
  let proceed;
  const held = new Promise((resolve) => (proceed = resolve));
  const open = there.broker.openProducer.bind(there.broker);
  const opening = jest.spyOn(there.broker, 'openProducer');
  opening.mockImplementation((...args) => held.then(() => open(...args)));
  for (const count of [1, 2]) consumer.call.write({ negativeAck: [(await consumer.atLeast(count))[0].id] });
  await until(() => opening.mock.calls.length > 0);
  expect(output.heldBytes).toBeGreaterThan(MiB);
  proceed();
  await bothAreEmpty();
});

test('many dead letters that open into much count as one, since they are opened in turn', async () => {
  const [topic, deadLetterTopic, count] = ['public/there/t', 'public/there/dead', 16];
  const deadLetter = { maxRedeliveries: 1, deadLetterTopic };
  const fields = { ...SHARED, deadLetter, format: 'FORMAT_PACKED' };
  const consumer = await subscribe(topic, 's', { permits: 3 * count }, fields);
  await store(topic, Array(count).fill((await entriesOf(3 * MiB, 'zlib'))[0]));
  for (const round of [1, 2]) {
    const entries = (await consumer.atLeast(round * count, 'entries')).slice(0, count);
    consumer.call.write({ negativeAck: entries.map(({ ledgerId, entryId }) => ({ ledgerId, entryId })) });
  }
  const backlog = async () => (await admin.getTopicStats({ topic })).stats.subscriptions[0].backlogEntries;
  const copied = until(async () => (await backlog()) === 0).then(() => 'copied');
  expect(await Promise.race([copied, consumer.ended])).toBe('copied');
});

test('an idle forwarded call keeps nothing of its last response', async () => {
  const topic = 'public/there/t';
  const write = jest.spyOn(StreamDecoder.prototype, 'write');
  const consumer = await deafCall('consume', { subscribe: { topic, subscription: 's' }, permits: 1 });
  await publish(topic, MiB);
  await readAtLeast(consumer, MiB);
  const kept = write.mock.contexts
    .flatMap((decoder) => Object.values(decoder).flat())
    .filter((value) => Buffer.isBuffer(value));
  expect(Math.max(...kept.map(({ buffer }) => buffer.byteLength))).toBeLessThanOrEqual(Buffer.poolSize);
});

test('only a few looks at entries are forwarded at once', async () => {
  const topic = 'public/there/t';
  await subscribe(topic, 'keeper');
  await publish(topic, 100);
  const askFor = jest.spyOn(PeerChannel.prototype, 'askFor');
  const examine = jest.spyOn(Topic.prototype, 'examine');
  const releases = [];
  examine.mockImplementation(() => new Promise((resolve) => releases.push(resolve)));
  const answers = crowd(20, () => admin.examineEntry({ topic }));
  await until(() => releases.length >= BULKY_CALLS_MAX);
  expect(askFor).toHaveBeenCalledTimes(BULKY_CALLS_MAX);

  examine.mockRestore();
  for (const release of releases) release(undefined);
  expect((await answers).filter(({ entry }) => entry)).toHaveLength(20 - BULKY_CALLS_MAX);
});
