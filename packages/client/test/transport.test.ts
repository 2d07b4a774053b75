import { once } from 'node:events';
import { constants, createServer } from 'node:http2';
import { connect, createServer as createTcpServer } from 'node:net';
import { setImmediate as turn } from 'node:timers/promises';
import { ERROR_CODE_TRAILER, frameOf, messagingService, messagingStreams } from '@geminga/protocol/grpc';
import { Metadata, Server, ServerCredentials, status } from '@grpc/grpc-js';
import { jest } from '@jest/globals';
import { Connection } from '../src/connection.ts';
import { Channel } from '../src/transport/channel.ts';

const HEADERS = { ':status': 200, 'content-type': 'application/grpc' };
const frame = (text) => frameOf(Buffer.from(text));
let cleanUp;
afterEach(() => {
  jest.restoreAllMocks();
  cleanUp();
});

async function channelTo(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const channel = new Channel(`127.0.0.1:${server.address().port}`);
  cleanUp = () => {
    channel.close();
    server.close();
  };
  return channel;
}

const serving = (serve) =>
  createServer().on('stream', (stream) => serve(stream.on('error', () => undefined)));

function answer(stream, body) {
  stream.respond(HEADERS, { waitForTrailers: true });
  stream.once('wantTrailers', () => stream.sendTrailers({ 'grpc-status': 0 })).end(body);
}

function call(channel, { pauses = false } = {}) {
  return new Promise((resolve) => {
    const responses = [];
    const made = channel.call({ ':path': '/a/b' }, String, {
      received(response) {
        responses.push(response);
        made.setPaused(pauses);
      },
      ended: (outcome) => resolve({ ...outcome, responses }),
    });
  });
}

test('the status comes after every response, also to a caller that has paused', async () => {
  const channel = await channelTo(
    serving((stream) => answer(stream, Buffer.concat(['a', 'b', 'c'].map(frame)))),
  );
  expect(await call(channel, { pauses: true })).toMatchObject({ status: 'OK', responses: ['a', 'b', 'c'] });
});

test.each([
  ['stops within a response', (stream) => answer(stream, frame('whole').subarray(0, 7))],
  ['ends without a status', (stream) => stream.respond(HEADERS, { endStream: true })],
  [
    'ends without a status, while its requests are still read',
    (stream) => stream.resume().respond(HEADERS, { endStream: true }),
  ],
  ['is reset', (stream) => stream.close(constants.NGHTTP2_REFUSED_STREAM)],
  ['loses its connection', (stream) => stream.session.destroy()],
  ['meets a proxy without a broker', (stream) => stream.respond({ ':status': 503 }, { endStream: true })],
])('a call that %s has failed', async (_, serve) => {
  expect(await call(await channelTo(serving(serve)))).toMatchObject({ status: 'UNAVAILABLE', responses: [] });
});

test('a connection that is going away finishes its calls, and new calls get another', async () => {
  const server = serving(() => undefined);
  const channel = await channelTo(server);
  const first = call(channel);
  const [old] = await once(server, 'stream');
  const { session } = old;
  session.goaway();
  // The answer shows that the client has seen what came before.
  await new Promise((resolve) => session.ping(resolve));
  const second = call(channel);
  const [fresh] = await once(server, 'stream');
  expect(fresh.session === session).toBe(false);
  for (const stream of [old, fresh]) answer(stream, frame('a'));
  expect(await Promise.all([first, second])).toMatchObject([{ status: 'OK' }, { status: 'OK' }]);
});

test('closing from within a response leaves the connection alone until its frame has been read', async () => {
  const channel = await channelTo(
    serving((stream) => {
      stream.respond(HEADERS);
      stream.write(frame('a'));
    }),
  );
  let made;
  await new Promise(
    (received) => (made = channel.call({ ':path': '/a/b' }, String, { received, ended() {} })),
  );
  const { session } = made.stream;
  channel.close();
  // Node corrupts its heap otherwise.
  await new Promise((resolve) => process.nextTick(resolve));
  expect(session.destroyed).toBe(false);
  await turn();
  expect(session.destroyed).toBe(true);
});

test('a refused connection fails the call, with the reason', async () => {
  const server = createTcpServer();
  const channel = await channelTo(server);
  await new Promise((resolve) => server.close(resolve));
  expect(await call(channel)).toMatchObject({
    isUnconnected: true,
    details: expect.stringMatching(/ECONNREFUSED \S+$/),
  });
  expect(await channel.connect(10_000)).toMatchObject({ reason: expect.any(String) });
});

test.each([
  ['hangs up', ''],
  ['answers in HTTP/1', 'HTTP/1.1 400 Bad Request\r\n\r\n'],
])('a port that %s is said not to answer in gRPC', async (_, reply) => {
  const server = createTcpServer((socket) =>
    socket.on('error', () => undefined).once('data', () => socket.end(reply)),
  );
  expect(await call(await channelTo(server))).toMatchObject({
    isUnconnected: true,
    details: expect.stringContaining('no answer in gRPC'),
  });
});

test('a connection that stays silent is given up for a new one', async () => {
  const server = createTcpServer((socket) => socket.on('error', () => undefined).resume());
  const channel = await channelTo(server);
  const first = call(channel);
  await once(server, 'connection');
  jest.spyOn(performance, 'now').mockReturnValue(performance.now() + 3000);
  const reconnected = once(server, 'connection');
  void call(channel);
  expect(await first).toMatchObject({ isUnconnected: true, details: 'there was no answer within 3000 ms' });
  await reconnected;
});

test('a response over the limit ends its call before it is read', async () => {
  const channel = await channelTo(serving((stream) => answer(stream, Buffer.from([0, 0x40, 0, 0, 0]))));
  expect(await call(channel)).toMatchObject({
    status: 'INTERNAL',
    details: `a response has ${2 ** 30} bytes`,
  });
});

describe('keepalive', () => {
  /** A call whose connection can go silent, and whose pings are due when `tick` says so. */
  async function startCall() {
    const intervals = jest.spyOn(globalThis, 'setInterval');
    const server = serving(() => undefined);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    let near, far;
    const relay = createTcpServer((socket) => {
      [near, far] = [socket, connect(server.address().port, '127.0.0.1')];
      near.on('error', () => undefined).on('close', () => far.destroy());
      far.on('error', () => undefined).on('close', () => server.close());
      near.pipe(far).pipe(near);
    });
    const outcome = call(await channelTo(relay));
    const [stream] = await once(server, 'stream');
    const { session } = stream;
    return {
      outcome,
      stream,
      session,
      /** The answer shows that the client has seen what came before. */
      roundTrip: () => new Promise((resolve) => session.ping(resolve)),
      goSilent: () => far.unpipe(near),
      tick: async () => {
        intervals.mock.calls.at(-1)[0]();
        await turn();
      },
    };
  }

  test('leaves alone a broker that answers', async () => {
    const { outcome, stream, session, roundTrip, tick } = await startCall();
    for (let count = 0; count < 3; count++) {
      await Promise.all([once(session, 'ping'), tick()]);
      await roundTrip();
    }
    answer(stream, frame('a'));
    expect(await outcome).toMatchObject({ status: 'OK' });
  });

  test.each([
    ['without warning', () => undefined],
    ['while its connection is going away', (session) => session.goaway()],
  ])('ends the calls of a broker that goes silent %s', async (_, warn) => {
    const { outcome, session, roundTrip, goSilent, tick } = await startCall();
    warn(session);
    await roundTrip();
    goSilent();
    await tick();
    await tick();
    expect(await outcome).toMatchObject({ status: 'UNAVAILABLE' });
  });
});

describe('with a grpc-js server', () => {
  async function connectTo(handlers) {
    const server = new Server({ 'grpc.max_receive_message_length': 1000 });
    server.addService(messagingService, handlers);
    const port = await new Promise((resolve) => {
      server.bindAsync('127.0.0.1:0', ServerCredentials.createInsecure(), (_, bound) => resolve(bound));
    });
    const connection = new Connection(`127.0.0.1:${port}`, 10_000);
    cleanUp = () => {
      connection.close();
      server.forceShutdown();
    };
    const ask = (topic, timeoutMs = 10_000, method = messagingService.lookup) =>
      new Promise((resolve) => connection.ask(method, { topic }, timeoutMs, resolve));
    return { connection, ask };
  }

  test('answers and refusals arrive as they were given', async () => {
    const metadata = new Metadata();
    metadata.set(ERROR_CODE_TRAILER, 'TopicNotFound');
    const refusal = { code: status.NOT_FOUND, details: '100% é', metadata };
    const { ask } = await connectTo({
      lookup: ({ request }, callback) => callback(request.topic === 'none' ? refusal : null, request),
    });
    expect(await ask('t')).toMatchObject({ topic: 't' });
    expect(await ask('none')).toMatchObject({ code: 'TopicNotFound', message: '100% é' });
    expect(await ask('t', 10_000, messagingService.getSchema)).toMatchObject({ code: 'NotImplemented' });
    expect((await ask('t'.repeat(2000))).message).toMatch(/^the call to .* failed: .*larger than max/);
  });

  test('the server learns the deadline, and the call ends at it', async () => {
    const { ask } = await connectTo({
      lookup: (call, callback) => call.request.topic && callback(null, { topic: String(call.getDeadline()) }),
    });
    const soonestMs = Date.now() + 2e8;
    expect(Number((await ask('t', 2e8)).topic)).toBeGreaterThanOrEqual(soonestMs);
    expect(await ask('', 20)).toMatchObject({ code: 'Timeout' });
  });

  test('a cancelled call ends at the server, and says nothing more', async () => {
    let noteCancelled;
    const cancelled = new Promise((resolve) => (noteCancelled = resolve));
    const { connection } = await connectTo({
      read: (call) => call.once('cancelled', noteCancelled).write({}),
    });
    const ended = jest.fn();
    const made = connection.dial(messagingStreams.read, {}, false, { received: () => made.cancel(), ended });
    await cancelled;
    expect(ended).not.toHaveBeenCalled();
  });
});
