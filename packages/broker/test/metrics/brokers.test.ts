import { Metrics } from '@geminga/runtime';
import { startSecuredWorld } from '../auth/support.ts';
import { until } from '../admin/support.ts';

let world, servers;
const registries: Metrics[] = [];

beforeAll(async () => {
  world = await startSecuredWorld();
  servers = [];
  for (const metrics of [new Metrics(), new Metrics()]) {
    registries.push(metrics);
    servers.push(await world.addBroker({ metrics }));
  }
});
afterAll(() => world.close());

const valueAt = async (index, name, labels = {}) => (await registries[index]!.collect()).sumOf(name, labels);

/** Runs `action`, and says by how much a metric has grown at each of the two brokers. */
async function growthOf(names, action, labels = {}) {
  const read = async () => {
    const values: number[] = [];
    for (const name of names)
      for (const index of [0, 1]) values.push((await valueAt(index, name, labels)) ?? 0);
    return values;
  };
  const before = await read();
  await action();
  return (await read()).map((value, index) => value - before[index]!);
}

async function newTopic() {
  const { topic } = await world.newShop();
  await world.move(topic, servers[0]);
  await world.root.createSubscription({ topic, subscription: 'billing' });
  return topic;
}

test('a message that another broker forwards counts once, at its owner', async () => {
  const topic = await newTopic();
  const stub = world.stubAs('root', servers[1]);
  const names = [
    'geminga_published_messages_total',
    'geminga_delivered_messages_total',
    'geminga_publish_latency_seconds_count',
    'geminga_delivery_latency_seconds_count',
  ];
  const growth = await growthOf(names, async () => {
    await stub.publish({ topic, messages: [{ text: 'a' }] });
    expect(await stub.readAll({ topic })).toHaveLength(1);
  });
  expect(growth).toEqual([1, 0, 1, 0, 1, 0, 1, 0]);
  expect(await valueAt(0, 'pulsar_active_connections')).toBe(0);
  expect(await valueAt(1, 'pulsar_active_connections')).toBe(1);
});

test('counters go on when a topic is loaded again, and totals when it moves', async () => {
  const topic = await newTopic();
  await world.publish(topic, 3);
  expect(await valueAt(0, 'pulsar_in_messages_total', { topic, cluster: 'test' })).toBe(3);
  await world.publish(topic, 1);
  await world.root.unloadTopic({ topic });
  await world.publish(topic, 2);
  expect(await valueAt(0, 'pulsar_in_messages_total', { topic })).toBe(6);

  const names = [
    'geminga_published_messages_total',
    'geminga_bundles_released_total',
    'geminga_bundles_acquired_total',
  ];
  const growth = await growthOf(names, async () => {
    await world.move(topic, servers[1]);
    await world.publish(topic, 1);
  });
  expect(growth).toEqual([0, 1, 1, 0, 0, 1]);
  const backlogs = [0, 1].map((index) =>
    valueAt(index, 'pulsar_subscription_back_log', { topic, subscription: 'billing' }),
  );
  expect(await Promise.all(backlogs)).toEqual([undefined, 7]);
});

test('/metrics is for superusers, and failures to sign in are counted by door', async () => {
  const statusFor = async (role) => {
    const headers = role ? { authorization: `Bearer ${role}` } : {};
    const response = await fetch(`${servers[0].endpoints.httpUrl}/metrics`, { headers });
    return [response.status, (await response.text()).includes('# TYPE pulsar_msg_backlog gauge')];
  };
  expect(await statusFor('root')).toEqual([200, true]);
  expect(await statusFor('shop-admin')).toEqual([403, false]);
  expect(await statusFor(undefined)).toEqual([401, false]);
  await world.stubAs(undefined, servers[0]).lookup({ topic: 'a' });
  const failures = ['http', 'grpc', 'pulsar'].map((door) =>
    valueAt(0, 'pulsar_authentication_failures_total', { door }),
  );
  expect(await Promise.all(failures)).toEqual([1, 1, 0]);
});

test("a tenant's quotas count as throttling", async () => {
  const topic = await newTopic();
  const target = topic.split('/').slice(2, 4).join('/');
  await world.root.setQuota({ level: 'namespace', target, quota: { connections: 1 } });
  const producers: any[] = [];
  await until(() =>
    world.openProducer(topic).then(
      (opened) => void producers.push(opened),
      () => true,
    ),
  );
  expect(await valueAt(0, 'geminga_throttled_total', { reason: 'connection_quota' })).toBe(1);
  await Promise.all(producers.map((producer) => producer.close()));
});

test("so do waits for the broker's budgets, once each, and refusals at its limits", async () => {
  const { publishBudget, metrics } = servers[1].broker;
  const { output, calls } = metrics.budgets;
  publishBudget.take(2 ** 40);
  for (const wake of [() => undefined, () => undefined]) publishBudget.whenRoom(wake);
  publishBudget.release(2 ** 40);

  const [hog, waiter] = [0, 1].map(() => output.open({ roomMade() {}, evicted() {} }));
  hog.hold(output.fullBytes);
  expect([waiter.maySend(), waiter.maySend()]).toEqual([false, false]);
  for (const share of [hog, waiter]) share.close();

  calls.taken += calls.max;
  expect(await world.stubAs('root', servers[1]).lookup({ topic: 'a' })).toMatchObject({
    code: 'Unavailable',
  });
  calls.taken -= calls.max;

  const reasons = ['publish_budget', 'output_budget', 'input_budget', 'connections'];
  const counts = reasons.map((reason) => valueAt(1, 'geminga_throttled_total', { reason }));
  expect(await Promise.all(counts)).toEqual([1, 1, 0, 1]);
});

describe('GetActivity', () => {
  const idsOf = (all) => all.map(({ broker }) => broker.id).sort();

  test('has every broker, with its totals and its largest backlogs', async () => {
    const topic = await newTopic();
    await world.publish(topic, 20);
    const { brokers, silentBrokers } = await world.as('root', servers[1]).getActivity();
    expect([brokers.map(({ broker }) => broker), silentBrokers]).toEqual([idsOf(world.servers), []]);
    const owner = brokers.find(({ broker }) => broker === servers[0].broker.id);
    expect(owner.largestBacklogs[0]).toMatchObject({ topic, subscription: 'billing', entries: 20 });
    expect(owner.publishedMessages).toBe(await valueAt(0, 'geminga_published_messages_total'));
    expect(owner.backlogEntries).toBe(await valueAt(0, 'pulsar_msg_backlog'));
    const { boundsMs, counts } = owner.publishLatency;
    expect([counts.length, counts.reduce((sum, count) => sum + count)]).toEqual([
      boundsMs.length + 1,
      owner.publishedMessages,
    ]);
  });

  test('names a broker that does not answer, and still has the others', async () => {
    const [silent, ...others] = world.servers;
    const { surveyor } = silent.broker.metrics;
    Object.assign(surveyor, { latest: undefined, survey: () => new Promise(() => undefined) });
    const { brokers, silentBrokers } = await world.as('root', servers[1]).getActivity();
    expect(silentBrokers).toEqual([silent.broker.id]);
    expect(brokers.map(({ broker }) => broker)).toEqual(idsOf(others));
  });
});
