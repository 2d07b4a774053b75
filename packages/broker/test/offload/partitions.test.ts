import { eventually, FORMATS, startLakeWorld, texts, together } from './support.ts';

let world, admin;
beforeAll(async () => ({ admin } = world = await startLakeWorld(3)));
afterAll(() => world.close());
const scenario = together();

const piecesOf = (topic, count) => texts(`${topic}-partition-`, count);
const textsOf = (messages) => messages.map(({ text }) => text);

for (const format of FORMATS)
  scenario(`partitions that keep moving fill one ${format} table, each row once`, async () => {
    const { topic } = await world.newTopic({ format, bookieSeconds: 0 }, 3);
    const pieces = piecesOf(topic, 3);
    const published = pieces.map((): string[] => []);
    const committers = new Set();
    for (let round = 0; round < 4; round++) {
      for (const [index, piece] of pieces.entries()) {
        published[index]!.push(...texts(`${index}.${round}.`, 5));
        await world.publish(piece, published[index]!.slice(-5));
      }
      // The first partition goes last, as it may share its bundle.
      for (const index of [2, 1, 0]) await world.move(pieces[index], world.servers[(round + index) % 3]);
      committers.add((await world.caughtUp(topic)).committer);
    }
    const { table } = await world.leaveBookies(topic);
    expect(committers.size).toBeGreaterThan(1);
    expect(await world.rowsIn(table)).toEqual(published.flat());
    for (const [index, piece] of pieces.entries())
      expect(textsOf(await world.replay(piece, 20))).toEqual(published[index]);
  });

for (const format of FORMATS)
  scenario(`a broker that wakes in a commit (${format}) after a move changes nothing`, async () => {
    const { topic } = await world.newTopic({ format });
    await world.move(topic, world.servers[0]);
    await world.publish(topic, ['a']);
    const { table } = await world.caughtUp(topic);

    let [wake, hasWoken]: any[] = [];
    world.faults.set(topic, async ({ operation, path, when }) => {
      if (operation !== 'write' || !path.endsWith('.parquet') || when !== 'after') return;
      world.faults.delete(topic);
      await new Promise((resolve) => (wake = resolve));
      hasWoken = true;
    });
    await world.publish(topic, ['b']);
    await eventually(() => expect(wake).toBeDefined());
    await world.move(topic, world.servers[1]);
    await world.statusBecomes(topic, { state: 'caught_up', committer: world.servers[1].broker.id });
    wake();
    await eventually(() => expect(hasWoken).toBe(true));

    await world.move(topic, world.servers[0]);
    await world.publish(topic, ['c']);
    await world.statusBecomes(topic, { state: 'caught_up', committer: world.servers[0].broker.id });
    expect(await world.rowsIn(table)).toEqual(['a', 'b', 'c']);
  });

scenario('partitions that are added join the table', async () => {
  const { topic } = await world.newTopic({ bookieSeconds: 0 }, 1);
  await world.publish(`${topic}-partition-0`, ['a']);
  const { table } = await world.caughtUp(topic);
  await admin.growTopic({ topic, partitions: 4 });
  await world.publish(`${topic}-partition-3`, ['b', 'c']);
  expect(await world.leaveBookies(topic)).toMatchObject({ table, state: 'caught_up' });
  expect(await world.rowsIn(table)).toEqual(['a', 'b', 'c']);
  expect(textsOf(await world.replay(`${topic}-partition-3`, 2))).toEqual(['b', 'c']);
});

scenario('an offloader takes the tables over from the brokers, and hands them back', async () => {
  const own = await startLakeWorld();
  try {
    const { topic } = await own.newTopic({}, 2);
    const pieces = piecesOf(topic, 2);
    const commitsAs = async (committer, text) => {
      for (const piece of pieces) await own.publish(piece, [text]);
      return own.statusBecomes(topic, { state: 'caught_up', committer });
    };
    const owner = (await own.ownerOf(pieces[0])).broker.id;
    await commitsAs(owner, 'a');
    const offloader = await own.startOffloader();
    await commitsAs(offloader.id, 'b').finally(() => offloader.close());
    const { table } = await commitsAs(owner, 'c');
    expect(await own.rowsIn(table)).toEqual(['a', 'b', 'c', 'a', 'b', 'c']);
  } finally {
    await own.close();
  }
});
