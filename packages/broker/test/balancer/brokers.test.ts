import { ANONYMOUS, parseTopicName } from '@geminga/protocol';
import { systemClock } from '@geminga/runtime';
import { namespaceRecords, topicSpecs } from '../../src/cluster/records.ts';
import { entryOf } from '../pulsar-client.ts';
import { startTestCluster } from '../test-cluster.ts';
import { pinnedTo } from './model.ts';

const GOLD = { tier: 'gold' };
let cluster;

/** The brokers share this process, whose CPU would say nothing about any one of them. */
async function start(brokerCount, balancing = {}) {
  cluster = await startTestCluster(brokerCount, {
    probe: undefined,
    balancing: { intervalMs: 25, ...balancing },
  });
  return cluster.servers.map(({ broker }) => broker);
}

afterEach(() => cluster.close());

async function until(holds) {
  const { broker } = cluster.servers[0];
  // Other brokers' views and the publishers make progress that this one does not announce.
  while (!holds() && broker.isReady) {
    await broker.view.moved.until(() => holds() || undefined, systemClock, 20);
  }
  expect(holds()).toBe(true);
}

const write = (operation) => cluster.metadata.transact([], [operation]);
const serves = (broker, topic) => broker.locator.find(parseTopicName(topic))?.local !== undefined;

/** Publishes one message after another, following the topic as a client would. `stop` waits for one more. */
function keepPublishing(topic) {
  let confirmed = 0;
  let isStopped = false;
  const publishAt = (broker) =>
    new Promise((resolve) => {
      let producer;
      const next = () => (isStopped ? resolve(undefined) : producer.publish(entryOf('x')));
      const listener = { confirmed: () => (confirmed++, setTimeout(next, 1)), closed: resolve };
      broker
        .openProducer(ANONYMOUS, topic, {}, listener)
        .then((opened) => ((producer = opened), next()), resolve);
    });
  const running = (async () => {
    while (!isStopped) await publishAt((await cluster.ownerOf(topic)).broker);
  })();
  return {
    async stop() {
      const before = confirmed;
      await until(() => confirmed > before);
      isStopped = true;
      await running;
    },
  };
}

test('a new broker gets half of the bundles', async () => {
  const [first] = await start(1);
  await until(() => first.bundles.size === 16);
  const { broker: second } = await cluster.addBroker();
  await until(() => first.bundles.size === 8 && second.bundles.size === 8);
  expect(new Set([...first.bundles.keys(), ...second.bundles.keys()]).size).toBe(16);
  expect(first.metrics.counts).toMatchObject({ bundleMoves: 8, bundleSplits: 0, bundlesReleased: 8 });
});

test('a hot bundle is split between its busy topics, which go on being served by different brokers', async () => {
  const [first, second] = await start(2, { splitMessagesPerSecond: 1, autoBalance: false });
  await write(namespaceRecords.put('public/hot', { boundaries: [0, 0xffffffff], policies: {} }));
  const topics = ['public/hot/one', 'public/hot/two'];
  const publishers = topics.map(keepPublishing);
  await until(() => [first, second].every((broker) => topics.some((topic) => serves(broker, topic))));
  for (const publisher of publishers) await publisher.stop();
  expect((await namespaceRecords.get(cluster.metadata, 'public/hot'))!.value.boundaries).toHaveLength(3);
  expect(first.metrics.counts.bundleSplits + second.metrics.counts.bundleSplits).toBe(1);
});

test('a pinned namespace is refused with the reason until its broker joins, and follows its policy', async () => {
  const [plain] = await start(1);
  const pin = (labels) =>
    write(
      namespaceRecords.put('public/gold', { boundaries: [0, 9, 0xffffffff], policies: pinnedTo(labels) }),
    );
  await pin(GOLD);
  await until(() => plain.view.namespaces.records.has('public/gold'));
  await expect(plain.lookup(ANONYMOUS, 'public/gold/a')).rejects.toThrow('a broker with tier=gold');

  const { broker: gold } = await cluster.addBroker({ labels: GOLD });
  const { broker: silver } = await cluster.addBroker({ labels: { tier: 'silver' } });
  await until(() => gold.bundles.size === 2 && serves(gold, 'public/gold/a'));
  await pin({ tier: 'silver' });
  await until(() => silver.bundles.size === 2 && serves(silver, 'public/gold/a'));
});

test('a topic that is pinned under traffic gets a broker to itself', async () => {
  const [plain] = await start(1);
  const publisher = keepPublishing('orders');
  const { broker: gold } = await cluster.addBroker({ labels: GOLD });
  await write(topicSpecs.put('public/default/orders', { partitions: 0, policies: pinnedTo(GOLD) }));
  await until(() => serves(gold, 'orders') && gold.bundles.size === 1 && plain.bundles.size === 17);
  await publisher.stop();
  expect([...gold.bundles.keys()]).toEqual([plain.view.bundleOf(parseTopicName('orders'))]);
});

test('a bundle whose owner never lets go is taken from it, with what it had confirmed', async () => {
  const [first, second] = await start(2, { handoverTimeoutMs: 50, autoBalance: false });
  await cluster.move('orders', cluster.servers[0]);
  await keepPublishing('orders').stop();
  const last = await first.lastMessage(ANONYMOUS, 'orders');
  const { local } = await first.lookup(ANONYMOUS, 'orders');
  local.close = () => new Promise(() => undefined);
  await cluster.move('orders', cluster.servers[1]);
  expect(await second.lastMessage(ANONYMOUS, 'orders')).toEqual(last);
});
