import { tableRecords } from '../../src/offload/records.ts';
import { denied, eventually, refusal, startLakeWorld, texts, together } from './support.ts';

const HOUR_MS = 3_600_000;

let world, admin;
beforeAll(async () => ({ admin } = world = await startLakeWorld()));
afterAll(() => world.close());
const scenario = together();

/** Its table has had its first round, so the next waits for the interval. */
async function restingTopic(policy = {}) {
  const { topic } = await world.newTopic({ commitIntervalMs: HOUR_MS, ...policy });
  await world.publish(topic, ['first']);
  await admin.offloadTopic({ topic });
  await world.caughtUp(topic);
  return topic;
}

scenario('the lag is shown until a commit is asked for, by a broker that has to forward', async () => {
  const topic = await restingTopic();
  const { grpc } = await world.doorsAwayFrom(topic);
  await world.publish(topic, texts('m', 3));
  const lagging = await grpc.getOffloadStatus({ topic });
  expect(lagging).toMatchObject({
    state: 'lagging',
    lagEntries: 3,
    committer: (await world.ownerOf(topic)).broker.id,
    partitions: [{ partition: 0, position: 1, end: 4, entries: 3, isHurried: false, bytesOnlyInTable: 0 }],
  });
  expect(lagging.lagBytes).toBeGreaterThan(0);

  await grpc.offloadTopic({ topic });
  const done = await world.caughtUp(topic);
  expect(done).toMatchObject({ lagEntries: 0, lagBytes: 0, lagMs: 0, partitions: [{ position: 4 }] });
  expect(done.committedAtMs).toBeGreaterThan(lagging.committedAtMs);
  expect(await world.rowsIn(done.table)).toEqual(['first', ...texts('m', 3)]);
});

scenario('a commit does not wait for the interval once it has its size', async () => {
  const topic = await restingTopic({ commitBytes: 4096 });
  await world.publish(topic, ['x'.repeat(10_000)]);
  expect(await world.rowsIn((await world.caughtUp(topic)).table)).toHaveLength(2);
});

scenario("Pulsar's offload route starts a commit, and reports it in Pulsar's words", async () => {
  const topic = await restingTopic();
  const { rest } = await world.doorsAwayFrom(topic);
  const path = `persistent/${topic}/offload`;
  const answers = (body) =>
    eventually(async () => expect((await rest('GET', path)).body).toMatchObject(body));
  await world.publish(topic, ['second']);

  let release;
  const held = new Promise((resolve) => (release = resolve));
  world.faults.set(topic, () => held.then(denied));
  expect(await rest('PUT', path, { ledgerId: 0, entryId: 0 })).toMatchObject({ status: 204 });
  await answers({ status: 'RUNNING', lastError: '', lagEntries: 1 });
  release();
  await answers({ status: 'ERROR', lastError: 'access is denied', state: 'failing' });
  world.faults.delete(topic);
  await answers({
    status: 'SUCCESS',
    lastError: '',
    lagEntries: 0,
    failures: 0,
    table: { format: 'iceberg' },
  });
});

scenario('a topic that has no policy, or does not exist, is told so', async () => {
  const namespace = await world.newNamespace(1);
  await admin.createTopic({ topic: `${namespace}/t` });
  const { rest } = world.doorsOf(world.servers[0]);
  const path = `persistent/${namespace}/t/offload`;
  expect(await rest('GET', path)).toMatchObject({ status: 200, body: { status: 'NOT_RUN', state: 'off' } });
  expect((await rest('PUT', path)).body.reason).toContain('give it one with set-lakehouse');
  for (const method of ['GET', 'PUT'])
    expect(await rest(method, `persistent/${namespace}/other/offload`)).toMatchObject({ status: 404 });
  await expect(admin.readLog({ topic: `${namespace}/other` })).rejects.toMatchObject(
    refusal('TopicNotFound'),
  );
});

scenario('a topic whose partitions have never been used says where its table will be', async () => {
  const { topic } = await world.newTopic({}, 3);
  await admin.offloadTopic({ topic });
  const { table } = await world.statusBecomes(topic, { state: 'caught_up', lagEntries: 0 });
  await world.publish(`${topic}-partition-2`, ['a']);
  expect(await world.caughtUp(`${topic}-partition-2`)).toMatchObject({
    table,
    partitions: [{ partition: 2 }],
  });
  expect(await world.rowsIn(table)).toEqual(['a']);
});

scenario('a failure that is recorded just as another process takes over is cleared', async () => {
  const own = await startLakeWorld();
  try {
    const { topic } = await own.newTopic();
    await own.publish(topic, ['a']);
    await own.caughtUp(topic);
    const owner = await own.ownerOf(topic);
    const heir = own.servers.find((server) => server !== owner)!.broker;
    own.before(new RegExp(`tables/.*${heir.incarnation}`), async () => {
      const { value } = (await tableRecords.get(own.metadata, topic))!;
      const failed = { ...value, failure: { message: 'the store is down', count: 1 } };
      await own.metadata.transact([], [tableRecords.put(topic, failed)]);
    });
    await own.move(topic, { broker: heir });
    await own.statusBecomes(topic, { state: 'caught_up', committer: heir.id });
  } finally {
    await own.close();
  }
});

scenario('brokers that leave offloading to others say so until an offloader runs', async () => {
  const idle = await startLakeWorld(1, { offloads: false });
  try {
    const { topic } = await idle.newTopic();
    await idle.publish(topic, ['a']);
    expect(await idle.status(topic)).toMatchObject({
      state: 'failing',
      error: expect.stringContaining('no offloader is running'),
    });
    const offloader = await idle.startOffloader();
    const { table, committer } = await idle.caughtUp(topic).finally(() => offloader.close());
    expect(committer).toBe(offloader.id);
    expect(await idle.rowsIn(table)).toEqual(['a']);
  } finally {
    await idle.close();
  }
});
