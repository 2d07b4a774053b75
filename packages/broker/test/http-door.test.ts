import { once } from 'node:events';
import { request } from 'node:http';
import { ANONYMOUS } from '@geminga/protocol';
import { entryOf } from './pulsar-client.ts';
import { STILL } from './grpc/stub.ts';
import { startTestCluster } from './test-cluster.ts';

const N = '/admin/v2/namespaces';
const T = '/admin/v2/persistent/public/default';
const QUORUMS = { bookkeeperEnsemble: 1, bookkeeperWriteQuorum: 1, bookkeeperAckQuorum: 1 };

let cluster;
beforeAll(async () => {
  cluster = await startTestCluster(2, STILL);
});
afterAll(() => cluster.close());

/** A string is sent as it is, and anything else as JSON. */
async function ask(method, path, body?, { headers = {}, server = cluster.servers[1] } = {}) {
  const { port } = new URL(server.endpoints.httpUrl);
  const allHeaders = { 'content-type': 'application/json', ...headers };
  const sending = request({ host: '127.0.0.1', port, method, path, headers: allHeaders, agent: false });
  sending.end(typeof body === 'string' ? body : JSON.stringify(body));
  const [response] = await once(sending, 'response');
  const text = Buffer.concat(await response.toArray()).toString();
  const isJson = response.headers['content-type'] === 'application/json';
  return {
    status: response.statusCode,
    body: isJson ? JSON.parse(text) : text,
    allow: response.headers.allow,
  };
}

async function get(path, options?) {
  const { status, body } = await ask('GET', path, undefined, options);
  expect({ status, body }).toMatchObject({ status: 200 });
  return body;
}

async function answers(status, method, path, body?) {
  const answer = await ask(method, path, body);
  expect(`${answer.status} ${answer.body.reason}`).toMatch(new RegExp(`^${status} `));
}

test('the probes tell alive from ready', async () => {
  const server = await cluster.addBroker();
  const statusOf = async (path) => (await ask('GET', path, undefined, { server })).status;
  expect([await statusOf('/healthz'), await statusOf('/readyz?verbose')]).toEqual([200, 200]);
  await server.broker.close();
  expect([await statusOf('/healthz'), await statusOf('/readyz')]).toEqual([200, 503]);
  await server.close();
});

test('the cluster, its brokers and its leader are described', async () => {
  const [first, second] = cluster.servers;
  expect(await get('/admin/v2/clusters')).toEqual(['test']);
  expect(await get('/admin/v2/clusters/test')).toEqual({
    serviceUrl: second.endpoints.httpUrl,
    brokerServiceUrl: second.endpoints.pulsarUrl,
  });
  expect((await get('/admin/v2/brokers/test')).sort()).toEqual([first.broker.id, second.broker.id].sort());
  expect(await get('/admin/v2/brokers/leaderBroker')).toMatchObject({ brokerId: first.broker.id });
  expect(await get('/admin/v2/brokers/health?topicVersion=V2')).toBe('ok');
  await answers(404, 'GET', '/admin/v2/brokers/elsewhere');
});

test('a tenant and its namespace come and go', async () => {
  await answers(204, 'PUT', '/admin/v2/tenants/acme', { adminRoles: null, allowedClusters: ['test'] });
  await answers(409, 'PUT', '/admin/v2/tenants/acme');
  await answers(204, 'POST', '/admin/v2/tenants/acme', { adminRoles: ['ops'] });
  expect(await get('/admin/v2/tenants/acme')).toEqual({ adminRoles: ['ops'], allowedClusters: [] });
  expect(await get('/admin/v2/tenants/')).toContain('acme');

  await answers(204, 'PUT', `${N}/acme/shop`, {
    bundles: { boundaries: null, numBundles: 2 },
    persistence: QUORUMS,
    replication_clusters: ['test'],
    auth_policies: { namespace_auth: {}, destination_auth: null },
    offload_threshold: -1,
    subscription_auth_mode: 'None',
    encryption_required: false,
    schema_compatibility_strategy: '',
    autoTopicCreationOverride: null,
  });
  expect(await get(`${N}/acme`)).toEqual(['acme/shop']);
  expect(await get(`${N}/acme/shop`)).toMatchObject({
    bundles: { boundaries: ['0x00000000', '0x80000000', '0xffffffff'], numBundles: 2 },
    persistence: QUORUMS,
  });

  await answers(204, 'PUT', '/admin/v2/persistent/acme/shop/orders');
  await answers(409, 'DELETE', '/admin/v2/tenants/acme?force=false');
  await answers(409, 'DELETE', `${N}/acme/shop`);
  await answers(204, 'DELETE', `${N}/acme/shop?force=true`);
  await answers(204, 'DELETE', '/admin/v2/tenants/acme');
  await answers(404, 'GET', '/admin/v2/tenants/acme');
});

test("pulsarctl's defaults make a tenant with empty lists", async () => {
  await answers(204, 'PUT', '/admin/v2/tenants/plain', { adminRoles: [''], allowedClusters: [''] });
  expect(await get('/admin/v2/tenants/plain')).toEqual({ adminRoles: [], allowedClusters: [] });
  await answers(412, 'POST', '/admin/v2/tenants/plain', { adminRoles: ['', 'ops'] });
});

test('bundles are split and moved, and lookups follow', async () => {
  const lookup = '/lookup/v2/topic/persistent/public/cut/orders';
  await answers(204, 'PUT', `${N}/public/cut`, { bundles: { numBundles: 1 } });
  await answers(
    204,
    'PUT',
    `${N}/public/cut/0x00000000_0xffffffff/split?splitAlgorithmName=specified_positions_divide`,
    [16],
  );
  await answers(204, 'PUT', `${N}/public/cut/0x00000000_0x00000010/split?unload=true`);
  expect((await get(`${N}/public/cut/bundles`)).boundaries).toEqual([
    '0x00000000',
    '0x00000008',
    '0x00000010',
    '0xffffffff',
  ]);
  const bundle = await get(`${lookup}/bundle`);
  expect(bundle).toBe('0x00000010_0xffffffff');
  for (const { broker, endpoints } of cluster.servers.slice(0, 2)) {
    await answers(204, 'PUT', `${N}/public/cut/${bundle}/unload?destinationBroker=${broker.id}`);
    expect(await get(lookup)).toMatchObject({ brokerUrl: endpoints.pulsarUrl, httpUrl: endpoints.httpUrl });
  }
  await answers(204, 'PUT', `${N}/public/cut/unload`);
});

test('a partitioned topic is made, grown, and deleted by its own path only', async () => {
  expect(await get(`${T}/wide/partitions?checkAllowAutoCreation=true`)).toEqual({ partitions: 0 });
  await answers(404, 'GET', `${T}/wide/partitions`);
  await answers(204, 'PUT', `${T}/wide/partitions`, { partitions: 2, properties: null });
  await answers(204, 'POST', `${T}/wide/partitions`, 3);
  await answers(422, 'POST', `${T}/wide/partitions`, 1);
  expect(await get(`${T}/wide/partitions`)).toMatchObject({ partitions: 3 });
  expect(await get(`${T}/partitioned`)).toEqual(['persistent://public/default/wide']);
  for (const path of [T, `${N}/public/default/topics?mode=ALL`]) {
    expect(await get(path)).toContain('persistent://public/default/wide-partition-2');
  }
  for (const kind of ['partitioned-stats', 'partitioned-internalStats']) {
    expect(Object.keys((await get(`${T}/wide/${kind}`)).partitions)).toHaveLength(3);
  }
  await answers(409, 'DELETE', `${T}/wide`);
  await answers(204, 'DELETE', `${T}/wide/partitions?force=false&deleteSchema=true`);
  expect(await get(`${T}/partitioned`)).toEqual([]);
});

test('any broker shows and manages a topic that is in use, whatever its name', async () => {
  const [topic, path] = ['a b+ü?', `${T}/a+b%2B%C3%BC%3F`];
  await answers(204, 'PUT', path);
  const { broker } = await cluster.ownerOf(topic);
  const ledgerId = await new Promise((confirmed) => {
    void broker
      .openProducer(ANONYMOUS, topic, { name: 'shop' }, { confirmed, closed: () => undefined })
      .then((producer) => producer.publish(entryOf('a')));
  });
  await answers(204, 'PUT', `${path}/subscription/old%2Fone`, {
    ledgerId: -1,
    entryId: -1,
    partitionIndex: -1,
  });
  await answers(
    204,
    'PUT',
    `${path}/subscription/new`,
    '{"ledgerId":9223372036854775807,"entryId":9223372036854775807}',
  );
  await answers(204, 'PUT', `${path}/subscription/at`, { ledgerId, entryId: 0 });

  for (const server of cluster.servers.slice(0, 2)) {
    expect(await get(`${path}/stats?subscriptionBacklogSize=true`, { server })).toMatchObject({
      msgInCounter: 1,
      ownerBroker: broker.id,
      publishers: [{ producerName: 'shop' }],
      subscriptions: { 'old/one': { msgBacklog: 1 }, new: { msgBacklog: 0 }, at: { msgBacklog: 1 } },
    });
  }
  expect(await get(`${path}/internalStats`)).toMatchObject({
    numberOfEntries: 1,
    lastConfirmedEntry: `${ledgerId}:0`,
  });
  await answers(204, 'DELETE', `${path}/subscription/old%252Fone`);
  expect((await get(`${path}/subscriptions`)).sort()).toEqual(['at', 'new']);
  await answers(412, 'DELETE', path);
  await answers(204, 'PUT', `${path}/unload`);
  await answers(204, 'DELETE', path);
  await answers(404, 'GET', `${path}/stats`);
});

test.each([
  [404, 'GET', '/nothing', undefined, '/healthz'],
  [405, 'POST', '/healthz', undefined, 'takes GET'],
  [405, 'PATCH', `${T}/t/partitions`, undefined, 'takes PUT, POST, GET, DELETE'],
  [501, 'POST', `${N}/public/default/antiAffinity`, {}, 'does not implement POST'],
  [501, 'POST', '/admin/v2/brokers/configuration/name/value', undefined, 'dynamic configuration'],
  [501, 'GET', '/admin/v3/transactions/transactionMetadata/0/1', undefined, 'implement transactions'],
  [
    501,
    'GET',
    '/admin/v2/persistent/pulsar/system/transaction_coordinator_assign/partitions',
    undefined,
    'implement transactions',
  ],
  [501, 'DELETE', '/admin/v2/tenants/public?force=true', undefined, 'force=true'],
  [501, 'GET', '/lookup/v2/topic/persistent/public/default/t?listenerName=out', undefined, 'listenerName'],
  [501, 'PUT', `${N}/public/no`, { encryption_required: true }, 'encryption_required'],
  [
    501,
    'PUT',
    `${N}/public/no`,
    { auth_policies: { subscription_auth_roles: { s: ['me'] } } },
    'auth_policies',
  ],
  [412, 'PUT', `${N}/public/no`, { replication_clusters: ['west'] }, 'must include this one'],
  [501, 'PUT', `${N}/public/no`, { bundles: { boundaries: ['0x0', '0x1', '0xffffffff'] } }, 'uneven'],
  [501, 'PUT', `${T}/no`, { colour: 'red' }, 'properties'],
  [400, 'PUT', `${N}/public/no`, '{"bundles":', 'not JSON'],
  [400, 'PUT', `${N}/public/no`, [], 'JSON object'],
  [400, 'PUT', '/admin/v2/tenants/no', { adminRoles: [1] }, 'list of strings'],
  [400, 'PUT', `${T}/no/partitions`, 1.5, 'whole number'],
  [406, 'PUT', `${T}/no/partitions`, 0, 'at least 1'],
  [400, 'PUT', `${T}/%ff`, undefined, 'percent-encoded'],
  [400, 'DELETE', `${N}/public/default?force=yes`, undefined, 'true or false'],
  [400, 'POST', `${N}/public/default/persistence`, { ...QUORUMS, bookkeeperAckQuorum: 2 }, '1/1/2'],
  [412, 'PUT', `${T}/a%2Fb`, undefined, 'invalid topic name'],
])('%d answers %s %s with %j', async (status, method, path, body, reason) => {
  expect(await ask(method, path, body)).toMatchObject({
    status,
    body: { reason: expect.stringContaining(reason) },
  });
});

describe('a route that reads no body', () => {
  test.each([
    ['PUT', `${N}/public/default/unload`, { destinationBroker: 'elsewhere:8080' }],
    ['PUT', `${N}/public/default/0x00000000_0x10000000/unload`, 'elsewhere:8080'],
    ['PUT', `${T}/t/unload`, [1]],
    ['POST', `${T}/t/createMissedPartitions`, 4],
    ['DELETE', `${N}/public/none`, { force: true }],
    ['GET', `${T}/t/stats`, { excludeConsumers: true }],
  ])('refuses one: %s %s with %j', async (method, path, body) => {
    const text = JSON.stringify(body);
    expect(await ask(method, path, text, { headers: { 'content-length': text.length } })).toMatchObject({
      status: 501,
      body: { reason: expect.stringContaining('a request body') },
    });
  });

  test.each(['', '""', 'null', '{}'])('takes the empty one %j', async (body) => {
    await answers(204, 'PUT', `${N}/public/default/0x00000000_0x10000000/unload`, body);
  });

  test('is refused for its own reason first', async () => {
    await answers(409, 'PUT', '/admin/v2/clusters/test', { serviceUrl: 'http://localhost:8080' });
    const { body } = await ask('POST', `${N}/public/default/replication`, ['west']);
    expect(body.reason).toContain('must include this one');
  });
});

test('a body is bounded, and a page of another site can change nothing', async () => {
  const path = '/admin/v2/tenants/public';
  const statusWith = async (headers, body?) => (await ask('POST', path, body, { headers })).status;
  expect(await statusWith({ connection: 'keep-alive' }, ' '.repeat(300_000))).toBe(413);
  expect(await statusWith({ 'content-type': 'text/plain' }, {})).toBe(415);
  expect(await statusWith({ origin: 'http://elsewhere.example' })).toBe(403);
  expect(await statusWith({ origin: 'null' })).toBe(403);
  expect(await statusWith({ origin: cluster.servers[1].endpoints.httpUrl })).toBe(204);
});

test('without an advertised host, a lookup names the host that the caller used, or else reached', async () => {
  const alone = await startTestCluster(1, { advertisedHost: undefined });
  const server = alone.servers[0]!;
  const broker = { pulsarUrl: 'pulsar://0.0.0.0:6650', httpUrl: 'http://[::]:8080' };
  server.broker.lookup = () => Promise.resolve<any>({ broker });
  const lookUpAt = (host) =>
    get('/lookup/v2/topic/persistent/public/default/t', { server, headers: { host } });
  const hosts = ['mapped.example:80', '[::1]:80', '0.0.0.0:80', 'no host'];
  const answers = await Promise.all(hosts.map(lookUpAt)).finally(alone.close);
  expect(answers).toMatchObject(
    ['mapped.example', '[::1]', '127.0.0.1', '127.0.0.1'].map((host) => ({
      brokerUrl: `pulsar://${host}:6650`,
      httpUrl: `http://${host}:8080`,
    })),
  );
});

test('a count of bundles that contradicts the boundaries is refused', async () => {
  const bundles = { numBundles: 8, boundaries: ['0x00000000', '0xffffffff'] };
  await answers(400, 'PUT', `${N}/public/contradictory`, { bundles });
});

test('every request passes the authoriser', async () => {
  const server = await cluster.addBroker({ authorizer: { allows: () => false } });
  for (const path of ['/admin/v2/tenants', `${T}/t/stats`, '/lookup/v2/topic/persistent/public/default/t']) {
    expect(await ask('GET', path, undefined, { server })).toMatchObject({ status: 403 });
  }
});
