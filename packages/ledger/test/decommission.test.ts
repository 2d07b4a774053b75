import { append, readAll, settle, startCluster, texts } from './cluster.ts';

test('drains an open empty ledger, a live one, and one that is deleted midway', async () => {
  const cluster = await startCluster(3);
  const { create, written, close, commit, ledgers, admin, audit, pass, reportOn, copiesOf } = cluster;
  const [empty, live] = [await create(3, 3, 2), await create(3, 3, 2)];
  await append(live, 5);
  const deleted = await written(3, 3, 2, 5);
  const leaving = cluster.bookies[0]!;
  await expect(admin.decommission(leaving.id, 3)).rejects.toThrow(
    'ledgers need 3 bookies, and 2 would remain',
  );

  const spare = await cluster.addBookie();
  spare.rule = (_, { ledgerId }) => (ledgerId === deleted ? 'hold' : 'pass');
  audit();
  expect(await admin.decommission('host-0:3181', 3)).toMatchObject({ id: leaving.id, state: 'draining' });
  await leaving.register({ refusesAppends: true });
  await append(live, 5);
  await settle();
  await commit(ledgers.deletion(deleted));
  await settle();
  spare.release();
  expect([empty.isWorthClosing, live.isWorthClosing]).toEqual([true, true]);
  expect(await close(live)).toBe(true);
  await pass(5000, 1000);
  expect((await reportOn(leaving)).progress).toMatchObject({
    ledgersLeft: 1,
    ledgersMoved: 1,
    blockers: [{ ledgerId: empty.ledgerId, reason: expect.stringContaining('it is open') }],
  });

  await pass(30_000, 10_000);
  expect((await reportOn(leaving)).state).toBe('decommissioned');
  await leaving.kill();
  expect(await copiesOf(live.ledgerId)).toBe(3);
  expect(await spare.holds(deleted)).toEqual([]);
  expect(await cluster.keys('/repairs/')).toEqual([]);
});

test('moves the only copy, and finishes only once the bookie refuses appends', async () => {
  const { written, bookies, addBookie, admin, audit, pass, reportOn, ledgers } = await startCluster(1);
  const ledgerId = await written(1, 1, 1, 5);
  const leaving = bookies[0]!;
  await addBookie();
  audit();
  await admin.decommission(leaving.id, 1);
  await pass(10_000, 5000);
  expect(await reportOn(leaving)).toMatchObject({
    state: 'draining',
    progress: { ledgersLeft: 0, ledgersMoved: 1, bytesCopied: 55 },
  });

  await leaving.register({ refusesAppends: true });
  await settle();
  expect((await reportOn(leaving)).state).toBe('decommissioned');
  await leaving.kill();
  expect(await readAll(await ledgers.recover(ledgerId))).toEqual(texts(0, 5));
});

test('a dead bookie is drained with no grace, unless it has the only copy', async () => {
  const { written, bookies, addBookie, admin, audit, reportOn, commit, ledgers, pass } =
    await startCluster(1);
  const single = await written(1, 1, 1, 5);
  await addBookie();
  await written(2, 2, 2, 5);
  await addBookie();
  const dead = bookies[0]!;
  await dead.kill();
  audit();
  await admin.decommission(dead.id, 2);
  await settle(60);
  expect((await reportOn(dead)).progress).toMatchObject({
    ledgersLeft: 1,
    ledgersMoved: 1,
    blockers: [{ ledgerId: single, reason: 'no bookie that has its entries is running' }],
  });

  await commit(ledgers.deletion(single));
  await pass(5000);
  expect((await reportOn(dead)).state).toBe('decommissioned');
});

test('two requests at once cannot each count on the other bookie', async () => {
  const { admin } = await startCluster(4);
  const outcomes = await Promise.allSettled([admin.decommission('b0', 3), admin.decommission('b1', 3)]);
  expect(outcomes.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
});

test('a bookie can be recommissioned, and one that is unknown or ambiguous is refused', async () => {
  const { admin, bookies, addBookie } = await startCluster(2);
  await admin.decommission('b0', 1);
  expect(await admin.recommission('host-0:3181')).toMatchObject({ state: 'active', writable: true });
  await expect(admin.decommission('b9', 1)).rejects.toMatchObject({ code: 'NotFound' });

  await bookies[0]!.kill();
  await (await addBookie({ address: 'host-0:3181' })).kill();
  await expect(admin.decommission('host-0:3181', 1)).rejects.toThrow('name one of b0, b2');
});
