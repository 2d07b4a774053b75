import { append, readAll, settle, startCluster, texts, watch } from './cluster.ts';

test.each([
  [1, 1, 1],
  [3, 3, 2],
  [3, 2, 2],
  [5, 3, 2],
  [4, 1, 1],
])('a ledger at %i/%i/%i reads back what was written, each entry on its write quorum', async (e, w, a) => {
  const { create, commit, ledgers, bookies } = await startCluster(e);
  const writer = await create(e, w, a);
  await Promise.all([1, 300, 7, 900, 1].map((count) => append(writer, count)));
  await commit(await writer.closure());
  await settle();

  expect(await readAll(await ledgers.recover(writer.ledgerId))).toEqual(texts(0, 1209));
  const used = new Set();
  for (const entryId of [0, 255, 256, 600, 800, 1208]) {
    const request = { ledgerId: writer.ledgerId, firstEntryId: entryId, lastEntryId: entryId, bytesMax: 1 };
    const answers = await Promise.all(bookies.map((bookie) => bookie.read({ ...request, fence: false })));
    const holders = bookies.filter((_, index) => answers[index] !== 'absent');
    expect(holders).toHaveLength(w);
    for (const holder of holders) used.add(holder);
  }
  expect(used.size).toBe(e);
});

test('confirms on the ack quorum, without the slowest bookie', async () => {
  const { create, bookies } = await startCluster(3);
  const writer = await create(3, 3, 2);
  bookies[0]!.rule = bookies[1]!.rule = () => 'hold';
  const first = watch(append(writer));
  await settle();
  expect(first.state).toBe('pending');

  bookies[1]!.release();
  await settle();
  expect(first.state).toBe('confirmed');
});

test('confirms nothing ahead of an earlier entry', async () => {
  const { create, bookies } = await startCluster(1);
  const writer = await create(1, 1, 1);
  bookies[0]!.rule = (_, { run }) => (run.firstEntryId === 0 ? 'hold' : 'pass');
  const outcomes = [watch(append(writer)), watch(append(writer))];
  await settle();
  expect(outcomes.map(({ state }) => state)).toEqual(['pending', 'pending']);

  bookies[0]!.release();
  await settle();
  expect(outcomes.map(({ state }) => state)).toEqual(['confirmed', 'confirmed']);
});

test('a run that spans stripes waits for all of them', async () => {
  const { create, bookies } = await startCluster(2);
  const writer = await create(2, 1, 1);
  for (const bookie of bookies) bookie.rule = (_, { run }) => (run.firstEntryId > 0 ? 'hold' : 'pass');
  const outcome = watch(append(writer, 300));
  await settle();
  expect(outcome.state).toBe('pending');
});

test('goes on without one bookie of three, stops without two, and closes at what it confirmed', async () => {
  const { create, commit, ledgers, bookies } = await startCluster(3);
  const writer = await create(3, 3, 2);
  bookies[0]!.rule = () => 'fail';
  await append(writer, 2);

  bookies[1]!.rule = () => 'fail';
  await expect(append(writer)).rejects.toThrow('2 bookies are needed to confirm a write, and 1 is available');
  bookies[1]!.rule = () => 'pass';
  await expect(append(writer)).rejects.toMatchObject({ code: 'Unavailable' });

  await commit(await writer.closure());
  expect(await readAll(await ledgers.recover(writer.ledgerId))).toEqual(texts(0, 2));
});

test('a read tries every replica, and does not call a failure a loss', async () => {
  const { create, bookies } = await startCluster(3);
  const writer = await create(3, 3, 2);
  bookies[0]!.rule = (method) => (method === 'append' ? 'fail' : 'pass');
  await append(writer);

  bookies[1]!.rule = () => 'fail';
  expect(await readAll({ reader: writer.reader, lastEntryId: 0 })).toEqual(texts(0, 1));
  bookies[2]!.rule = () => 'fail';
  await expect(writer.reader.read(0, 0, 1)).rejects.toMatchObject({ code: 'Unavailable' });
});

test('refuses impossible quorums, and says how many bookies are missing', async () => {
  const { create } = await startCluster(2);
  await expect(create(2, 1, 2)).rejects.toThrow('ensemble >= write quorum >= ack quorum');
  await expect(create(3, 3, 3)).rejects.toThrow(
    '3 bookies are needed to confirm a write, and 2 are available',
  );
});
