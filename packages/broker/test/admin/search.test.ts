import { parseTopicName } from '@geminga/protocol';
import { topicCreation } from '@geminga/topic';
import { topicSpecs } from '../../src/cluster/records.ts';
import { startSecuredWorld } from '../auth/support.ts';
import { refusal, until } from './support.ts';

const MANY = 100_000;
let world, root;

async function commit(operations) {
  const lots = Array.from({ length: Math.ceil(operations.length / 128) }, (_, at) =>
    operations.slice(128 * at, 128 * at + 128),
  );
  for (const lot of lots) await world.metadata.transact([], lot);
}

beforeAll(async () => {
  world = await startSecuredWorld({ balancing: { autoBalance: false, intervalMs: 50 } });
  ({ root } = world);
  for (const tenant of ['shop-2', 'zoo']) await root.createTenant({ tenant });
  for (const namespace of ['shop/a', 'shop/a-b', 'shop-2/a', 'zoo/many'])
    await root.createNamespace({ namespace, bundles: 2 });
  for (const topic of [
    'shop/a/Orders',
    'shop/a/😀',
    'shop/a/～',
    'shop/a-b/x.y',
    'shop-2/a/secret',
    'non-persistent://shop/a/live',
  ])
    await root.createTopic({ topic });
  await root.createTopic({ topic: 'shop/a/pay', partitions: 3 });
  await world.publish('shop/a/pay-partition-1');
  const grant = (role, level, target) => root.grantPermission({ role, level, target, actions: ['produce'] });
  await grant('in-namespace', 'namespace', 'shop/a-b');
  await grant('on-topics', 'topic', 'shop/a/pay');
  await grant('on-topics', 'topic', 'non-persistent://shop/a/live');
});
afterAll(() => world.close());

async function pagesOf(role, request) {
  const pages: any[] = [];
  do pages.push(await world.as(role).search({ ...request, pageToken: pages.at(-1)?.nextPageToken }));
  while (pages.at(-1).nextPageToken);
  return pages;
}
const namesIn = (pages) =>
  pages.flatMap(({ names }) => names.map(({ name }) => name.replace(/^persistent:../, '')));
const found = async (role, kind, more = {}) => namesIn(await pagesOf(role, { kind, ...more }));

const OF_SHOP = [
  'shop/a-b/x.y',
  'non-persistent://shop/a/live',
  'shop/a/Orders',
  'shop/a/pay',
  'shop/a/～',
  'shop/a/😀',
];

test.each([1, 2, 100])('pages of %d list each name once, in order, and no partition', async (pageSize) => {
  expect(await found('root', 'topic', { pageSize })).toEqual(['shop-2/a/secret', ...OF_SHOP]);
  expect(await found('root', 'namespace', { pageSize, within: 'shop' })).toEqual(['shop/a', 'shop/a-b']);
  expect(await found('root', 'tenant', { pageSize })).toEqual(['public', 'shop', 'shop-2', 'zoo']);
});

test('the text is a part of the name in any case, and no pattern', async () => {
  const within = (text) => found('root', 'topic', { within: 'shop/a', text });
  expect(await within('oRD')).toEqual(['shop/a/Orders']);
  expect(await within('p')).toEqual(['shop/a/pay']);
  expect(await within('persistent://shop/a/o')).toEqual(['shop/a/Orders']);
  expect(await found('root', 'topic', { text: '.' })).toEqual(['shop/a-b/x.y']);
  expect((await root.search({ kind: 'topic', text: 'pay' })).names).toEqual([
    { name: 'persistent://shop/a/pay', partitions: 3 },
  ]);
});

test.each([
  ['shop-admin', ['shop'], ['shop/a', 'shop/a-b'], OF_SHOP],
  ['in-namespace', ['shop'], ['shop/a-b'], ['shop/a-b/x.y']],
  ['on-topics', ['shop'], ['shop/a'], ['non-persistent://shop/a/live', 'shop/a/pay']],
  ['constructor', [], [], []],
])('%s finds what it has rights to, and nothing is audited', async (role, tenants, namespaces, topics) => {
  const linesBefore = world.audited.length;
  expect(await found(role, 'tenant', { pageSize: 1 })).toEqual(tenants);
  expect(await found(role, 'namespace', { pageSize: 1 })).toEqual(namespaces);
  expect(await found(role, 'topic', { pageSize: 1 })).toEqual(topics);
  expect(await found(role, 'topic', { within: 'shop-2/a' })).toEqual([]);
  expect(world.audited).toHaveLength(linesBefore);
});

test.each([
  [{ kind: 'topics' }, 'is not tenant, namespace or topic'],
  [{ kind: 'tenant', within: 'shop' }, 'no tenant is within "shop"'],
  [{ kind: 'topic', within: 'a/b/c' }, 'expected TENANT/NAMESPACE'],
  [{ kind: 'topic', text: 'x'.repeat(1025) }, 'longer than'],
  [{ kind: 'topic', pageToken: '!' }, 'not a page token'],
])('%#: a bad request is refused', async (request, reason) => {
  await expect(root.search(request)).rejects.toMatchObject(refusal('InvalidArgument', reason));
});

test("bundles have their owner's load, at any broker", async () => {
  const { namespace, topic } = await world.newShop();
  const producer = await world.servers[0].broker.openProducer({ role: 'root' }, topic, {}, { closed() {} });
  const loadAt = async (server) =>
    (await world.as('root', server).listBundles({ namespace })).bundles[0].load;
  for (const server of world.servers) {
    await until(async () => (await world.publish(topic), (await loadAt(server))?.messagesPerSecond > 0));
  }
  await until(async () => (await loadAt(world.servers[1])).messagesPerSecond === 0);
  expect(await loadAt(world.servers[1])).toEqual({ messagesPerSecond: 0, bytesPerSecond: 0, topics: 1 });
  await producer.close();
});

describe(`among ${MANY} topics`, () => {
  const local = (index) => `t${String(index).padStart(6, '0')}`;
  const GRANTED = 600;
  let largestRead = 0;
  let reads = 0;

  beforeAll(async () => {
    const [{ value }]: any = topicCreation(parseTopicName('zoo/many/t')).operations;
    const permissions = { picky: { actions: ['consume'] } };
    await commit([
      ...Array.from({ length: GRANTED }, (_, index) =>
        topicSpecs.put(`zoo/many/${local(100 * index)}p`, { partitions: 2, policies: {}, permissions }),
      ),
      ...Array.from({ length: MANY }, (_, index) => ({
        kind: 'put',
        key: `/topics/zoo/many/${local(index)}`,
        value,
      })),
    ]);
    const list = world.metadata.list.bind(world.metadata);
    world.metadata.list = async (prefix, page) => {
      const listing = await list(prefix, page);
      if (prefix.startsWith('/topics/')) reads++;
      largestRead = Math.max(largestRead, listing.items.length);
      return listing;
    };
  });

  test('a rare name takes a few calls, of bounded reads', async () => {
    const pages = await pagesOf('root', { kind: 'topic', text: 'T099999' });
    expect(namesIn(pages)).toEqual(['zoo/many/t099999']);
    expect(pages).toHaveLength(3);
    expect(largestRead).toBeLessThanOrEqual(2000);
    expect(await found('root', 'topic', { within: 'zoo', text: '00p' })).toHaveLength(GRANTED);
  });

  test('tokens tell a role with grants on single topics of no other', async () => {
    const pages = await pagesOf('picky', { kind: 'topic' });
    const granted = Array.from({ length: GRANTED }, (_, index) => `zoo/many/${local(100 * index)}p`);
    expect(namesIn(pages)).toEqual(granted);
    expect(pages.length).toBeGreaterThan(1);
    for (const { nextPageToken } of pages.slice(0, -1))
      expect(granted).toContain(Buffer.from(nextPageToken, 'base64url').toString());
    expect(await pagesOf('stranger', { kind: 'topic', text: 'none' })).toEqual([
      { names: [], nextPageToken: '' },
    ]);
  });

  test('bundles count them in bounded reads, and not again for a caller that polls', async () => {
    const count = async () =>
      (await root.listBundles({ namespace: 'zoo/many' })).bundles.reduce(
        (sum, { topics }) => sum + topics,
        0,
      );
    expect(await count()).toBe(MANY + 2 * GRANTED);
    expect(largestRead).toBeLessThanOrEqual(2000);
    reads = 0;
    expect([await count(), reads]).toEqual([MANY + 2 * GRANTED, 0]);
  });
});
