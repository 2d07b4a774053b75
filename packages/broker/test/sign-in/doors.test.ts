import { once } from 'node:events';
import http2 from 'node:http2';
import { encodeCommand } from '@geminga/protocol/pulsar';
import { GemingaError } from '@geminga/protocol';
import { unauthenticated } from '../../src/auth/sign-in/authenticator.ts';
import { STILL, stubFor, until } from '../grpc/stub.ts';
import { dial } from '../pulsar-client.ts';
import { startTestCluster } from '../test-cluster.ts';

const asked: any[] = [];
const refusals: any[] = [];
const held: (() => void)[] = [];
const authenticator = {
  schemes: ['Bearer', 'Basic'],
  identify({ secret }) {
    const alice = { role: 'alice', expiresAt: Infinity };
    if (secret?.token === 'good') return Promise.resolve(alice);
    if (secret?.token === 'slow') return new Promise((resolve) => held.push(() => resolve(alice)));
    if (secret?.token === 'away') return Promise.reject(new GemingaError('Unavailable', 'no keys'));
    if (secret?.password === 'pä:ss') return { role: secret.user, expiresAt: Infinity };
    throw unauthenticated(secret ? 'wrong' : 'missing');
  },
};
let cluster, server, open;
const closers: (() => unknown)[] = [];

beforeAll(async () => {
  cluster = await startTestCluster(1, {
    ...STILL,
    authenticator,
    audit: { signInRefused: (refusal) => refusals.push(refusal) },
    authorizer: { allows: (principal) => asked.push(principal) > 0 },
  });
  [server] = cluster.servers;
  open = await startTestCluster(1);
});
beforeEach(() => {
  asked.length = refusals.length = held.length = 0;
});
afterAll(async () => {
  for (const close of closers) close();
  await Promise.all([cluster.close(), open.close()]);
});

const ADDRESS = expect.stringMatching(/^127\.0\.0\.1:\d+$/);
const BASIC = `Basic ${Buffer.from('bob:pä:ss').toString('base64')}`;
const token = (text) => ({ authMethodName: 'token', authData: Buffer.from(text) });
const CONNECT = { clientVersion: 'Pulsar-Java-v4.2.4', protocolVersion: 21 };

async function pulsar(to = server) {
  const client = await dial(Number(new URL(to.endpoints.pulsarUrl).port));
  closers.push(() => client.socket.destroy());
  return client;
}

function grpc(authorization?, to = server) {
  const stub = stubFor(to.endpoints.grpcAddress, authorization ? { authorization } : {});
  closers.push(() => stub.close());
  return stub;
}

function rest(path, authorization?, to = server) {
  return fetch(to.endpoints.httpUrl + path, { headers: authorization ? { authorization } : {} });
}

describe('Pulsar', () => {
  test.each([
    ['alice', token('good')],
    ['bob', { authMethodName: 'basic', authData: Buffer.from('bob:pä:ss') }],
    ['bob', { authMethodName: 'basic', authData: Buffer.from(BASIC.slice(6)) }],
  ])('requests are made as %s', async (role, credentials) => {
    const client = await pulsar();
    expect(await client.ask('connect', { ...CONNECT, ...credentials })).toMatchObject({ name: 'connected' });
    await client.ask('lookup', { requestId: 1, topic: 'orders' });
    expect(asked).toContainEqual({ role, address: ADDRESS });
  });

  test.each([
    [{}, 'missing'],
    [{ authMethodName: 'none' }, 'missing'],
    [token('bad'), 'wrong'],
    [token('x'.repeat(20_000)), 'longer than'],
    [{ authMethodName: 'sasl' }, 'token, basic or tls'],
    [{ authMethodName: 'tls' }, 'needs a client certificate'],
    [{ ...token('good'), originalPrincipal: 'admin' }, 'original principal'],
    [{ proxyToBrokerUrl: 'elsewhere:6650' }, 'missing'],
  ])('CONNECT %# is refused and noted', async (credentials, words) => {
    const client = await pulsar();
    client.send('connect', { ...CONNECT, ...credentials });
    const reason = expect.stringContaining(words);
    expect(await client.take(2)).toMatchObject([
      { error: 'AuthenticationError', message: reason },
      { name: 'closed' },
    ]);
    expect(refusals).toEqual([{ door: 'pulsar', address: ADDRESS, reason }]);
  });

  test('a lookup for an original principal ends the connection', async () => {
    const client = await pulsar();
    await client.ask('connect', { ...CONNECT, ...token('good') });
    const lookup = { requestId: 1, topic: 'orders', originalPrincipal: 'admin' };
    expect(await client.ask('lookup', lookup)).toEqual({ name: 'closed' });
    expect(refusals).toHaveLength(1);
  });

  test.each([
    ['lookup', { requestId: 1, topic: 'orders' }],
    ['connect', { ...CONNECT, ...token('good') }],
  ])('a %s that does not wait for the verdict ends the connection', async (name, body) => {
    const client = await pulsar();
    client.write(
      encodeCommand('connect', { ...CONNECT, ...token('slow') }),
      encodeCommand(name as never, body as never),
    );
    expect(await client.next()).toEqual({ name: 'closed' });
    held[0]!();
  });
});

describe('gRPC', () => {
  test('unary calls and streams are made as the role', async () => {
    await grpc('bearer good').lookup({ topic: 'orders' });
    expect(asked).toContainEqual({ role: 'alice', address: ADDRESS });
    await grpc(BASIC).publish({ topic: 'orders', messages: [{ text: 'a' }] });
    asked.length = 0;
    await grpc('Bearer good').readAll({ topic: 'orders' });
    expect(asked).toContainEqual({ role: 'alice', address: ADDRESS });
  });

  test.each([undefined, 'Bearer bad', 'good', 'Basic Ym9i'])('%s is refused and noted', async (header) => {
    const stub = grpc(header);
    const refused = { status: 16, code: 'Unauthenticated' };
    expect(await stub.lookup({ topic: 'orders' })).toMatchObject(refused);
    expect(await stub.produce({ open: { topic: 'orders' } }).ended).toMatchObject(refused);
    expect(refusals).toMatchObject([{ door: 'grpc', address: ADDRESS }, { door: 'grpc' }]);
  });

  test('health is open, and a path that does not exist is not', async () => {
    const session = http2.connect(`http://${server.endpoints.grpcAddress}`);
    closers.push(() => session.destroy());
    const statusOf = async (path) => {
      const stream = session.request({
        ':method': 'POST',
        ':path': path,
        'content-type': 'application/grpc',
      });
      stream.end(Buffer.alloc(5)).resume();
      const [headers] = await once(stream, 'response');
      return headers['grpc-status'] ?? (await once(stream, 'trailers'))[0]['grpc-status'];
    };
    expect(await statusOf('/grpc.health.v1.Health/Check')).toBe('0');
    expect(await statusOf('/geminga.v1.Admin/Nothing')).toBe('16');
  });

  test('what a call sends before the verdict is served after it, unless it has been cancelled', async () => {
    const stub = grpc('Bearer slow');
    const cancelled = stub.produce({ open: { topic: 'cancelled' } });
    await until(() => held.length === 1);
    cancelled.call.cancel();
    const published = stub.publish({ topic: 'waited', messages: [{ text: 'x'.repeat(2 ** 21) }] });
    await until(() => held.length === 2);
    for (const release of held) release();
    expect(await published).not.toHaveProperty('status');
    const { topics }: any = await grpc('Bearer good').listTopics({ pattern: '(cancelled|waited)' });
    expect(topics).toMatchObject([{ topic: 'persistent://public/default/waited' }]);
  });
});

test('gRPC calls that wait for a verdict hold only so much', async () => {
  const stub = grpc('Bearer slow');
  const request = { topic: 'x'.repeat(2 ** 20) };
  const calls = Array.from({ length: 40 }, () => stub.lookup(request));
  expect(await Promise.race(calls)).toMatchObject({
    code: 'Unavailable',
    details: 'too many calls are waiting to sign in',
  });
  await until(() => held.length === calls.length);
  for (const release of held) release();
  expect(await calls[0]).toMatchObject({ code: 'InvalidTopicName' });
  await Promise.all(calls);
});

describe('HTTP', () => {
  test('requests are made as the role', async () => {
    expect((await rest('/admin/v2/tenants', BASIC)).status).toBe(200);
    expect(asked).toContainEqual({ role: 'bob', address: ADDRESS });
  });

  test.each([
    '/admin/v2/tenants',
    '/admin/v2/brokers/version',
    '/admin/v2/nothing',
    '/index.html',
    '/healthz/x',
  ])('%s answers 401 alike', async (path) => {
    const response = await rest(path);
    expect([response.status, await response.json()]).toEqual([401, { reason: 'missing' }]);
    expect(response.headers.get('www-authenticate')).toBe('Bearer realm="geminga", Basic realm="geminga"');
    expect(refusals).toEqual([{ door: 'http', address: ADDRESS, reason: 'missing' }]);
  });

  test('the 401 does not wait for the body', async () => {
    const { socket } = await dial(Number(new URL(server.endpoints.httpUrl).port));
    socket.removeAllListeners('data');
    socket.write('PUT /admin/v2/tenants/t HTTP/1.1\r\nhost: x\r\ncontent-length: 100\r\n\r\n');
    expect(String(await once(socket, 'data'))).toMatch(/^HTTP\/1.1 401/);
    socket.destroy();
  });

  test.each(['/healthz', '/readyz'])('%s is open', async (path) => {
    expect((await rest(path, 'Bearer bad')).status).toBe(200);
  });
});

test('not being able to tell is a fault to retry at every door', async () => {
  const connect = { ...CONNECT, ...token('away') };
  expect(await (await pulsar()).ask('connect', connect)).toMatchObject({ error: 'ServiceNotReady' });
  expect(await grpc('Bearer away').lookup({ topic: 'orders' })).toMatchObject({ code: 'Unavailable' });
  expect((await rest('/admin/v2/tenants', 'Bearer away')).status).toBe(503);
});

test('a server without authentication passes credentials over', async () => {
  const [to] = open.servers;
  const connect = { ...CONNECT, authMethodName: 'sasl', originalPrincipal: 'x' };
  expect(await (await pulsar(to)).ask('connect', connect)).toMatchObject({ name: 'connected' });
  expect(await grpc('nonsense', to).lookup({ topic: 'orders' })).not.toHaveProperty('status');
  expect((await rest('/admin/v2/tenants', 'nonsense', to)).status).toBe(200);
});
