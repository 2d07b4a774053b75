import { once } from 'node:events';
import http2 from 'node:http2';
import { ANONYMOUS } from '@geminga/protocol';
import { frameOf, replicationService } from '@geminga/protocol/grpc';
import { Client, credentials } from '@grpc/grpc-js';
import { RESPONSES_OWED_MAX } from '../../src/geo/replicate-call.ts';
import { Stream, until } from '../grpc/stub.ts';
import { entryOf } from '../pulsar-client.ts';
import { introduce, newNamespace, startSite } from './support.ts';

let east, west, south, client, topic;
beforeAll(async () => {
  [east, west, south] = await Promise.all(['east', 'west', 'south'].map(startSite));
  await introduce(east, west, south);
  ({ topic } = await newNamespace([east, west]));
  await west.move(topic, west.servers[1]);
  client = new Client(west.address, credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 });
});
afterAll(() => {
  client.close();
  return Promise.all([east.close(), west.close(), south.close()]);
});

const opening = (fields = {}) => ({
  open: { topic, fromCluster: 'east', toCluster: 'west', logId: 1, ...fields },
});
const groupOf = (entryId, entry) => ({
  group: { ledgerId: 1, entries: Buffer.concat([Buffer.of(entryId, entry.length), entry]) },
});

function call(...requests) {
  const { path, requestSerialize, responseDeserialize } = replicationService.replicate;
  const stream = new Stream(client.makeBidiStreamRequest(path, requestSerialize, responseDeserialize));
  for (const request of requests) stream.call.write(request);
  return stream;
}

test.each([
  ['must set `open` alone', () => [groupOf(0, entryOf('a'))]],
  ['only the first request', () => [opening(), opening()]],
  ['cannot replicate to itself', () => [opening({ fromCluster: 'west' })]],
  ['does not list "north"', () => [opening({ fromCluster: 'north' })]],
  ['is non-persistent', () => [opening({ topic: `non-persistent://${topic}` })]],
  ['does not go with 2 partitions', () => [opening({ topic: `${topic}-partition-2`, partitions: 2 })]],
  ['1 to 10000 partitions', () => [opening({ topic: `${topic}2-partition-0`, partitions: 10_001 })]],
  ['log_id is too large', () => [opening({ logId: 2n ** 60n })]],
  ['the unknown type 99', () => [opening(), { schema: { version: 0, definition: { type: 99 } } }]],
])('a call is refused: %s', async (reason, requests) => {
  expect((await call(...requests()).ended).details).toContain(reason);
});

test('what precedes a damaged entry is confirmed, and nothing after it is stored', async () => {
  const entries = [entryOf('a'), entryOf('b').fill(0, 2, 6), entryOf('c')];
  const stream = call(opening(), ...entries.map((entry, entryId) => groupOf(entryId, entry)));
  expect(await stream.ended).toMatchObject({ code: 'ChecksumMismatch' });
  expect(stream.responses.map(({ confirmed }) => confirmed)).toEqual([0, 1]);
  await west.holds(topic, ['a']);
});

test('a peer that takes no answers is not read', async () => {
  const own = await newNamespace([east, west]);
  const [owner] = west.servers;
  await west.move(own.topic, owner);
  const { path, requestSerialize } = replicationService.replicate;
  const session = http2.connect(`http://${owner.endpoints.grpcAddress}`, {
    settings: { initialWindowSize: 0 },
  });
  const stream = session.request({ ':method': 'POST', ':path': path, 'content-type': 'application/grpc' });
  const send = async (request, count = 1) => {
    const bytes = Buffer.concat(Array(count).fill(frameOf(requestSerialize(request))));
    await new Promise((resolve) => stream.write(bytes, resolve));
    await new Promise((resolve) => session.ping(resolve));
  };
  const answered = once(
    stream.on('error', () => undefined),
    'response',
  );
  await send(opening({ topic: own.topic }));
  await answered;
  for (let count = 0; count < 2 * RESPONSES_OWED_MAX; count += 128)
    await send({ report: { subscription: 's', life: 1 } }, 128);
  await send(groupOf(0, entryOf('a')));
  for (let count = 0; count < 20; count++) await new Promise((resolve) => session.ping(resolve));
  expect(await owner.broker.lastMessage(ANONYMOUS, own.topic)).toBeUndefined();

  session.settings({ initialWindowSize: 2 ** 20 });
  stream.resume();
  await west.holds(own.topic, ['a']);
  setImmediate(() => session.destroy());
});

test("a peer's addresses are tried in turn", async () => {
  const own = await newNamespace([east, west]);
  const gone = await west.addBroker();
  await gone.close();
  await east.admin.updateCluster({ cluster: 'west', grpcAddress: gone.endpoints.grpcAddress });
  await east.send(own.topic, ['a']);
  await east.statsBecome(own.topic, {
    connected: false,
    error: expect.stringContaining('cannot be reached'),
  });
  const addresses = [gone.endpoints.grpcAddress, west.address, gone.endpoints.grpcAddress];
  await east.admin.updateCluster({ cluster: 'west', grpcAddress: addresses.join() });
  await west.holds(own.topic, ['a']);
});

test('clusters that have each used up their storage with a backlog for the others get rid of it', async () => {
  const sites = [east, west, south];
  const { namespace, topic: own } = await newNamespace(sites);
  const links = [1, 2].flatMap((step) => sites.map((site, at) => [site, sites[(at + step) % 3]]));
  // Each one's own address leads to the wrong cluster.
  for (const [site, peer] of links)
    await site.admin.updateCluster({ cluster: peer.name, grpcAddress: site.address });
  for (const site of sites) {
    await site.admin.setQuota({ level: 'namespace', target: namespace, quota: { storageBytes: 10_000 } });
    await site.send(own, ['x'.repeat(11_000)]);
    const isRefused = async () =>
      (await site.stub.publish({ topic: own, messages: [{}] })).code === 'QuotaExceeded';
    await until(isRefused);
  }
  // Halfway, each holds twice its quota, and still has a backlog for one peer.
  for (const [site, peer] of links) {
    await site.admin.updateCluster({ cluster: peer.name, grpcAddress: peer.address });
    await until(async () => {
      const { replication } = (await site.admin.getTopicStats({ topic: own })).stats;
      return replication.find(({ cluster }) => cluster === peer.name).sent.messages > 0;
    });
  }
  const { stats } = await east.admin.getTopicStats({ topic: own });
  expect(stats.replication.map(({ sent }) => sent.bytes > 11_000)).toEqual([true, true]);
});
