import { ANONYMOUS, GemingaError, parseTopicName } from '@geminga/protocol';
import { encodeCommand } from '@geminga/protocol/pulsar';
import { silentLogger } from '@geminga/runtime';
import { ManualClock } from '@geminga/runtime/testing';
import { openPulsarDoor } from '../src/pulsar/door.ts';
import { STILL } from './grpc/stub.ts';
import { ackFrame, dial, entryOf, sendFrame } from './pulsar-client.ts';
import { startTestCluster } from './test-cluster.ts';

const PRODUCER = { topic: 'orders', producerId: 1, requestId: 1, producerName: 'shop' };
const SUBSCRIBE = {
  topic: 'orders',
  subscription: 's',
  mode: 'exclusive',
  consumerId: 1,
  requestId: 2,
  initialPosition: 'earliest',
};

let cluster, owner, other, cleanups;

beforeEach(async () => {
  cleanups = [];
  cluster = await startTestCluster(2, STILL);
  owner = await cluster.ownerOf('orders');
  other = cluster.servers.find((server) => server !== owner);
});

afterEach(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
  await cluster.close();
});

async function connectTo(port, clientVersion = 'test') {
  const client = await dial(port);
  cleanups.push(() => client.socket.destroy());
  await client.ask('connect', { clientVersion, protocolVersion: 21 });
  return client;
}

const connect = (server, version?) => connectTo(Number(new URL(server.endpoints.pulsarUrl).port), version);

/** A second door to the owner, on a manual clock, with some of the broker's methods replaced. */
async function doorWith(methods, isReady = true) {
  const clock = new ManualClock();
  const door = await openPulsarDoor({
    service: Object.assign(Object.create(owner.broker), methods),
    metadata: cluster.metadata,
    isReady: () => isReady,
    address: { host: '127.0.0.1', port: 0 },
    advertisedHost: '127.0.0.1',
    version: 'test',
    keepAliveIntervalMs: 3_600_000,
    clock,
    logger: silentLogger,
  });
  cleanups.push(() => door.close());
  return { port: door.port, clock };
}

describe('any broker', () => {
  test('names the owner, and refuses to serve in its place', async () => {
    for (const server of [owner, other]) {
      expect(await (await connect(server)).ask('lookup', PRODUCER)).toMatchObject({
        brokerServiceUrl: owner.endpoints.pulsarUrl,
        proxyThroughServiceUrl: false,
      });
    }
    expect(await (await connect(other)).ask('producer', PRODUCER)).toMatchObject({
      error: 'ServiceNotReady',
      message: expect.stringContaining(owner.broker.id),
    });
  });

  test.each([
    ['Pulsar-CPP-v4.0.0', { name: 'closeConsumer', consumerId: 1 }],
    ['Pulsar-Java-v4.2.4', { name: 'pong' }],
  ])('refuses a consumer of %s for a topic that is elsewhere, and then says %j', async (version, next) => {
    const client = await connect(other, version);
    expect(await client.ask('subscribe', SUBSCRIBE)).toMatchObject({ error: 'ServiceNotReady' });
    expect(await client.ask('ping', {})).toMatchObject(next);
  });

  test('counts and lists partitions as they grow', async () => {
    const client = await connect(other);
    for (const partitions of [2, 3]) {
      await cluster.setPartitions(parseTopicName('wide'), partitions);
      const request = { topic: 'wide', requestId: 1 };
      expect(await client.ask('partitionedMetadata', request)).toMatchObject({ partitions });
    }
    await (await connect(owner)).ask('producer', PRODUCER);
    const { topics } = await client.ask('topicsOfNamespace', { requestId: 2, namespace: 'public/default' });
    expect(topics).toEqual(
      ['orders', 'wide-partition-0', 'wide-partition-1', 'wide-partition-2'].map(
        (local) => `persistent://public/default/${local}`,
      ),
    );
  });

  test.each([
    ['Pulsar-Java-v4.2.4', true, 'lookupResponse', 'MetadataError'],
    ['Pulsar-Java-v4.2.4', false, 'lookupResponse', 'ServiceNotReady'],
    ['Pulsar-Go-v0.20.0', true, 'error', 'ServiceNotReady'],
  ])('tells %s of a passing fault, when ready is %s, by %s %s', async (version, isReady, name, error) => {
    const lookup = () => Promise.reject(new GemingaError('Unavailable', 'no owner yet'));
    const client = await connectTo((await doorWith({ lookup }, isReady)).port, version);
    expect(await client.ask('lookup', PRODUCER)).toMatchObject({ name, error, message: 'no owner yet' });
  });
});

test("a message's id names its partition", async () => {
  await cluster.setPartitions(parseTopicName('wide'), 3);
  const topic = 'wide-partition-2';
  const client = await connect(await cluster.ownerOf(topic));
  await client.ask('producer', { ...PRODUCER, topic });
  client.write(sendFrame(1, 0, entryOf('a')));
  await client.next();
  await client.ask('subscribe', { ...SUBSCRIBE, topic });
  expect(await client.ask('flow', { consumerId: 1, permits: 1 })).toMatchObject({ partition: 2 });
  expect(await client.ask('lastMessageId', SUBSCRIBE)).toMatchObject({ lastMessageId: { partition: 2 } });
});

describe('a handover', () => {
  test('confirms all that it stored before it closes the producer, so a resend makes no duplicate', async () => {
    const client = await connect(owner);
    await client.ask('producer', PRODUCER);
    const frame = (index) => sendFrame(1, index, entryOf(String(index)));
    let sent = 0;
    let confirmed = 0;
    let moving;
    while (sent < 20) client.write(frame(sent++));
    for (let reply = await client.next(); reply.name !== 'closeProducer'; reply = await client.next()) {
      expect(reply).toMatchObject({ name: 'receipt', sequenceId: confirmed++ });
      client.write(frame(sent++));
      moving ??= cluster.move('orders', other);
    }
    await moving;

    const again = await connect(other);
    await again.ask('producer', PRODUCER);
    for (let index = confirmed; index < sent; index++) again.write(frame(index));
    await again.take(sent - confirmed);
    await again.ask('subscribe', SUBSCRIBE);
    again.send('flow', { consumerId: 1, permits: sent });
    expect((await again.take(sent)).map(({ text }) => Number(text))).toEqual([...Array(sent).keys()]);
  });

  test('keeps earlier acknowledgements, gives no receipt for later ones, and lets closes succeed', async () => {
    const client = await connect(owner);
    await client.ask('producer', PRODUCER);
    client.write(sendFrame(1, 0, entryOf('a')), sendFrame(1, 1, entryOf('b')));
    const [first, second] = await client.take(2);
    await client.ask('subscribe', SUBSCRIBE);
    client.write(ackFrame(1, first as never));
    await client.ask('ping', {});
    await cluster.move('orders', other);
    expect(await client.take(2)).toMatchObject([{ name: 'closeProducer' }, { name: 'closeConsumer' }]);

    client.write(ackFrame(1, second as never, { requestId: 9 }));
    expect(await client.next()).toMatchObject({ name: 'ackResponse', error: 'ConsumerNotFound' });
    expect(await client.ask('closeProducer', PRODUCER)).toMatchObject({ name: 'success' });
    expect(await client.ask('closeConsumer', SUBSCRIBE)).toMatchObject({ name: 'success' });
    const again = await connect(other);
    await again.ask('subscribe', SUBSCRIBE);
    expect(await again.ask('flow', { consumerId: 1, permits: 1 })).toMatchObject({ text: 'b' });
  });

  test('does not hold up a connection on which 10,000 lookups wait', async () => {
    let release;
    const gate = new Promise((resolve) => (release = resolve));
    const lookup = (...request) => gate.then(() => owner.broker.lookup(...request));
    const client = await connectTo((await doorWith({ lookup })).port);
    const topic = 'orders';
    client.write(
      ...Array.from({ length: 10_000 }, (_, requestId) => encodeCommand('lookup', { topic, requestId })),
    );
    expect(await client.ask('ping', {})).toEqual({ name: 'pong' });
    release();
    expect((await client.take(10_000)).every(({ outcome }) => outcome === 'Connect')).toBe(true);
  });
});

describe('a Go client that comes just after its topic has left', () => {
  const GO = 'Pulsar-Go-v0.20.0';

  test('gets a producer that stores nothing, and is closed at its first message', async () => {
    const client = await connect(other, GO);
    expect(await client.ask('producer', PRODUCER)).toMatchObject({
      name: 'producerSuccess',
      producerName: 'shop',
    });
    client.write(sendFrame(1, 0, entryOf('a')), sendFrame(1, 1, entryOf('b')));
    expect(await client.next()).toMatchObject({ name: 'closeProducer' });
    expect(await owner.broker.lastMessage(ANONYMOUS, 'orders')).toBeUndefined();

    await owner.broker.openProducer(ANONYMOUS, 'orders', { name: 'shop' }, { closed: () => undefined });
    expect(await client.ask('producer', PRODUCER)).toMatchObject({ error: 'ProducerBusy' });
  });

  test('learns its last sequence id, and is not promised exclusive access', async () => {
    await owner.admin.setPolicy(ANONYMOUS, {
      level: 'namespace',
      target: 'public/default',
      name: 'deduplication',
      value: true,
    });
    const [client, earlier] = [await connect(other, GO), await connect(owner, GO)];
    await earlier.ask('producer', PRODUCER);
    earlier.write(sendFrame(1, 41, entryOf('a', [1, Buffer.from('shop')], [2, 41])));
    await earlier.next();
    await earlier.ask('closeProducer', PRODUCER);

    expect(await client.ask('producer', PRODUCER)).toMatchObject({ lastSequenceId: 41 });
    expect(
      await client.ask('producer', { ...PRODUCER, producerId: 2, accessMode: 'exclusive' }),
    ).toMatchObject({
      error: 'ServiceNotReady',
    });
  });

  test('gets its subscription, no receipt, and a consumer that is closed at its first permit', async () => {
    const latest = { ...SUBSCRIBE, initialPosition: 'latest' };
    const [client, again] = [await connect(other, GO), await connect(owner, GO)];
    expect(await client.ask('subscribe', latest)).toMatchObject({ name: 'success' });
    await again.ask('producer', PRODUCER);
    again.write(sendFrame(1, 0, entryOf('a')));
    client.write(ackFrame(1, (await again.next()) as never, { requestId: 9 }));
    expect(await client.next()).toMatchObject({ name: 'ackResponse', error: 'ServiceNotReady' });
    expect(await client.ask('flow', { consumerId: 1, permits: 1 })).toMatchObject({ name: 'closeConsumer' });

    await again.ask('subscribe', latest);
    expect(await again.ask('flow', { consumerId: 1, permits: 1 })).toMatchObject({ text: 'a' });
  });
});

describe.each([
  ['producer', PRODUCER, 'openProducer', 'producerSuccess'],
  ['subscribe', SUBSCRIBE, 'openConsumer', 'success'],
])('a half-opened %s', (command, body, method, success) => {
  test('is answered though its topic stalls, and does not stand in the way of its own retry', async () => {
    let release;
    const gate = new Promise((resolve) => (release = resolve));
    const { port, clock } = await doorWith({
      [method]: (...request) => gate.then(() => owner.broker[method](...request)),
    });
    const client = await connectTo(port);
    client.send(command, body);
    await client.ask('ping', {});
    clock.advance(20_000);
    expect(await client.next()).toMatchObject({ name: 'error', error: 'ServiceNotReady' });

    client.send(command, body);
    await client.ask('ping', {});
    release();
    expect(await client.next()).toMatchObject({ name: success });
  });

  test('is never told of its end before it is told that it opened', async () => {
    for (let delay = 0; delay < 12; delay++) {
      const endSoon = async (listener) => {
        for (let step = 0; step < delay; step++) await Promise.resolve();
        listener.closed(new GemingaError('NotOwner', 'moved'));
      };
      const open = (_principal, _topic, _request, listener) => {
        void endSoon(listener);
        return Promise.resolve({ name: 'shop' });
      };
      const client = await connectTo((await doorWith({ [method]: open })).port);
      const { name } = await client.ask(command, body);
      if (name === success) expect((await client.next()).name).toMatch(/^close(Producer|Consumer)$/);
      else expect(name).toBe('error');
    }
  });
});
