import { parseTopicName } from '@geminga/protocol';
import { jest } from '@jest/globals';
import { startTestCluster } from '../test-cluster.ts';
import { startDoor, STILL, stubFor } from './stub.ts';

const topic = 't';
const full = 'persistent://public/default/t';

test('a standalone without an advertised host names no address', async () => {
  const grpc = await startDoor();
  expect(await grpc.lookup({ topic })).toEqual({
    topic: full,
    partitions: 0,
    owner: '',
    brokers: [],
    otherOwners: [],
  });
  expect(await grpc.lookup({ topic: 'no/such/t' })).toMatchObject({ code: 'NamespaceNotFound' });
  await grpc.close();
});

test('a lookup names no owner of another topic that its caller may not look up', async () => {
  const authorizer = { allows: (_, __, resource) => !resource?.full?.endsWith('/secret') };
  const cluster = await startTestCluster(1, { ...STILL, authorizer });
  const { grpcAddress } = cluster.servers[0]!.endpoints;
  const stub = stubFor(grpcAddress);
  for (const name of ['secret', 'open'])
    await cluster.servers[0]!.broker.locator.locate(parseTopicName(name));
  const { otherOwners } = await stub.lookup({ topic, otherTopics: ['secret', 'open'] });
  stub.close();
  await cluster.close();
  expect(otherOwners).toEqual(['', grpcAddress]);
});

describe('in a cluster', () => {
  let cluster, here, there, direct;
  beforeEach(async () => {
    cluster = await startTestCluster(2, STILL);
    [here, there] = cluster.servers;
    direct = stubFor(here.endpoints.grpcAddress, { 'geminga-direct': '1' });
  });
  afterEach(() => {
    direct.close();
    return cluster.close();
  });

  test('a lookup names the owner, or else the number of partitions', async () => {
    await cluster.move(topic, there);
    const { owner, brokers } = await direct.lookup({ topic });
    expect(owner).toBe(there.endpoints.grpcAddress);
    expect(brokers.sort()).toEqual(cluster.servers.map(({ endpoints }) => endpoints.grpcAddress).sort());

    await cluster.setPartitions(parseTopicName('p'), 3);
    expect(await direct.lookup({ topic: 'p' })).toMatchObject({ partitions: 3, owner: '' });
    expect(await direct.lookup({ topic: 'p-partition-2' })).toMatchObject({
      partitions: 0,
      owner: expect.stringMatching(/:/),
    });
  });

  test('a lookup also names the owners of other topics, unless there is more to say of them', async () => {
    await cluster.move(topic, there);
    await cluster.setPartitions(parseTopicName('p'), 3);
    const otherTopics = ['p', topic, 'no/such/t', 'not/a-name'];
    const { otherOwners } = await direct.lookup({ topic, otherTopics });
    expect(otherOwners).toEqual(['', there.endpoints.grpcAddress, '', '']);
    const tooMany = Array(257).fill(topic);
    expect(await direct.lookup({ topic, otherTopics: tooMany })).toMatchObject({ code: 'InvalidArgument' });
  });

  test('a lookup that cannot finish says why before its deadline', async () => {
    const reasonWithin = (timeoutMs) =>
      new Promise((resolve) => {
        direct
          .connect()
          .Lookup({ topic }, { deadline: Date.now() + timeoutMs }, (error) => resolve(error.details));
      });
    jest.spyOn(here.broker.locator, 'find').mockReturnValue(undefined);
    expect(await reasonWithin(2000)).toMatch(/t is not being served: its bundle has had no owner/);
    jest.spyOn(here.broker, 'countPartitions').mockReturnValue(new Promise(() => undefined));
    expect(await reasonWithin(2000)).toMatch(/the metadata store has not answered/);
  });

  test('a direct call fails when its topic moves, and where the topic is not', async () => {
    await cluster.move(topic, here);
    const open = () => [
      direct.produce({ open: { topic } }),
      direct.consume({ subscribe: { topic, subscription: 's' } }),
      direct.read({ topic }),
    ];
    const streams = open();
    await Promise.all(streams.map(direct.opened));
    await cluster.move(topic, there);
    const outcomes = await Promise.all([
      ...[...streams, ...open()].map(({ ended }) => ended),
      direct.publish({ topic, messages: [{}] }),
      direct.lastMessageId({ topic }),
    ]);
    expect(outcomes.map(({ code }) => code)).toEqual(Array(8).fill('NotOwner'));
  });
});
