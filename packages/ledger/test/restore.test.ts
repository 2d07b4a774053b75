import { bookieRecords, reportRestore } from '@geminga/bookie';
import { GemingaError, packRun, unpackRun } from '@geminga/protocol';
import { findMismatch, ledgerKey, ledgerRecords, RestoredLedgers } from '../src/index.ts';
import { GRACE_MS, settle, specOf, startCluster } from './cluster.ts';

const LEDGER = 7;

/** A record as a backup has it, and by bookie the entries that are there now. */
async function restored(bookieCount, named, state, copies: Record<string, [number, number]>) {
  const cluster = await startCluster(bookieCount);
  const { metadata, bookies, directory, ledgers } = cluster;
  const record = {
    ...specOf(2, 2, 2),
    stripeEntries: 256,
    fragments: [{ firstEntryId: 0, bookies: named }],
    state,
    lastEntryId: state === 'closed' ? 3 : -1,
  };
  await metadata.transact([], [ledgerRecords.put(ledgerKey(LEDGER), record)]);
  for (const [id, [first, last]] of Object.entries(copies)) {
    const entries = Array.from({ length: last - first + 1 }, (_, at) => Buffer.from(String(first + at)));
    const request = { ledgerId: LEDGER, run: packRun(first, entries), lastAddConfirmed: -1, kind: 'data' };
    await bookies.find((bookie) => bookie.id === id)!.append(request);
  }
  const open = () => RestoredLedgers.open(metadata, directory);
  return {
    ...cluster,
    open,
    readAfterwards: async () => {
      await (await open()).reconcile();
      const { readFrom, lastEntryId } = await ledgers.recover(LEDGER);
      const found: string[] = [];
      while (found.length <= lastEntryId)
        found.push(...unpackRun(await readFrom(found.length, 1e6)).map(String));
      return found.join('');
    },
  };
}

test.each<[string, string, Record<string, [number, number]>, string]>([
  ['changed its ensemble', 'open', { b0: [0, 1], b1: [0, 1], b2: [2, 3], b3: [2, 3] }, '0123'],
  ['was moved by repair', 'closed', { b2: [0, 3], b3: [0, 3] }, '0123'],
  ['is spread over more bookies than its quorum', 'open', { b1: [0, 0], b2: [1, 1], b3: [2, 3] }, '0123'],
  ['has unconfirmed entries behind a gap', 'open', { b0: [0, 1], b1: [3, 3] }, '01'],
  ['has unconfirmed entries behind its end', 'closed', { b0: [0, 5], b1: [0, 3] }, '0123'],
  ['is shorter than its record says', 'closed', { b0: [0, 1] }, '01'],
])('a ledger that %s is read from where it is', async (_, state, copies, expected) => {
  const { readAfterwards, bookies } = await restored(4, ['b0', 'b1'], state, copies);
  expect(await readAfterwards()).toBe(expected);
  expect(bookies.flatMap(({ calls }) => calls)).not.toContain('deleteLedgers');
});

test('a ledger that one bookie has deleted is gone, and what another has of it is unknown', async () => {
  const { open, bookies, metadata } = await restored(2, ['b0', 'b1'], 'closed', { b0: [0, 3], b1: [0, 3] });
  await bookies[0]!.deleteLedgers([LEDGER]);
  const ledgers = await open();
  await ledgers.reconcile();
  expect((await metadata.list('/ledgers/')).items).toEqual([]);
  expect(await ledgers.unknown()).toEqual([LEDGER]);
});

test('a bookie that is away is named, and new ids lie far above what the others have seen', async () => {
  const { open, bookies, create } = await restored(3, ['b0', 'b1'], 'open', { b0: [0, 0] });
  await bookies[2]!.fence(5000);
  await bookies[2]!.kill();
  const ledgers = await open();
  expect(ledgers.awayBookies).toEqual(['b2']);
  await ledgers.skipUsedIds(0);
  expect((await create(2, 2, 2)).ledgerId).toBeGreaterThan(5000);
});

test('no bookie is given up on the word of restored metadata', async () => {
  const { metadata, bookies, clock, audit } = await restored(3, ['b0', 'b1'], 'closed', {});
  await reportRestore(metadata, 'a test says so');
  await bookies[2]!.kill();
  const auditor = audit();
  for (let round = 0; round < 6; round++) {
    await settle();
    clock.advance(GRACE_MS);
  }
  expect((await bookieRecords.get(metadata, 'b2'))!.value).toEqual({
    address: 'host-2:3181',
    zone: '',
    state: 'active',
  });
  await auditor.close();
});

test('a ledger that was written and closed after the census is not gone', async () => {
  const { open, bookies, record } = await restored(2, ['b0', 'b1'], 'closed', {});
  const ledgers = await open();
  const entries = ['0', '1', '2', '3'].map((text) => Buffer.from(text));
  const run = packRun(0, entries);
  await bookies[0]!.append({ ledgerId: LEDGER, run, lastAddConfirmed: -1, kind: 'data' });
  await ledgers.reconcile();
  expect(await record(LEDGER)).toMatchObject({ lastEntryId: 3 });
});

/** Its only copy is in a file that cannot be read for now, so the bookie does not list the last entries. */
async function unreadable(state) {
  const world = await restored(1, ['b0', 'b1'], state, { b0: [0, 3] });
  const { real } = world.bookies[0]!;
  real.holdings = () => Promise.resolve([[[0, 1]]]);
  real.read = () => Promise.reject(new GemingaError('Unavailable', 'too many open files'));
  return { ...world, real };
}

test.each(['open', 'closed'])('only force cuts a ledger short that cannot be read: %s', async (state) => {
  const { open, record } = await unreadable(state);
  await expect((await open()).reconcile()).rejects.toThrow('bookie b0 may have entry 2 of ledger 7');
  expect(await record(LEDGER)).toMatchObject({ state, lastEntryId: state === 'open' ? -1 : 3 });
  await (await open()).reconcile(true);
  expect(await record(LEDGER)).toMatchObject({ state: 'closed', lastEntryId: 1 });
});

test('a ledger that cannot be read is no sign of a restore', async () => {
  const { metadata, real } = await unreadable('closed');
  expect(await findMismatch(metadata, real)).toBeUndefined();
});
