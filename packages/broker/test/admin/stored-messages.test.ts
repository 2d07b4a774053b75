import { GemingaError, maskWithout, parseTopicName } from '@geminga/protocol';
import { EntryDraft, loadCodec, sealChunks } from '@geminga/protocol/messages';
import { entryOf } from '../pulsar-client.ts';
import { refusal, startWorld, until } from './support.ts';

/** A search by time believes only a clock that is near the broker's. */
const START_MS = Date.now();

let world;
let topicCount = 0;
beforeAll(async () => {
  world = await startWorld();
});
afterAll(() => world.close());

const textOf = ({ ledgerId, entryId }) => `${ledgerId}:${entryId}`;
const pathOf = (topic) => `persistent/public/default/${topic}`;
const messageOf = (value, fields = {}): any => ({
  value: Buffer.from(value),
  nullValue: false,
  properties: {},
  eventTimeMs: 0,
  sequenceId: 7,
  ...fields,
});

function sealed([first, ...others]: any[], origin = {}): Buffer {
  const draft = new EntryDraft(first, 1000);
  for (const message of others) expect(draft.tryAdd(message, 1000)).toBe(true);
  return draft.seal({ producerName: 'shop', publishTimeMs: START_MS + 5000, codec: undefined, ...origin });
}

const batchOf = (...values) => sealed(values.map((value, index) => messageOf(value, { sequenceId: index })));
const publishedAt = (afterMs, value) => sealed([messageOf(value)], { publishTimeMs: START_MS + afterMs });

/** A topic with the subscription `s` and these messages, and the doors of the broker that does not own it. */
async function topicWith(messages, partitions = 0) {
  const topic = `t${topicCount++}`;
  await world.admin.createTopic({ topic, partitions });
  await world.admin.createSubscription({ topic, subscription: 's' });
  const pieces = partitions > 0 ? [0, 1].map((index) => `${topic}-partition-${index}`) : [topic];
  const [ids] = await Promise.all(pieces.map((piece) => world.publish(piece, messages)));
  const { grpc, rest } = await world.doorsAwayFrom(pieces[0]);
  const on = { topic, subscription: 's' };
  return {
    topic,
    on,
    ids,
    grpc,
    rest: (method, path, ...more) => rest(method, `${pathOf(topic)}/${path}`, ...more),
    backlogs: async () =>
      (await grpc.getTopicStats(on)).stats.subscriptions.map((each) => each.backlogEntries),
    next: async () => (await grpc.peekEntry(on)).entry?.messages.map(({ value }) => String(value)).join(),
  };
}

describe('looking at messages', () => {
  test('a peek opens a compressed batch, leaves out what is acknowledged, and changes nothing', async () => {
    const fields = { key: 'k', properties: { colour: 'red' }, eventTimeMs: 12 };
    const messages = [0, 1, 2].map((index) =>
      messageOf(`${index}`.repeat(200), { ...fields, sequenceId: index }),
    );
    const { topic, on, ids, grpc, backlogs } = await topicWith([
      sealed(messages, { codec: await loadCodec('zlib') }),
      'b',
    ]);
    const consumer = await world.openConsumer(topic, 's');
    consumer.ack(ids[0], maskWithout(1, 1, 3));
    await consumer.close();

    const { entry } = await grpc.peekEntry(on);
    expect(entry.messages).toEqual(
      [0, 2].map((index) => ({
        position: { ...ids[0], batchIndex: index, batchSize: 3 },
        value: Buffer.from(`${index}`.repeat(200)),
        ...fields,
        producerName: 'shop',
        sequenceId: String(index),
        publishTimeMs: START_MS + 5000,
      })),
    );
    expect((await grpc.peekEntry({ ...on, ordinal: 2, packed: true })).entry.packed).toEqual(entryOf('b'));
    expect(await grpc.peekEntry({ ...on, ordinal: 3 })).toEqual({});
    expect(await backlogs()).toEqual([2]);
  });

  test('REST gives the payload decompressed, and the metadata in headers that any key and property fit', async () => {
    const fields = {
      key: 'zwölf\n',
      properties: { Größe: '€\r\n', size: 'L' },
      orderingKey: Buffer.from('o'),
      eventTimeMs: 1,
    };
    const single = sealed([messageOf('a'.repeat(500), fields)], { codec: await loadCodec('zlib') });
    const { ids, rest } = await topicWith([single, batchOf('b', 'c')]);

    const { headers, body } = await rest('GET', 'subscription/s/position/1');
    expect(String(body)).toBe('a'.repeat(500));
    expect(JSON.parse(headers['x-pulsar-property'])).toEqual(fields.properties);
    expect(headers).toMatchObject({
      'x-pulsar-message-id': textOf(ids[0]),
      'x-pulsar-publish-time': new Date(START_MS + 5000).toISOString(),
      'x-pulsar-event-time': '1970-01-01T00:00:00.001Z',
      'x-pulsar-producer-name': 'shop',
      'x-pulsar-sequence-id': '7',
      'x-pulsar-partition-key': Buffer.from(fields.key).toString('base64'),
      'x-pulsar-partition-key-b64-encoded': 'true',
      'x-pulsar-base64-ordering-key': 'bw==',
    });
    expect(headers['x-pulsar-property-size']).toBeUndefined();
    const older = await rest('GET', 'subscription/s/position/1', undefined, {
      'user-agent': 'Pulsar-Java-v2.11.4',
    });
    expect(older.headers['x-pulsar-property-size']).toBe('L');
    const batch = await rest('GET', `ledger/${ids[1].ledgerId}/entry/${ids[1].entryId}`);
    expect(batch.headers['x-pulsar-num-batch-message']).toBe('2');
    expect(String(batch.body).at(-1)).toBe('c');
    expect((await rest('GET', 'subscription/s/position/3')).status).toBe(404);
    expect((await rest('GET', `ledger/${ids[1].ledgerId}/entry/99`)).status).toBe(404);
  });

  test('what cannot be opened is shown as it is stored, with the reason', async () => {
    const origin = { producerName: 'p', publishTimeMs: 1, codec: undefined };
    const [chunk] = sealChunks(messageOf('c'.repeat(1000)), origin, 700);
    const encrypted = entryOf('secret', [13, Buffer.from([10, 1, 107, 18, 0])]);
    const { on, grpc, rest } = await topicWith([chunk, encrypted]);
    expect((await grpc.peekEntry(on)).entry).toMatchObject({
      packed: chunk,
      unreadable: 'it is chunk 1 of 2',
    });
    expect((await grpc.peekEntry({ ...on, ordinal: 2 })).entry.unreadable).toContain('encrypted');
    expect((await rest('GET', 'subscription/s/position/1')).headers['x-pulsar-num-chunks-from-msg']).toBe(
      '2',
    );
    expect(await rest('GET', 'subscription/s/position/2')).toMatchObject({
      headers: { 'x-pulsar-is-encrypted': 'true', 'x-pulsar-base64-encryption-keys': 'CgFrEgA=' },
      body: Buffer.from('secret'),
    });
  });

  test('entries are found by their place, by their time, and as the last', async () => {
    const { topic, ids, grpc, rest } = await topicWith([
      publishedAt(1000, 'a'),
      publishedAt(2000, 'b'),
      batchOf('c', 'd'),
    ]);
    expect((await grpc.examineEntry({ topic })).entry.position).toEqual(ids[2]);
    expect((await grpc.getEntry({ topic, position: textOf(ids[1]) })).entry.position).toEqual(ids[1]);
    expect(
      String((await rest('GET', 'examinemessage?initialPosition=earliest&messagePosition=2')).body),
    ).toBe('b');
    expect((await rest('GET', 'examinemessage?messagePosition=4')).status).toBe(412);
    expect((await rest('GET', `messageid/${START_MS + 1001}`)).body).toEqual({
      ...ids[1],
      partitionIndex: -1,
    });
    expect((await rest('GET', `messageid/${START_MS + 5001}`)).status).toBe(404);
    expect((await rest('GET', 'lastMessageId')).body).toEqual({
      ...ids[2],
      partitionIndex: -1,
      batchIndex: 1,
      batchSize: 2,
    });
  });

  test('a partition that was never used is empty, and looking does not store it', async () => {
    const { topic, grpc } = await topicWith([]);
    await grpc.createTopic({ topic: `${topic}-unused`, partitions: 2 });
    const partition = `${topic}-unused-partition-1`;
    const { rest } = await world.doorsAwayFrom(partition);
    expect((await rest('GET', `${pathOf(partition)}/lastMessageId`)).body).toEqual({
      ledgerId: -1,
      entryId: -1,
      partitionIndex: 1,
    });
    expect(await grpc.examineEntry({ topic: partition })).toEqual({});
    expect(await grpc.getBacklogSize({ topic: partition })).toEqual({ bytes: 0 });
    expect(await world.keys(partition)).toEqual([]);
  });
});

describe('moving a cursor', () => {
  test('skipping and clearing outlast a reload', async () => {
    const { on, grpc, rest, next, backlogs } = await topicWith(['a', batchOf('b', 'c'), 'd', 'e', 'f']);
    expect(await grpc.skipMessages({ ...on, entries: 2 })).toEqual({ entries: 2 });
    expect((await rest('POST', 'subscription/s/skip/1')).status).toBe(204);
    await grpc.unloadTopic(on);
    expect(await next()).toBe('e');
    expect((await rest('POST', 'subscription/s/skip_all')).status).toBe(204);
    expect(await backlogs()).toEqual([0]);
  });

  test('a skip that a move interrupts is not done twice', async () => {
    const { topic, on, grpc, next } = await topicWith(['a', 'b', 'c', 'd']);
    const name = parseTopicName(topic);
    const loaded = await (await world.ownerOf(topic)).broker.locator.find(name).local.topics.get(name, false);
    const controlOf = loaded.subscription.bind(loaded);
    loaded.subscription = (subscription) => ({
      async skip(count) {
        loaded.subscription = controlOf;
        await controlOf(subscription).skip(count);
        throw new GemingaError('Fenced', 'another owner took over');
      },
    });
    await expect(grpc.skipMessages({ ...on, entries: 1 })).rejects.toMatchObject(
      refusal('Timeout', 'may have been done'),
    );
    expect(await next()).toBe('b');
  });

  test('expiry by age reaches every partition, of one subscription or of all', async () => {
    const { topic, on, grpc, rest, backlogs } = await topicWith(3, 2);
    await grpc.createSubscription({ topic, subscription: 't', position: 'earliest' });
    expect(await grpc.expireMessages({ topic, ageSeconds: 3600 })).toEqual({ entries: 0 });
    expect(await grpc.expireMessages({ ...on, ageSeconds: 0 })).toEqual({ entries: 6 });
    expect(await backlogs()).toEqual([0, 6]);
    expect((await rest('POST', 'all_subscription/expireMessages/0')).status).toBe(204);
    expect(await backlogs()).toEqual([0, 0]);
  });

  test('expiry by id takes no message after the one that is named', async () => {
    const { on, ids, grpc, rest, next } = await topicWith(['a', 'b', batchOf('c', 'd'), 'e']);
    const expire = async (id) => {
      expect((await rest('POST', 'subscription/s/expireMessages', { batchIndex: -1, ...id })).status).toBe(
        204,
      );
      return next();
    };
    expect(await expire({ ...ids[0], excluded: true })).toBe('a');
    expect(await expire(ids[0])).toBe('b');
    expect(await expire({ ...ids[2], batchIndex: 0 })).toBe('c,d');
    expect(await expire({ ...ids[2], batchIndex: 1 })).toBe('e');
    await expect(grpc.expireMessages({ ...on, position: '999999:0' })).rejects.toThrow('beyond the end');
    expect(await next()).toBe('e');
  });

  test('a reset goes to an id, into a batch, past either, or to a time', async () => {
    const { on, ids, grpc, rest, next } = await topicWith([
      publishedAt(1000, 'a'),
      batchOf('b', 'c', 'd'),
      publishedAt(9000, 'e'),
    ]);
    const reset = async (path, id?) => {
      expect(await rest('POST', `subscription/s/resetcursor${path}`, id)).toMatchObject({ status: 204 });
      return next();
    };
    expect(await reset('', ids[2])).toBe('e');
    expect(await reset('', { ...ids[0], excluded: true, batchIndex: -1, properties: null })).toBe('b,c,d');
    expect(await reset('', { ...ids[1], batchIndex: 1 })).toBe('c,d');
    expect(await reset('', { ...ids[1], batchIndex: 1, excluded: true })).toBe('d');
    expect(await reset('', { ...ids[1], batchIndex: 2, excluded: true })).toBe('e');
    expect(await reset('', { ...ids[2], excluded: true })).toBeUndefined();
    expect(await reset(`/${START_MS + 1001}`)).toBe('b,c,d');
    expect(await reset('', { ledgerId: -1, entryId: -1 })).toBe('a');
    expect(await reset('', { ledgerId: 2 ** 63, entryId: 2 ** 63 })).toBeUndefined();
    await expect(grpc.resetCursor({ ...on, position: textOf(ids[1]), batchIndex: 3 })).rejects.toThrow(
      'whose last is 2',
    );
  });

  test('a reset by time moves every partition', async () => {
    const { on, grpc, backlogs } = await topicWith([publishedAt(1000, 'a'), publishedAt(2000, 'b')], 2);
    await grpc.resetCursor({ ...on, timeMs: START_MS + 1500 });
    expect(await backlogs()).toEqual([2]);
  });

  test('a subscription starts within a batch, and has properties that can be replaced', async () => {
    const { topic, ids, grpc, rest } = await topicWith([batchOf('a', 'b')]);
    await rest('PUT', 'subscription/p?replicated=false', {
      ...ids[0],
      batchIndex: 1,
      properties: { team: 'x' },
    });
    expect((await grpc.peekEntry({ topic, subscription: 'p' })).entry.messages).toHaveLength(1);
    expect((await rest('GET', 'subscription/p/properties')).body).toEqual({ team: 'x' });
    expect((await rest('PUT', 'subscription/p/properties', { owner: 'y' })).status).toBe(204);
    await grpc.unloadTopic({ topic });
    expect((await rest('GET', 'stats')).body.subscriptions.p.subscriptionProperties).toEqual({ owner: 'y' });
  });

  test("a namespace's backlogs are cleared, and its subscriptions deleted, by name and by bundle", async () => {
    const namespace = await world.newNamespace(2);
    const topic = `${namespace}/wide`;
    const { grpc, rest } = world.doorsOf(world.servers[1]);
    await grpc.createTopic({ topic, partitions: 8 });
    for (const subscription of ['a', 'b']) await grpc.createSubscription({ topic, subscription });
    for (let index = 0; index < 8; index++) await world.publish(`${topic}-partition-${index}`);
    await world.publish(`${namespace}/without`);
    const [{ range: bundle }] = (await grpc.listBundles({ namespace })).bundles;
    const inBundle = (await grpc.listTopics({ namespace, bundle })).topics.filter((name) =>
      name.includes('wide'),
    ).length;
    const after = async (path) => {
      const { status } = await rest('POST', `namespaces/${namespace}/${path}`);
      const { subscriptions } = (await grpc.getTopicStats({ topic })).stats;
      return [status, ...subscriptions.map(({ backlogEntries }) => backlogEntries)];
    };
    expect(await after(`${bundle}/clearBacklog/a`)).toEqual([204, 8 - inBundle, 8]);
    expect(await after('clearBacklog/a')).toEqual([204, 0, 8]);

    const consumer = await world.openConsumer(`${topic}-partition-7`, 'b');
    expect(await after('unsubscribe/b')).toEqual([412, 0, 8]);
    await consumer.close();
    expect(await after(`${bundle}/unsubscribe/b`)).toEqual([204, 0, 8 - inBundle]);
    expect(await grpc.clearNamespaceBacklog({ namespace })).toEqual({ entries: 8 - inBundle });
    expect(await after('unsubscribe/b')).toEqual([204, 0]);
  });

  test('clearing a namespace passes over a topic without the subscription, whoever owns it', async () => {
    const namespace = await world.newNamespace();
    await world.admin.createSubscription({ topic: `${namespace}/with`, subscription: 's' });
    await world.publish(`${namespace}/without`);
    for (const server of world.servers) {
      await world.publish(`${namespace}/with`);
      const { grpc } = world.doorsOf(server);
      expect(await grpc.clearNamespaceBacklog({ namespace, subscription: 's' })).toEqual({ entries: 1 });
    }
  });
});

describe('statistics and storage', () => {
  test('statistics show clients, backlog sizes and ages, and cursors', async () => {
    const { topic, ids, grpc, rest } = await topicWith(
      [1000, 2000, 3000, 4000].map((timeMs) => publishedAt(timeMs, 'x')),
    );
    const consumer = await world.openConsumer(topic, 's');
    consumer.grant(10);
    await until(() => consumer.stats().consumer.unackedEntries === 4);
    for (const index of [0, 2]) consumer.ack(ids[index]);
    const producer = await world.openProducer(topic);

    const { body } = await rest('GET', 'stats?getEarliestTimeInBacklog=true');
    expect(body).toMatchObject({
      msgInCounter: 4,
      backlogSize: body.storageSize / 2,
      earliestMsgPublishTimeInBacklogs: START_MS + 2000,
      deduplicationStatus: 'Disabled',
      publishers: [{ accessMode: 'Shared', connectedSince: expect.stringMatching(/Z$/) }],
      subscriptions: {
        s: {
          type: 'Shared',
          msgBacklog: 2,
          unackedMessages: 2,
          nonContiguousDeletedMessagesRanges: 1,
          consumers: [{ consumerName: 'c', availablePermits: 6, msgOutCounter: 4 }],
        },
      },
    });
    expect((await rest('PUT', 'backlogSize', ids[3])).body).toBe(body.storageSize / 4);
    expect((await rest('GET', 'internalStats')).body).toMatchObject({
      entriesAddedCounter: 4,
      cursors: { s: { markDeletePosition: textOf(ids[0]), active: true } },
      compactedLedger: { ledgerId: -1 },
    });
    expect((await rest('GET', 'internal-info')).body).toMatchObject({
      ledgers: [{ ledgerId: ids[0].ledgerId, entries: 4 }],
      cursors: { s: { markDelete: ids[0] } },
    });
    await Promise.all([consumer.close(), producer.close()]);
    expect((await grpc.getTopicStats({ topic })).stats.subscriptions[0].backlogSinceMs).toBeUndefined();
  });

  test('each ledger says what holds it, a trim respects that, and a truncation does not', async () => {
    const { topic, on, grpc, rest } = await topicWith(2);
    const holds = async () =>
      (await grpc.getTopicInternals(on)).ledgers
        .filter(({ kind, entries }) => kind === 'data' && entries)
        .map(({ heldBy }) => heldBy);
    await grpc.trimTopic(on);
    expect(await holds()).toEqual([[{ kind: 'subscription', subscription: 's' }]]);
    await grpc.setPolicy({
      level: 'topic',
      target: topic,
      name: 'retention',
      value: { timeSeconds: -1, sizeBytes: -1 },
    });
    await grpc.clearBacklog(on);
    expect((await rest('POST', 'trim')).status).toBe(204);
    expect(await holds()).toEqual([[{ kind: 'retention' }]]);

    await world.publish(topic);
    expect((await rest('DELETE', 'truncate')).status).toBe(204);
    expect(await holds()).toEqual([]);
    expect((await rest('GET', 'internalStats')).body).toMatchObject({ entriesAddedCounter: 3, totalSize: 0 });
  });

  test('a termination names the last entries, and covers partitions that were never used', async () => {
    const { topic, ids, grpc, rest } = await topicWith(2);
    expect((await rest('POST', 'terminate/partitions')).status).toBe(405);
    expect(await rest('POST', 'terminate')).toMatchObject({
      status: 200,
      body: { ...ids[1], partitionIndex: -1 },
    });
    expect((await rest('GET', 'internalStats')).body.state).toBe('Terminated');

    const wide = `${topic}-wide`;
    await grpc.createTopic({ topic: wide, partitions: 2 });
    const [last] = await world.publish(`${wide}-partition-0`);
    expect(
      (await world.doorsOf(world.servers[0]).rest('POST', `${pathOf(wide)}/terminate/partitions`)).body,
    ).toEqual({
      0: { ...last, partitionIndex: 0 },
      1: { ledgerId: -1, entryId: -1, partitionIndex: 1 },
    });
    await grpc.unloadTopic({ topic: wide });
    await expect(world.publish(`${wide}-partition-1`)).rejects.toMatchObject({ code: 'TopicTerminated' });
    expect((await grpc.getTopicStats({ topic: wide })).stats.terminated).toBe(true);
  });

  test('a compaction is started on every partition, and followed to its end', async () => {
    const { topic, grpc, rest } = await topicWith(
      ['1', '2', '3'].map((value) => sealed([messageOf(value, { key: 'k' })])),
      2,
    );
    const status = async () => (await rest('GET', 'compaction')).body;
    expect(await status()).toEqual({ status: 'NOT_RUN', lastError: '' });
    expect((await rest('PUT', 'compaction')).status).toBe(204);
    await until(async () => (await status()).status !== 'RUNNING');
    expect((await grpc.getTopicStats({ topic })).stats.compaction).toMatchObject({
      state: 'succeeded',
      entries: 2,
    });
    const { partitions } = (await rest('GET', 'partitioned-internalStats')).body;
    expect(Object.values(partitions)).toMatchObject(Array(2).fill({ compactedLedger: { entries: 1 } }));
    expect(Object.keys((await rest('GET', 'internal-info')).body.partitions)).toEqual(
      Object.keys(partitions),
    );
  });
});

describe('refusals', () => {
  let doors;
  beforeAll(async () => {
    doors = world.doorsOf(world.servers[1]);
    await doors.grpc.createTopic({ topic: 'wide', partitions: 2 });
    await doors.grpc.createTopic({ topic: 'non-persistent://public/default/fleeting' });
    for (const topic of ['plain', 'wide']) await doors.grpc.createSubscription({ topic, subscription: 's' });
  });
  const id = { ledgerId: 1, entryId: 1 };

  test.each([
    [405, 'GET', 'wide/subscription/s/position/1', undefined, 'name one of its partitions'],
    [405, 'GET', 'wide/lastMessageId', undefined, 'name one of its partitions'],
    [405, 'POST', 'wide/subscription/s/skip/1', undefined, 'name one of its partitions'],
    [405, 'POST', 'wide/subscription/s/resetcursor', id, 'name one of its partitions'],
    [405, 'POST', 'wide/subscription/s/expireMessages', id, 'name one of its partitions'],
    [405, 'POST', 'wide/terminate', undefined, 'with /partitions'],
    [404, 'GET', 'plain/subscription/none/position/1', undefined, 'no subscription "none"'],
    [404, 'POST', 'wide/subscription/none/skip_all', undefined, 'no subscription "none"'],
    [404, 'POST', 'plain/subscription/none/resetcursor/0', undefined, 'no subscription "none"'],
    [404, 'GET', 'plain/subscription/none/properties', undefined, 'no subscription "none"'],
    [404, 'POST', 'absent/terminate', undefined, 'does not exist'],
    [404, 'PUT', 'absent/compaction', undefined, 'does not exist'],
    [404, 'GET', 'absent/examinemessage', undefined, 'does not exist'],
    [400, 'POST', 'plain/subscription/s/skip/many', undefined, 'whole number'],
    [400, 'POST', 'plain/subscription/s/resetcursor', undefined, 'must be a message id'],
    [400, 'POST', 'plain/subscription/s/resetcursor', { ...id, excluded: 'yes' }, 'true or false'],
    [400, 'PUT', 'plain/subscription/s/properties', { size: 1 }, 'object of strings'],
    [412, 'POST', 'plain/subscription/s/skip/-1', undefined, 'from 1'],
    [412, 'POST', 'plain/subscription/s/expireMessages/-1', undefined, 'from 0'],
    [412, 'GET', 'plain/examinemessage?initialPosition=middle', undefined, 'earliest or latest'],
  ])('%d answers %s %s with %j', async (status, method, path, body, reason) => {
    expect(await doors.rest(method, pathOf(path), body)).toMatchObject({
      status,
      body: { reason: expect.stringContaining(reason) },
    });
  });

  test('a request names one target', async () => {
    const on = { topic: 'plain', subscription: 's' };
    await expect(doors.grpc.resetCursor(on)).rejects.toThrow('either a time or a position');
    await expect(doors.grpc.expireMessages({ ...on, ageSeconds: 0, position: '1:1' })).rejects.toThrow(
      'either',
    );
    await expect(doors.grpc.resetCursor({ ...on, timeMs: 0, excluded: true })).rejects.toThrow(
      'LEDGER:ENTRY',
    );
    await expect(doors.grpc.unsubscribeNamespace({ namespace: 'public/default' })).rejects.toThrow(
      'is empty',
    );
  });

  test('a non-persistent topic is listed, looked up and measured, but has no stored messages', async () => {
    const path = 'non-persistent/public/default';
    expect((await doors.rest('GET', path)).body).toEqual(['non-persistent://public/default/fleeting']);
    expect(
      (await doors.rest('GET', 'namespaces/public/default/topics?mode=NON_PERSISTENT')).body,
    ).toHaveLength(1);
    expect((await doors.rest('GET', `/lookup/v2/topic/${path}/fleeting`)).body.brokerUrl).toMatch(/^pulsar:/);
    expect((await doors.rest('GET', `${path}/fleeting/stats`)).body).toMatchObject({ storageSize: 0 });
    expect((await doors.rest('POST', `${path}/fleeting/terminate`)).status).toBe(405);
    expect((await doors.rest('PUT', `${path}/fleeting/subscription/s`)).status).toBe(400);
  });
});
