import { once } from 'node:events';
import http2 from 'node:http2';
import { connect } from 'node:net';
import { ANONYMOUS } from '@geminga/protocol';
import { frameOf, messagingService, POSITIONS } from '@geminga/protocol/grpc';
import { encodeCommand } from '@geminga/protocol/pulsar';
import { Report, STRANGERS_MAX } from '@geminga/runtime';
import { ManualClock } from '@geminga/runtime/testing';
import { status } from '@grpc/grpc-js';
import { Handles, HANDLES_MAX } from '../src/pulsar/handles.ts';
import { OK, STILL, stubFor, until } from './grpc/stub.ts';
import { dial, entryOf, sendFrame } from './pulsar-client.ts';
import { startTestCluster } from './test-cluster.ts';

const MiB = 1024 * 1024;
const CONNECT = { clientVersion: 'test', protocolVersion: 21 };
let cluster, endpoints, service, opened;

const portOf = (url) => Number(/\d+$/.exec(url)![0]);

function startWith(brokerCount, limits) {
  beforeAll(async () => {
    cluster = await startTestCluster(brokerCount, { ...STILL, ...limits });
    [{ endpoints, broker: service }] = cluster.servers;
  });
  beforeEach(() => (opened = []));
  afterEach(() => opened.forEach((close) => close()));
  afterAll(() => cluster.close());
}

function socketTo(url) {
  const socket = connect(portOf(url), '127.0.0.1').on('error', () => undefined);
  opened.push(() => socket.destroy());
  return socket;
}

async function pulsar() {
  const client = await dial(portOf(endpoints.pulsarUrl));
  opened.push(() => client.socket.destroy());
  return { ...client, greeting: await client.ask('connect', CONNECT) };
}

function grpc(address = endpoints.grpcAddress) {
  const stub = stubFor(address);
  opened.push(() => stub.close());
  return stub;
}

/** A call that reads nothing unless it is told to. */
function bareCall(method, first) {
  const socket = socketTo(endpoints.grpcAddress);
  const session = http2
    .connect('http://broker', { createConnection: () => socket })
    .on('error', () => undefined);
  const { path, requestSerialize } = messagingService[method];
  const stream = session.request({ ':method': 'POST', ':path': path, 'content-type': 'application/grpc' });
  stream
    .on('error', () => undefined)
    .write(Buffer.isBuffer(first) ? first : frameOf(requestSerialize(first)));
  return stream;
}

async function throttledFor(reason) {
  const report = new Report();
  await service.metrics.collect(report);
  return report.sumOf('geminga_throttled_total', { reason })!;
}

async function httpAnswer(...request) {
  const socket = socketTo(endpoints.httpUrl);
  for (const part of request) socket.write(part);
  return String((await once(socket, 'data'))[0]);
}

test('a Pulsar connection has only so many producers, until one closes', async () => {
  const handles = new Handles(new ManualClock(), 'producers');
  const handle = { endReason: undefined, close: () => Promise.resolve() };
  const open = (id) =>
    handles.getOrOpen(
      id,
      () => Promise.resolve(handle),
      () => undefined,
    );
  for (let id = 0; id < HANDLES_MAX; id++) await open(id);
  await expect(open(-1)).rejects.toThrow('a connection has at most 50000 producers');
  await handles.close(0);
  await open(-1);
});

describe('with 2 connections and 3 calls at most', () => {
  startWith(2, { connectionsMax: 2, callsMax: 3 });

  test('one more is refused at either door, while members, probes and REST are served', async () => {
    const [topic, first] = ['full', await pulsar()];
    await cluster.move(topic, cluster.servers[0]);
    const stub = grpc();
    await stub.publish({ topic, messages: [{}] });

    const words = expect.stringContaining('2 connections, which is all that --max-connections allows');
    expect((await pulsar()).greeting).toMatchObject({
      name: 'error',
      error: 'ServiceNotReady',
      message: words,
    });
    expect(await grpc().lookup({ topic })).toMatchObject({ status: status.UNAVAILABLE, details: words });
    const forwarded = await grpc(cluster.servers[1].endpoints.grpcAddress).publish({ topic, messages: [{}] });
    expect(forwarded.ids).toHaveLength(1);
    for (const path of ['/healthz', '/admin/v2/tenants'])
      expect((await fetch(endpoints.httpUrl + path)).status).toBe(200);

    const streams = [1, 2, 3].map(() => stub.produce({ open: { topic } }));
    for (const stream of streams) await stream.atLeast(1, 'opened');
    expect((await stub.lookup({ topic })).details).toContain('3 calls under way');
    for (const stream of streams) expect(await stream.end()).toEqual(OK);

    first.socket.destroy();
    while ((await pulsar()).greeting.name !== 'connected');
  });
});

describe('with 8 MiB for input and for output', () => {
  startWith(1, { bufferedBytesMax: 8 * MiB });

  test.each([
    ['pulsarUrl', async () => expect((await pulsar()).greeting.name).toBe('connected')],
    [
      'grpcAddress',
      async () => expect((await grpc().publish({ topic: 't', messages: [{}] })).ids).toHaveLength(1),
    ],
    [
      'httpUrl',
      async () => expect(await httpAnswer('GET /healthz HTTP/1.1\r\nhost: h\r\n\r\n')).toMatch(' 200 '),
    ],
  ])('silent connections at %s make room for a client', async (door, isServed) => {
    const silent: ReturnType<typeof socketTo>[] = [];
    while (silent.length <= STRANGERS_MAX) {
      const some = Array.from({ length: 57 }, () => socketTo(endpoints[door]).resume());
      await Promise.all(some.map((socket) => once(socket, 'connect')));
      silent.push(...some);
    }
    await isServed();
    await until(() => silent[0]!.destroyed);
    expect(silent.at(-1)!.destroyed).toBe(false);
  });

  test('HTTP refuses large headers, a body by its length alone, and a long pipeline', async () => {
    const put = 'PUT /admin/v2/tenants/t HTTP/1.1\r\nhost: h\r\n';
    expect(await httpAnswer(`${put}a: ${'a'.repeat(17_000)}\r\n\r\n`)).toMatch(' 431 ');
    expect(await httpAnswer(`${put}content-length: 300000\r\n\r\n`)).toMatch(' 413 ');
    const socket = socketTo(endpoints.httpUrl);
    socket.write('GET /healthz HTTP/1.1\r\nhost: h\r\n\r\n'.repeat(100));
    await once(socket.resume(), 'close');
    expect(socket.bytesRead).toBe(0);
  });

  test('requests that stop halfway are refused once they crowd the others', async () => {
    const half = frameOf(Buffer.alloc(15 * MiB)).subarray(0, 9 * MiB);
    for (const method of ['produce', 'publish']) {
      const [headers] = await once(bareCall(method, half), 'response');
      expect(headers).toMatchObject({ 'grpc-status': '14', 'grpc-message': expect.stringContaining('room') });
    }
    const put = 'PUT /admin/v2/tenants/t HTTP/1.1\r\nhost: h\r\ncontent-length: 262144\r\n\r\n';
    const answers = Array.from({ length: 40 }, () => httpAnswer(put, Buffer.alloc(250_000)));
    expect(await Promise.race(answers)).toMatch(' 503 ');
  });

  test('Pulsar frames that only claim to be large cost little, and those that stop halfway are dropped', async () => {
    const throttledBefore = await throttledFor('input_budget');
    const frame = sendFrame(1, 0, entryOf(Buffer.alloc(4 * MiB)));
    const [claimers, stoppers] = await Promise.all(
      [20, 4].map((length) => Promise.all(Array.from({ length }, pulsar))),
    );
    for (const client of claimers!) client.write(frame.subarray(0, 10));
    for (const client of stoppers!) client.write(frame.subarray(0, 2 * MiB));
    await until(() => stoppers!.some(({ socket }) => socket.destroyed));
    expect(claimers!.filter(({ socket }) => socket.destroyed)).toEqual([]);
    expect(await throttledFor('input_budget')).toBeGreaterThan(throttledBefore);
  });

  test('more producers of large messages than there is room for all get through', async () => {
    const entry = entryOf(Buffer.alloc(MiB - 100, 'large'));
    const clients = await Promise.all(Array.from({ length: 6 }, pulsar));
    for (const client of clients)
      await client.ask('producer', { topic: 'large', producerId: 1, requestId: 1 });
    for (const client of clients) client.write(sendFrame(1, 0, entry), sendFrame(1, 1, entry));
    for (const client of clients)
      expect(await client.take(2)).toMatchObject([{ name: 'receipt' }, { name: 'receipt' }]);
  });

  test('a large Pulsar message is left unread while the publish budget is exhausted', async () => {
    const [client, witness] = [await pulsar(), await pulsar()];
    await client.ask('producer', { topic: 'held', producerId: 1, requestId: 1 });
    service.publishBudget.take(2 ** 30);
    client.write(sendFrame(1, 0, entryOf(Buffer.alloc(2 * MiB))));
    for (let turn = 0; turn < 100; turn++) await witness.ask('ping', {});
    const stored = await service.lastMessage(ANONYMOUS, 'held');
    service.publishBudget.release(2 ** 30);
    expect([stored, await client.next()]).toMatchObject([undefined, { name: 'receipt' }]);
  });

  test('consumers that read all get everything, though others never read', async () => {
    const [topic, stub, count] = ['backlog', grpc(), 12];
    const subscribe = (subscription) => ({
      topic,
      subscription,
      initialPosition: POSITIONS.indexOf('earliest'),
    });
    await stub.consume({ subscribe: subscribe('keeper') }).atLeast(1, 'subscribed');
    for (let index = 0; index < count; index++)
      await stub.publish({ topic, messages: [{ value: Buffer.alloc(MiB) }] });
    const attach = async (subscription, isDeaf) => {
      const client = await pulsar();
      await client.ask('subscribe', {
        topic,
        subscription,
        mode: 'exclusive',
        initialPosition: 'earliest',
        consumerId: 1,
        requestId: 1,
      });
      if (isDeaf) client.socket.pause();
      client.send('flow', { consumerId: 1, permits: 1000 });
      return client;
    };
    const deaf = [1, 2, 3, 4, 5].map((index) =>
      bareCall('consume', { subscribe: subscribe(`deaf-${index}`), permits: 1000 }),
    );
    await Promise.all([attach('deaf', true), ...deaf.map((stream) => once(stream, 'response'))]);

    const [messages, others, read] = await Promise.all([
      attach('pulsar', false).then((client) => client.take(count)),
      stub.consume({ subscribe: subscribe('grpc'), permits: 1000 }).atLeast(count),
      stub.readAll({ topic }),
    ]);
    expect(messages.filter(({ name }) => name === 'message')).toHaveLength(count);
    expect([others.length, read.length]).toEqual([count, count]);
    await until(() => deaf.some(({ rstCode }) => rstCode === http2.constants.NGHTTP2_ENHANCE_YOUR_CALM));
  });

  test('windows narrow while calls are backed up, and those calls still finish', async () => {
    const streams = [1, 2].map(() => bareCall('produce', { open: { topic: 'narrow' } }));
    await Promise.all(streams.map((stream) => once(stream, 'response')));
    const request = frameOf(
      messagingService.produce.requestSerialize({ messages: [{ value: Buffer.alloc(1.5 * MiB) }] }),
    );
    service.publishBudget.take(2 ** 30);
    for (const stream of streams) stream.resume().end(request);
    await until(() => streams[0]!.session!.remoteSettings.initialWindowSize === 64 * 1024);
    service.publishBudget.release(2 ** 30);
    for (const [trailers] of await Promise.all(streams.map((stream) => once(stream, 'trailers'))))
      expect(trailers['grpc-status']).toBe('0');
  });
});

describe.each([
  [8, true],
  [256, false],
])('with %i MiB for input', (mebibytes, isAnyDropped) => {
  startWith(1, { bufferedBytesMax: mebibytes * MiB });

  test(`a crowd that sends while the publish budget is exhausted loses ${isAnyDropped ? 'some' : 'no'} connections`, async () => {
    const clients: Awaited<ReturnType<typeof pulsar>>[] = [];
    while (clients.length < (isAnyDropped ? 100 : 600))
      clients.push(...(await Promise.all(Array.from({ length: 100 }, pulsar))));
    // One read takes both. With no producer, nothing is stored, and the PONG shows that the SEND was taken.
    const frames = Buffer.concat([sendFrame(1, 0, entryOf(Buffer.alloc(60_000))), encodeCommand('ping', {})]);
    service.publishBudget.take(2 ** 30);
    const dropped = await Promise.all(
      clients.map(({ socket }) => {
        socket.write(frames);
        return new Promise((resolve) =>
          socket.on('data', () => resolve(false)).on('close', () => resolve(true)),
        );
      }),
    );
    service.publishBudget.release(2 ** 30);
    expect(dropped.includes(true)).toBe(isAnyDropped);
  });
});
