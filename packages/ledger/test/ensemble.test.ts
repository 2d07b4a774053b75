import { guardedStore } from '@geminga/metadata';
import { GemingaError } from '@geminga/protocol';
import { append, readAll, settle, startCluster, texts, watch } from './cluster.ts';

const timeout = () => new GemingaError('Timeout', 'metadata did not answer');

test.each([
  [1, 1, 1, 2],
  [2, 2, 2, 3],
  [3, 3, 2, 4],
  [3, 2, 2, 4],
  [3, 2, 2, 3],
])('at %i/%i/%i on %i bookies, the writer does without one that fails', async (e, w, a, bookieCount) => {
  const { create, close, ensembleOf, ledgers, record, clock } = await startCluster(bookieCount);
  const writer = await create(e, w, a);
  await append(writer, 10);
  const [victim] = await ensembleOf(writer.ledgerId);
  victim!.rule = (method) => (method === 'append' ? 'fail' : 'pass');
  await Promise.all([append(writer, 600), append(writer, 300)]);
  await settle();

  expect(await ensembleOf(writer.ledgerId)).not.toContain(victim);
  expect((await record(writer.ledgerId)).fragments.map(({ firstEntryId }) => firstEntryId)).toEqual([0, 10]);
  expect(await readAll({ reader: writer.reader, lastEntryId: 909 })).toEqual(texts(0, 910));
  expect(writer.isWorthClosing).toBe(true);
  expect(await close(writer)).toBe(true);
  expect(await readAll(await ledgers.recover(writer.ledgerId))).toEqual(texts(0, 910));
  expect(clock.pendingTimers).toBe(0);
});

test('a fragment with no confirmed entry is overwritten, and a full bookie is replaced too', async () => {
  const { create, ensembleOf, record } = await startCluster(2);
  const writer = await create(1, 1, 1);
  await (await ensembleOf(writer.ledgerId))[0]!.register({ writable: false });
  await append(writer);
  expect((await record(writer.ledgerId)).fragments).toHaveLength(1);
  expect(writer.isWorthClosing).toBe(false);

  await (await ensembleOf(writer.ledgerId))[0]!.register({ writable: false });
  await expect(append(writer)).rejects.toMatchObject({ code: 'StorageFull' });
});

test('what a removed bookie synced counts neither during the change nor after it', async () => {
  const { create, ensembleOf, bookies, intercept, ledgers } = await startCluster(3);
  let proceed!: (value?: unknown) => void;
  const gate = new Promise((resolve) => (proceed = resolve));
  const writer = await create(2, 2, 2, ledgers.through(intercept((apply) => gate.then(apply))));
  const [leaving, staying] = await ensembleOf(writer.ledgerId);
  const spare = bookies.find((bookie) => bookie !== leaving && bookie !== staying)!;
  leaving!.rule = (_, { run }) => (run.firstEntryId === 0 ? 'pass' : 'fail');
  spare.rule = () => 'hold';
  const outcomes = [watch(append(writer)), watch(append(writer))];
  await settle();
  expect(spare.calls).toEqual([]);
  proceed();
  await settle();
  expect(outcomes.map(({ state }) => state)).toEqual(['pending', 'pending']);

  spare.release();
  await settle();
  expect(outcomes.map(({ state }) => state)).toEqual(['confirmed', 'confirmed']);
});

test('while metadata is away, an ack quorum that both ensembles share goes on confirming', async () => {
  const { create, ensembleOf, intercept, ledgers, commit, keys } = await startCluster(4);
  const writer = await create(3, 3, 2, ledgers.through(intercept(() => Promise.reject(timeout()))));
  await (await ensembleOf(writer.ledgerId))[0]!.kill();
  await append(writer, 2);
  await append(writer, 2);

  expect((await commit(await writer.closure())).applied).toBe(true);
  expect(await keys('/repairs/')).toHaveLength(1);
  expect(await readAll(await ledgers.recover(writer.ledgerId))).toEqual(texts(0, 4));
});

test.each(['at once', 'late', 'never'])('an ensemble change that times out and lands %s', async (when) => {
  const { create, close, ensembleOf, intercept, ledgers, pass, copiesOf } = await startCluster(3);
  let stray;
  const store = intercept(async (apply) => {
    if (stray) {
      if (when === 'late') await stray();
      return apply();
    }
    stray = apply;
    if (when === 'at once') await apply();
    throw timeout();
  });
  const writer = await create(2, 2, 2, ledgers.through(store));
  await (await ensembleOf(writer.ledgerId))[0]!.kill();
  const outcome = watch(append(writer));
  await pass(200);
  expect(outcome.state).toBe('confirmed');
  expect(await close(writer)).toBe(true);
  expect(await copiesOf(writer.ledgerId)).toBe(2);
});

test('a writer that has lost its topic cannot change the ensemble', async () => {
  const { create, ensembleOf, ledgers, metadata } = await startCluster(2);
  const writer = await create(
    1,
    1,
    1,
    ledgers.through(guardedStore(metadata, { key: '/owner', createRevision: 7 })),
  );
  await (await ensembleOf(writer.ledgerId))[0]!.kill();
  await expect(append(writer)).rejects.toMatchObject({ code: 'Fenced' });
});

test.each([2, 3])('a bookie that stays silent is replaced (ack quorum %i)', async (ack) => {
  const { create, ensembleOf, pass } = await startCluster(4);
  const writer = await create(3, 3, ack);
  const [slow] = await ensembleOf(writer.ledgerId);
  slow!.rule = () => 'hold';
  const first = watch(append(writer));
  await pass(800, 200);
  expect(await ensembleOf(writer.ledgerId)).toContain(slow);
  await pass(600, 200);
  await append(writer);
  await settle();
  expect(first.state).toBe('confirmed');
  expect(await ensembleOf(writer.ledgerId)).not.toContain(slow);
});

test('with no spare it goes on, uses the bookie again, and is worth closing only once that helps', async () => {
  const { create, close, bookies, pass, keys } = await startCluster(3);
  const writer = await create(3, 3, 2);
  await append(writer);
  expect(writer.isWorthClosing).toBe(false);
  await bookies[0]!.kill();
  await append(writer);
  await pass(10_000);
  expect(writer.isWorthClosing).toBe(false);

  await bookies[0]!.register();
  await append(writer);
  await settle();
  expect(await bookies[0]!.holds(writer.ledgerId)).toEqual([
    [0, 0],
    [2, 2],
  ]);
  expect(writer.isWorthClosing).toBe(true);
  await close(writer);
  expect(await keys('/repairs/')).toHaveLength(1);
});

test('a healthy ledger sets no timer and leaves no mark', async () => {
  const { create, close, clock, keys } = await startCluster(3);
  const writer = await create(3, 3, 2);
  const appended = append(writer);
  expect(clock.pendingTimers).toBe(0);
  await appended;
  await settle();
  await close(writer);
  expect(await keys('/repairs/')).toEqual([]);
});

test('one lost call, or a link that is down for a moment, fails nothing', async () => {
  const { create, bookies, pass } = await startCluster(2);
  const writer = await create(2, 2, 2);
  let callCount = 0;
  bookies[0]!.rule = () => (callCount++ === 0 ? 'fail' : 'pass');
  await append(writer);

  bookies[0]!.isHealthy = false;
  const outcome = watch(append(writer));
  await pass(1000, 200);
  bookies[0]!.isHealthy = true;
  await pass(200);
  expect(outcome.state).toBe('confirmed');
  expect(writer.isWorthClosing).toBe(false);
});

test('a link that stays down ends the writer, which says how many bookies there are', async () => {
  const { create, bookies, pass, ledgers, clock } = await startCluster(3);
  const writer = await create(3, 3, 2);
  await bookies[0]!.kill();
  await bookies[1]!.kill();
  const failure = append(writer).catch((error: unknown) => error);
  await pass(4000, 200);
  const message = '2 bookies are needed to confirm a write, and 1 is available';
  expect(await failure).toMatchObject({ retryable: true, message: expect.stringContaining(message) });
  expect(() => ledgers.checkWritable({ ensemble: 3, write: 3, ack: 2 })).toThrow(message);
  expect(clock.pendingTimers).toBe(0);
});

test('bookies whose registrations have lapsed are still written to and read', async () => {
  const { create, bookies } = await startCluster(3);
  const writer = await create(3, 3, 2);
  for (const bookie of bookies) await bookie.unregister();
  await append(writer);
  expect(await readAll({ reader: writer.reader, lastEntryId: 0 })).toEqual(texts(0, 1));
});

test('a read asks another replica if one is silent, and starts there next time', async () => {
  const { written, ledgers, ensembleOf, pass } = await startCluster(3);
  const closed = await ledgers.recover(await written(3, 3, 2, 2));
  (await ensembleOf(closed.reader.ledgerId))[0]!.rule = () => 'hold';
  const read = readAll(closed);
  await pass(300);
  expect(await read).toEqual(texts(0, 2));
  expect(await readAll(closed)).toEqual(texts(0, 2));
});

test('a read of a ledger that the next owner has deleted is not taken for damage', async () => {
  const { written, ledgers, commit, audit } = await startCluster(3);
  const closed = await ledgers.recover(await written(3, 3, 2, 2));
  audit();
  await commit(ledgers.deletion(closed.reader.ledgerId));
  await settle();
  await expect(readAll(closed)).rejects.toMatchObject({ retryable: true });
});
