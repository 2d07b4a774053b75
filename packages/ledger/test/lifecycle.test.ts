import { append, settle, specOf, startCluster } from './cluster.ts';

const SINGLE = specOf(1, 1, 1);

test('ids are unique across brokers, and can be asked to rise', async () => {
  const { connect } = await startCluster(1);
  const brokers = [connect(), connect()];
  const drafts = await Promise.all(Array.from({ length: 600 }, (_, n) => brokers[n % 2]!.draft(SINGLE)));
  const ids = drafts.map(({ ledgerId }) => ledgerId);
  expect(new Set(ids).size).toBe(600);

  const highest = Math.max(...ids);
  for (const broker of brokers) {
    expect((await broker.draft(SINGLE, highest)).ledgerId).toBeGreaterThan(highest);
  }
});

test('an id that a bookie has seen is not used again after the metadata goes back', async () => {
  const { create, connect, openMetadata } = await startCluster(1);
  const writer = await create(1, 1, 1);
  await append(writer);
  const draft = await connect(await openMetadata()).draft(SINGLE);
  expect(draft.ledgerId).toBeGreaterThan(writer.ledgerId);
});

test('a tombstone stays until every bookie has obeyed it', async () => {
  const { create, commit, ledgers, metadata, bookies, clock } = await startCluster(2);
  const writer = await create(2, 2, 2);
  await append(writer);
  const request = { ledgerId: writer.ledgerId, firstEntryId: 0, lastEntryId: 0, bytesMax: 1, fence: false };
  const isGone = () => Promise.all(bookies.map(async ({ real }) => (await real.read(request)) === 'absent'));

  bookies[1]!.rule = () => 'fail';
  await commit(await ledgers.deletion(writer.ledgerId));
  ledgers.collect();
  await settle();
  expect(await isGone()).toEqual([true, false]);
  expect((await metadata.list('/tombstones/')).items).toHaveLength(1);

  bookies[1]!.rule = () => 'pass';
  clock.advance(5000);
  await settle();
  expect(await isGone()).toEqual([true, true]);
  expect((await metadata.list('/tombstones/')).items).toEqual([]);
  await expect(append(writer)).rejects.toMatchObject({ code: 'Fenced' });
});
