import { RESTORE_ID, restoreRecords } from '@geminga/ledger';
import { ANONYMOUS, GemingaError, maskWithout, parseTopicName } from '@geminga/protocol';
import { systemClock } from '@geminga/runtime';
import { namespaceRecords } from '../../src/cluster/records.ts';
import { until } from '../admin/support.ts';
import { startSecuredWorld } from '../auth/support.ts';
import { entryOf } from '../pulsar-client.ts';

/* What a standalone cannot be brought to in little time: long waits, failing storage, rights and a second broker. */

let world;
let skippedMs = 0;
const clock = Object.assign(Object.create(systemClock), {
  now: () => systemClock.now() + skippedMs,
  monotonic: () => systemClock.monotonic() + skippedMs,
});

beforeAll(async () => (world = await startSecuredWorld({ clock, leaseTtlSeconds: 3600 })));
afterAll(() => world.close());
afterEach(() => {
  delete world.bookie.read;
  delete world.bookie.status;
});

async function newShop(partitions = 0) {
  const shop = await world.newShop(partitions);
  const { topic } = shop;
  // The other broker owns it.
  const explain = (role = 'root') => world.as(role, world.servers[1]).explainTopic({ topic });
  const summary = async () => {
    const [{ state, findings }] = (await explain()).subscriptions;
    return [state, ...findings.map(({ kind }) => kind)].join(' ');
  };
  return {
    ...shop,
    explain,
    summary,
    becomes: (wanted) => until(async () => (await summary()) === wanted),
    texts: async (role?) =>
      (await explain(role)).subscriptions[0].findings.map(({ text }) => text).join('\n'),
    async subscribe(permits, request = {}, to = topic) {
      const received: any[] = [];
      const sink = {
        writable: true,
        deliver: (each) => received.push(each),
        activeChanged() {},
        closed() {},
      };
      const wanted = {
        subscription: 's',
        consumerName: 'a',
        mode: 'shared',
        durable: true,
        start: 'earliest',
      };
      const { broker } = world.servers[0];
      const consumer = await broker.openConsumer(ANONYMOUS, to, { ...wanted, ...request }, sink);
      consumer.grant(permits);
      return { consumer, received, sink };
    },
  };
}

const keyed = (key) => entryOf('x', [6, Buffer.from(key)]);

test('a consumer without permits is slow while it acknowledges, and stuck once it has long stopped', async () => {
  const { topic, subscribe, summary, texts } = await newShop();
  const { consumer, received } = await subscribe(2);
  await world.publish(topic, 10);
  expect(await summary()).toBe('waiting no_permits');
  consumer.ack(received[0]);
  expect(await summary()).toBe('moving no_permits');
  skippedMs += 10_000;
  expect(await summary()).toBe('waiting no_permits');
  skippedMs += 170_000;
  expect(await summary()).toBe('stuck no_permits awaiting_acks');
  expect(await texts()).toMatch(
    /Nothing has been sent to it for at least 3 min.\n.*:1 has been with it for at least 3 min/,
  );
  consumer.grant(1);
  consumer.ack(received[1]);
  expect(await summary()).toBe('moving no_permits');
});

test.each([
  ['entries', () => 10, ({ consumer, received }, round) => consumer.ack(received[round])],
  [
    'a batch',
    () => [entryOf('x'.repeat(100), [11, 8]), entryOf('x')],
    ({ consumer, received }, round) => consumer.ack(received[0], maskWithout(round, round, 8)),
  ],
])('a consumer that works through %s, and is sent nothing meanwhile, is not stuck', async (_, some, ack) => {
  const { topic, subscribe, summary, explain } = await newShop();
  const slow = await subscribe(8);
  await world.publish(topic, some());
  for (let round = 0; round < 4; round++) {
    ack(slow, round);
    expect(await summary()).toBe('moving no_permits');
    skippedMs += 20_000;
    expect(await summary()).toBe('waiting no_permits');
  }
  expect(JSON.stringify((await explain()).subscriptions)).not.toMatch(/unload|expire-messages/);
  skippedMs += 20_000;
  expect(await summary()).toBe('stuck no_permits awaiting_acks');
});

test('a key is only waited for while its old consumer works towards it', async () => {
  const { topic, subscribe, summary } = await newShop();
  const { consumer, received } = await subscribe(9, { mode: 'key_shared' });
  await world.publish(topic, Array(5).fill(keyed('customer-4')));
  await subscribe(9, { mode: 'key_shared', consumerName: 'new' });
  await world.publish(topic, [keyed('customer-4')]);
  for (let round = 0; round < 3; round++) {
    consumer.ack(received[round]);
    await summary();
    skippedMs += 20_000;
    expect(await summary()).toBe('waiting key_held');
  }
  // It passes one over.
  consumer.ack(received[4]);
  skippedMs += 20_000;
  expect(await summary()).toMatch(/^stuck key_held/);
});

test.each([
  ['a', /^waiting busy_elsewhere no_permits/],
  ['another', /^stuck no_permits/],
])(
  'a consumer is silent in one partition, while %s acknowledges in the next',
  async (consumerName, wanted) => {
    const { topic, subscribe, summary } = await newShop(2);
    await subscribe(2, {}, `${topic}-partition-0`);
    const { consumer, received } = await subscribe(2, { consumerName }, `${topic}-partition-1`);
    for (const index of [0, 1]) await world.publish(`${topic}-partition-${index}`, 3);
    await summary();
    skippedMs += 40_000;
    expect(await summary()).toMatch(/^stuck/);
    consumer.ack(received[0]);
    expect(await summary()).toMatch(wanted);
  },
);

test('a remedy that deletes changes no other topic', async () => {
  const { topic, namespace, explain } = await newShop();
  const value = { timeSeconds: -1, sizeBytes: -1 };
  await world.root.setPolicy({ level: 'namespace', target: namespace, name: 'retention', value });
  for (const count of [2, 2]) await world.publish(topic, count).then(() => world.root.trimTopic({ topic }));
  const [{ remedies }] = (await explain()).storage;
  expect(remedies[0].command).toMatch(/^geminga admin topics set-retention .* --time=-1 --size \d+$/);
});

test('an owner that has frozen does not keep the others from being asked', async () => {
  const namespace = await world.newNamespace(2);
  const topic = `${namespace}/t`;
  await world.root.createTopic({ topic, partitions: 100 });
  const pieces = Array.from({ length: 100 }, (_, index) => parseTopicName(`${topic}-partition-${index}`));
  const { view, locator } = world.servers[0].broker;
  const frozenId = view.bundleOf(pieces[0]);
  const others = pieces.filter((piece) => view.bundleOf(piece) !== frozenId);
  await world.move(pieces[0]!.full, world.servers[1]);
  await world.move(others[0]!.full, world.servers[0]);
  await until(() => locator.find(pieces[0]) && locator.find(others[0])?.local);
  let thaw;
  const thawed = new Promise((resolve) => (thaw = resolve));
  const asked = new Set();
  const locate = locator.locate.bind(locator);
  locator.locate = async (piece) => {
    if (view.bundleOf(piece) === frozenId) await thawed;
    else asked.add(piece.full);
    return locate(piece);
  };
  const answer = world.as('root', world.servers[0]).explainTopic({ topic });
  try {
    await until(() => asked.size === others.length);
  } finally {
    delete locator.locate;
    thaw();
  }
  expect((await answer).unanswered).toEqual([]);
});

test('what a TTL removes is not taken for progress', async () => {
  const { topic, subscribe, summary, explain } = await newShop();
  await subscribe(1);
  await world.publish(topic, 2);
  await summary();
  skippedMs += 22_000;
  await world.publish(topic, 3);
  await world.root.setPolicy({ level: 'topic', target: topic, name: 'messageTtl', value: { seconds: 20 } });
  await until(async () => (await explain()).subscriptions[0].backlogEntries === 3);
  expect(await summary()).toMatch(/^(waiting|stuck) no_permits$/);
});

test('several causes are all given, and a consumer that others stand in for is none', async () => {
  const { topic, subscribe, summary } = await newShop();
  await world.root.setPolicy({
    level: 'topic',
    target: topic,
    name: 'maxUnackedMessagesPerConsumer',
    value: 2,
  });
  await subscribe(2);
  const deaf = await subscribe(9, { consumerName: 'deaf' });
  deaf.sink.writable = false;
  await world.publish(topic, 3);
  expect(await summary()).toBe('waiting consumer_unacked_limit no_permits connection_backed_up');
  await subscribe(9, { consumerName: 'fresh' });
  expect(await summary()).toBe('waiting awaiting_acks');
});

test('a read that is under way is movement, one that hangs or fails is named, and none delays the answer', async () => {
  const { topic, subscribe, summary, texts, becomes, explain } = await newShop();
  await world.root.createSubscription({ topic, subscription: 's' });
  await world.publish(topic, 2);
  const read = world.bookie.read.bind(world.bookie);
  let fail;
  const failure = new Promise((_, reject) => (fail = reject));
  // Only the dispatcher's read hangs.
  world.bookie.read = () => ((world.bookie.read = read), failure);
  await subscribe(9);
  await until(() => world.bookie.read === read);
  expect(await summary()).toBe('moving moving');
  skippedMs += 6000;
  world.bookie.read = () => failure;
  expect(await texts()).toMatch(/^Reading entry \d+:0 from the bookies has had no answer for \d+ s/);
  fail(new GemingaError('DataDamaged', 'a bad sector'));
  await becomes('stuck read_failing');
  expect(await texts()).toContain('a bad sector');
  expect((await explain()).storage).toMatchObject([{ kind: 'subscription' }]);
  delete world.bookie.read;
  await becomes('waiting awaiting_acks');
});

test('a held key is named only to those who may read messages, and no explanation is audited as a change', async () => {
  const { topic, subscribe, texts, grant, summary } = await newShop();
  await Promise.all([grant('reader', ['consume']), grant('writer', ['produce'])]);
  await subscribe(9, { mode: 'key_shared', consumerName: 'old' });
  await world.publish(topic, [keyed('customer-1'), keyed('customer-4')]);
  await subscribe(9, { mode: 'key_shared', consumerName: 'new' });
  await world.publish(topic, [keyed('customer-4')]);
  await summary();
  skippedMs += 240_000;
  expect(await summary()).toMatch(/^stuck key_held/);
  expect(await texts('reader')).toMatch(/"old" holds the key "customer-4" \(entry \d+:1\).* 4 min ago/);
  expect(await texts('writer')).toContain('"old" holds a key');
  expect(await texts('writer')).not.toContain('customer');
  // Giving it up would take the entry before it too.
  const { remedies } = (await world.root.explainTopic({ topic })).subscriptions[0].findings[0];
  expect(remedies.filter(({ discards }) => discards)).toEqual([]);
  expect(JSON.stringify(world.audited)).not.toMatch(/explain/i);
});

test('a Key_Shared consumer that takes nothing stops the others too, once enough waits for it', async () => {
  const { topic, subscribe, becomes, texts } = await newShop();
  await subscribe(9, { mode: 'key_shared' });
  await subscribe(0, { mode: 'key_shared', consumerName: 'hung' });
  await world.publish(topic, [...Array(50_000).fill(keyed('customer-4')), keyed('customer-1')]);
  await becomes('waiting no_permits read_ahead_full');
  expect(await texts()).toMatch(/^Consumer "hung" has no permits.* 50,000 entries wait for it/);
});

test('full bookies keep producers out', async () => {
  const { explain } = await newShop();
  const status = world.bookie.status();
  world.bookie.status = () => ({ ...status, writable: false });
  await until(async () => (await explain()).publishing[0]?.kind === 'bookies_full');
  delete world.bookie.status;
  await until(async () => (await explain()).publishing.length === 0);
});

test('so do too few of them', async () => {
  const { explain, namespace } = await newShop();
  const persistence = { ensemble: 3, writeQuorum: 3, ackQuorum: 2 };
  // The admin API refuses it while there is one bookie, as if the others had left since.
  const stored = await namespaceRecords.get(world.metadata, namespace);
  await world.metadata.transact(
    [],
    [namespaceRecords.put(namespace, { ...stored!.value, policies: { persistence } })],
  );
  await until(async () => (await explain()).publishing.length > 0);
  const [{ kind, text, remedies }] = (await explain()).publishing;
  expect([kind, text]).toEqual(['too_few_bookies', expect.stringContaining('2 bookies are needed')]);
  expect(remedies[1].command).toBe(
    `geminga admin topics set-persistence persistent://${namespace}/orders --ensemble 1 --write-quorum 1 --ack-quorum 1`,
  );
});

test('partitions at several owners are asked, and one that was never used stays so', async () => {
  const namespace = await world.newNamespace(16);
  const topic = `${namespace}/t`;
  await world.root.createTopic({ topic, partitions: 9 });
  for (let index = 0; index < 8; index++) await world.publish(`${topic}-partition-${index}`, 1);
  await world.move(`${topic}-partition-0`, world.servers[1]);
  const keys = await world.keys(`/topics/${namespace}/`);
  for (const server of world.servers) {
    const { storage, storedBytes } = await world.as('root', server).explainTopic({ topic });
    expect(storage).toMatchObject([{ kind: 'no_subscription', partitionCount: 8, bytes: storedBytes }]);
  }
  expect(await world.keys(`/topics/${namespace}/`)).toEqual(keys);
});

test('a restore holds what nothing else does, and before it is accepted nothing is served', async () => {
  const { topic, explain } = await newShop();
  await world.root.createSubscription({ topic, subscription: 's' });
  await world.publish(topic, 2);
  await world.root.trimTopic({ topic });
  const restoreIs = async (state) => {
    await world.metadata.transact([], [restoreRecords.put(RESTORE_ID, { state })]);
    await until(() => world.servers.every(({ broker }) => broker.view.restoreState === state));
  };
  await restoreIs('accepted');
  await world.root.clearBacklog({ topic });
  const { storage, storedBytes } = await explain();
  expect(storedBytes).toBeGreaterThan(0);
  expect(storage).toMatchObject([{ kind: 'restore', bytes: storedBytes }]);
  await world.root.finishRestore();
  await until(async () => (await explain()).storage.every(({ kind }) => kind === 'released'));
  await restoreIs('found');
  expect((await explain()).unanswered).toMatchObject([
    { kind: 'not_served', remedies: [{}, { command: 'geminga admin restore accept' }] },
  ]);
});
