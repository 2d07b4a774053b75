import { Rig } from './harness.ts';

const ENTRY_BYTES = 1000;

function damage(rig: Rig, ledgerId: number, entryId: number) {
  const { path, position } = rig.locate(ledgerId, entryId, ENTRY_BYTES);
  rig.disk.flipBit(path, position + 5);
}

describe('holdings', () => {
  test('joins runs across files and repeats, and shows gaps', async () => {
    const rig = await Rig.start();
    await rig.fill([1, 2], 40, ENTRY_BYTES);
    await rig.append(1, 38, 4, ENTRY_BYTES);
    await rig.append(1, 50, 3, ENTRY_BYTES);
    await rig.bookie.deleteLedgers([2]);
    const expected = [[[0, 41], [50, 52]], [], []]; // prettier-ignore
    expect(await rig.bookie.holdings([1, 2, 3])).toEqual(expected);
    await rig.rest(12);
    await rig.restart();
    expect(await rig.bookie.holdings([1, 2, 3])).toEqual(expected);
  });

  test('leaves out what is not synced yet', async () => {
    const rig = await Rig.start();
    const appended = rig.append(1, 0);
    expect(await rig.bookie.holdings([1])).toEqual([[]]);
    await appended;
  });

  test.each([
    ['a sealed file', 3],
    ['the open segment', 38],
  ])('leaves out damage in %s, also after a restart, until it is repaired', async (_, entryId) => {
    const rig = await Rig.start();
    await rig.fill([1], 40, ENTRY_BYTES);
    await rig.restart(() => damage(rig, 1, entryId));
    expect(await rig.probe(1, entryId, ENTRY_BYTES)).toBe('DataDamaged');
    const withGap = [[[0, entryId - 1], [entryId + 1, 39]]]; // prettier-ignore
    expect(await rig.bookie.holdings([1])).toEqual(withGap);
    await rig.restart();
    expect(await rig.bookie.holdings([1])).toEqual(withGap);

    await rig.bookie.fence(1);
    await rig.append(1, entryId, 1, ENTRY_BYTES, 'recovery');
    for (let round = 0; round < 2; round++) {
      expect(await rig.bookie.holdings([1])).toEqual([[[0, 39]]]);
      await rig.expectEntries(1, 40, ENTRY_BYTES);
      await rig.rest(12);
      await rig.restart();
    }
  });

  test('a lost file is repaired by appending its entries again', async () => {
    const rig = await Rig.start();
    await rig.fill([1], 40, ENTRY_BYTES);
    await rig.bookie.close();
    await rig.disk.remove(rig.locate(1, 0, ENTRY_BYTES).path);
    await rig.open();
    const first = (await rig.bookie.holdings([1]))[0]![0]![0];
    expect(first).toBeGreaterThan(0);
    await rig.append(1, 0, first, ENTRY_BYTES, 'recovery');
    expect(await rig.bookie.holdings([1])).toEqual([[[0, 39]]]);
    await rig.expectEntries(1, 40, ENTRY_BYTES);
  });
});

describe('status', () => {
  test('counts each new flaw once, and keeps the count', async () => {
    let changes = 0;
    const rig = await Rig.start({ onStatusChange: () => changes++ });
    await rig.fill([1], 40, ENTRY_BYTES);
    await rig.restart(() => [3, 5].forEach((entryId) => damage(rig, 1, entryId)));
    const counts = [];
    for (const entryId of [0, 3, 3, 5]) {
      await rig.probe(1, entryId, ENTRY_BYTES);
      counts.push(rig.bookie.status().damageCount);
    }
    expect([counts, changes]).toEqual([[0, 1, 1, 2], 2]);
    await rig.crash();
    expect(rig.bookie.status().damageCount).toBe(2);

    await rig.bookie.close();
    await rig.disk.remove(rig.locate(1, 0, ENTRY_BYTES).path);
    await rig.open();
    expect(rig.bookie.status().damageCount).toBe(3);
  });

  test('follows the space in use', async () => {
    const rig = await Rig.start();
    const empty = rig.bookie.status();
    await rig.fill([1], 40, ENTRY_BYTES);
    await rig.bookie.reclaim();
    const filled = rig.bookie.status();
    expect(empty.usedBytes).toBe(0);
    expect(filled.usedBytes).toBeGreaterThan(40 * ENTRY_BYTES);
    expect(filled.freeBytes).toBeLessThan(empty.freeBytes);
  });
});

test('a bookie that may have lost a fence refuses appends below its highest id, and takes them above', async () => {
  const rig = await Rig.start();
  await rig.append(1, 0);
  await rig.bookie.fence(7);
  await rig.bookie.close();
  await rig.disk.remove(rig.locate(1, 0).path);
  for (let start = 0; start < 2; start++) {
    await rig.open();
    await expect(rig.append(7, 0)).rejects.toMatchObject({ code: 'Fenced' });
    const fresh = rig.bookie.status().highestLedgerId + 1;
    await rig.append(fresh, 0);
    expect(await rig.probe(fresh, 1)).toBe('absent');
    await rig.bookie.close();
  }
});
