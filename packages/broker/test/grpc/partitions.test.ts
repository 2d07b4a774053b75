import { setTimeout as sleep } from 'node:timers/promises';
import { parseTopicName, partitionOfKey } from '@geminga/protocol';
import { jest } from '@jest/globals';
import { startTestCluster } from '../test-cluster.ts';
import { numbered, OK, STILL, stubFor, texts, until } from './stub.ts';

const topic = 'p';
const PARTITIONS = [0, 1, 2, 3];
const subscribe = { topic, subscription: 's', initialPosition: 'POSITION_EARLIEST', format: 'FORMAT_TEXT' };
const nameOf = (index) => `${topic}-partition-${index}`;
const idsOf = (items) => items.map(({ id }) => id);
const partitionsOf = (ids) => ids.map(({ partition }) => partition);
const sorted = (messages) => texts(messages).sort();
let cluster, here, there, grpc;

beforeEach(async () => {
  cluster = await startTestCluster(2, STILL);
  [here, there] = cluster.servers;
  grpc = stubFor(here.endpoints.grpcAddress);
  await cluster.setPartitions(parseTopicName(topic), PARTITIONS.length);
  for (const index of PARTITIONS) await cluster.move(nameOf(index), index === 3 ? here : there);
});
afterEach(() => {
  grpc.close();
  return cluster.close();
});

test('keys pick partitions, the rest take turns, and receipts keep the order of sending', async () => {
  const binaryKey = Buffer.from([0xff, 1, 2]);
  const keys = ['a', 'b', 'c', 'd', 'Grüße', 'a', 'a'];
  const messages = [...keys.map((key) => ({ key })), { binaryKey }].map((keyed, n) => ({
    ...keyed,
    text: `m${n}`,
  }));
  const expected = [...keys, binaryKey.toString('base64')].map((key) => partitionOfKey(key, 4));
  const producer = grpc.produce({ open: { topic, batching: true }, messages });
  expect(await producer.end()).toEqual(OK);
  const ids = idsOf(producer.all('receipts'));
  expect(partitionsOf(ids)).toEqual(expected);
  const read = await grpc.readAll({ topic });
  expect(idsOf(read.sort((a, b) => a.text.localeCompare(b.text)))).toEqual(ids);
  const { id, partitionIds } = await grpc.lastMessageId({ topic });
  expect([id, ...partitionIds]).toEqual([null, ...PARTITIONS.map((n) => ids[expected.lastIndexOf(n)])]);

  const reader = grpc.read({ topic, stopAtEnd: true, format: 'FORMAT_PACKED' });
  await reader.ended;
  const entries = reader.all('entries');
  const copier = grpc.produce({ open: { topic }, entries: entries.map(({ entry }) => entry) });
  await copier.end();
  expect(partitionsOf(idsOf(copier.all('receipts')))).toEqual(partitionsOf(entries));

  const turns = [];
  for (const message of numbered(4)) turns.push(...(await grpc.publish({ topic, messages: [message] })).ids);
  expect(partitionsOf(turns)).toEqual(PARTITIONS);
});

test('a topic is known as partitioned before the news of that has come', async () => {
  jest.spyOn(here.broker.view.topicSpecs, 'records', 'get').mockReturnValue(new Map());
  expect(partitionsOf((await grpc.publish({ topic, messages: numbered(4) })).ids)).toEqual(PARTITIONS);
});

test('acknowledgements go to their partitions, and an id must name one', async () => {
  const { ids } = await grpc.publish({ topic, messages: numbered(12) });
  const consumer = grpc.consume({ subscribe, permits: 12 });
  await consumer.atLeast(12);
  consumer.call.write({ ack: [{ ...ids[0], partition: undefined, _partition: undefined }], requestId: 1 });
  consumer.call.write({ ack: [ids[0], ids[7]], cumulativeAck: ids[9], negativeAck: [ids[2]], permits: 1 });
  expect((await consumer.atLeast(13))[12]).toMatchObject({ text: 'm2', redeliveryCount: 1 });
  expect(await consumer.end()).toEqual(OK);
  expect(consumer.all('receipts')[0].error.message).toMatch(/has 4 partitions, and an id names none/);

  const next = grpc.consume({ subscribe, permits: 100 });
  expect(sorted(await next.atLeast(7))).toEqual(['m10', 'm11', 'm2', 'm3', 'm4', 'm6', 'm8']);
  next.call.write({ unsubscribe: {} });
  expect(await next.ended).toEqual(OK);
  const fresh = grpc.consume({
    subscribe: { ...subscribe, initialPosition: 'POSITION_LATEST' },
    permits: 100,
  });
  await grpc.opened(fresh);
  await grpc.publish({ topic, messages: Array(4).fill({ text: 'new' }) });
  expect(texts(await fresh.atLeast(4))).toEqual(Array(4).fill('new'));
  await fresh.end();
});

test('permits are not overdrawn, and every partition gets its turn', async () => {
  await grpc.publish({ topic, messages: numbered(100) });
  const consumer = grpc.consume({ subscribe });
  for (let count = 1; count <= 16; count++) {
    consumer.call.write({ permits: 1 });
    await consumer.atLeast(count);
  }
  await sleep(50);
  await consumer.end();
  expect(consumer.all('messages')).toHaveLength(16);
  expect(new Set(partitionsOf(idsOf(consumer.all('messages')))).size).toBe(4);
});

test('a backlog at this broker does not starve a partition at another', async () => {
  // Each of these uses up all that its owner may send ahead.
  await grpc.publish({ topic: nameOf(0), messages: Array(4).fill({ value: Buffer.alloc(600 * 1024) }) });
  await grpc.publish({ topic: nameOf(3), messages: numbered(200) });
  const consumer = grpc.consume({ subscribe });
  const fromAfar = () => consumer.all('messages').filter(({ id }) => id.partition === 0);
  for (let count = 1; count <= 200 && fromAfar().length < 4; count++) {
    consumer.call.write({ permits: 1 });
    await consumer.atLeast(count);
  }
  expect(fromAfar().length).toBe(4);
  await consumer.end();
});

test('idle partitions keep no permits from a busy one', async () => {
  await grpc.publish({ topic: nameOf(2), messages: numbered(30) });
  const consumer = grpc.consume({ subscribe, permits: 20 });
  expect(texts(await consumer.atLeast(20))).toEqual(texts(numbered(20)));
  await consumer.end();
});

test('what a shared consumer has no permit for goes to the others, as if for the first time', async () => {
  const shared = { ...subscribe, mode: 'SUBSCRIPTION_MODE_SHARED' };
  for (const index of PARTITIONS) await cluster.move(nameOf(index), there);
  await grpc.publish({ topic, messages: numbered(8) });
  const slow = grpc.consume({ subscribe: shared, permits: 1 });
  await slow.atLeast(1);
  const other = grpc.consume({ subscribe: shared, permits: 100 });
  const all = [...(await other.atLeast(7)), ...slow.all('messages')];
  expect(sorted(all)).toEqual(sorted(numbered(8)));
  expect(all.map(({ redeliveryCount }) => redeliveryCount)).toEqual(Array(8).fill(0));

  slow.call.write({ unsubscribe: {}, requestId: 1 });
  expect((await slow.atLeast(1, 'receipts'))[0].error.code).toBe('ConsumerBusy');
  expect(await Promise.all([slow.end(), other.end()])).toEqual([OK, OK]);
});

test('a reader is told to name the partition that its id is in', async () => {
  const { ids } = await grpc.publish({ topic, messages: numbered(8) });
  expect(await grpc.read({ topic, startAt: ids[5] }).ended).toMatchObject({
    code: 'InvalidArgument',
    details: expect.stringContaining('p-partition-0'),
  });
  expect(texts(await grpc.readAll({ topic: nameOf(1), startAt: ids[5] }))).toEqual(['m5']);
});

test('open streams take up new partitions from their beginning, also while partitions move', async () => {
  const latest = 'POSITION_LATEST';
  const producer = grpc.produce({ open: { topic } });
  const consumer = grpc.consume({ subscribe: { ...subscribe, initialPosition: latest }, permits: 1_000_000 });
  const reader = grpc.read({ topic, position: latest, format: 'FORMAT_TEXT' });
  await Promise.all([producer, consumer, reader].map(grpc.opened));
  let sent = 0;
  const feeding = setInterval(() => producer.call.write({ messages: [{ text: `m${sent++}` }] }), 2);
  try {
    await cluster.move(nameOf(0), here);
    await cluster.setPartitions(parseTopicName(topic), 7);
    await cluster.move(nameOf(3), there);
    await until(() => new Set(partitionsOf(idsOf(producer.all('receipts')))).size === 7);
  } finally {
    clearInterval(feeding);
  }
  expect(await producer.end()).toEqual(OK);

  const published = producer.all('receipts').map(({ id }, n) => ({ id, text: `m${n}` }));
  const byPartition = (messages) => texts(messages.toSorted((a, b) => a.id.partition - b.id.partition));
  expect(published).toHaveLength(sent);
  expect(byPartition(await consumer.atLeast(sent))).toEqual(byPartition(published));
  expect(byPartition(await reader.atLeast(sent))).toEqual(byPartition(published));
  reader.call.cancel();
  await consumer.end();
});

test('a stream that starts at the latest gets what a new partition held before it was announced', async () => {
  const latest = 'POSITION_LATEST';
  const consumer = grpc.consume({ subscribe: { ...subscribe, initialPosition: latest }, permits: 10 });
  const reader = grpc.read({ topic, position: latest, format: 'FORMAT_TEXT' });
  await Promise.all([consumer, reader].map(grpc.opened));
  const news = here.broker.view.topicSpecs.changed;
  const withheld = jest.spyOn(news, 'emit').mockImplementation(() => undefined);
  await cluster.setPartitions(parseTopicName(topic), 5);
  await grpc.publish({ topic: nameOf(4), messages: [{ text: 'early' }] });
  const late = [...withheld.mock.calls];
  withheld.mockRestore();
  for (const change of late) news.emit(...change);
  await grpc.publish({ topic: nameOf(4), messages: [{ text: 'late' }] });

  for (const stream of [consumer, reader]) expect(texts(await stream.atLeast(2))).toEqual(['early', 'late']);
  reader.call.cancel();
  await consumer.end();
});
