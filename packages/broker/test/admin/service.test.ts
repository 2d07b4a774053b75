import { promisify } from 'node:util';
import { adminService } from '@geminga/protocol/admin';
import { Client, credentials, Metadata } from '@grpc/grpc-js';
import { PeerChannel } from '../../src/peers/channels.ts';
import { adminOf, refusal, startWorld, until } from './support.ts';

let world, channel, allows;
const asked: any[] = [];
beforeAll(async () => {
  const authorizer = {
    allows({ role }, action, { tenant, namespace, local }) {
      asked.push({ role, action, path: [tenant, namespace, local].filter(Boolean).join('/') });
      return allows?.(role, action) ?? true;
    },
  };
  world = await startWorld(2, { authorizer, labels: { tier: 'gold' } });
  channel = new PeerChannel(world.servers[0].endpoints.grpcAddress);
});
afterEach(() => (allows = undefined));
afterAll(async () => {
  channel.close();
  await world.close();
});

test('the owner authorises a forwarded call as its caller, who must be vouched for by a peer', async () => {
  await world.publish('t');
  await world.move('t', world.servers[0]);
  asked.length = 0;
  await adminOf(world.servers[1], { role: 'änn' }).getTopicStats({ topic: 't' });
  const inspection = { role: 'änn', action: 'lookup', path: 'public/default/t' };
  expect(asked).toEqual([inspection, inspection]);

  const metadata = new Metadata();
  metadata.set('geminga-member', 'ann');
  await expect(channel.ask(adminService.getTopic, { topic: 't' }, metadata)).rejects.toThrow('is a member');
});

test('a policy that is not JSON, and a count that would wrap around, are refused', async () => {
  const raw = { ...adminService.setPolicy, requestSerialize: () => Buffer.from([0x22, 1, 0x7b]) };
  await expect(channel.ask(raw, {})).rejects.toMatchObject(refusal('InvalidArgument', 'is not JSON'));
  expect(() => adminService.createTopic.requestSerialize({ topic: 't', partitions: 2 ** 32 })).toThrow(
    'whole',
  );
});

test('brokers, bookies and policies arrive over gRPC as the service gave them', async () => {
  const { admin, servers } = world;
  await until(async () => (await admin.listBrokers()).brokers.every(({ load }) => load));
  const { brokers } = await channel.ask(adminService.listBrokers, {});
  expect(brokers.map(({ id }) => id).sort()).toEqual(servers.map(({ broker }) => broker.id).sort());
  expect(brokers[0]).toMatchObject({ labels: { tier: 'gold' }, load: { memoryBytes: expect.any(Number) } });
  expect(brokers[0].bundles + brokers[1].bundles).toBe(16);
  expect(brokers.filter(({ leader }) => leader)).toMatchObject([{ id: (await admin.getLeader()).id }]);
  for (const method of ['listBookies', 'describePolicies', 'checkHealth']) {
    expect(await channel.ask(adminService[method], {})).toEqual(await admin[method]());
  }
});

test('a broker without enough bookies for the default quorum is not healthy', async () => {
  const server = await world.addBroker({ defaultPolicies: {} });
  await expect(adminOf(server).checkHealth()).rejects.toThrow('need 2 writable bookies, and there is 1');
});

test.each([
  [undefined, 'mapped.example:80', 'mapped.example'],
  [undefined, '[::1]:80', '[::1]'],
  [undefined, '0.0.0.0:80', 'localhost'],
  ['broker.example', 'mapped.example:80', 'broker.example'],
])('a broker that advertises %s tells a caller of %s to use %s', async (advertisedHost, authority, host) => {
  const alone = await startWorld(1, { advertisedHost });
  const [pulsar, grpc, http] = Object.values(alone.servers[0]!.endpoints).map((url) => url.split(':').at(-1));
  const client = new Client(`127.0.0.1:${grpc}`, credentials.createInsecure(), {
    'grpc.default_authority': authority,
  });
  const send: any = promisify(client.makeUnaryRequest.bind(client));
  const ask = (method, request = {}) => {
    const { path, requestSerialize, responseDeserialize } = adminService[method];
    return send(path, requestSerialize, responseDeserialize, request);
  };
  const endpoints = {
    pulsarUrl: `pulsar://${host}:${pulsar}`,
    grpcAddress: `${host}:${grpc}`,
    httpUrl: `http://${host}:${http}`,
  };
  try {
    expect(await ask('lookupTopic', { topic: 't' })).toMatchObject({ locations: [endpoints] });
    expect(await ask('listBrokers')).toMatchObject({ brokers: [endpoints] });
    expect(await ask('getLeader')).toMatchObject(endpoints);
    expect(await ask('getCluster')).toMatchObject(endpoints);
  } finally {
    client.close();
    await alone.close();
  }
});
