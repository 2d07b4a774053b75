import { topicRecords } from '@geminga/topic';
import { namespaceRecords } from '../../src/cluster/records.ts';
import { denied, eventually, refusal, startLakeWorld, texts, together } from './support.ts';

let world, admin;
beforeAll(async () => ({ admin } = world = await startLakeWorld()));
afterAll(() => world.close());
const scenario = together();

scenario('a policy that cannot work is refused, and nothing is stored', async () => {
  const namespace = await world.newNamespace(1);
  for (const [value, text] of [
    [{}, 'it lacks "format"'],
    [{ format: 'parquet' }, '"format" must be'],
    [{ format: 'delta', location: 'tables' }, 'must be an absolute path, or a URL'],
    [{ format: 'delta', location: 'ftp://host/tables' }, 'cannot start with ftp://'],
    [{ format: 'delta', location: 's3://key:secret@lake' }, 'cannot hold a user or a key'],
    [{ format: 'delta', location: '/lake/../etc' }, 'cannot have ".."'],
    [{ format: 'hudi', catalog: 'http://127.0.0.1:1' }, 'only an iceberg table can be in a catalog'],
    [{ format: 'iceberg', catalog: 'thrift://127.0.0.1:1' }, 'a catalog is an http(s) URL'],
    [{ format: 'none', retentionSeconds: 60, upsert: true }, 'retentionSeconds and upsert would do nothing'],
    [{ format: 'iceberg', commitIntervalMs: 99 }, '"commitIntervalMs" must be at least 100'],
    [{ format: 'iceberg', bookieSeconds: -2 }, '"bookieSeconds" must be at least -1'],
  ] as const) {
    const refused = refusal('InvalidArgument', text);
    await expect(world.setPolicy('namespace', namespace, value)).rejects.toMatchObject(refused);
    await expect(
      admin.createNamespace({ namespace: `${namespace}2`, policies: { lakehouse: value } }),
    ).rejects.toMatchObject(refused);
  }
  expect((await admin.getPolicies({ level: 'namespace', target: namespace })).policies).toEqual([]);
});

scenario(
  'the default can be set as it is read, and a stored policy that is now refused still opts out',
  async () => {
    const { namespace, topic } = await world.newTopic();
    const scope = { level: 'namespace', target: namespace, name: 'lakehouse' };
    const [{ value }] = (await admin.getPolicies({ level: 'cluster', name: 'lakehouse', effective: true }))
      .policies;
    await admin.setPolicy({ ...scope, value });

    const lakehouse = { format: 'none', upsert: true };
    const record = (await namespaceRecords.get(world.metadata, namespace))!.value;
    await world.metadata.transact(
      [],
      [namespaceRecords.put(namespace, { ...record, policies: { lakehouse } })],
    );
    await admin.setPolicy({ ...scope, name: 'compactionThreshold', value: { bytes: 1 } });
    expect((await admin.getPolicies(scope)).policies).toMatchObject([{ value: lakehouse }]);
    expect(await world.status(topic)).toMatchObject({ state: 'off' });
  },
);

const UPSERT = { format: 'delta', upsert: true };
const IDLE_THRESHOLD = refusal('NotAllowed', 'compactionThreshold would do nothing');
const setThreshold = (level, target, bytes) =>
  admin.setPolicy({ level, target, name: 'compactionThreshold', value: { bytes } });

scenario(
  'a compaction threshold and an upsert table are refused together, whichever comes first',
  async () => {
    const { namespace, topic } = await world.newTopic(UPSERT);
    await expect(setThreshold('namespace', namespace, 1)).rejects.toMatchObject(IDLE_THRESHOLD);
    await expect(setThreshold('topic', topic, 1)).rejects.toMatchObject(IDLE_THRESHOLD);
    await setThreshold('topic', topic, -1);
    const policies = { lakehouse: UPSERT, compactionThreshold: { bytes: 1 } };
    await expect(admin.createNamespace({ namespace: `${namespace}2`, policies })).rejects.toMatchObject(
      IDLE_THRESHOLD,
    );

    await world.setPolicy('namespace', namespace, { format: 'delta' });
    await setThreshold('topic', topic, 2 ** 30);
    await expect(world.setPolicy('topic', topic, UPSERT)).rejects.toMatchObject(IDLE_THRESHOLD);

    // A wider threshold is for the other topics.
    await admin.removePolicy({ level: 'topic', target: topic, name: 'compactionThreshold' });
    await setThreshold('namespace', namespace, 2 ** 30);
    await world.setPolicy('topic', topic, UPSERT);
  },
);

for (const partitions of [0, 2]) {
  scenario(
    `a compacted topic of ${partitions} partitions keeps its threshold beside an upsert table`,
    async () => {
      const { namespace, topic } = await world.newTopic({ format: 'delta' }, partitions);
      const piece = partitions > 0 ? `${topic}-partition-1` : topic;
      await world.publish(piece, ['a']);
      await world.caughtUp(topic);
      await setThreshold('topic', topic, 1);
      const compactsUpTo = (horizon) =>
        eventually(async () => {
          expect((await topicRecords.get(world.metadata, piece))?.value.compacted?.horizon).toBe(horizon);
        });
      await compactsUpTo(1);
      await world.setPolicy('topic', topic, UPSERT);
      await setThreshold('namespace', namespace, 2 ** 30);
      await world.setPolicy('namespace', namespace, UPSERT);

      await world.publish(piece, ['b']);
      await compactsUpTo(2);
    },
  );
}

scenario("a policy needs a location if the brokers have none, and can be the cluster's", async () => {
  const alone = await startLakeWorld(1, { defaultLocation: undefined });
  try {
    await alone.publish('t', ['a']);
    await expect(alone.setPolicy('cluster', '', { format: 'hudi' })).rejects.toMatchObject(
      refusal('InvalidArgument', '--lakehouse-location'),
    );
    await alone.setPolicy('cluster', '', { format: 'hudi', location: '/all' });
    const { table } = await alone.caughtUp('t');
    expect(table.location).toMatch(/^file:\/\/\/all\/public\/default\/t-[0-9a-f]{8}$/);
    expect(await alone.rowsIn(table)).toEqual(['a']);
  } finally {
    await alone.close();
  }
});

scenario("each topic has a table of its own, under its own policy or else its namespace's", async () => {
  const { namespace, topic: heir } = await world.newTopic({ format: 'delta' });
  const [own, exempt] = [`${namespace}/own`, `${namespace}/exempt`];
  for (const topic of [own, exempt]) await admin.createTopic({ topic });
  await world.setPolicy('topic', own, { format: 'hudi', location: '/own' });
  await admin.setPolicy({ level: 'topic', target: exempt, name: 'lakehouse', value: { format: 'none' } });
  for (const topic of [heir, own, exempt]) await world.publish(topic, [topic]);

  for (const [topic, format, base] of [
    [heir, 'delta', 'lake'],
    [own, 'hudi', 'own'],
  ]) {
    const { table } = await world.caughtUp(topic);
    expect(table).toMatchObject({ format, location: expect.stringContaining(`file:///${base}/${topic}-`) });
    expect(await world.rowsIn(table)).toEqual([topic]);
  }
  expect(await world.status(exempt)).toMatchObject({ state: 'off' });
  await expect(admin.offloadTopic({ topic: exempt })).rejects.toMatchObject(
    refusal('NotAllowed', 'has no lakehouse policy'),
  );
  await expect(world.status(`non-persistent://${namespace}/t`)).rejects.toMatchObject(
    refusal('NotAllowed', 'stores no messages'),
  );
  const target = `non-persistent://${namespace}/t`;
  await admin.createTopic({ topic: target });
  await expect(
    admin.setPolicy({ level: 'topic', target, name: 'lakehouse', value: { format: 'iceberg' } }),
  ).rejects.toMatchObject(refusal('NotAllowed', 'stores no messages'));
});

scenario('a table that has had no commit follows its policy to another place', async () => {
  world.faults.set('/forbidden/', denied);
  const { topic } = await world.newTopic({ location: '/forbidden' }, 2);
  await world.publish(`${topic}-partition-1`, ['a', 'b']);
  await world.statusBecomes(topic, { state: 'failing', error: 'access is denied', lagEntries: 2 });

  await world.setPolicy('topic', topic, { format: 'delta', location: '/allowed' });
  const status = await world.caughtUp(topic);
  expect(status).toMatchObject({ error: undefined, failures: 0, isElsewhere: false });
  expect(status.table).toMatchObject({ format: 'delta', location: expect.stringContaining('/allowed/') });
  expect(await world.rowsIn(status.table)).toEqual(['a', 'b']);
});

scenario('a table that never worked is given up with its policy', async () => {
  const { namespace, topic } = await world.newTopic();
  world.faults.set(topic, denied);
  await world.publish(topic, ['a']);
  await world.statusBecomes(topic, { state: 'failing' });
  await admin.removePolicy({ level: 'namespace', target: namespace, name: 'lakehouse' });
  expect(await world.status(topic)).toMatchObject({ state: 'off', table: undefined, error: undefined });

  // A process that takes a table over starts with a round, unless it has none to give.
  const owner = await world.ownerOf(topic);
  const heir = world.servers.find((server) => server !== owner);
  await world.move(topic, heir);
  const witness = await world.newTopic();
  await world.move(witness.topic, heir);
  await world.publish(witness.topic, ['b']);
  await world.statusBecomes(witness.topic, { state: 'caught_up', committer: heir.broker.id });
  expect(heir.broker.view.tables.records.get(topic).value.committer.id).toBe(owner.broker.id);

  world.faults.delete(topic);
  await world.setPolicy('topic', topic, { format: 'iceberg' });
  expect(await world.rowsIn((await world.caughtUp(topic)).table)).toEqual(['a']);
});

scenario('a table that has had a commit stays where it is', async () => {
  const { namespace, topic } = await world.newTopic();
  await world.publish(topic, ['a']);
  const { table } = await world.caughtUp(topic);
  for (const change of [{ format: 'delta' }, { location: '/other' }, { catalog: 'http://127.0.0.1:1' }]) {
    await expect(world.setPolicy('topic', topic, { format: 'iceberg', ...change })).rejects.toMatchObject(
      refusal('NotAllowed', `has its iceberg table at ${table.location}`),
    );
  }
  await world.setPolicy('topic', topic, { format: 'iceberg', location: '/lake/', bookieBytes: 1 });
  await admin.removePolicy({ level: 'topic', target: topic, name: 'lakehouse' });

  await world.setPolicy('namespace', namespace, {
    format: 'hudi',
    location: '/other',
  });
  await world.publish(topic, ['b']);
  expect(await world.caughtUp(topic)).toMatchObject({ table, isElsewhere: true });
  expect(await world.rowsIn(table)).toEqual(['a', 'b']);
  await world.publish(`${namespace}/later`, ['c']);
  expect(await world.caughtUp(`${namespace}/later`)).toMatchObject({
    table: { format: 'hudi' },
    isElsewhere: false,
  });
});

scenario('without its policy a table is still read, and with it again it catches up', async () => {
  const { namespace, topic } = await world.newTopic({ bookieSeconds: 0 });
  const [early, late] = [texts('early', 3), texts('late', 2)];
  await world.publish(topic, early);
  const { table } = await world.leaveBookies(topic);

  await admin.removePolicy({ level: 'namespace', target: namespace, name: 'lakehouse' });
  await world.publish(topic, late);
  await admin.unloadTopic({ topic });
  await admin.trimTopic({ topic });
  expect((await world.replay(topic, 5)).map(({ text }) => text)).toEqual([...early, ...late]);
  expect(await world.status(topic)).toMatchObject({ state: 'off', table });
  expect(await world.rowsIn(table)).toEqual(early);

  await world.setPolicy('namespace', namespace, { format: 'iceberg' });
  await world.caughtUp(topic);
  expect(await world.rowsIn(table)).toEqual([...early, ...late]);
});

scenario('a topic that no client has used since it was unloaded is offloaded unasked', async () => {
  const namespace = await world.newNamespace();
  const topic = `${namespace}/t`;
  await admin.createTopic({ topic, partitions: 2 });
  for (const index of [0, 1]) await world.publish(`${topic}-partition-${index}`, [`p${index}`]);
  await admin.unloadTopic({ topic });

  await world.setPolicy('namespace', namespace, { format: 'delta' });
  // Asking for its status would load it.
  const { tables } = world.servers[0].broker.view;
  await eventually(async () => {
    const [, { value }] = [...tables.records].find(([key]) => key.startsWith(`${namespace}/`));
    expect(await world.rowsIn(value.place)).toEqual(['p0', 'p1']);
  });
});
