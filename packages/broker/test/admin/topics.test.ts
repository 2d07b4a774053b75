import { refusal, startWorld } from './support.ts';

let world, admin, namespace, topic;
beforeAll(async () => ({ admin } = world = await startWorld()));
beforeEach(async () => {
  namespace = await world.newNamespace();
  topic = `persistent://${namespace}/t`;
});
afterAll(() => world.close());

const partition = (index) => `${topic}-partition-${index}`;
const backlogs = async () => {
  const { stats } = await admin.getTopicStats({ topic });
  return Object.fromEntries(stats.subscriptions.map(({ name, backlogEntries }) => [name, backlogEntries]));
};

describe('creating', () => {
  test.each([
    [0, 2],
    [2, 0],
    [2, 3],
  ])('with %i partitions loses to one with %i that gets in first', async (loser, winner) => {
    world.before(/^put \/topic/, () => admin.createTopic({ topic, partitions: winner }));
    await expect(admin.createTopic({ topic, partitions: loser })).rejects.toMatchObject(
      refusal('AlreadyExists'),
    );
    expect(await admin.getTopic({ topic })).toEqual({ topic, partitions: winner, deleting: false });
  });

  test('refuses names that cannot be used', async () => {
    await expect(admin.createTopic({ topic: partition(0) })).rejects.toThrow('only partitions end in');
    await expect(admin.createTopic({ topic, partitions: 10_001 })).rejects.toThrow('1 to 10000');
    await expect(admin.createTopic({ topic: topic + 'x'.repeat(255), partitions: 1 })).rejects.toThrow(
      'longer',
    );
  });
});

test('pages hold each topic and partition once, in the order of their bytes', async () => {
  await admin.createTopic({ topic, partitions: 11 });
  await world.publish(partition(3));
  for (const local of ['a', 't-z', '😀', '～']) await admin.createTopic({ topic: `${namespace}/${local}` });
  const partitions = [0, 1, 10, 2, 3, 4, 5, 6, 7, 8, 9].map((index) => `t-partition-${index}`);
  for (const pageSize of [1, 4, 15]) {
    const listed: string[] = [];
    let pageToken = '';
    do {
      const page = await admin.listTopics({ namespace, pageSize, pageToken });
      expect(page.topics.length).toBeLessThanOrEqual(pageSize);
      listed.push(...page.topics.map((name) => name.split('/').at(-1)));
      pageToken = page.nextPageToken;
    } while (pageToken);
    expect(listed).toEqual(['a', ...partitions, 't-z', '～', '😀']);
  }
  expect((await admin.listPartitionedTopics({ namespace })).topics).toMatchObject([
    { topic, partitions: 11 },
  ]);
  for (const { range, topics } of (await admin.listBundles({ namespace })).bundles) {
    expect((await admin.listTopics({ namespace, bundle: range })).topics).toHaveLength(topics);
  }
  await expect(admin.listTopics({ namespace, pageToken: '!' })).rejects.toThrow('not a page token');
});

test('pages interleave the partitions of topics that begin alike', async () => {
  const expected: string[] = [];
  for (const local of ['t', 't 1', 't-a', 't-partition-1x', 't-q', 't0', 'u']) {
    await admin.createTopic({ topic: `${namespace}/${local}`, partitions: 3 });
    expected.push(...[0, 1, 2].map((index) => `${local}-partition-${index}`));
  }
  for (const pageSize of [1, 2, 5]) {
    const listed: string[] = [];
    let pageToken = '';
    do {
      const page = await admin.listTopics({ namespace, pageSize, pageToken });
      listed.push(...page.topics.map((name) => name.split('/').at(-1)));
      pageToken = page.nextPageToken;
    } while (pageToken);
    expect(listed).toEqual(expected.sort());
  }
});

test('inspecting creates nothing', async () => {
  for (const method of [
    'getTopic',
    'getTopicStats',
    'getTopicInternals',
    'listSubscriptions',
    'unloadTopic',
  ]) {
    await expect(admin[method]({ topic })).rejects.toMatchObject(refusal('TopicNotFound', topic));
  }
  await admin.lookupTopic({ topic });
  await admin.createTopic({ topic, partitions: 8 });
  expect((await admin.lookupTopic({ topic })).locations).toHaveLength(8);
  expect((await admin.getTopicStats({ topic, perPartition: true })).perPartition).toHaveLength(8);
  expect((await admin.getTopicInternals({ topic: partition(1) })).ledgers).toEqual([]);
  expect(await world.keys(`/topics/${namespace}`)).toEqual([]);
});

test('the owner and another broker give the same stats and ledgers', async () => {
  const away = await world.awayFrom(topic);
  await away.createSubscription({ topic, subscription: 's' });
  const [{ ledgerId }] = await world.publish(topic, 3);
  const consumer = await world.openConsumer(topic, 's');
  const owner = await world.ownerOf(topic);

  const { stats } = await away.getTopicStats({ topic });
  expect(stats).toMatchObject({ broker: owner.broker.id, storedMessages: 3, published: { messages: 3 } });
  expect(stats.subscriptions).toMatchObject([
    { mode: 'shared', backlogEntries: 3, consumers: [{ name: 'c' }] },
  ]);
  const internals = await away.getTopicInternals({ topic });
  const fragments = [{ firstEntryId: 0, bookies: [{ id: 'only', address: 'local' }] }];
  expect(internals.ledgers).toMatchObject([
    { ledgerId, kind: 'data', state: 'open', entries: 3, ackQuorum: 1, fragments },
    { kind: 'state', fragments },
  ]);
  expect(await owner.admin.getTopicInternals({ role: '' }, { topic })).toEqual(internals);

  await consumer.close();
  await away.unloadTopic({ topic });
  expect((await away.getTopicInternals({ topic })).ledgers[0].state).toBe('closed');
});

test('calls go on working while their topic is moved back and forth', async () => {
  await world.publish(topic, 2);
  let isMoving = true;
  const asking = (async () => {
    while (isMoving) {
      expect((await admin.getTopicStats({ topic })).stats.storedMessages).toBe(2);
      // The owner answers from memory, so this loop could keep the move from ever running.
      await new Promise(setImmediate);
    }
  })();
  const moving = (async () => {
    for (let round = 0; round < 12; round++) await world.move(topic, world.servers[round % 2]);
  })().finally(() => (isMoving = false));
  await Promise.all([asking, moving]);
});

describe('subscriptions', () => {
  test('start where they are told to', async () => {
    const [, { ledgerId, entryId }] = await world.publish(topic, 3);
    const away = await world.awayFrom(topic);
    for (const position of ['earliest', 'latest', `${ledgerId}:${entryId}`]) {
      await away.createSubscription({ topic, subscription: position.replace(/.*:.*/, 'id'), position });
    }
    expect(await backlogs()).toEqual({ earliest: 3, latest: 0, id: 2 });
    await expect(away.createSubscription({ topic, subscription: 'id' })).rejects.toMatchObject(
      refusal('AlreadyExists'),
    );
    await expect(away.createSubscription({ topic, subscription: 'x', position: '?' })).rejects.toThrow(
      'LEDGER:ENTRY',
    );
  });

  test('reach the partitions that are added while they are being made', async () => {
    await admin.createTopic({ topic, partitions: 1 });
    world.before(/^put \/topics\//, () => admin.growTopic({ topic, partitions: 2 }));
    await admin.createSubscription({ topic, subscription: 's' });
    expect((await admin.listSubscriptions({ topic: partition(1) })).subscriptions).toEqual(['s']);
  });

  test('are deleted from all partitions or from none', async () => {
    await admin.createTopic({ topic, partitions: 6 });
    await admin.createSubscription({ topic, subscription: 's' });
    await world.openConsumer(partition(5), 's');
    await expect(admin.deleteSubscription({ topic, subscription: 's' })).rejects.toThrow(
      'connected consumers',
    );
    expect((await admin.listSubscriptions({ topic: partition(0) })).subscriptions).toEqual(['s']);
    await admin.deleteSubscription({ topic, subscription: 's', force: true });
    expect((await admin.listSubscriptions({ topic })).subscriptions).toEqual([]);
    await expect(admin.deleteSubscription({ topic, subscription: 's' })).rejects.toMatchObject(
      refusal('NotFound'),
    );
  });
});

describe('growing', () => {
  const COUNT_OF_4 = /^put \/topic-specs\/.*"partitions":4/;
  beforeEach(async () => {
    await admin.createTopic({ topic, partitions: 2 });
    await admin.createSubscription({ topic, subscription: 's' });
  });

  test('under load leaves each subscription with every message', async () => {
    await admin.createSubscription({ topic, subscription: 'other' });
    await world.openConsumer(partition(0), 'reader', false);
    let published = 0;
    let highest = 0;
    const load = (async () => {
      while (highest < 11) {
        // The newest partition, the moment that it is announced.
        highest = (await admin.getTopic({ topic })).partitions - 1;
        await Promise.all([world.publish(partition(highest)), world.publish(partition(published % 2))]);
        published += 2;
      }
    })();
    for (const partitions of [3, 5, 8, 12]) await admin.growTopic({ topic, partitions });
    await load;
    expect(await backlogs()).toMatchObject({ s: published, other: published });
    expect((await admin.listSubscriptions({ topic: partition(11) })).subscriptions).toEqual(['other', 's']);
  });

  test('subscribes the new partitions before it announces them, and is finished by a repeat', async () => {
    world.crashAt(COUNT_OF_4);
    await expect(admin.growTopic({ topic, partitions: 4 })).rejects.toThrow('crash');
    expect((await admin.getTopic({ topic })).partitions).toBe(2);
    expect((await admin.listSubscriptions({ topic: partition(3) })).subscriptions).toEqual(['s']);
    await admin.growTopic({ topic, partitions: 4 });
    expect((await admin.getTopic({ topic })).partitions).toBe(4);
  });

  test('passes on a subscription that is made while it runs', async () => {
    world.before(COUNT_OF_4, () => admin.createSubscription({ topic, subscription: 'late' }));
    await admin.growTopic({ topic, partitions: 4 });
    expect((await admin.listSubscriptions({ topic: partition(3) })).subscriptions).toEqual(['late', 's']);
  });

  test('is finished by a repeat also after the count has changed', async () => {
    world.before(COUNT_OF_4, async (commit) => {
      await admin.createSubscription({ topic, subscription: 'late' });
      await commit();
      throw new Error('the answer was lost');
    });
    await expect(admin.growTopic({ topic, partitions: 4 })).rejects.toThrow('was lost');
    await admin.growTopic({ topic, partitions: 4 });
    expect((await admin.listSubscriptions({ topic: partition(3) })).subscriptions).toEqual(['late', 's']);
  });

  test("gives new partitions a subscription's properties too", async () => {
    await admin.createSubscription({ topic, subscription: 'labelled', properties: { team: 'pay' } });
    await admin.growTopic({ topic, partitions: 3 });
    const { stats } = await admin.getTopicStats({ topic: `${topic}-partition-2` });
    expect(stats.subscriptions.find(({ name }) => name === 'labelled').properties).toEqual({ team: 'pay' });
  });

  test('is refused once the whole topic is terminated', async () => {
    await admin.terminateTopic({ topic: partition(0) });
    await admin.growTopic({ topic, partitions: 3 });
    await admin.terminateTopic({ topic });
    await expect(admin.growTopic({ topic, partitions: 4 })).rejects.toMatchObject(
      refusal('NotAllowed', 'terminated'),
    );
    expect(await world.keys(partition(3))).toEqual([]);
  });

  test('never shrinks, also when a larger growth overtakes it', async () => {
    await admin.growTopic({ topic, partitions: 2 });
    world.before(COUNT_OF_4, () => admin.growTopic({ topic, partitions: 5 }));
    await expect(admin.growTopic({ topic, partitions: 4 })).rejects.toThrow('cannot be reduced');
    expect((await admin.getTopic({ topic })).partitions).toBe(5);
  });

  test('leaves nothing behind when the topic is deleted meanwhile', async () => {
    world.before(/^put \/topics\/.*partition-2 /, () => admin.deleteTopic({ topic }));
    await expect(admin.growTopic({ topic, partitions: 3 })).rejects.toMatchObject(refusal('TopicNotFound'));
    expect(await world.keys(`${namespace}/t`)).toEqual([]);
  });
});

describe('deleting', () => {
  test('needs force while it has clients, and takes its ledgers and policies', async () => {
    const producer = await world.openProducer(topic);
    const { ledgerId } = await producer.send();
    const value = { ensemble: 1, writeQuorum: 1, ackQuorum: 1 };
    await admin.setPolicy({ level: 'topic', target: topic, name: 'persistence', value });
    const away = await world.awayFrom(topic);
    await expect(away.deleteTopic({ topic })).rejects.toMatchObject(refusal('NotAllowed', 'connected'));
    await away.deleteTopic({ topic, force: true });
    expect(await world.keys(`${namespace}/t`)).toEqual([]);
    expect(await world.keys(`/ledgers/${String(ledgerId).padStart(16, '0')}`)).toEqual([]);
    await expect(away.deleteTopic({ topic })).rejects.toMatchObject(refusal('TopicNotFound'));
  });

  test('takes all partitions or none, and spares topics with like names', async () => {
    await admin.createTopic({ topic, partitions: 6 });
    await admin.createTopic({ topic: `${topic}-partition-x` });
    await world.publish(partition(0));
    const producer = await world.openProducer(partition(5));
    await expect(admin.deleteTopic({ topic })).rejects.toThrow('connected');
    await expect(admin.deleteTopic({ topic: partition(0) })).rejects.toThrow('only with');
    expect((await admin.getTopicStats({ topic })).stats.storedMessages).toBe(1);
    await producer.close();

    world.crashAt(/^delete \/topic-specs\//);
    await expect(admin.deleteTopic({ topic })).rejects.toThrow('crash');
    await expect(world.publish(partition(0))).rejects.toThrow('is being deleted');
    await admin.deleteTopic({ topic });
    expect(await world.keys(`${namespace}/t`)).toEqual([`/topics/${namespace}/t-partition-x`]);
  });
});
