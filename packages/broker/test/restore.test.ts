import { setTimeout as sleep } from 'node:timers/promises';
import { reportRestore } from '@geminga/bookie';
import { findMismatch, ledgerRecords } from '@geminga/ledger';
import { ANONYMOUS, splitEntry } from '@geminga/protocol';
import { adminOf } from './admin/support.ts';
import { eventually, FORMATS, refusal, startLakeWorld, texts, together } from './offload/support.ts';

const scenario = together();
const topic = 'public/default/t';

/** One broker, whose metadata can be put back while its bookie and its tables stay as they are. */
async function withWorld(use: (world) => Promise<unknown>) {
  const lake = await startLakeWorld(1, {}, { housekeepingIntervalMs: 20 });
  const { metadata, bookie } = lake;
  const admin = new Proxy({}, { get: (_, name) => adminOf(lake.servers[0])[name] }) as any;
  const stop = () => Promise.all(lake.servers.splice(0).map((server) => server.close()));
  const backUp = async () => (await metadata.list('/')).items.filter(({ leaseId }) => leaseId === undefined);

  async function putBack(backup) {
    await stop();
    for (const { key } of await backUp()) await metadata.transact([], [{ kind: 'delete', key }]);
    for (const { key, value } of backup) await metadata.transact([], [{ kind: 'put', key, value }]);
  }

  /** As a consumer that comes back does: by name, and at the latest message if there is no such subscription. */
  async function take(count, { from = topic, subscription = 's', acks = false, start = 'latest' } = {}) {
    const entries: any[] = [];
    const sink = {
      writable: true,
      deliver: (entry) => entries.push({ ...entry, entry: Buffer.from(entry.entry) }),
      activeChanged() {},
      closed() {},
    };
    const request = { subscription, consumerName: 'c', mode: 'exclusive', durable: true, start };
    const consumer = await lake.servers[0]!.broker.openConsumer(ANONYMOUS, from, request as any, sink);
    consumer.grant(count || 1);
    await eventually(() => expect(entries.length).toBeGreaterThanOrEqual(count));
    if (acks) for (const entry of entries) consumer.ack(entry);
    await consumer.close();
    return entries.map(({ entry }) => splitEntry(entry).payload.toString());
  }

  const world = {
    ...lake,
    admin,
    backUp,
    putBack,
    take,
    held: async () => (await bookie.census())[0],
    deleted: async () => (await bookie.census())[1],
    set: (name, value) => admin.setPolicy({ level: 'namespace', target: 'public/default', name, value }),
    deletionsDone: () => eventually(async () => expect(await lake.keys('/tombstone')).toEqual([])),
    tableHas: (rows) =>
      eventually(async () => {
        const { table, state } = await admin.getOffloadStatus({ topic });
        expect([state, (await lake.rowsIn(table)).sort()]).toEqual(['caught_up', rows]);
        return table;
      }),
    async restore(backup) {
      await putBack(backup);
      await reportRestore(metadata, 'a test says so');
      await lake.addBroker();
    },
  };
  await use(world).finally(() => lake.close());
}

scenario('no topic is served until the restore is accepted, and then no id is used again', () =>
  withWorld(async ({ admin, publish, backUp, restore, take }) => {
    expect(await admin.getRestore()).toMatchObject({ state: 'none' });
    await expect(admin.acceptRestore()).rejects.toMatchObject(refusal('NotAllowed', 'no restore'));
    await publish(topic, ['a']);
    const backup = await backUp();
    await admin.unloadTopic({ topic });
    const [lost] = await publish(topic, ['b']);

    await restore(backup);
    await expect(publish(topic, ['x'])).rejects.toMatchObject(refusal('Unavailable', 'restore accept'));
    await expect(admin.checkHealth()).rejects.toMatchObject(refusal('Unavailable', 'restore accept'));
    await expect(admin.finishRestore()).rejects.toMatchObject(refusal('NotAllowed', 'restore accept'));
    await expect(admin.deleteUnknownLedgers({ all: true })).rejects.toMatchObject(refusal('NotAllowed'));
    expect(await admin.uploadSchema({ topic, type: 'string', definition: '' })).toEqual({ version: 0 });
    await admin.acceptRestore();
    await admin.acceptRestore();
    const [next] = await publish(topic, ['c']);
    await admin.checkHealth();
    expect(next.ledgerId).toBeGreaterThan(lost.ledgerId + 1e6);
    expect(await take(2)).toEqual(['a', 'c']);
  }),
);

scenario('a ledger that was open in the backup has all that it got since', () =>
  withWorld(async ({ admin, publish, backUp, restore, take }) => {
    await publish(topic, ['a']);
    const backup = await backUp();
    await publish(topic, ['b']);
    await restore(backup);
    await admin.acceptRestore();
    expect(await take(2)).toEqual(['a', 'b']);
    expect(await admin.getRestore()).toMatchObject({ state: 'accepted', losses: [], unknownLedgers: [] });
  }),
);

scenario('acknowledgements that are ahead of the log do not cover new messages', () =>
  withWorld(async ({ admin, publish, backUp, restore, take, set }) => {
    await set('retention', { timeSeconds: -1, sizeBytes: -1 });
    await take(0);
    await publish(topic, ['a']);
    const backup = await backUp();
    await admin.trimTopic({ topic });
    await publish(topic, ['b', 'c']);
    await take(3, { acks: true });

    await restore(backup);
    await admin.acceptRestore();
    await publish(topic, ['d', 'e', 'f']);
    expect(await take(3)).toEqual(['d', 'e', 'f']);
  }),
);

scenario('a topic says what has been deleted since, and a lost subscription skips nothing', () =>
  withWorld(async ({ admin, publish, backUp, restore, take, deletionsDone, keys }) => {
    await take(0);
    await publish(topic, ['a', 'b']);
    await admin.trimTopic({ topic });
    await publish(topic, ['c']);
    const backup = await backUp();
    await admin.unloadTopic({ topic });
    await take(2, { acks: true });
    await admin.trimTopic({ topic });
    await deletionsDone();

    await restore(backup);
    const losses = [{ topic: `persistent://${topic}`, ledgers: 1, entries: 2, subscriptions: true }];
    expect(await admin.getRestore()).toMatchObject({ state: 'found', losses });
    await admin.acceptRestore();
    expect(await admin.getRestore()).toMatchObject({ state: 'accepted', losses });
    expect(await take(1)).toEqual(['c']);
    await admin.finishRestore();
    expect(await keys('/restore')).toEqual(['/restore/state']);
  }),
);

scenario('old policies and old tombstones remove nothing until the restore is finished', () =>
  withWorld(async ({ admin, publish, backUp, restore, take, set, held, deleted, metadata }) => {
    await take(0);
    const [{ ledgerId }] = await publish(topic, ['a']);
    await admin.trimTopic({ topic });
    await admin.createTopic({ topic: `${topic}-idle` });
    const backup = await backUp();
    const key = `/tombstones/${String(ledgerId).padStart(16, '0')}`;
    await restore([...backup, { key, value: Buffer.from('{"format":1}') }]);
    await set('messageTtl', { seconds: 1 });
    await set('backlogQuota', { limitBytes: 1, action: 'consumer_backlog_eviction' });
    await set('inactiveTopics', { delete: true, afterSeconds: 1, when: 'no_subscriptions' });
    await set('subscriptionExpiration', { seconds: 1 });
    const before = [await held(), await deleted()];

    await admin.acceptRestore();
    expect(await metadata.get(key)).toBeUndefined();
    await expect(admin.truncateTopic({ topic })).rejects.toMatchObject(
      refusal('NotAllowed', 'restore finish'),
    );
    await sleep(1300);
    expect([await held(), await deleted()]).toEqual(before);
    await admin.getTopic({ topic: `${topic}-idle` });
    expect(await take(1)).toEqual(['a']);

    await admin.finishRestore();
    await eventually(async () => expect((await held()).flat()).not.toContain(ledgerId));
    await eventually(() => expect(admin.getTopic({ topic: `${topic}-idle` })).rejects.toBeDefined());
  }),
);

scenario('ledgers made since are kept and listed, and can be given to a topic or deleted', () =>
  withWorld(async ({ admin, publish, backUp, restore, take, bookie, deletionsDone }) => {
    const backup = await backUp();
    const [{ ledgerId }] = await publish(topic, ['a', 'b']);
    await take(0, { start: 'earliest' });
    await restore(backup);
    await admin.acceptRestore();
    const { unknownLedgers } = await admin.getRestore();
    expect(unknownLedgers).toMatchObject([{ ledgerId, entries: 2, messages: 2 }, { messages: 0 }]);
    const state = unknownLedgers[1].ledgerId;
    const adopt = (name, ...ledgerIds) => admin.adoptLedgers({ topic: name, ledgerIds });

    await expect(adopt(topic, state)).rejects.toMatchObject(refusal('InvalidArgument', 'no messages'));
    const [newer] = await publish(topic, ['c']);
    await expect(adopt(topic, ledgerId)).rejects.toMatchObject(refusal('NotAllowed', 'new topic'));
    await adopt(`${topic}-found`, ledgerId);
    expect(await take(2, { from: `${topic}-found` })).toEqual(['a', 'b']);
    for (const id of [ledgerId, newer.ledgerId])
      await expect(admin.deleteUnknownLedgers({ ledgerIds: [id] })).rejects.toMatchObject(
        refusal('NotFound'),
      );
    await expect(admin.deleteUnknownLedgers()).rejects.toMatchObject(refusal('InvalidArgument'));

    expect(await admin.deleteUnknownLedgers({ all: true })).toEqual({ count: 1 });
    await sleep(100);
    expect(await bookie.holdings([state])).not.toEqual([[]]);
    await admin.finishRestore();
    await deletionsDone();
    expect(await bookie.holdings([state, ledgerId])).toEqual([[], [[0, 1]]]);
  }),
);

scenario('a compaction that was under way in the backup is not thrown away', () =>
  withWorld(async ({ admin, publish, backUp, restore, before, bookie, deletionsDone }) => {
    await publish(topic, ['a']);
    let backup;
    before(/"compacted":/, async () => (backup = await backUp()));
    await admin.compactTopic({ topic });
    await eventually(() => expect(backup).toBeDefined());
    const record = backup.find(({ key }) => key === `/topics/${topic}`);
    const { compactingLedgerId } = JSON.parse(Buffer.from(record.value).toString());

    await restore(backup);
    await admin.acceptRestore();
    await admin.finishRestore();
    await publish(topic, ['b']);
    await deletionsDone();
    expect(await bookie.holdings([compactingLedgerId])).not.toEqual([[]]);
  }),
);

scenario('a restore that is found late stops the topics that are loaded', () =>
  withWorld(async ({ admin, publish, metadata, take }) => {
    const [before] = await publish(topic, ['a']);
    await reportRestore(metadata, 'a test says so');
    await eventually(async () => expect(await openLedgersIn(metadata)).toEqual([]));
    await expect(publish(topic, ['x'])).rejects.toMatchObject(refusal('Unavailable', 'restore accept'));
    await admin.acceptRestore();
    const [after] = await publish(topic, ['b']);
    expect(after.ledgerId).toBeGreaterThan(before.ledgerId + 1e6);
    expect(await take(2)).toEqual(['a', 'b']);
  }),
);

scenario('a restore that is found late stops a topic that is being loaded', () =>
  withWorld(async ({ admin, publish, metadata, before, servers }) => {
    await publish(topic, ['a']);
    await admin.unloadTopic({ topic });
    before(/put \/topics/, async () => {
      await reportRestore(metadata, 'a test says so');
      await eventually(() => expect(servers[0].broker.view.restoreState).toBe('found'));
    });
    await expect(publish(topic, ['x'])).rejects.toMatchObject(refusal('Unavailable', 'restore accept'));
  }),
);

scenario('a declaration that is mistyped still declares the restore', () =>
  withWorld(async ({ admin, publish, backUp, putBack, addBroker, take }) => {
    await publish(topic, ['a']);
    const backup = await backUp();
    for (const text of ['{format:1,state:found}', '{"state":"found"}']) {
      await putBack([...backup, { key: '/restore/state', value: Buffer.from(text) }]);
      await addBroker();
      await expect(publish(topic, ['x'])).rejects.toMatchObject(refusal('Unavailable', 'restore accept'));
      await admin.acceptRestore();
      expect(await take(1)).toEqual(['a']);
    }
  }),
);

async function openLedgersIn(metadata) {
  return [...(await ledgerRecords.list(metadata))].filter(([, { value }]) => value.state === 'open');
}

scenario('an acceptance that is interrupted can be repeated', () =>
  withWorld(async ({ admin, publish, backUp, restore, take, crashAt }) => {
    await publish(topic, ['a']);
    const backup = await backUp();
    await restore(backup);
    for (const step of [/put \/ledgers/, /put \/links/, /"accepted"/]) {
      crashAt(step);
      await expect(admin.acceptRestore()).rejects.toThrow('crash');
    }
    await admin.acceptRestore();
    expect(await take(1)).toEqual(['a']);
  }),
);

const offloading = (format) => ({ format, commitIntervalMs: 100, bookieSeconds: 0 });

for (const format of FORMATS) {
  scenario(`a table that is ahead keeps its rows, gives them back, and takes new ones: ${format}`, () =>
    withWorld(async ({ admin, publish, backUp, restore, take, set, tableHas, pathsIn, deletionsDone }) => {
      await set('lakehouse', offloading(format));
      await publish(topic, ['a']);
      await tableHas(['a']);
      const backup = await backUp();
      await admin.trimTopic({ topic });
      await publish(topic, ['b', 'c']);
      const table = await tableHas(['a', 'b', 'c']);
      await admin.trimTopic({ topic });
      await deletionsDone();

      await restore(backup);
      const paths = pathsIn(table);
      await admin.acceptRestore();
      await publish(topic, ['d']);
      expect(await take(4)).toEqual(['a', 'b', 'c', 'd']);
      expect((await admin.getRestore()).losses).toEqual([]);
      await sleep(400);
      expect(pathsIn(table)).toEqual(paths);
      await admin.finishRestore();
      await tableHas(['a', 'b', 'c', 'd']);
    }),
  );
}

scenario('partitions that were added since go on behind their rows', () =>
  withWorld(async ({ admin, publish, backUp, restore, set, tableHas }) => {
    await set('lakehouse', offloading('delta'));
    await admin.createTopic({ topic, partitions: 1 });
    await publish(`${topic}-partition-0`, ['a']);
    await tableHas(['a']);
    const backup = await backUp();
    await admin.growTopic({ topic, partitions: 2 });
    await publish(`${topic}-partition-1`, ['b']);
    await tableHas(['a', 'b']);

    await restore(backup);
    await admin.acceptRestore();
    await admin.finishRestore();
    await publish(`${topic}-partition-1`, ['c']);
    await tableHas(['a', 'b', 'c']);
  }),
);

scenario('a table that has been deleted since needs force, and is replaced', () =>
  withWorld(async ({ admin, publish, backUp, restore, set, tableHas, keys }) => {
    await set('lakehouse', offloading('iceberg'));
    await publish(topic, ['a']);
    const table = await tableHas(['a']);
    const backup = await backUp();
    await admin.deleteTopic({ topic });
    await eventually(async () => expect(await keys(table.id)).toEqual([]));

    await restore(backup);
    await expect(admin.acceptRestore()).rejects.toMatchObject(refusal('NotAllowed', table.location));
    await admin.acceptRestore({ force: true });
    expect((await admin.getRestore()).losses).toMatchObject([{ ledgers: 1, table: true }]);
    await admin.finishRestore();
    await publish(topic, ['b']);
    expect((await tableHas(['b'])).id).not.toBe(table.id);
  }),
);

scenario('without a declared restore, a table that is ahead is reported and left alone', () =>
  withWorld(async ({ admin, publish, backUp, putBack, addBroker, set, tableHas, pathsIn }) => {
    await set('lakehouse', { ...offloading('iceberg'), bookieSeconds: 3600 });
    await publish(topic, ['a']);
    await tableHas(['a']);
    await admin.trimTopic({ topic });
    const backup = await backUp();
    await publish(topic, ['b']);
    const table = await tableHas(['a', 'b']);

    await putBack(backup);
    const paths = pathsIn(table);
    await addBroker();
    await publish(topic, texts('new', 3));
    await eventually(async () =>
      expect(JSON.stringify(await admin.getOffloadStatus({ topic }))).toContain('its topic never had'),
    );
    expect(pathsIn(table)).toEqual(paths);
  }),
);

scenario('the only bookie and the metadata are found to be of different moments', () =>
  withWorld(async ({ admin, publish, backUp, putBack, metadata, bookie }) => {
    const empty = await backUp();
    const [{ ledgerId }] = await publish(topic, ['a']);
    await admin.unloadTopic({ topic });
    const closed = await backUp();
    await putBack(closed);
    expect(await findMismatch(metadata, bookie)).toBeUndefined();

    await putBack(empty);
    expect(await findMismatch(metadata, bookie)).toContain('which the metadata does not name');
    const longer = (value) => Buffer.from(value).toString().replace('"lastEntryId":0', '"lastEntryId":1');
    await putBack(closed.map(({ key, value }) => ({ key, value: Buffer.from(longer(value)) })));
    expect(await findMismatch(metadata, bookie)).toContain('only a part');
    await bookie.deleteLedgers([ledgerId]);
    expect(await findMismatch(metadata, bookie)).toContain('does not have');
  }),
);
