import { AdminClient } from '@geminga/client/admin';
import { adminOutput, runAdmin, runCli, startServer } from './support/index.ts';

let server, client;
beforeAll(async () => {
  server = await startServer();
  client = new AdminClient({ url: server.grpcAddress });
});
afterAll(async () => {
  client.close();
  await server.dispose();
});

const run = (words: string) => runAdmin(server.grpcAddress, words);
const admin = (words: string) => adminOutput(server.grpcAddress, words);
const json = async (words: string) => JSON.parse(await admin(`${words} --output json`));
const cells = (text: string) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => line.split(/ {2,}/));

test('a tenant, a namespace and a partitioned topic are set up', async () => {
  expect(await admin('tenants create acme -r ann,bob -c standalone')).toBe('');
  await admin('namespaces create acme/shop --bundles 2');
  await admin('topics create-partitioned-topic acme/shop/orders -p 2');
  await admin('topics create-subscription acme/shop/orders -s billing');
  await admin('topics update-partitioned-topic acme/shop/orders -p 3');
  expect((await client.getTenant({ tenant: 'acme' })).adminRoles).toEqual(['ann', 'bob']);
  expect((await client.getNamespace({ namespace: 'acme/shop' })).boundaries).toHaveLength(3);
  const added = await client.listSubscriptions({ topic: 'acme/shop/orders-partition-2' });
  expect(added.subscriptions).toEqual(['billing']);
});

test('a topic is inspected after a restart, and deleted with its namespace', async () => {
  await client.createNamespace({ namespace: 'public/shop' });
  await client.createTopic({ topic: 'public/shop/orders', partitions: 3 });
  await client.createSubscription({ topic: 'public/shop/orders', subscription: 'billing' });
  await runCli(['produce', 'public/shop/orders-partition-2', '-m', 'hello', '--url', server.grpcAddress]);
  await server.restart();

  const [stats, list, internal] = await Promise.all([
    json('topics partitioned-stats public/shop/orders'),
    admin('topics list public/shop'),
    admin('topics stats-internal public/shop/orders-partition-2'),
  ]);
  expect(stats).toMatchObject({
    partitions: 3,
    stats: { storedMessages: 1, subscriptions: [{ name: 'billing', backlogEntries: 1 }] },
  });
  expect(list).toBe(
    [0, 1, 2].map((index) => `persistent://public/shop/orders-partition-${index}\n`).join(''),
  );
  expect(internal).toMatch(/^\d+ +data +closed +1 +\d+ B +1\/1\/1 +local$/m);

  expect(await json('namespaces delete public/shop -f')).toEqual({});
  await expect(client.getNamespace({ namespace: 'public/shop' })).rejects.toThrow('does not exist');
});

test('a name can begin with a dash, even that of a flag', async () => {
  const words = `admin topics create-subscription --url ${server.grpcAddress} -s -ap -- -sb`;
  expect(await runCli(words.split(' '))).toMatchObject({ code: 0, stderr: '' });
  expect((await client.listSubscriptions({ topic: '-sb' })).subscriptions).toEqual(['-ap']);
});

test('bundles are split, unloaded and dumped', async () => {
  await client.createNamespace({ namespace: 'public/b', bundles: 1 });
  await client.createTopic({ topic: 'public/b/t', partitions: 4 });
  const split = await json(
    'namespaces split-bundle public/b -b 0x00000000-0xffffffff -san topic_count_equally_divide',
  );
  const [first, second] = split.bundles.map(({ range }) => range);
  const broker = server.httpUrl.replace('http://', '');
  expect(cells(await admin(`namespaces unload public/b --bundle ${first}`))[1]).toEqual([first, broker, '2']);
  expect(cells(await admin('namespaces bundle-dump public/b --sorted'))).toEqual([
    ['RANGE', 'BROKER', 'TOPICS'],
    [first, broker, '2'],
    [second, broker, '2'],
  ]);
});

test("policies are set with pulsar-admin's flags or their own", async () => {
  await client.createTopic({ topic: 'pinned' });
  await Promise.all([
    admin('clusters set-persistence -e 2 --write-quorum 1 -a 1 -r 0'),
    admin('topics set-isolation pinned --label a=b --broker-labels c=d'),
  ]);
  expect(cells(await admin('topics policies pinned'))).toEqual([
    ['POLICY', 'FROM', 'VALUE'],
    ['persistence', 'cluster', '{"ensemble":2,"writeQuorum":1,"ackQuorum":1}'],
    ['isolation', 'topic', '{"brokerLabels":{"a":"b","c":"d"}}'],
  ]);
});

test('a failure is one line, and nothing is accepted and ignored', async () => {
  await client.createTopic({ topic: 'parted', partitions: 1 });
  const cases = {
    'schemas get t': 'does not implement schemas',
    'topics create t -m a=b': 'does not implement topic properties (--metadata)',
    'topics delete parted': 'use delete-partitioned-topic',
    'namespaces set-persistence public/default -e 1': 'needs --write-quorum and --ack-quorum',
    'namespaces unload public/default -b 0x1_0x2': 'it has 0x00000000_0x10000000',
  };
  const refusals = Object.entries(cases).map(async ([words, text]) => {
    const { code, stdout, stderr } = await run(words);
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toMatch(/^geminga: .*\n$/);
    expect(stderr).toContain(text);
  });
  await Promise.all(refusals);
});

test('the client walks pages, passes over a broker that is down, and says when none is up', async () => {
  const stopped = await startServer();
  await stopped.dispose();
  const both = new AdminClient({ url: `${stopped.grpcAddress},${server.grpcAddress}` });
  for (const tenant of ['p1', 'p2']) await both.createTenant({ tenant });
  const pages: unknown[] = [];
  for await (const { tenants } of both.pages('listTenants', { pageSize: 1 })) pages.push(tenants);
  expect(pages.slice(-3)).toEqual([['p1'], ['p2'], ['public']]);
  both.close();
  await expect(both.listClusters()).rejects.toMatchObject({ code: 'Closed' });

  const none = new AdminClient({ url: stopped.grpcAddress, connectTimeoutMs: 50 });
  await expect(none.listClusters()).rejects.toThrow(`cannot connect to ${stopped.grpcAddress}`);
  none.close();
});
