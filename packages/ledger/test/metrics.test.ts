import { Metrics, Report } from '@geminga/runtime';
import { append, GRACE_MS, settle, startCluster } from './cluster.ts';

const UNDER_REPLICATED = 'geminga_under_replicated_ledgers';

async function audited(bookieCount) {
  const cluster = await startCluster(bookieCount);
  const metrics = new Metrics();
  const value = async (name, labels = {}) => (await metrics.collect()).sumOf(name, labels);
  return { ...cluster, metrics, value, audit: (more = {}) => cluster.audit({ metrics, ...more }) };
}

test('under-replicated ledgers rise when a bookie dies, and return to 0 as they are repaired', async () => {
  const { written, bookies, addBookie, audit, pass, value, reportOn } = await audited(2);
  await written(2, 2, 2, 5);
  const unreadable = await written(2, 2, 2, 5);
  const auditor = audit();
  await settle();
  expect([await value(UNDER_REPLICATED), await value('geminga_auditor_active')]).toEqual([0, 1]);

  await addBookie();
  await bookies[0]!.kill();
  await pass(1000);
  const progress = () =>
    Promise.all(
      ['left', 'moved'].map((name) => value(`geminga_repair_ledgers_${name}`, { bookie: 'host-0:3181' })),
    );
  expect([await value(UNDER_REPLICATED), await progress()]).toEqual([2, [2, 0]]);
  expect(await value('geminga_bookies', { state: 'away' })).toBe(1);
  expect(await value('geminga_bookies', { state: 'writable' })).toBe(2);

  bookies[1]!.rule = (method, { ledgerId }) =>
    method === 'read' && ledgerId === unreadable ? 'fail' : 'pass';
  await pass(GRACE_MS);
  await settle();
  expect([await value(UNDER_REPLICATED), await progress()]).toEqual([1, [1, 1]]);
  expect(await value('geminga_repair_blocked_ledgers')).toBe(1);

  // The next auditor goes on counting.
  await auditor.close();
  expect([await value(UNDER_REPLICATED), await value('geminga_bookies')]).toEqual([undefined, undefined]);
  audit();
  await pass(1000);
  expect((await reportOn(bookies[0]!)).progress).toMatchObject({ ledgersLeft: 1, ledgersMoved: 1 });

  bookies[1]!.rule = () => 'pass';
  await pass(30_000, 10_000);
  expect([await value(UNDER_REPLICATED), await progress()]).toEqual([0, [undefined, undefined]]);
  expect(await value('geminga_repair_blocked_ledgers')).toBe(0);
  expect(await value('geminga_repair_copied_bytes_total')).toBe(55);
  expect(await value('geminga_bookies', { state: 'lost' })).toBe(1);
});

test('under-replicated ledgers are absent, and not 0, until the bookies have been checked', async () => {
  const { written, bookies, audit, value } = await audited(2);
  await written(2, 2, 2, 5);
  bookies[0]!.rule = () => 'hold';
  audit();
  await settle();
  expect([await value(UNDER_REPLICATED), await value('geminga_bookies')]).toEqual([undefined, 2]);

  bookies[0]!.rule = () => 'pass';
  bookies[0]!.release();
  await settle();
  expect(await value(UNDER_REPLICATED)).toBe(0);
});

test('a scrape does not hang with the metadata store, nor add to the requests that do', async () => {
  const { audit, metadata, metrics, clock } = await audited(1);
  audit();
  await settle();
  let requestCount = 0;
  metadata.get = () => new Promise(() => requestCount++);
  for (let round = 0; round < 2; round++) {
    const scraping = metrics.collect();
    clock.advance(1000);
    const report = await scraping;
    expect([report.sumOf('geminga_auditor_active'), report.sumOf(UNDER_REPLICATED)]).toEqual([1, undefined]);
  }
  expect(requestCount).toBe(1);
});

test('a full bookie is counted, and so is the change of ensemble that it causes', async () => {
  const { create, ensembleOf, ledgers, connect, metadata, audit, value } = await audited(2);
  const parent = connect();
  const writer = await create(1, 1, 1, parent.through(metadata));
  audit();
  await (await ensembleOf(writer.ledgerId))[0]!.register({ writable: false });
  await append(writer);
  const changesOf = (each) => {
    const report = new Report();
    each.report(report);
    return report.sumOf('geminga_ledger_ensemble_changes_total');
  };
  expect([changesOf(parent), changesOf(ledgers)]).toEqual([1, 0]);
  expect(await value('geminga_bookies', { state: 'full' })).toBe(1);
});
