import { POSITIONS } from '@geminga/protocol/grpc';
import { MessageId } from '../src/index.ts';
import { range, until, withCluster } from './scripted-cluster.ts';

const scripted = (name, work) => test.concurrent(name, withCluster(work));
const partitionsOf = (items) => items.map(({ partition }) => partition);

async function take(consumer, count) {
  const messages = [];
  while (messages.length < count) messages.push(await consumer.receive());
  return messages;
}

scripted("keys go where Pulsar's Java client sends them", async (cluster, _, owner) => {
  cluster.partition('t', Array(7).fill(owner));
  const producer = await cluster.connect().createProducer({ topic: 't' });
  // With Java's String.hashCode of each. A binary key is hashed in base64, here "AQI=".
  const hashes = [
    [{ key: 'hello' }, 99162322],
    [{ key: 'polygenelubricants' }, -(2 ** 31)],
    [{ key: '' }, 0],
    [{ key: '😀' }, 1772899],
    [{ binaryKey: new Uint8Array([1, 2]) }, 2016580],
  ];
  const ids = await Promise.all(
    hashes.map(([keys]) => producer.send({ value: '', orderingKey: 'x', ...keys })),
  );
  expect(partitionsOf(ids)).toEqual(hashes.map(([, hash]) => (hash & 0x7fffffff) % 7));
  expect(new Set(owner.calls.map(({ requests }) => requests[0].open.producerName))).toEqual(
    new Set([producer.name]),
  );
});

scripted('messages without a key take turns, a whole batch at a time', async (cluster, ...brokers) => {
  cluster.partition('t', brokers);
  const client = cluster.connect();
  const producer = await client.createProducer({ topic: 't' });
  const ids = await Promise.all(range(3000).map(() => producer.send({ value: '' })));
  expect(new Set(ids.map(({ batchSize }) => batchSize))).toEqual(new Set([1000]));
  expect(range(3).map((n) => cluster.log(`t-partition-${n}`).length)).toEqual([1, 1, 1]);

  const singles = [];
  while (singles.length < 3) singles.push(await producer.send({ value: '' }));
  const unbatched = await client.createProducer({ topic: 't', batching: false });
  const burst = await Promise.all(range(3).map(() => unbatched.send({ value: '' })));
  for (const some of [singles, burst]) expect(partitionsOf(some).sort()).toEqual([0, 1, 2]);
});

scripted('a stuck partition fills the one budget, and holds up no other', async (cluster, _, well, stuck) => {
  cluster.partition('t', [stuck, well]);
  const producer = await cluster.connect().createProducer({ topic: 't', queueBytesMax: 3000 });
  const value = Buffer.alloc(1000);
  stuck.isSlow = true;
  // "0" hashes to partition 0, and "1" to partition 1.
  const held = range(5).map(() => producer.send({ value, key: '0' }));
  await until(() => stuck.calls[0].requests.length > 1);
  expect(partitionsOf(await Promise.all(range(9).map(() => producer.send({ value, key: '1' }))))).toEqual(
    Array(9).fill(1),
  );
  expect(producer.isFull).toBe(true);

  const asked = () => cluster.brokers.reduce((sum, { lookupCount }) => sum + lookupCount, 0);
  const before = asked();
  await until(() => asked() > before);
  for (let n = 0; n < 4; n++) expect((await producer.send({ value })).partition).toBe(1);
  stuck.catchUp();
  await producer.flush();
  expect([partitionsOf(await Promise.all(held)), producer.isFull]).toEqual([Array(5).fill(0), false]);
});

scripted(
  'partitions share the receiver queue, take turns, and get their own acknowledgements',
  async (cluster, _, a, b) => {
    cluster.partition('t', [a, b]);
    const client = cluster.connect();
    const producer = await client.createProducer({ topic: 't', batching: false });
    await Promise.all(range(100).map((n) => producer.send({ value: '', key: String(n % 2) })));
    const consumer = await client.subscribe({ topic: 't', subscription: 's', receiverQueueSize: 20 });
    const calls = [a.calls[1], b.calls[1]];
    // A receipt comes behind all that was delivered.
    for (const partition of [0, 1]) consumer.acknowledge(MessageId.parse(`1:${40 + partition}@${partition}`));
    await consumer.flushAcks();
    expect(calls.map(({ sentCount }) => sentCount)).toEqual([10, 10]);

    const messages = await take(consumer, 6);
    expect(partitionsOf(messages).join('')).toMatch(/^(010101|101010)$/);
    consumer.acknowledgeCumulative(messages.findLast(({ partition }) => partition === 1));
    await consumer.flushAcks();
    const sent = (field) =>
      calls.map(({ requests }) =>
        requests.flatMap((request) => request[field] ?? []).map((id) => [id.entryId, id.partition]),
      );
    expect(sent('ack')).toEqual([[[40, undefined]], [[41, undefined]]]);
    expect(sent('cumulativeAck')).toEqual([[], [[2, undefined]]]);
    for (const text of ['1:0', '1:0@2']) {
      expect(() => consumer.acknowledge(MessageId.parse(text))).toThrow(/which has partitions 0 to 1/);
    }
  },
);

scripted(
  "a partition's move does not cost the others what they have fetched",
  async (cluster, next, a, b) => {
    cluster.partition('t', [a, b]);
    const client = cluster.connect();
    const producer = await client.createProducer({ topic: 't' });
    await Promise.all(range(3).map((n) => producer.send({ value: String(n), key: '0' })));
    const consumer = await client.subscribe({ topic: 't', subscription: 's' });
    await consumer.receive();
    cluster.move('t-partition-1', next);
    await until(() => next.calls.length === 2);
    expect((await take(consumer, 2)).map(({ value }) => String(value))).toEqual(['1', '2']);
  },
);

scripted('new partitions are noticed, and consumed from their start', async (cluster, _, a, b) => {
  cluster.partition('t', [a]);
  const client = cluster.connect({ partitionRefreshMs: 20 });
  const producer = await client.createProducer({ topic: 't' });
  const consumer = await client.subscribe({ topic: 't', subscription: 's', initialPosition: 'latest' });
  cluster.partition('t', [a, b]);
  await until(() => producer.partitionCount === 2);
  const id = await producer.send({ value: '', key: '1' });
  expect([String(id), (await consumer.receive()).id]).toEqual(['1:0@1', id]);
  const starts = [a, b].map(
    ({ calls }) => calls.find(({ deliver }) => deliver).requests[0].subscribe.initialPosition,
  );
  expect(starts.map((index) => POSITIONS[index])).toEqual(['latest', 'earliest']);
});

scripted('a failover consumer is active while any partition says so', async (cluster, _, a, b) => {
  cluster.partition('t', [a, b]);
  const changes = [];
  const onActiveChange = (active) => changes.push(active);
  const consumer = await cluster
    .connect()
    .subscribe({ topic: 't', subscription: 's', mode: 'failover', onActiveChange });
  a.calls[0].write({ active: false });
  b.calls[0].write({ active: true });
  await until(() => changes.length === 1);
  expect(consumer.activePartitions).toEqual([1]);
  a.calls[0].write({ active: true });
  await until(() => consumer.activePartitions.length === 2);
  for (const { calls } of [a, b]) calls[0].write({ active: false });
  await until(() => changes.length === 2);
  expect([changes, consumer.activePartitions]).toEqual([[true, false], []]);
});

scripted(
  'a partition that fails for good ends the consumer, which lets go of the others',
  async (cluster, _, a, b) => {
    cluster.partition('t', [a, b]);
    const consumer = await cluster.connect().subscribe({ topic: 't', subscription: 's' });
    a.calls[0].fail('PermissionDenied', 'no longer');
    await expect(consumer.receive()).rejects.toMatchObject({ code: 'PermissionDenied' });
    await until(() => b.calls[0].isEnded);
  },
);
