import { GemingaError, packRun } from '@geminga/protocol';
import { ledgerKey, ledgerRecords } from '../src/records.ts';
import { append, GRACE_MS, readAll, settle, specOf, startCluster, texts } from './cluster.ts';

test.each([
  [3, 3, 2, 4],
  [3, 2, 2, 4],
  [3, 2, 2, 3],
])('at %i/%i/%i on %i bookies, a lost one is made up for after its grace', async (e, w, a, count) => {
  const cluster = await startCluster(count);
  const { written, ensembleOf, audit, pass, copiesOf, reportOn, underReplicated } = cluster;
  const ledgerId = await written(e, w, a, 1000);
  const [victim] = await ensembleOf(ledgerId);
  audit();
  await victim!.kill();
  await pass(GRACE_MS - 1000);
  expect(await copiesOf(ledgerId)).toBe(w - 1);
  expect(await underReplicated()).toBe(1);
  expect(await reportOn(victim!)).toMatchObject({
    state: 'active',
    running: false,
    progress: { ledgersLeft: 1, repairStartsInMs: 1000 },
  });

  await pass(1000);
  await settle();
  expect(await copiesOf(ledgerId)).toBe(w);
  expect(await underReplicated()).toBe(0);
  expect((await reportOn(victim!)).state).toBe('lost');
  await pass(8 * 24 * 3600_000);
  expect(await reportOn(victim!)).toBeUndefined();
});

test('a clock that is set back does not put repair off until it has caught up', async () => {
  const { written, ensembleOf, audit, pass, copiesOf, clock } = await startCluster(4);
  const ledgerId = await written(3, 3, 2, 5);
  audit();
  await (await ensembleOf(ledgerId))[0]!.kill();
  await pass(1000);
  clock.jump(-24 * 3600_000);
  await pass(2 * GRACE_MS, GRACE_MS);
  await settle();
  expect(await copiesOf(ledgerId)).toBe(3);
});

test('a wiped bookie is made up for at once, and an old reader finds the new copies', async () => {
  const { written, bookies, addBookie, audit, ledgers, underReplicated } = await startCluster(2);
  const closed = await ledgers.recover(await written(2, 2, 2, 5));
  audit();
  for (const [index, bookie] of bookies.slice().entries()) {
    await bookie.kill();
    await addBookie({ address: `host-${index}:3181` });
    await settle(60);
  }
  expect(await underReplicated()).toBe(0);
  expect(await readAll(closed)).toEqual(texts(0, 5));
});

test('with no spare, a bookie is not given up, and is made up for when one joins', async () => {
  const { written, bookies, addBookie, audit, pass, reportOn, copiesOf } = await startCluster(3);
  const ledgerId = await written(3, 3, 2, 5);
  audit();
  await bookies[0]!.kill();
  await pass(2 * GRACE_MS);
  expect(await reportOn(bookies[0]!)).toMatchObject({
    state: 'active',
    progress: {
      blockers: [{ ledgerId, topic: 'orders', reason: expect.stringContaining('no other bookie') }],
    },
  });
  await addBookie();
  await settle(60);
  expect(await copiesOf(ledgerId)).toBe(3);
});

test('a vacancy is filled', async () => {
  const { written, addBookie, audit, copiesOf, underReplicated } = await startCluster(2);
  const ledgerId = await written(3, 3, 2, 5);
  audit();
  await settle();
  expect(await underReplicated()).toBe(1);
  await addBookie();
  await settle(60);
  expect([await copiesOf(ledgerId), await underReplicated()]).toEqual([3, 0]);
});

test.each(['closed', 'recovered'])('a gap in the middle of a ledger is filled once it is %s', async (how) => {
  const { create, close, ledgers, bookies, audit, copiesOf, keys } = await startCluster(3);
  audit();
  await settle();
  const writer = await create(3, 3, 2);
  bookies[0]!.rule = (method, { kind, run }) => (kind === 'data' && run.firstEntryId === 3 ? 'fail' : 'pass');
  for (let runs = 0; runs < 4; runs++) await append(writer, 3);
  await settle();
  await (how === 'closed' ? close(writer) : ledgers.recover(writer.ledgerId));
  await settle();
  expect(await copiesOf(writer.ledgerId)).toBe(3);
  expect(await keys('/repairs/')).toEqual([]);
});

test.each(['reports damage', 'returns', 'says nothing'])(
  'a bookie that lacks entries and %s gets them',
  async (how) => {
    const { written, bookies, audit, copiesOf, openBookie, pass } = await startCluster(3);
    const ledgerId = await written(3, 3, 2, 5);
    audit();
    await settle();
    const bookie = bookies[0]!;
    bookie.real = await openBookie();
    if (how === 'returns') await bookie.kill();
    await bookie.register({ damageCount: how === 'reports damage' ? 1 : 0 });
    await pass(how === 'says nothing' ? 24 * 3600_000 : 0);
    expect(await copiesOf(ledgerId)).toBe(3);
  },
);

test('an idle auditor writes nothing, a new bookie is given nothing, and closing leaves no timer', async () => {
  const { written, addBookie, audit, metadata, pass, clock, underReplicated } = await startCluster(3);
  await written(3, 3, 2, 5);
  expect(await underReplicated()).toBeUndefined();
  const auditor = audit();
  const added = await addBookie();
  await settle();
  const { revision } = await metadata.list('/none/');
  await pass(48 * 3600_000, 24 * 3600_000);
  expect((await metadata.list('/none/')).revision).toBe(revision);
  expect(added.calls).toEqual([]);
  await auditor.close();
  expect(clock.pendingTimers).toBe(0);
});

test('an open ledger is left to its owner for 30 s, and not fenced at all while that cannot help', async () => {
  const { create, bookies, addBookie, audit, pass, record, copiesOf } = await startCluster(3);
  const writer = await create(3, 3, 2);
  await append(writer, 5);
  audit();
  await bookies[0]!.kill();
  await pass(5 * GRACE_MS, GRACE_MS);
  await addBookie();
  await pass(29_000, 5000);
  expect((await record(writer.ledgerId)).state).toBe('open');

  await pass(1000);
  await settle();
  expect(await record(writer.ledgerId)).toMatchObject({ state: 'closed', lastEntryId: 4 });
  expect(await copiesOf(writer.ledgerId)).toBe(3);
});

test('an open ledger is not fenced for entries in flight, nor when it could not be recovered', async () => {
  const { create, ensembleOf, audit, pass, record, keys } = await startCluster(4);
  const [busy, fragile] = [await create(3, 3, 2), await create(3, 3, 1)];
  const [slow] = await ensembleOf(busy.ledgerId);
  slow!.rule = (method) => (method === 'append' ? 'hold' : 'pass');
  await append(busy);
  audit();
  await settle();
  expect(await keys('/repairs/')).toHaveLength(1);
  slow!.release();
  await append(busy);
  await pass(40_000, 10_000);
  expect((await record(busy.ledgerId)).state).toBe('open');

  await (await ensembleOf(fragile.ledgerId))[0]!.kill();
  await pass(3 * GRACE_MS, 20_000);
  expect((await record(fragile.ledgerId)).state).toBe('open');
});

test('copying keeps to its rate, and the next auditor carries on with it and with the grace', async () => {
  const { create, close, bookies, addBookie, audit, pass, copiesOf, reportOn } = await startCluster(2);
  const writer = await create(2, 2, 2);
  for (let entryId = 0; entryId < 20; entryId++) await writer.append(packRun(entryId, [Buffer.alloc(996)]));
  await close(writer);
  const spares = [await addBookie(), await addBookie()];
  const first = audit({ bytesPerSecondMax: 2000 });
  await bookies[0]!.kill();
  await pass(GRACE_MS);
  await pass(5000, 500);
  const copyCount = () => spares.flatMap(({ calls }) => calls).filter((call) => call === 'append').length;
  expect(copyCount()).toBe(10);
  expect((await reportOn(bookies[0]!)).progress!.bytesCopied).toBeGreaterThan(5000);

  await first.close();
  audit();
  await settle(100);
  expect(await copiesOf(writer.ledgerId)).toBe(2);
  expect(copyCount()).toBeLessThanOrEqual(20);
});

test('a ledger that cannot be copied is named, and holds up none on this page or the next', async () => {
  const { written, record, metadata, bookies, addBookie, audit, pass, reportOn, underReplicated } =
    await startCluster(2);
  const stuck = await written(2, 2, 2, 5);
  const empty = await record(await written(2, 2, 2, 0));
  await Promise.all(
    Array.from({ length: 510 }, (_, n) =>
      metadata.transact([], [ledgerRecords.put(ledgerKey(1000 + n), empty)]),
    ),
  );
  bookies[1]!.rule = (method) => (method === 'read' ? 'fail' : 'pass');
  audit();
  await bookies[0]!.kill();
  await addBookie({ address: 'host-0:3181' });
  while ((await underReplicated()) !== 1) await settle(200);
  expect((await reportOn(bookies[0]!)).progress!.blockers).toEqual([
    { ledgerId: stuck, topic: 'orders', reason: 'entry 0 cannot be read: the bookie does not answer' },
  ]);

  bookies[1]!.rule = () => 'pass';
  await pass(30_000);
  await settle();
  expect(await underReplicated()).toBe(0);
});

test('a bookie is not given up if a ledger comes to name it behind the survey', async () => {
  const { create, bookies, audit, intercept, metadata, reportOn } = await startCluster(3);
  await bookies[0]!.unregister();
  let late;
  const list = async (prefix, page) => {
    const listing = await metadata.list(prefix, page);
    if (prefix === '/ledgers/' && page.limit > 1) await (late ??= create(3, 3, 2).then(() => settle(3)));
    return listing;
  };
  audit({ graceMs: 0, metadata: { ...intercept((apply) => apply()), list } });
  await settle(60);
  expect(await reportOn(bookies[0]!)).toMatchObject({ state: 'active', progress: { ledgersLeft: 1 } });
});

/** As after damage: it serves what it has, and can deny nothing. */
function putInLimbo(bookie) {
  const { read } = bookie;
  bookie.read = async (request) => {
    const run = await read(request);
    if (run === 'absent') throw new GemingaError('DataDamaged', 'the entry is unknown');
    return run;
  };
  return bookie.register({ damageCount: 1 });
}

test('an open ledger in limbo is closed while that can be done, although it lacks no entry', async () => {
  const { create, bookies, audit, pass, ledgers, underReplicated } = await startCluster(3);
  const writer = await create(3, 3, 2);
  await append(writer, 5);
  audit();
  await putInLimbo(bookies[0]!);
  await pass(40_000, 10_000);
  expect(await underReplicated()).toBe(0);

  await bookies[1]!.kill();
  expect(await readAll(await ledgers.recover(writer.ledgerId))).toEqual(texts(0, 5));
});

test('an open ledger that limbo keeps from being recovered is left to its owner, who closes it', async () => {
  const { create, close, bookies, audit, pass, openBookie, copiesOf, record } = await startCluster(2);
  const writer = await create(2, 2, 1);
  await append(writer, 5);
  audit();
  await settle();
  bookies[0]!.real = await openBookie();
  await putInLimbo(bookies[0]!);
  await pass(60_000, 10_000);
  expect([(await record(writer.ledgerId)).state, writer.isWorthClosing]).toEqual(['open', true]);

  expect(await close(writer)).toBe(true);
  await pass(30_000);
  expect(await copiesOf(writer.ledgerId)).toBe(2);
  expect((await create(2, 2, 1)).isWorthClosing).toBe(false);
});

test('a ledger that was planned before a bookie was let go cannot name it', async () => {
  const { ledgers, commit, bookies, audit, pass, reportOn } = await startCluster(2);
  audit();
  const late = await ledgers.draft(specOf(2, 2, 1));
  await bookies[0]!.kill();
  await pass(GRACE_MS + 5000, 5000);
  expect((await reportOn(bookies[0]!)).state).toBe('lost');
  expect((await commit(late.change)).applied).toBe(false);
});
