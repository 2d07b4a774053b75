import { append, GRACE_MS, settle, specOf, startCluster } from './cluster.ts';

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

test("brokers that keep overtaking each other's ids stop leaving gaps, which bookies would keep for good", async () => {
  const { connect } = await startCluster(1);
  const brokers = [connect(), connect()];
  const ids: number[] = [];
  for (let round = 0; round < 40; round++) {
    const above = ids.at(-1);
    const drafts = Array.from({ length: 1 + (round % 3) }, () => brokers[round % 2]!.draft(SINGLE, above));
    ids.push(...(await Promise.all(drafts)).map(({ ledgerId }) => ledgerId));
  }
  // What each had left of its first block.
  expect(ids.filter((id, at) => at > 0 && id !== ids[at - 1]! + 1)).toHaveLength(2);
});

test('an id that a bookie has seen is not used again after the metadata goes back', async () => {
  const { create, connect, openMetadata, bookies } = await startCluster(1);
  const writer = await create(1, 1, 1);
  await append(writer);
  await bookies[0]!.register();
  const draft = await connect(await openMetadata()).draft(SINGLE);
  expect(draft.ledgerId).toBeGreaterThan(writer.ledgerId);
});

test('a bookie that is away gets its tombstones when it returns, even from another auditor', async () => {
  const { written, commit, ledgers, keys, bookies, audit } = await startCluster(2);
  const [first, second] = [await written(2, 2, 2, 1), await written(2, 2, 2, 1)];
  const auditor = audit();
  await bookies[1]!.kill();
  for (const ledgerId of [first, second]) {
    await commit(ledgers.deletion(ledgerId));
    await settle();
    expect(await bookies[0]!.holds(ledgerId)).toEqual([]);
  }
  expect(await keys('/tombstones/')).toEqual([]);
  expect(bookies[1]!.calls).not.toContain('deleteLedgers');

  await auditor.close();
  audit();
  await settle();
  await bookies[1]!.register();
  await settle();
  expect(await bookies[1]!.real.holdings([first, second])).toEqual([[], []]);
  expect(await keys('/tombstone-arrears/')).toEqual([]);
});

test('a bookie that fails a deletion is asked again, and then refuses the ledger', async () => {
  const { create, commit, ledgers, bookies, audit, pass } = await startCluster(2);
  const writer = await create(1, 1, 1);
  audit();
  for (const bookie of bookies) bookie.rule = () => 'fail';
  await commit(ledgers.deletion(writer.ledgerId));
  await settle();
  for (const bookie of bookies) bookie.rule = () => 'pass';
  await pass(5000);
  await expect(append(writer)).rejects.toMatchObject({ code: 'Fenced' });
});

test('the tombstones of a lost bookie are dropped', async () => {
  const { written, commit, ledgers, keys, bookies, audit, pass } = await startCluster(2);
  const ledgerId = await written(2, 2, 2, 1);
  audit();
  await bookies[1]!.kill();
  await commit(ledgers.deletion(ledgerId));
  await settle();
  expect(await keys('/tombstone-arrears/')).toHaveLength(1);
  await pass(GRACE_MS);
  expect(await keys('/tombstone-arrears/')).toEqual([]);
});
