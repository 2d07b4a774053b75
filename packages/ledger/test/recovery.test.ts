import { packRun, unpackRun } from '@geminga/protocol';
import { SeededRandom } from '@geminga/runtime/testing';
import { ledgerKey, ledgerRecords } from '../src/records.ts';
import { append, readAll, settle, startCluster, texts, turn, watch } from './cluster.ts';

test('keeps what was confirmed, and shuts the old writer out', async () => {
  const { create, commit, connect } = await startCluster(3);
  const writer = await create(3, 3, 2);
  await Promise.all([append(writer, 3), append(writer, 2)]);

  expect(await readAll(await connect().recover(writer.ledgerId))).toEqual(texts(0, 5));
  await expect(append(writer)).rejects.toMatchObject({ code: 'Fenced' });
  expect((await commit(await writer.closure())).applied).toBe(false);
});

test('an entry that it keeps is first copied to an ack quorum', async () => {
  const { create, connect, bookies } = await startCluster(3);
  const writer = await create(3, 3, 2);
  const [b0, b1, b2] = bookies;
  b1!.rule = b2!.rule = (method, request) =>
    method === 'append' && request.kind === 'data' ? 'hold' : 'pass';
  watch(append(writer));
  await settle();
  b2!.rule = () => 'fail';

  const recovered = await connect().recover(writer.ledgerId);
  b0!.rule = () => 'fail';
  expect(await readAll(recovered)).toEqual(texts(0, 1));
});

test('a bookie that missed the fence cannot deny an entry and then confirm it', async () => {
  const { create, connect, bookies } = await startCluster(3);
  const writer = await create(3, 3, 2);
  const [b0, b1, b2] = bookies;
  // The entry reaches b1 alone, and the fence misses b2. Then b0 and b2 say that the entry is absent.
  b0!.rule = (method) => (method === 'append' ? 'fail' : 'pass');
  b1!.rule = (method) => (method === 'read' ? 'fail' : 'pass');
  b2!.rule = (method) => (method === 'append' ? 'hold' : method === 'fence' ? 'fail' : 'pass');
  const write = watch(append(writer));
  await settle();
  expect((await connect().recover(writer.ledgerId)).lastEntryId).toBe(-1);

  b2!.release();
  await settle();
  expect(write.state).toBe('Fenced');
});

test('one bookie is read for the last entries, and they are not read again', async () => {
  const { create, connect, bookies } = await startCluster(3);
  const writer = await create(3, 3, 2);
  await append(writer, 2);
  await settle();
  const firstIds: number[] = [];
  for (const bookie of bookies)
    bookie.rule = (method, request) => (method === 'read' && firstIds.push(request.firstEntryId), 'pass');

  const { readFrom } = await connect().recover(writer.ledgerId);
  expect(unpackRun(await readFrom(1, 1)).map(String)).toEqual(texts(0, 2).slice(1));
  expect(firstIds).toEqual([0, 2, 2, 2]);
});

test.each([0, 1, 2])('a denial by bookie %i alone does not end the ledger', async (index) => {
  const { create, connect, bookies } = await startCluster(3);
  const writer = await create(3, 3, 2);
  bookies[index]!.rule = (method, request) => (request.kind === 'data' ? 'hold' : 'pass');
  await append(writer);

  expect(await readAll(await connect().recover(writer.ledgerId))).toEqual(texts(0, 1));
});

test('a bookie that falls silent after its fence only delays the recovery', async () => {
  const { create, connect, bookies, clock } = await startCluster(3);
  const writer = await create(3, 3, 2);
  await append(writer);
  let readCount = 0;
  for (const bookie of bookies)
    bookie.rule = (method) => (method === 'read' && readCount++ === 0 ? 'hold' : 'pass');

  const recovering = connect().recover(writer.ledgerId);
  await settle();
  clock.advance(1000);
  expect((await recovering).lastEntryId).toBe(0);
});

test('silence is never taken for absence', async () => {
  const { create, connect, bookies } = await startCluster(3);
  const writer = await create(3, 3, 2);
  const [b0, b1, b2] = bookies;
  b0!.rule = (method) => (method === 'append' ? 'fail' : 'pass');
  await append(writer);

  b1!.rule = b2!.rule = (method) => (method === 'read' ? 'fail' : 'pass');
  await expect(connect().recover(writer.ledgerId)).rejects.toThrow('cannot find the end of ledger');
  b1!.rule = b2!.rule = () => 'pass';
  expect(await readAll(await connect().recover(writer.ledgerId))).toEqual(texts(0, 1));
});

test.each([
  [3, 3, 2, 1],
  [3, 2, 2, 1],
  [2, 2, 2, 1],
  [3, 3, 1, 0],
])('at %i/%i/%i, fencing can do without %i bookies and no more', async (e, w, a, spare) => {
  const { create, connect, bookies } = await startCluster(e);
  const { ledgerId } = await create(e, w, a);
  for (const bookie of bookies.slice(0, spare + 1)) bookie.rule = () => 'fail';
  await expect(connect().recover(ledgerId)).rejects.toThrow('cannot fence ledger');

  bookies[spare]!.rule = () => 'pass';
  expect((await connect().recover(ledgerId)).lastEntryId).toBe(-1);
});

test('does not reach back before the last fragment', async () => {
  const { create, connect, metadata, bookies } = await startCluster(2);
  const writer = await create(1, 1, 1);
  await append(writer, 5);
  const key = ledgerKey(writer.ledgerId);
  const { value } = (await ledgerRecords.get(metadata, key))!;
  const [old, fresh] = value.fragments[0]!.bookies[0] === 'b0' ? [0, 1] : [1, 0];
  const fragments = [...value.fragments, { firstEntryId: 5, bookies: [`b${fresh}`] }];
  await metadata.transact([], [ledgerRecords.put(key, { ...value, fragments })]);
  const run = packRun(5, [Buffer.from('entry 5')]);
  await bookies[fresh]!.append({ ledgerId: writer.ledgerId, run, lastAddConfirmed: -1, kind: 'data' });

  bookies[old]!.rule = () => 'fail';
  const recovered = await connect().recover(writer.ledgerId);
  bookies[old]!.rule = () => 'pass';
  expect(await readAll(recovered)).toEqual(texts(0, 6));
});

test.each(Array.from({ length: 60 }, (_, seed) => seed))(
  'a writer racing two recoverers over a slow network loses nothing (seed %i)',
  async (seed) => {
    const random = new SeededRandom(seed);
    const ensemble = random.integer(1, 5);
    const write = random.integer(1, ensemble);
    const { create, connect, bookies } = await startCluster(ensemble);
    const writer = await create(ensemble, write, random.integer(1, write));
    for (const bookie of bookies) bookie.rule = () => (random.chance(0.4) ? 'hold' : 'pass');

    let confirmedCount = 0;
    const recoveries: Promise<{ reader; lastEntryId }>[] = [];
    const startAt = [random.integer(0, 25), random.integer(0, 25)];
    for (let step = 0; step < 40; step++) {
      const count = random.integer(1, 200);
      append(writer, count).then(
        () => (confirmedCount += count),
        () => undefined,
      );
      for (const at of startAt) if (at === step) recoveries.push(connect().recover(writer.ledgerId));
      random.pick(bookies).release();
      await turn();
    }
    for (const bookie of bookies) {
      bookie.rule = () => 'pass';
      bookie.release();
    }
    const [first, second] = await Promise.all(recoveries);
    await settle();

    expect(second!.lastEntryId).toBe(first!.lastEntryId);
    expect(first!.lastEntryId + 1).toBeGreaterThanOrEqual(confirmedCount);
    expect(await readAll(first!)).toEqual(texts(0, first!.lastEntryId + 1));
  },
);

test.each([
  [3, 3, 2, 3],
  [3, 2, 2, 3],
  [3, 2, 2, 4],
  [2, 2, 2, 3],
])('at %i/%i/%i on %i bookies, it succeeds whichever of them is dead', async (e, w, a, bookieCount) => {
  for (let slot = 0; slot < e; slot++) {
    const { create, connect, ensembleOf, copiesOf } = await startCluster(bookieCount);
    const writer = await create(e, w, a);
    await append(writer, 800);
    await settle();
    await (await ensembleOf(writer.ledgerId))[slot]!.kill();
    expect(await readAll(await connect().recover(writer.ledgerId))).toEqual(texts(0, 800));
    expect(await copiesOf(writer.ledgerId)).toBeGreaterThanOrEqual(1);
  }
});

test('what it writes back without a dead bookie has an ack quorum, or it does not close', async () => {
  const { create, connect, bookies, addBookie, copiesOf } = await startCluster(2);
  const writer = await create(2, 2, 2);
  await append(writer, 3);
  await bookies[0]!.kill();
  await expect(connect().recover(writer.ledgerId)).rejects.toThrow('2 bookies are needed');

  await addBookie();
  await connect().recover(writer.ledgerId);
  expect(await copiesOf(writer.ledgerId)).toBe(2);
});

test('does not wait for a frozen bookie', async () => {
  const { create, connect, ensembleOf, pass } = await startCluster(3);
  const [lenient, strict] = [await create(3, 3, 2), await create(2, 2, 2)];
  await Promise.all([append(lenient), append(strict)]);
  (await ensembleOf(strict.ledgerId))[0]!.rule = () => 'hold';
  expect((await connect().recover(lenient.ledgerId)).lastEntryId).toBe(0);

  const recovery = connect().recover(strict.ledgerId);
  await pass(300);
  expect((await recovery).lastEntryId).toBe(0);
});

test('a vacancy counts as fenced, and as a denial', async () => {
  const { create, connect, bookies, addBookie } = await startCluster(2);
  const writer = await create(3, 3, 2);
  await append(writer, 2);
  await bookies[0]!.kill();
  await addBookie();
  expect(await readAll(await connect().recover(writer.ledgerId))).toEqual(texts(0, 2));
});

test('does not name a spare that was drained while it wrote there', async () => {
  const { create, connect, intercept, bookies, addBookie, admin, record } = await startCluster(2);
  const writer = await create(2, 2, 2);
  await append(writer);
  await bookies[0]!.kill();
  const [drained, other] = [await addBookie(), await addBookie()];
  await other.kill();
  const store = intercept(async (apply, operations) => {
    if (operations.length > 1 && !other.isHealthy) {
      await admin.decommission(drained.id, 0);
      await other.register();
    }
    return apply();
  });
  await connect(store).recover(writer.ledgerId);
  expect((await record(writer.ledgerId)).fragments[0]!.bookies.toSorted()).toEqual([
    bookies[1]!.id,
    other.id,
  ]);
});

test('a wiped bookie cannot forget a fence: it returns as another, which the old writer cannot add', async () => {
  const { create, connect, bookies, addBookie } = await startCluster(3);
  const writer = await create(3, 3, 2);
  const [b0, b1, b2] = bookies;
  b2!.rule = () => 'fail';
  expect((await connect().recover(writer.ledgerId)).lastEntryId).toBe(-1);
  b2!.rule = () => 'pass';
  b0!.rule = () => 'hold';
  await b1!.kill();
  const reborn = await addBookie({ address: 'host-1:3181' });

  await expect(append(writer)).rejects.toMatchObject({ code: 'Fenced' });
  expect(await reborn.holds(writer.ledgerId)).toEqual([]);
});

test('a wiped bookie cannot deny an entry that it confirmed', async () => {
  const { create, connect, bookies, addBookie } = await startCluster(3);
  const writer = await create(3, 3, 2);
  const [b0, b1, b2] = bookies;
  b1!.rule = (method, { kind }) => (method === 'append' && kind === 'data' ? 'fail' : 'pass');
  await append(writer);
  await b0!.kill();
  await addBookie({ address: 'host-0:3181' });

  b2!.rule = (method) => (method === 'read' ? 'fail' : 'pass');
  await expect(connect().recover(writer.ledgerId)).rejects.toThrow('cannot find the end of ledger');
  b2!.rule = () => 'pass';
  expect(await readAll(await connect().recover(writer.ledgerId))).toEqual(texts(0, 1));
});
