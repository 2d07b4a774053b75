import { refusal, startWorld } from './support.ts';

let world, grpc, rest;
beforeAll(async () => {
  world = await startWorld(1, { labels: { tier: 'gold' } });
  ({ grpc, rest } = world.doorsOf(world.servers[0]));
});
afterAll(() => world.close());

const statusOf = async (method, path, body?) => (await rest(method, path, body)).status;
const get = async (path) => (await rest('GET', path)).body;

describe('clusters', () => {
  test("another cluster's addresses are recorded, replaced and forgotten", async () => {
    const west = {
      serviceUrl: 'http://west.example:8080',
      brokerServiceUrlTls: 'pulsar+ssl://west.example:6651',
    };
    expect(
      await statusOf('PUT', 'clusters/west', {
        ...west,
        peerClusterNames: null,
        brokerClientTlsTrustStoreType: 'JKS',
      }),
    ).toBe(204);
    expect(await statusOf('PUT', 'clusters/west', west)).toBe(409);
    expect(await get('clusters')).toEqual(['test', 'west']);
    expect(await get('clusters/west')).toEqual(west);
    await grpc.updateCluster({ cluster: 'west', grpcAddress: 'west.example:6660' });
    expect(await grpc.getCluster({ cluster: 'west' })).toEqual({
      cluster: 'west',
      pulsarUrl: '',
      grpcAddress: 'west.example:6660',
      httpUrl: '',
      local: false,
      credentials: [],
    });
    expect(await statusOf('DELETE', 'clusters/west')).toBe(204);
    expect(await statusOf('POST', 'clusters/west', west)).toBe(404);
    await expect(grpc.getCluster({ cluster: 'west' })).rejects.toMatchObject(refusal('NotFound', '"test"'));
  });

  test('this cluster can be neither changed nor deleted, and bad records are refused', async () => {
    expect(await grpc.getCluster()).toEqual({
      cluster: 'test',
      local: true,
      credentials: [],
      ...world.servers[0].endpoints,
    });
    expect(await statusOf('POST', 'clusters/test', {})).toBe(412);
    expect(await statusOf('DELETE', 'clusters/test')).toBe(412);
    expect(await statusOf('PUT', 'clusters/bad', { authenticationPlugin: 'sasl' })).toBe(501);
    await expect(grpc.createCluster({ cluster: 'a/b' })).rejects.toThrow('cluster name');
    await expect(grpc.createCluster({ cluster: 'bad', pulsarUrl: 'bad:6650' })).rejects.toThrow('pulsar://');
  });

  test('nothing lives only in another cluster, or is administered there', async () => {
    await grpc.createCluster({ cluster: 'east' });
    await grpc.createTenant({ tenant: 'away', allowedClusters: ['east'] });
    expect(await statusOf('PUT', 'namespaces/away/n')).toBe(403);
    await grpc.updateTenant({ tenant: 'away', adminRoles: [], allowedClusters: ['east', 'test'] });
    expect(await statusOf('PUT', 'namespaces/away/n', { replication_clusters: ['test', 'east'] })).toBe(403);
    expect(await statusOf('PUT', 'namespaces/away/n', { replication_clusters: ['test'] })).toBe(204);
    expect(await statusOf('POST', 'tenants/away', { allowedClusters: ['east'] })).toBe(409);

    await grpc.createTopic({ topic: 'away/n/t' });
    for (const path of ['namespaces/away/n/replication', 'persistent/away/n/t/replication']) {
      expect([await statusOf('POST', path, ['test']), await statusOf('POST', path, ['east'])]).toEqual([
        204, 412,
      ]);
    }
    expect(await get('namespaces/away/n/replication')).toEqual(['test']);
    expect(await statusOf('GET', 'brokers/east')).toBe(501);
    expect(await statusOf('POST', 'clusters/east/deduplication', true)).toBe(501);
  });
});

describe('permissions', () => {
  test("a topic's add to its namespace's, and go when it does", async () => {
    const [namespace, topic] = ['namespaces/public/guarded', 'persistent/public/guarded/t'];
    await rest('PUT', namespace, {
      auth_policies: { namespace_auth: { ann: ['consume'] }, destination_auth: {} },
    });
    expect(await statusOf('POST', `${topic}/permissions/ann`, ['produce'])).toBe(404);
    await rest('PUT', topic);
    expect(await statusOf('POST', `${topic}/permissions/ann`, ['produce', 'produce'])).toBe(204);
    expect(await statusOf('POST', `${namespace}/permissions/__proto__`, ['functions'])).toBe(204);
    expect(Object.keys(await get(`${namespace}/permissions`))).toEqual(['ann', '__proto__']);
    expect(await statusOf('DELETE', `${namespace}/permissions/__proto__`)).toBe(204);

    await rest('DELETE', `${topic}/retention`);
    expect(await get(`${topic}/permissions`)).toEqual({ ann: ['consume', 'produce'] });
    expect((await get(namespace)).auth_policies).toMatchObject({
      namespace_auth: { ann: ['consume'] },
      destination_auth: { 'persistent://public/guarded/t': { ann: ['produce'] } },
    });
    await rest('DELETE', topic);
    await rest('PUT', topic);
    expect(await get(`${topic}/permissions`)).toEqual({ ann: ['consume'] });
  });

  test('partitions have those of their topic, also after a growth, and the last revocation leaves nothing', async () => {
    const on = (target) => ({ level: 'topic', target, role: 'bob', actions: ['consume'] });
    await grpc.createTopic({ topic: 'wide', partitions: 1 });
    await grpc.grantPermission(on('wide'));
    await grpc.growTopic({ topic: 'wide', partitions: 2 });
    expect((await grpc.getPermissions(on('wide-partition-1'))).permissions).toEqual([
      { role: 'bob', actions: ['consume'], subscriptions: [], topic: 'persistent://public/default/wide' },
    ]);
    await expect(grpc.grantPermission(on('wide-partition-1'))).rejects.toMatchObject(refusal('NotAllowed'));

    await grpc.createTopic({ topic: 'narrow' });
    await grpc.grantPermission(on('narrow'));
    await grpc.revokePermission(on('narrow'));
    expect(await world.keys('topic-specs/public/default/narrow')).toEqual([]);
  });

  test.each([
    [{ actions: ['fly'] }, 'not one of produce'],
    [{ actions: [] }, 'at least one action'],
    [{ role: '' }, 'is empty'],
    [{ level: 'tenant' }, 'not namespace or topic'],
  ])('a grant with %j is refused', async (fields, reason) => {
    const sound = { level: 'namespace', target: 'public/default', role: 'r', actions: ['consume'] };
    await expect(grpc.grantPermission({ ...sound, ...fields })).rejects.toMatchObject(
      refusal('InvalidArgument', reason),
    );
  });
});

describe('schemas', () => {
  const record = (...fields) => JSON.stringify({ type: 'record', name: 'Order', fields });
  const id = { name: 'id', type: 'int' };
  const first = { type: 'AVRO', schema: record(id), properties: { by: 'ann' } };
  const second = { type: 'AVRO', schema: record(id, { name: 'note', type: 'string', default: '' }) };
  const breaking = { type: 'AVRO', schema: record({ name: 'id', type: 'string' }) };

  test('versions are uploaded, checked, found, listed and deleted', async () => {
    const path = 'schemas/public/default/orders';
    expect(await statusOf('GET', `${path}/schema`)).toBe(404);
    expect((await rest('POST', `${path}/schema`, first)).body).toEqual({ version: { version: 0 } });
    expect(await grpc.uploadSchema({ topic: 'orders', type: 'avro', definition: second.schema })).toEqual({
      version: 1,
    });
    expect(await statusOf('POST', `${path}/schema`, breaking)).toBe(409);
    expect(await statusOf('POST', `${path}/schema`, { type: 'AVRO', schema: '{' })).toBe(422);
    expect(await statusOf('POST', `${path}/schema`, { schema: '{}' })).toBe(400);

    expect((await rest('POST', `${path}/compatibility`, second)).body).toEqual({
      compatibility: true,
      schemaCompatibilityStrategy: 'FULL',
    });
    expect((await rest('POST', `${path}/compatibility`, breaking)).body).toMatchObject({
      compatibility: false,
      reason: expect.stringContaining('id'),
    });
    expect((await rest('POST', `${path}/version`, second)).body).toEqual({ version: 1 });
    expect((await rest('POST', `${path}/version`, breaking)).body).toEqual({ version: -1 });
    expect(await get(`${path}/schema/0`)).toEqual({
      version: 0,
      type: 'AVRO',
      timestamp: expect.any(Number),
      data: first.schema,
      properties: first.properties,
    });
    expect((await get(`${path}/schemas`)).getSchemaResponses).toMatchObject([{ version: 0 }, { version: 1 }]);
    expect(await grpc.getSchema({ topic: 'orders' })).toMatchObject({
      version: 1,
      definition: second.schema,
    });
    await expect(grpc.getSchema({ topic: 'orders', version: 5 })).rejects.toMatchObject(
      refusal('NotFound', 'version 5'),
    );

    expect((await rest('DELETE', `${path}/schema?force=false`)).body).toEqual({ version: 1 });
    expect(await statusOf('GET', `${path}/schema`)).toBe(404);
    expect(await statusOf('POST', `${path}/schema`, breaking)).toBe(200);
  });

  test('a key-value schema is JSON with both halves', async () => {
    const properties = {
      'key.schema.type': 'STRING',
      'value.schema.type': 'AVRO',
      'kv.encoding.type': 'INLINE',
    };
    const schema = `{"key":"","value":${first.schema}}`;
    expect(
      await statusOf('POST', 'schemas/public/default/pairs/schema', {
        type: 'KEY_VALUE',
        schema,
        properties,
      }),
    ).toBe(200);
    expect(await get('schemas/public/default/pairs/schema')).toMatchObject({ data: schema, properties });
  });

  test('one that came before its topic needs its namespace, and goes with that', async () => {
    const upload = { topic: 'public/brief/never', type: 'STRING' };
    await expect(grpc.uploadSchema(upload)).rejects.toMatchObject(refusal('NamespaceNotFound'));
    await grpc.createNamespace({ namespace: 'public/brief', bundles: 1 });
    await grpc.uploadSchema(upload);
    await grpc.deleteNamespace({ namespace: 'public/brief' });
    expect(await world.keys('never')).toEqual([]);
  });
});

test('a broker shows the settings that it runs with, and has none that is dynamic', async () => {
  expect(await get('brokers/configuration')).toEqual([]);
  expect(await get('brokers/configuration/values')).toEqual({});
  expect(await get('brokers/configuration/runtime')).toMatchObject({
    clusterName: 'test',
    labels: 'tier=gold',
    ledgerBytesMax: '4194304',
    'balancing.autoBalance': 'false',
  });
  expect(await statusOf('GET', 'brokers/backlog-quota-check')).toBe(204);
});

test("a subscription creates its topic as the namespace's policy says", async () => {
  const policy = { allowAutoTopicCreation: true, topicType: 'partitioned', defaultNumPartitions: 2 };
  await rest('PUT', 'namespaces/public/parted', { autoTopicCreationOverride: policy });
  await rest('PUT', 'namespaces/public/closed', {
    autoTopicCreationOverride: { allowAutoTopicCreation: false },
  });
  expect(await statusOf('PUT', 'persistent/public/closed/t/subscription/s')).toBe(404);
  expect(await statusOf('PUT', 'persistent/public/parted/t/subscription/s')).toBe(204);
  expect(await get('persistent/public/parted/t-partition-1/subscriptions')).toEqual(['s']);
  expect(await get('persistent/public/parted/u/partitions?checkAllowAutoCreation=true')).toEqual({
    partitions: 2,
  });
});

test('encryption cannot be required', async () => {
  const path = 'namespaces/public/default/encryptionRequired';
  expect([await statusOf('POST', path, 'false'), await statusOf('POST', path, true)]).toEqual([204, 501]);
  expect(await get(path)).toBe(false);
});
