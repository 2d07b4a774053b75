import { adminOf } from '../admin/support.ts';
import { down, eventually, FORMATS, startLakeWorld, texts, together } from './support.ts';

let world, admin;
beforeAll(async () => ({ admin } = world = await startLakeWorld()));
afterAll(() => world.close());
const scenario = together();

const dataFilesIn = (table) => world.pathsIn(table).filter((path) => /(?<!checkpoint)\.parquet$/.test(path));
const holdsOn = async (topic) =>
  (await admin.getTopicInternals({ topic })).ledgers
    .filter(({ kind }) => kind === 'data')
    .map(({ state, heldBy }) => [state, ...heldBy.map(({ kind }) => kind)].join(' '));

// Pulsar's users have had readers time out once the bookies' copies were gone, and first reads fail.
for (const format of FORMATS)
  scenario(
    `what is only in a table (${format}) is read after a restart, in spite of a store error`,
    async () => {
      const own = await startLakeWorld(1);
      try {
        const { topic } = await own.newTopic({ format, bookieSeconds: 0 });
        const sent = texts('m', 30);
        const ids = await own.publish(topic, sent);
        await own.leaveBookies(topic);
        await own.replaceBrokers();
        const { ledgers } = await adminOf(own.servers[0]).getTopicInternals({ topic });
        expect(ledgers.filter(({ kind }) => kind === 'data')).toMatchObject([{ state: 'offloaded' }]);

        let failures = 0;
        own.faults.set(topic, ({ path }) => path.endsWith('.parquet') && failures++ === 0 && down());
        expect(await own.replay(topic, 30)).toEqual(sent.map((text, index) => ({ ...ids[index], text })));
        expect(failures).toBeGreaterThan(1);

        const browse = (request) => adminOf(own.servers[0]).browseMessages({ topic, ...request });
        const latest = await browse({});
        const pages = [await browse({ pageToken: latest.olderPageToken }), latest];
        expect(pages.flatMap(({ messages }) => messages.map(({ value }) => value))).toEqual(sent);
      } finally {
        await own.close();
      }
    },
  );

scenario('while the store is down, acknowledged messages stay on the bookies', async () => {
  const { topic } = await world.newTopic({ bookieSeconds: 0 });
  world.faults.set(topic, down);
  await admin.createSubscription({ topic, subscription: 's' });
  await world.publish(topic, ['a', 'b']);
  await admin.clearBacklog({ topic, subscription: 's' });
  await admin.offloadTopic({ topic });
  await world.statusBecomes(topic, { state: 'failing', error: 'the store is down' });
  await admin.trimTopic({ topic });
  expect(await holdsOn(topic)).toEqual(['closed offload']);

  world.faults.delete(topic);
  await eventually(async () => expect(await holdsOn(topic)).toEqual(['offloaded table']));
  expect(await world.rowsIn((await world.caughtUp(topic)).table)).toEqual(['a', 'b']);
});

scenario(
  'a topic whose history cannot be reached is loaded and published to, and its reader waits',
  async () => {
    const { topic } = await world.newTopic({ bookieSeconds: 0 });
    await world.publish(topic, ['a']);
    await world.leaveBookies(topic);
    let failures = 0;
    world.faults.set(topic, ({ path }) => path.endsWith('.parquet') && ++failures && down());
    await admin.unloadTopic({ topic });
    const reading = world.replay(topic, 2);
    // More than one read's quick retries.
    await eventually(() => expect(failures).toBeGreaterThan(4));
    await world.publish(topic, ['b']);
    world.faults.delete(topic);
    expect(await reading).toMatchObject([{ text: 'a' }, { text: 'b' }]);
  },
);

// Pulsar's users have found objects in their buckets long after retention had lapsed.
for (const format of FORMATS)
  scenario(`the retention of a table (${format}) removes rows, and then their files`, async () => {
    const policy = { format, bookieSeconds: 0, snapshotSeconds: 0 };
    const { namespace, topic } = await world.newTopic(policy);
    for (const text of ['old', 'new']) {
      await world.publish(topic, [text]);
      await world.leaveBookies(topic);
    }
    const { table } = await world.status(topic);
    await world.setPolicy('namespace', namespace, { ...policy, retentionBytes: 1 });
    await eventually(async () => expect(await world.rowsIn(table)).toEqual(['new']));
    expect(await world.replay(topic, 1)).toMatchObject([{ text: 'new' }]);

    await world.setPolicy('namespace', namespace, { ...policy, retentionSeconds: 0 });
    await eventually(() => expect(dataFilesIn(table)).toEqual([]));
    expect(await world.rowsIn(table)).toEqual([]);
  });

scenario("a subscription's backlog outlasts the table's retention", async () => {
  const { topic } = await world.newTopic({ bookieSeconds: 0, retentionSeconds: 0 });
  await admin.createSubscription({ topic, subscription: 's' });
  await world.publish(topic, ['a']);
  const { table } = await world.leaveBookies(topic);
  await admin.trimTopic({ topic });
  expect(await holdsOn(topic)).toEqual(['offloaded subscription']);
  expect(await world.replay(topic, 1)).toMatchObject([{ text: 'a' }]);
  await admin.clearBacklog({ topic, subscription: 's' });
  await eventually(async () => expect(await world.rowsIn(table)).toEqual([]));
});

scenario('truncating a topic empties its table, which then goes on', async () => {
  const { topic } = await world.newTopic();
  await world.publish(topic, ['a']);
  const { table } = await world.caughtUp(topic);
  await world.publish(topic, ['b']);
  await admin.truncateTopic({ topic });
  await world.publish(topic, ['c']);
  await world.caughtUp(topic);
  await eventually(async () => expect(await world.rowsIn(table)).toEqual(['c']));
});
