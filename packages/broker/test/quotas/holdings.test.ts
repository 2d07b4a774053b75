import { ANONYMOUS } from '@geminga/protocol';
import { adminOf, refusal } from '../admin/support.ts';
import { dial } from '../pulsar-client.ts';
import { startQuotaWorld, times } from './support.ts';

let world, admin;
beforeAll(async () => ({ admin } = world = await startQuotaWorld()));
afterAll(() => world.close());

const overQuota = (text) => refusal('QuotaExceeded', text);
const outcomesOf = async (attempts) => {
  const outcomes: any[] = await Promise.allSettled(attempts);
  for (const { reason } of outcomes) if (reason) expect(reason).toMatchObject(overQuota(''));
  return outcomes.filter(({ status }) => status === 'fulfilled').map(({ value }) => value);
};

async function refusalAtPulsarDoor(topic, clientVersion) {
  const { endpoints } = await world.ownerOf(topic);
  const client = await dial(Number(new URL(endpoints.pulsarUrl).port));
  await client.ask('connect', { clientVersion, protocolVersion: 21 });
  const { error } = await world.meanwhile(client.ask('producer', { topic, producerId: 1, requestId: 1 }));
  client.socket.destroy();
  return error;
}

describe('administration', () => {
  test('a quota is set, read and removed at either door, and goes with its namespace or tenant', async () => {
    const { tenant, namespaces } = await world.newTenant([0]);
    const { grpc, rest } = world.doorsOf(world.servers[1]);
    await world.publish(`${namespaces[0]}/a`);
    expect((await rest('POST', `tenants/${tenant}/quota`, { topics: 5, connections: 0 })).status).toBe(204);
    expect(await grpc.getQuota({ level: 'tenant', target: tenant })).toEqual({
      quota: { topics: 5, connections: 0 },
      usage: { topics: 1, connections: 0 },
    });
    const path = `namespaces/${namespaces[0]}/quota`;
    const setOwn = () =>
      grpc.setQuota({ level: 'namespace', target: namespaces[0], quota: { storageBytes: 2 ** 50 } });
    await setOwn();
    expect((await rest('GET', path)).body.quota).toEqual({ storageBytes: 2 ** 50 });
    await rest('DELETE', path);
    expect((await rest('GET', path)).body).toEqual({ quota: {}, usage: {} });

    await setOwn();
    await world.meanwhile(admin.deleteNamespace({ namespace: namespaces[0], force: true }));
    await admin.deleteTenant({ tenant });
    await world.until(async () => (await world.keys(tenant)).length === 0);
    expect((await rest('POST', `tenants/${tenant}/quota`, { topics: 5 })).status).toBe(404);
  });

  test.each([
    [{ quota: { topics: -1 } }, 'topics must be a whole number of at least 0'],
    [{ quota: { publishBytesPerSecond: 0 } }, 'publishBytesPerSecond must be a whole number of at least 1'],
    [{ quota: { storageBytes: '1G' } }, 'storageBytes must be a whole number'],
    [{ quota: { producers: 1 } }, 'no field "producers"'],
    [{ quota: undefined }, 'must be an object'],
    [{ level: 'topic', quota: {} }, 'not tenant or namespace'],
  ])('%j is refused', async (request, text) => {
    const setting = admin.setQuota({ level: 'tenant', target: 'public', ...request });
    await expect(setting).rejects.toMatchObject(refusal('InvalidArgument', text));
  });
});

describe('topics', () => {
  test('creations that race at three brokers, in every way, reach the limit exactly', async () => {
    const { tenant, namespaces, usage } = await world.newTenant([0, 1, 2], { topics: 10 });
    const created = await outcomesOf(
      times(36, (index) => {
        const topic = `${namespaces[index % 3]}/t${index}`;
        if (index % 4 === 0) return world.producerOn(topic);
        if (index % 4 === 1) return world.consumerOn(`non-persistent://${topic}`);
        if (index % 4 === 2) return adminOf(world.servers[index % 3]).createTopic({ topic });
        return admin.createSubscription({ topic, subscription: 's' });
      }),
    );
    expect([created.length, await usage()]).toEqual([10, { topics: 10 }]);
    const refused = overQuota(`tenant ${tenant} has 10 of the 10 topics`);
    await expect(admin.createTopic({ topic: `${namespaces[0]}/more` })).rejects.toMatchObject(refused);
  });

  test('all who race for the last topic get it', async () => {
    const { namespaces } = await world.newTenant([0], { topics: 1 });
    const topic = `${namespaces[0]}/a`;
    const schema = { type: 'STRING', definition: Buffer.alloc(0), properties: {} };
    const uses = world.servers.map(({ broker }) => broker.admitConsumerSchema(ANONYMOUS, topic, schema));
    expect(await outcomesOf([...uses, world.producerOn(topic)])).toHaveLength(4);
  });

  test('partitions count each, whether declared, grown or made on first use, and deleting makes room', async () => {
    const { namespaces } = await world.newTenant([0], { topics: 100 });
    const [namespace] = namespaces;
    const scope = { level: 'namespace', target: namespace };
    await admin.createTopic({ topic: `${namespace}/old`, partitions: 2 });
    await admin.setQuota({ ...scope, quota: { topics: 6 } });
    const topic = `${namespace}/a`;
    await expect(admin.createTopic({ topic, partitions: 5 })).rejects.toMatchObject(
      overQuota('needs 5 more'),
    );
    await admin.createTopic({ topic, partitions: 2 });
    await expect(admin.growTopic({ topic, partitions: 5 })).rejects.toMatchObject(
      overQuota(`namespace ${namespace}`),
    );
    expect((await admin.getQuota(scope)).usage).toEqual({ topics: 4 });
    await admin.growTopic({ topic, partitions: 4 });
    await world.publish(`${namespace}/old-partition-1`);

    await admin.setPolicy({ ...scope, name: 'autoTopicCreation', value: { enabled: true, partitions: 2 } });
    const use = () => world.servers[1].broker.countPartitions(ANONYMOUS, `${namespace}/b`, true);
    await expect(use()).rejects.toMatchObject(overQuota('needs 2 more'));
    await admin.deleteTopic({ topic: `${namespace}/old` });
    expect([await use(), (await admin.getQuota(scope)).usage]).toEqual([2, { topics: 6 }]);
  });

  test('a dead-letter topic counts', async () => {
    const { namespaces } = await world.newTenant([0], { topics: 1 });
    const topic = `${namespaces[0]}/a`;
    await world.publish(topic);
    const subscribe = {
      topic,
      subscription: 's',
      mode: 'SUBSCRIPTION_MODE_SHARED',
      deadLetter: { maxRedeliveries: 1 },
    };
    const stream = world
      .stubAt(1)
      .consume({ subscribe: { ...subscribe, initialPosition: 'POSITION_EARLIEST' }, permits: 10 });
    stream.call.write({ deadLetter: await stream.atLeast(1) });
    expect(await world.meanwhile(stream.ended)).toMatchObject({
      code: 'QuotaExceeded',
      details: expect.stringContaining('DLQ'),
    });
  });
});

describe('storage', () => {
  const KB = 1000;

  test('over it, producers at every broker are refused, and once all is consumed they are let in again', async () => {
    const { tenant, namespaces, usage } = await world.newTenant([0, 1], { storageBytes: 100 * KB });
    const [here, there] = namespaces.map((namespace) => `${namespace}/a`);
    const consumer = await world.consumerOn(here);
    const [writer, idler] = [await world.producerOn(here), await world.producerOn(there)];
    const passing = await world.producerOn(`non-persistent://${there}`);
    writer.send(9, 10 * KB);
    await world.until(() => writer.confirmed === 9);
    await world.pass(200);
    expect([writer.endReason, idler.endReason]).toEqual([undefined, undefined]);

    writer.send(2, 10 * KB);
    await world.until(() => writer.endReason && idler.endReason);
    const refused = overQuota(`tenant ${tenant} has used up its storage quota of 100000 bytes`);
    expect([writer.endReason, idler.endReason]).toMatchObject([refused, refused]);
    expect([writer.confirmed, consumer.received.length, passing.endReason]).toEqual([11, 11, undefined]);
    await expect(world.producerOn(`${namespaces[1]}/new`)).rejects.toMatchObject(refused);
    expect(await refusalAtPulsarDoor(here, 'Pulsar-Java-v4.0.0')).toBe(
      'ProducerBlockedQuotaExceededException',
    );
    expect(await refusalAtPulsarDoor(here, 'Pulsar Go version v0.14.0')).toBe(
      'ProducerBlockedQuotaExceededError',
    );
    expect(world.throttled('storage_quota')).toEqual([3, 2, 0]);
    expect(world.throttled('connection_quota')).toEqual([0, 0, 0]);

    consumer.ackAll();
    await world.until(async () => (await usage(world.servers[1])).storageBytes === 0);
    await world.publish(there);
    await world.publish(here);
  });

  test('a tenant whose consumer keeps up is never refused, though its quota is smaller than a ledger', async () => {
    const { namespaces } = await world.newTenant([0], { storageBytes: 100 * KB });
    const [consumer, producer] = [
      await world.consumerOn(`${namespaces[0]}/a`),
      await world.producerOn(`${namespaces[0]}/a`),
    ];
    while (producer.sent < 40 && !producer.endReason) {
      producer.send(1, 10 * KB);
      await world.until(() => producer.confirmed === producer.sent || producer.endReason);
      consumer.ackAll();
      await world.pass(250, 50);
    }
    expect(producer.endReason).toBeUndefined();
  });

  test('unloaded topics count, as do bundles that move or split, and deleting a topic frees its part', async () => {
    const { tenant, namespaces, setQuota, usage } = await world.newTenant([0]);
    const [namespace] = namespaces;
    const topics = times(6, (index) => `${namespace}/t${index}`);
    for (const topic of topics) await world.publish(topic, ['x'.repeat(10 * KB)]);
    for (const topic of topics.slice(1)) await admin.unloadTopic({ topic });
    await setQuota({ storageBytes: 100 * KB });
    const { storageBytes } = await usage();
    expect(Math.round(storageBytes / KB)).toBe(60);
    await world.until(async () => (await usage(world.servers[2])).storageBytes === storageBytes);

    const seen = new Set();
    const { broker: bystander } = world.servers[2];
    const watching = bystander.view.bundleReports.changed.subscribe(() =>
      seen.add(bystander.quotas.usageOf(tenant).storageBytes),
    );
    await world.move(topics[0], 1);
    await world.meanwhile(admin.splitBundle({ namespace, bundle: '0x00000000_0xffffffff' }));
    await world.until(
      async () => (await world.keys(`/quota-bundles/${namespace}/0x00000000_0xffffffff`)).length === 0,
    );
    watching.cancel();
    expect([...seen]).toEqual([storageBytes]);

    await admin.deleteTopic({ topic: topics[3] });
    await world.until(async () => Math.round((await usage(world.servers[2])).storageBytes / KB) === 50);
  });
});

describe('connections', () => {
  const full = overQuota('connections (producers, consumers and readers)');

  test('clients that race at three brokers reach the limit exactly, and a place that is left can be taken', async () => {
    const { namespaces, usage } = await world.newTenant([0, 1, 2], { connections: 10 });
    const topics = namespaces.map((namespace) => `${namespace}/a`);
    for (const topic of topics) await (await world.consumerOn(topic)).close();
    const kinds = [
      (topic) => world.producerOn(topic),
      (topic) => world.consumerOn(topic),
      (topic, index) => world.consumerOn(topic, { subscription: `r${index}`, durable: false }),
    ];
    const attempts = times(27, (index) => kinds[Math.floor(index / 9)]!(topics[index % 3], index));
    const clients = await world.meanwhile(outcomesOf(attempts));
    expect(clients).toHaveLength(10);
    await world.until(async () => (await usage()).connections === 10);
    expect(await refusalAtPulsarDoor(topics[0], 'Pulsar-Java-v4.0.0')).toBe('NotAllowedError');

    for (const topic of topics) {
      await clients.shift().close();
      clients.push(await world.producerOn(topic));
    }
    await expect(world.meanwhile(world.producerOn(topics[0]))).rejects.toMatchObject(full);
  });

  test('those who came before the quota count, and a forwarded call counts once', async () => {
    const { namespaces, setQuota, usage } = await world.newTenant([0]);
    const topic = `${namespaces[0]}/a`;
    const [producer] = [await world.producerOn(topic), await world.consumerOn(topic)];
    const stream = world.stubAt(1).produce({ open: { topic } });
    await stream.atLeast(1, 'opened');
    await setQuota({ connections: 2 });
    expect([await usage(), producer.endReason]).toEqual([{ connections: 3 }, undefined]);
    await producer.close();
    const publish = () => world.stubAt(2).publish({ topic, messages: [{ text: 'x' }] });
    expect(await world.meanwhile(publish())).toMatchObject({ code: 'QuotaExceeded' });
    await stream.end();
    for (let call = 0; call < 3; call++) expect((await publish()).ids).toHaveLength(1);
  });

  test.each([
    ['moves', (topic) => world.move(topic, 1)],
    ['is unloaded', (topic) => admin.unloadTopic({ topic })],
    [
      'has its bundle split',
      (_, namespace) => admin.splitBundle({ namespace, bundle: '0x00000000_0xffffffff' }),
    ],
  ])('when a topic %s, its clients keep their places, for a while', async (_, disturb) => {
    const { namespaces } = await world.newTenant([0, 2], { connections: 3 });
    const [topic, other] = namespaces.map((namespace) => `${namespace}/a`);
    const [producer, consumer] = [
      await world.producerOn(topic),
      await world.consumerOn(topic),
      await world.producerOn(topic),
    ];
    await world.meanwhile(disturb(topic, namespaces[0]));
    expect([producer.endReason.retryable, consumer.endReason.retryable]).toEqual([true, true]);
    await world.pass(2000, 100);
    for (const each of [topic, other])
      await expect(world.meanwhile(world.producerOn(each))).rejects.toMatchObject(full);
    await world.producerOn(topic, { name: producer.name });
    await world.consumerOn(topic);

    await world.pass(30_000, 1000);
    await world.producerOn(other);
    await expect(world.meanwhile(world.producerOn(other))).rejects.toMatchObject(full);
  });

  test('while the store takes no reports, a broker goes by what it knows', async () => {
    const { namespaces } = await world.newTenant([0], { connections: 2 });
    const release = world.stall('/quota-bundles/');
    const clients = await world.meanwhile(outcomesOf(times(3, () => world.producerOn(`${namespaces[0]}/a`))));
    release();
    expect(clients).toHaveLength(2);
  });
});

test('when a broker dies, what its bundles hold still counts, and their clients can come back', async () => {
  await world.addBroker();
  const { tenant, namespaces, usage } = await world.newTenant([3, 0], { storageBytes: 1e6, connections: 1 });
  const [topic, other] = namespaces.map((namespace) => `${namespace}/a`);
  const producer = await world.producerOn(topic);
  producer.send(1, 20_000);
  await world.until(async () => (await usage()).storageBytes > 20_000);
  const before = await usage();
  // Too little to be reported, so only loading the topic again can tell.
  producer.send(1, 1000);
  await world.until(() => producer.confirmed === 2);

  const { broker } = world.servers[3];
  const release = world.stall(`/quota-bundles/${tenant}`);
  await world.metadata.revokeLease(broker.view.brokers.records.get(broker.id).leaseId);
  await world.until(() => producer.endReason);
  expect(await world.keys(`/quota-bundles/${tenant}`)).toEqual([]);
  for (const server of world.servers.slice(0, 3))
    expect(server.broker.quotas.usageOf(tenant).storageBytes).toBeGreaterThanOrEqual(before.storageBytes);
  await expect(world.meanwhile(world.producerOn(other))).rejects.toMatchObject(overQuota('connections'));
  release();
  await world.until(async () => (await usage()).storageBytes > 21_000);
  await world.producerOn(topic, { name: producer.name });
});
