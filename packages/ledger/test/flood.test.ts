import { Pauses } from '@geminga/runtime';
import { ManualClock } from '@geminga/runtime/testing';
import { Flood } from '../src/audit/flood.ts';
import { markForRepair } from '../src/records.ts';
import { settle, startCluster, turn } from './cluster.ts';

/** How long repair waits, when so many marks come in each second. */
async function secondsWaited(marksBySecond: number[]) {
  const clock = new ManualClock();
  const flood = new Flood(clock, new Pauses(clock));
  let hasEbbed = false;
  for (let second = 0; ; second++) {
    flood.marked(marksBySecond[second] ?? 0);
    if (second === 0) void flood.ebb().then(() => (hasEbbed = true));
    await turn();
    if (hasEbbed) return second;
    clock.advance(1000);
  }
}

test('repair waits for a flood of marks to end, but not for a few, and not for ever', async () => {
  expect(await secondsWaited([50, 50])).toBe(0);
  expect(await secondsWaited([500, 500, 500])).toBe(4);
  expect(await secondsWaited(Array(60).fill(500))).toBe(15);
});

test('the marks that were checked are dropped before the wait, and the rest after it', async () => {
  const { written, audit, commit, keys, pass } = await startCluster(1);
  const ledgerIds: number[] = [];
  while (ledgerIds.length < 250) ledgerIds.push(await written(1, 1, 1, 0));
  const auditor = audit();
  await settle();
  await Promise.all(ledgerIds.map((ledgerId) => commit(markForRepair(ledgerId))));
  await settle();
  expect(await keys('/repairs/')).toHaveLength(150);
  await pass(3000, 1000);
  expect(await keys('/repairs/')).toEqual([]);
  await auditor.close();
});
