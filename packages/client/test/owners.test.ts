import { once } from 'node:events';
import { createServer } from 'node:net';
import { Pool } from '../src/cluster/pool.ts';
import { Client } from '../src/index.ts';
import { range, until, withCluster } from './scripted-cluster.ts';

/* These mostly wait for the client's timers, so they run side by side. */
const scripted = (name, work, options?) => test.concurrent(name, withCluster(work, options));
const directness = ({ calls }) => calls.map(({ isDirect }) => isDirect);
const acksOf = ({ requests }) => requests.flatMap(({ ack }) => ack.map(({ entryId }) => entryId));

scripted(
  'handles of one topic share a lookup, and one connection to its owner',
  async (cluster, seed, owner) => {
    const client = cluster.connect();
    await Promise.all(range(20).map((n) => client.subscribe({ topic: 't', subscription: `s${n}` })));
    expect(seed.lookupCount).toBe(1);
    expect([directness(seed), directness(owner)]).toEqual([[], Array(20).fill(true)]);
    await until(() => owner.sockets.size === 1);
  },
);

scripted('a connection is closed once nothing holds it', async (_, broker) => {
  const pool = new Pool(10_000, 1);
  const [first, second] = [pool.hold(broker.address), pool.hold(broker.address)];
  first.release();
  expect(await second.connection.probe(10_000)).toBe(true);
  expect(broker.sockets.size).toBe(1);
  second.release();
  await until(() => broker.sockets.size === 0);
});

scripted(
  'a server without lookups is used as it is',
  async (cluster) => {
    const producer = await cluster.connect().createProducer({ topic: 't' });
    expect([String(await producer.send({ value: '' })), producer.partitionCount]).toEqual(['1:0', 0]);
  },
  { hasLookup: false },
);

scripted('seeds that are dead or frozen are passed over', async (cluster, dead, owner, frozen) => {
  dead.kill();
  frozen.isFrozen = true;
  const client = cluster.connect({ url: `${dead.address}, ${frozen.address},${owner.address}` });
  await client.createProducer({ topic: 't' });
  expect(directness(owner)).toEqual([true]);
  expect(() => new Client({ url: `${owner.address},` })).toThrow(/HOST:PORT/);
});

scripted(
  'when its only seed dies, a client goes on with the brokers that it learned of',
  async (cluster, seed, next) => {
    cluster.defaultOwner = seed;
    const producer = await cluster.connect().createProducer({ topic: 't' });
    seed.kill();
    const sent = producer.send({ value: '' });
    await until(() => cluster.brokers.some((broker) => broker !== seed && broker.lookupCount > 1));
    cluster.defaultOwner = next;
    await sent;
    expect(directness(next)).toEqual([true]);
  },
);

scripted('calls are forwarded if the owner is out of reach', async (cluster, seed, refusing, mute) => {
  const blackHole = createServer((socket) => socket.resume().on('error', () => undefined)).unref();
  await once(blackHole.listen(0, '127.0.0.1'), 'listening');
  mute.advertised = `127.0.0.1:${blackHole.address().port}`;
  refusing.kill();
  cluster.move('b', mute);
  const client = cluster.connect();
  for (const topic of ['a', 'b']) await (await client.createProducer({ topic })).send({ value: '' });
  expect(directness(seed)).toEqual([false, false]);
  blackHole.close();
});

scripted('an attempt to connect that leads nowhere is made again', async (cluster, seed) => {
  let attempts = 0;
  const service = createServer((socket) => {
    socket.on('error', () => undefined);
    if (attempts++ === 0) socket.resume();
    else seed.listener.emit('connection', socket);
  }).unref();
  await once(service.listen(0, '127.0.0.1'), 'listening');
  const url = `127.0.0.1:${service.address().port}`;
  const client = cluster.connect({ url, routing: 'forwarded', operationTimeoutMs: 30_000 });
  await (await client.createProducer({ topic: 't' })).send({ value: '' });
  expect(attempts).toBe(2);
  service.close();
});

scripted(
  "calls are forwarded if the owner's address leads to another broker",
  async (cluster, seed, owner, other) => {
    owner.advertised = other.address;
    await cluster.connect().createProducer({ topic: 't' });
    expect([...directness(seed), ...directness(other)].filter((isDirect) => !isDirect)).toHaveLength(1);
    expect(other.calls.length).toBeLessThan(30);
  },
);

scripted(
  'forwarding can be forced, and moves off a seed that freezes',
  async (cluster, seed, owner, other) => {
    const client = cluster.connect({ url: `${seed.address},${other.address}`, routing: 'forwarded' });
    const producer = await client.createProducer({ topic: 't' });
    (seed.calls.length > 0 ? seed : other).isFrozen = true;
    await producer.send({ value: '' });
    expect([directness(seed), directness(other), owner.sockets.size]).toEqual([[false], [false], 0]);
  },
);

scripted(
  'a handover is no failure, and what was unconfirmed follows in order',
  async (cluster, _, owner, next) => {
    const client = cluster.connect();
    const retried = [];
    const producer = await client.createProducer({
      topic: 't',
      batching: false,
      onRetry: (error) => retried.push(error),
    });
    const consumer = await client.subscribe({ topic: 't', subscription: 's' });
    await producer.send({ value: 'first' });
    consumer.acknowledge(await consumer.receive());
    owner.isSlow = true;
    const flushed = consumer.flushAcks();
    const sends = range(3).map((n) => producer.send({ value: String(n) }));
    await until(() => acksOf(owner.calls[1]).length > 0);
    cluster.move('t', next);

    expect((await Promise.all(sends)).map(String)).toEqual(['1:1', '1:2', '1:3']);
    await flushed;
    expect(acksOf(next.calls.find(({ deliver }) => deliver))).toEqual([0]);
    expect(retried).toEqual([]);
  },
);

scripted(
  'an acknowledgement that the old owner could not save goes to the new one',
  async (cluster, _, owner, next) => {
    const client = cluster.connect();
    const consumer = await client.subscribe({ topic: 't', subscription: 's' });
    consumer.acknowledge(await (await client.createProducer({ topic: 't' })).send({ value: '' }));
    owner.refusal = ['Fenced', 'another broker took over'];
    cluster.defaultOwner = next;
    await consumer.flushAcks();
    expect(acksOf(next.calls[0])).toEqual([0]);
  },
);

scripted(
  'idle handles cost no lookups, and find their way off a frozen owner',
  async (cluster, seed, owner, next) => {
    const client = cluster.connect();
    await Promise.all(range(100).map((n) => client.subscribe({ topic: `t${n}`, subscription: 's' })));
    const before = seed.lookupCount + next.lookupCount;
    const lookupCount = () => seed.lookupCount + next.lookupCount - before;
    await until(() => owner.probeCount >= 2);
    owner.isFrozen = true;
    await until(() => lookupCount() >= 3);
    expect(lookupCount()).toBeLessThan(20);
    expect(owner.calls.filter(({ isEnded }) => isEnded)).toEqual([]);

    cluster.defaultOwner = next;
    await until(() => next.calls.length === 100);
  },
);

scripted(
  'a slow owner is waited for, until another broker names a new one',
  async (cluster, seed, owner, next) => {
    const producer = await cluster.connect().createProducer({ topic: 't' });
    owner.isSlow = true;
    const first = producer.send({ value: '' });
    await until(() => seed.lookupCount + next.lookupCount >= 5);
    owner.catchUp();
    await first;
    expect(owner.calls).toHaveLength(1);

    owner.isSlow = true;
    const second = producer.send({ value: '' });
    cluster.defaultOwner = next;
    expect([String(await second), next.calls.length]).toEqual(['1:1', 1]);
  },
);

scripted(
  'too few bookies: the reason is heard, retries slow down, and publishing resumes',
  async (cluster, _, owner) => {
    const reason = '2 bookies are needed, and 1 is running';
    const heard = [];
    const onRetry = (error, topic) =>
      heard.push({ text: `${topic}: ${error.message}`, at: performance.now() });
    const producer = await cluster.connect().createProducer({ topic: 't', sendTimeoutMs: Infinity, onRetry });
    owner.refusal = ['Unavailable', reason];
    const sent = producer.send({ value: '' });
    await until(() => heard.length >= 10);
    expect(heard[0].text).toBe(`${producer.topic}: ${reason}`);
    expect(heard[9].at - heard[0].at).toBeGreaterThan(300);
    owner.refusal = undefined;
    expect(String(await sent)).toBe('1:0');
  },
);

scripted('a send that times out on a reopened call still says what went wrong', async (cluster, _, owner) => {
  const onRetry = () => (owner.isSlow = true);
  const producer = await cluster.connect().createProducer({ topic: 't', sendTimeoutMs: 4000, onRetry });
  owner.refusal = ['Unavailable', 'too few bookies'];
  await expect(producer.send({ value: '' })).rejects.toThrow('too few bookies');
});

scripted(
  'a handle whose topic has been replaced by a partitioned one fails',
  async (cluster, _, owner, next) => {
    const consumer = await cluster.connect().subscribe({ topic: 't', subscription: 's' });
    cluster.partition('t', [owner, owner]);
    cluster.move('t', next);
    await expect(consumer.receive({ timeoutMs: 8000 })).rejects.toThrow(/is partitioned now/);
  },
);

scripted('a broker that was away at the last lookup is still tried', async (cluster, seed, back) => {
  const all = cluster.brokers;
  cluster.defaultOwner = seed;
  const client = cluster.connect();
  const producer = await client.createProducer({ topic: 't' });
  cluster.brokers = [seed];
  await client.createProducer({ topic: 'other' });
  Object.assign(cluster, { brokers: all, defaultOwner: back });
  seed.kill();
  expect(String(await producer.send({ value: '' }))).toBe('1:0');
});
