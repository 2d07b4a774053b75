import { encodeCommand } from '@geminga/protocol/pulsar';
import { silentLogger } from '@geminga/runtime';
import { ManualClock } from '@geminga/runtime/testing';
import { openPulsarDoor } from '../src/pulsar/door.ts';
import { ackFrame, dial, entryOf, frameOf, sendFrame } from './pulsar-client.ts';
import { startTestBroker } from './test-broker.ts';

const KEEP_ALIVE_MS = 30_000;
const PRODUCER = { topic: 'orders', producerId: 1, requestId: 1 };
const SUBSCRIBE = {
  topic: 'orders',
  subscription: 's',
  mode: 'exclusive',
  consumerId: 1,
  requestId: 2,
  initialPosition: 'earliest',
};

let broker, door, clock, sockets;

async function start(brokerOptions = {}, doorOptions = {}, disk?) {
  clock = new ManualClock();
  sockets = [];
  broker = await startTestBroker(brokerOptions, disk);
  door = await openPulsarDoor({
    service: broker.service,
    metadata: broker.metadata,
    isReady: () => broker.service.isReady,
    address: { host: '127.0.0.1', port: 0 },
    advertisedHost: undefined,
    version: '1.2.3',
    keepAliveIntervalMs: KEEP_ALIVE_MS,
    clock,
    logger: silentLogger,
    ...doorOptions,
  });
}

async function stop() {
  for (const socket of sockets) socket.destroy();
  await door.close();
  await broker.close();
}

async function dialDoor() {
  const client = await dial(door.port);
  sockets.push(client.socket);
  return client;
}

async function connect(clientVersion = 'test') {
  const client = await dialDoor();
  await client.ask('connect', { clientVersion, protocolVersion: 21 });
  return client;
}

async function publish(texts) {
  const client = await connect();
  await client.ask('producer', PRODUCER);
  client.write(...texts.map((text, index) => sendFrame(1, index, entryOf(text))));
  return client.take(texts.length);
}

beforeEach(() => start());
afterEach(stop);

describe('a connection', () => {
  test('agrees on the lower protocol version', async () => {
    for (const [offered, agreed] of [
      [15, 15],
      [99, 21],
    ]) {
      expect(
        await (await dialDoor()).ask('connect', { clientVersion: 'test', protocolVersion: offered }),
      ).toEqual({
        name: 'connected',
        serverVersion: 'Geminga 1.2.3',
        protocolVersion: agreed,
        maxMessageSize: 5 * 1024 * 1024,
        features: { topicWatchers: true, metadataWithoutCreation: true },
      });
    }
  });

  test('is pinged when silent, and dropped if it stays so, which frees its subscription', async () => {
    const [client, mute] = [await connect(), await dialDoor()];
    await client.ask('subscribe', SUBSCRIBE);
    clock.advance(2 * KEEP_ALIVE_MS);
    expect([await client.next(), await mute.next()]).toEqual([{ name: 'ping' }, { name: 'closed' }]);

    expect(await client.ask('ping', {})).toEqual({ name: 'pong' });
    clock.advance(2 * KEEP_ALIVE_MS);
    expect(await client.next()).toEqual({ name: 'ping' });
    clock.advance(KEEP_ALIVE_MS);
    expect(await client.next()).toEqual({ name: 'closed' });
    expect(await (await connect()).ask('subscribe', SUBSCRIBE)).toMatchObject({ name: 'success' });
  });

  test('that drips its CONNECT is dropped, though it is never silent', async () => {
    const [client, witness] = [await dialDoor(), await connect()];
    for (const byte of [0, 1, 0]) {
      client.write(Buffer.of(byte));
      await witness.ask('ping', {});
      await witness.ask('ping', {});
      clock.advance(KEEP_ALIVE_MS);
    }
    expect(await client.next()).toEqual({ name: 'closed' });
  });

  test('is not taken for silent while it waits to be signed in', async () => {
    await stop();
    let asked;
    const verdict = new Promise<(identity) => void>((resolve) => (asked = resolve));
    await start({}, { authenticator: { identify: () => new Promise(asked) } });
    const answer = (await dialDoor()).ask('connect', { clientVersion: 'test' });
    const admit = await verdict;
    clock.advance(3 * KEEP_ALIVE_MS);
    admit({ role: 'alice', expiresAt: Infinity });
    expect(await answer).toMatchObject({ name: 'connected' });
  });

  test.each([
    ['text', Buffer.from('GET / HTTP/1.1\r\n\r\n')],
    ['an unknown command', frameOf(99, Buffer.alloc(0))],
    ['a command without its required fields', frameOf(5, Buffer.alloc(0))],
    ['a SEND without a sequence id', frameOf(6, Buffer.of(8, 1))],
    ["a command that is the server's to send", encodeCommand('success', { requestId: 1 })],
  ])('that sends %s is dropped, and others carry on', async (_, bytes) => {
    const [bad, good] = [await connect(), await connect()];
    bad.write(bytes, encodeCommand('ping', {}));
    expect(await bad.next()).toEqual({ name: 'closed' });
    expect(await good.ask('ping', {})).toEqual({ name: 'pong' });
  });

  test.each([
    ['producer', { ...PRODUCER, producerName: 'billing' }, 'ProducerBusy'],
    ['subscribe', SUBSCRIBE, 'ConsumerBusy'],
  ])('keeps its place from another %s only if it answers a ping', async (name, body, error) => {
    const [holder, rival] = [await connect(), await connect()];
    const granted = await holder.ask(name, body);
    rival.send(name, body);
    expect(await holder.next()).toEqual({ name: 'ping' });
    holder.send('pong', {});
    expect(await rival.next()).toMatchObject({ error });

    rival.send(name, body);
    await holder.next();
    clock.advance(5000);
    expect([await holder.next(), await rival.next()]).toEqual([{ name: 'closed' }, granted]);
  });

  test('can do nothing before the handshake, and cannot be proxied elsewhere', async () => {
    expect(await (await dialDoor()).ask('producer', PRODUCER)).toEqual({ name: 'closed' });
    const reply = await (
      await dialDoor()
    ).ask('connect', { clientVersion: 'test', proxyToBrokerUrl: 'other:6650' });
    expect(reply).toMatchObject({ name: 'error', message: 'no broker here is called "other:6650"' });
  });
});

describe('a lookup', () => {
  test('keeps the client on its own address, unless one is advertised', async () => {
    const lookUp = async () =>
      (await connect()).ask('lookup', { topic: 'orders', requestId: 2n ** 62n + 1n });
    expect(await lookUp()).toMatchObject({
      requestId: 2n ** 62n + 1n,
      outcome: 'Connect',
      proxyThroughServiceUrl: true,
    });
    await stop();
    await start({}, { advertisedHost: 'broker.example' });
    expect(await lookUp()).toMatchObject({
      brokerServiceUrl: 'pulsar://test:0',
      proxyThroughServiceUrl: false,
    });
  });

  test.each(['lookup', 'partitionedMetadata'])('by %s fails in its own response', async (name) => {
    const client = await connect();
    expect(await client.ask(name, { topic: 'no/such/topic', requestId: 1 })).toEqual({
      name: `${name}Response`,
      requestId: 1,
      outcome: 'Failed',
      error: 'TopicNotFound',
      message: 'namespace no/such does not exist',
    });
    expect(await client.ask(name, { topic: 'a/b', requestId: 2 })).toMatchObject({
      error: 'InvalidTopicName',
    });
  });
});

describe('a producer', () => {
  test('gets its answers in order, and a wrong checksum costs only that message', async () => {
    const client = await connect();
    await client.ask('producer', PRODUCER);
    const corrupt = entryOf('b').fill('x', 16);
    client.write(
      sendFrame(1, 0, entryOf('a')),
      sendFrame(1, 1, corrupt),
      sendFrame(1, 2n ** 63n, entryOf('c')),
    );
    expect(await client.take(3)).toMatchObject([
      { name: 'receipt', sequenceId: 0, entryId: 0 },
      { name: 'sendError', sequenceId: 1, error: 'ChecksumError' },
      { name: 'receipt', sequenceId: 2n ** 63n, entryId: 1 },
    ]);
  });

  test.each([
    ['Pulsar-Java-v4.2.4', 'NotAllowedError'],
    ['Pulsar-CPP-v4.0.0', 'ChecksumError'],
  ])('from %s is refused a message with the code that it does not retry', async (clientVersion, error) => {
    const client = await connect(clientVersion);
    await client.ask('producer', PRODUCER);
    client.write(sendFrame(1, 0, entryOf('b', [22, 1])));
    expect(await client.next()).toMatchObject({
      error,
      message: 'Geminga does not implement transactions',
    });
  });

  test('from Go is closed at a refused message, and nothing behind that is stored', async () => {
    const client = await connect('Pulsar-Go-v0.20.0');
    await client.ask('producer', PRODUCER);
    client.write(
      sendFrame(1, 0, entryOf('a')),
      sendFrame(1, 1, entryOf('b', [22, 1])),
      sendFrame(1, 2, entryOf('c')),
    );
    expect(await client.next()).toMatchObject({ name: 'receipt' });
    clock.advance(1000);
    expect(await client.next()).toMatchObject({ name: 'closeProducer' });
    expect(await publishedTexts(client)).toEqual(['a']);
  });

  test('of raw bytes is given the empty schema version', async () => {
    const reply = await (await connect()).ask('getOrCreateSchema', { ...PRODUCER, schema: { type: 0 } });
    expect(reply).toEqual({
      name: 'getOrCreateSchemaResponse',
      requestId: 1,
      schemaVersion: Buffer.alloc(0),
    });
  });

  test('may be opened twice and closed twice, and closes only after its receipts', async () => {
    const client = await connect();
    const first = await client.ask('producer', PRODUCER);
    expect(await client.ask('producer', PRODUCER)).toEqual(first);
    client.write(sendFrame(1, 0, entryOf('a')), encodeCommand('closeProducer', PRODUCER));
    expect(await client.take(2)).toMatchObject([{ name: 'receipt' }, { name: 'success' }]);
    expect(await client.ask('closeProducer', PRODUCER)).toMatchObject({ name: 'success' });
  });

  test('that is closed while opening does not keep its name', async () => {
    const client = await connect();
    const named = { ...PRODUCER, producerName: 'billing' };
    client.write(
      encodeCommand('producer', named),
      encodeCommand('closeProducer', { producerId: 1, requestId: 2 }),
    );
    expect(await client.take(2)).toMatchObject([
      { name: 'success', requestId: 2 },
      { name: 'error', requestId: 1 },
    ]);
    expect(await client.ask('producer', named)).toMatchObject({
      name: 'producerSuccess',
      producerName: 'billing',
    });
  });

  test('is not read from, nor thought dead, while the publish budget is exhausted', async () => {
    const [client, other] = [await connect(), await connect()];
    await client.ask('producer', PRODUCER);
    broker.service.publishBudget.take(2 ** 30);
    client.write(sendFrame(1, 0, entryOf('a')));
    await client.next();
    client.write(sendFrame(1, 1, entryOf('b')));
    expect(await publishedTexts(other)).toEqual(['a']);

    clock.advance(5 * KEEP_ALIVE_MS);
    broker.service.publishBudget.release(2 ** 30);
    expect(await client.next()).toMatchObject({ name: 'receipt', sequenceId: 1 });
  });

  async function publishedTexts(client) {
    await client.ask('subscribe', SUBSCRIBE);
    const { lastMessageId } = await client.ask('lastMessageId', SUBSCRIBE);
    client.send('flow', { consumerId: 1, permits: 100 });
    return (await client.take(lastMessageId.entryId + 1)).map(({ text }) => text);
  }
});

describe('a consumer', () => {
  test('gets a receipt for an acknowledgement, or the reason why not', async () => {
    const [id] = await publish(['a']);
    const client = await connect();
    await client.ask('subscribe', { ...SUBSCRIBE, mode: 'shared' });
    client.write(ackFrame(1, id, { cumulative: true, requestId: 7 }));
    expect(await client.next()).toMatchObject({ requestId: 7, error: 'NotAllowedError' });
    client.write(ackFrame(2, id, { requestId: 8 }));
    expect(await client.next()).toMatchObject({ requestId: 8, error: 'ConsumerNotFound' });
    client.write(ackFrame(1, id, { requestId: 9 }));
    expect(await client.next()).toEqual({ name: 'ackResponse', consumerId: 1, requestId: 9 });
  });

  test.each([
    ['its receipt', 1, () => undefined],
    ['the broker has closed', undefined, () => broker.service.close()],
  ])('keeps an acknowledgement through a power cut after %s', async (_, requestId, before) => {
    const [id] = await publish(['a', 'b']);
    const client = await connect();
    await client.ask('subscribe', SUBSCRIBE);
    client.write(ackFrame(1, id!, { requestId }));
    await (requestId ? client.next() : client.ask('ping', {}));
    await before();
    const disk = broker.disk.restart();
    await stop().catch(() => broker.bookie.close().catch(() => undefined));

    await start({}, {}, disk);
    const again = await connect();
    await again.ask('subscribe', SUBSCRIBE);
    expect(await again.ask('flow', { consumerId: 1, permits: 1 })).toMatchObject({ text: 'b' });
  });

  test('gets no receipt while the bookie has not synced the acknowledgement', async () => {
    const [id] = await publish(['a']);
    const client = await connect();
    await client.ask('subscribe', SUBSCRIBE);
    const append = broker.bookie.append.bind(broker.bookie);
    let release;
    const gate = new Promise((resolve) => (release = resolve));
    broker.bookie.append = (request) => gate.then(() => append(request));

    client.write(ackFrame(1, id!, { requestId: 1 }));
    const early = [await client.ask('ping', {}), await client.ask('ping', {})];
    release();
    expect([...early, await client.next()].map(({ name }) => name)).toEqual(['pong', 'pong', 'ackResponse']);
  });

  test('in an ordered mode gets everything again, stamped with its new epoch', async () => {
    const ids = await publish(['a', 'b']);
    const client = await connect();
    await client.ask('subscribe', { ...SUBSCRIBE, consumerEpoch: 0 });
    client.send('flow', { consumerId: 1, permits: 4 });
    const first = await client.take(2);
    client.send('redeliver', { consumerId: 1, messageIds: [ids[1]], consumerEpoch: 1 });
    const seen = [...first, ...(await client.take(2))].map(({ text, epoch }) => `${text}${epoch}`);
    expect(seen).toEqual(['a0', 'b0', 'a1', 'b1']);
  });

  test('that subscribes again has emptied its queue, so it gets what it has not acknowledged', async () => {
    const [first] = await publish(['a', 'b']);
    const client = await connect();
    await client.ask('subscribe', SUBSCRIBE);
    client.send('flow', { consumerId: 1, permits: 10 });
    await client.take(2);
    client.write(ackFrame(1, first!));
    expect(await client.ask('subscribe', SUBSCRIBE)).toMatchObject({ name: 'success' });
    // Go drops what comes before it has granted permits anew.
    expect(await client.ask('consumerStats', SUBSCRIBE)).toMatchObject({ permits: 0 });
    await publish(['c']);
    client.send('flow', { consumerId: 1, permits: 10 });
    expect((await client.take(2)).map(({ text }) => text)).toEqual(['b', 'c']);
  });

  test('learns the last message id and how far it has acknowledged', async () => {
    const client = await connect();
    await client.ask('subscribe', SUBSCRIBE);
    const nothing = { ledgerId: -1, entryId: -1 };
    expect(await client.ask('lastMessageId', SUBSCRIBE)).toMatchObject({
      lastMessageId: nothing,
      markDeletePosition: nothing,
    });
    const [first] = await publish(['a', 'b']);
    client.write(ackFrame(1, first!));
    expect(await client.ask('lastMessageId', SUBSCRIBE)).toMatchObject({
      lastMessageId: { ledgerId: first!.ledgerId, entryId: 1, batchIndex: -1 },
      markDeletePosition: { ledgerId: first!.ledgerId, entryId: 0 },
    });
  });

  test('that does not read is not sent the backlog, which goes to one that does', async () => {
    await publish(Array.from({ length: 400 }, () => 'x'.repeat(100_000)));
    const [deaf, eager] = [await connect(), await connect()];
    for (const client of [deaf, eager]) await client.ask('subscribe', { ...SUBSCRIBE, mode: 'shared' });
    deaf.socket.pause();
    deaf.send('flow', { consumerId: 1, permits: 1000 });
    await eager.ask('ping', {});
    eager.send('flow', { consumerId: 1, permits: 1000 });
    const taken = await eager.take(250);

    deaf.socket.destroy();
    taken.push(...(await eager.take(150)));
    expect(new Set(taken.map(({ ledgerId, entryId }) => `${ledgerId}:${entryId}`)).size).toBe(400);
  });

  test('that reads late gets its own bytes, whatever was sent to others meanwhile', async () => {
    const texts = Array.from({ length: 2000 }, (_, index) => String(index).padEnd(4000, '.'));
    await publish(texts);
    const [late, eager] = [await connect(), await connect()];
    await late.ask('subscribe', SUBSCRIBE);
    await eager.ask('subscribe', { ...SUBSCRIBE, subscription: 'other' });
    late.socket.pause();
    for (const client of [late, eager]) client.send('flow', { consumerId: 1, permits: texts.length });
    await eager.take(texts.length);

    late.socket.resume();
    const taken = await late.take(texts.length);
    expect(taken.findIndex(({ text }, index) => text !== texts[index])).toBe(-1);
  });

  test('and a producer are told when the broker closes', async () => {
    const client = await connect();
    await client.ask('producer', PRODUCER);
    await client.ask('subscribe', SUBSCRIBE);
    await broker.service.close();
    expect(await client.take(2)).toMatchObject([
      { name: 'closeProducer', producerId: 1 },
      { name: 'closeConsumer', consumerId: 1 },
    ]);
    expect(await client.ask('producer', PRODUCER)).toMatchObject({ error: 'ServiceNotReady' });
  });
});

test.each([
  ['producer', { ...PRODUCER, schema: { type: 22 } }, 'schemas of type 22'],
  ['subscribe', { ...SUBSCRIBE, keyShared: { mode: 1 } }, 'key hash ranges outside Key_Shared'],
  ['subscribe', { ...SUBSCRIBE, replicateSubscriptionState: true, durable: false }, 'cannot be replicated'],
  ['subscribe', { ...SUBSCRIBE, forceTopicCreation: false }, 'does not exist'],
  ['lookup', { ...PRODUCER, listenerName: 'outside' }, 'named listeners'],
  ['coordinatorConnect', { requestId: 1 }, 'transactions'],
  ['newTransaction', { requestId: 1 }, 'transactions'],
])('%s with %j is refused by name', async (name, body, reason) => {
  expect(await (await connect()).ask(name, body)).toMatchObject({
    requestId: body.requestId,
    message: expect.stringContaining(reason),
  });
});

test('every request passes the authoriser', async () => {
  await stop();
  await start({ authorizer: { allows: () => false } });
  const client = await connect();
  const watch = { watcherId: 1, namespace: 'public/default', pattern: '.*' };
  for (const name of [
    'lookup',
    'partitionedMetadata',
    'producer',
    'subscribe',
    'getSchema',
    'getOrCreateSchema',
    'topicsOfNamespace',
    'watchTopicList',
  ]) {
    expect(await client.ask(name, { ...PRODUCER, ...SUBSCRIBE, ...watch })).toMatchObject({
      error: 'AuthorizationError',
    });
  }
});
