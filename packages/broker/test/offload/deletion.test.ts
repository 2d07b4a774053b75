import { dropperOf } from '../../src/offload/assignment.ts';
import { adminOf } from '../admin/support.ts';
import { denied, down, eventually, FORMATS, startLakeWorld, together } from './support.ts';

let world, admin;
beforeAll(async () => ({ admin } = world = await startLakeWorld()));
afterAll(() => world.close());
const scenario = together();

async function filledTopic(within, policy = {}, partitions = 0) {
  const { namespace, topic } = await within.newTopic({ bookieSeconds: 0, ...policy }, partitions);
  await within.publish(partitions ? `${topic}-partition-1` : topic, ['old']);
  return { namespace, topic, table: (await within.leaveBookies(topic)).table };
}

/** Neither the store nor the metadata has a trace of it. */
async function vanishes(within, table) {
  await eventually(async () => expect(await within.keys(table.id)).toEqual([]));
  expect(within.pathsIn(table)).toEqual([]);
  expect([...within.servers[0].broker.view.tables.records.values()]).not.toContainEqual(
    expect.objectContaining({ value: expect.objectContaining({ place: table }) }),
  );
}

scenario('a namespace takes the tables of its topics with it', async () => {
  const { namespace, table } = await filledTopic(world, { format: 'hudi' }, 2);
  await world.publish(`${namespace}/plain`, ['a']);
  const other = (await world.caughtUp(`${namespace}/plain`)).table;
  await admin.deleteNamespace({ namespace, force: true });
  await Promise.all([vanishes(world, table), vanishes(world, other)]);
});

scenario('a name is used again while the store refuses to delete its old table', async () => {
  const { topic, table } = await filledTopic(world, { format: 'delta' }, 2);
  let refusals = 0;
  world.faults.set(table.location, () => ++refusals && denied());
  await admin.deleteTopic({ topic });
  await world.publish(topic, ['new']);
  const { table: successor } = await world.leaveBookies(topic);
  expect(successor).toMatchObject({ isPartitioned: false });
  await eventually(() => expect(refusals).toBeGreaterThan(1));
  expect(await world.rowsIn(table)).toEqual(['old']);

  world.faults.delete(table.location);
  await vanishes(world, table);
  expect(await world.rowsIn(successor)).toEqual(['new']);
  expect(await world.replay(topic, 1)).toMatchObject([{ text: 'new' }]);
});

scenario('a location that never worked does not keep a deletion waiting', async () => {
  world.faults.set('/forbidden/', denied);
  const { topic } = await world.newTopic({ location: '/forbidden' });
  await world.publish(topic, ['a']);
  const { table } = await world.statusBecomes(topic, { state: 'failing' });
  await admin.deleteTopic({ topic });
  await vanishes(world, table);
});

scenario('a commit that is under way when its topic goes leaves nothing behind', async () => {
  const { topic, table } = await filledTopic(world);
  let resume;
  world.faults.set(topic, ({ operation, when }) => {
    if (operation !== 'create' || when !== 'before') return;
    world.faults.delete(topic);
    return new Promise((resolve) => (resume = resolve));
  });
  await world.publish(topic, ['new']);
  await eventually(() => expect(resume).toBeDefined());
  const { broker } = await world.ownerOf(topic);
  await admin.deleteTopic({ topic });
  // Unless the deletion falls to the committer itself, which waits for its round.
  if (dropperOf(broker.view, table) !== broker.id) await vanishes(world, table);

  let steps = 0;
  world.faults.set(topic, () => steps++);
  resume();
  await eventually(() => expect(steps).toBeGreaterThan(0));
  await eventually(() => expect(world.pathsIn(table)).toEqual([]));
  await vanishes(world, table);
});

// Pulsar's users have found objects in their buckets long after they had deleted the topic.
for (const format of FORMATS)
  scenario(
    `the deletion of a table (${format}) outlives a crash partway through, and a store that is down`,
    async () => {
      const own = await startLakeWorld(1);
      try {
        const { topic, table } = await filledTopic(own, { format });
        const before = own.pathsIn(table).length;
        let hasStopped = false;
        own.faults.set(topic, ({ operation, path }) => {
          hasStopped ||= operation === 'delete' && path.endsWith('.parquet');
          return hasStopped && new Promise(() => undefined);
        });
        await own.admin.deleteTopic({ topic });
        await eventually(() => expect(hasStopped).toBe(true));
        expect(own.pathsIn(table).length).toBeLessThan(before);

        own.faults.set(topic, () => own.faults.delete(topic) && down());
        await own.replaceBrokers();
        await vanishes(own, table);
        expect(own.faults.size).toBe(0);
      } finally {
        await own.close();
      }
    },
  );

for (const partitions of [0, 2])
  scenario(
    `a topic of ${partitions} partitions whose deletion breaks off keeps its table until a repeat`,
    async () => {
      const own = await startLakeWorld(1);
      try {
        const { topic, table } = await filledTopic(own, {}, partitions);
        own.crashAt(/dropped-tables/);
        await expect(own.admin.deleteTopic({ topic })).rejects.toThrow('crash');
        await own.replaceBrokers();
        expect(await own.rowsIn(table)).toEqual(['old']);
        await adminOf(own.servers[0]).deleteTopic({ topic });
        await vanishes(own, table);
      } finally {
        await own.close();
      }
    },
  );
