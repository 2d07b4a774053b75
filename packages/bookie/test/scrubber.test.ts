import type { Disk } from '@geminga/runtime';
import { SeededRandom, SimulatedDisk } from '@geminga/runtime/testing';
import { altered, KIB, Rig, seeds, turn } from './harness.ts';
import { Model } from './model.ts';

const BYTES = 5000;
const SCRUBBED = { scrubIntervalMs: 10_000, scrubBytesPerSecond: 2 ** 40 };
const COUNTS = new Map([
  [1, 7],
  [2, 14],
  [3, 3],
]);

/** Ledger 1 in an archive, ledger 2 in sealed segments, ledger 3 in the open one, and ledger 4 fenced there. */
async function layered(options = {}) {
  const rig = await Rig.start({ journalBytesMax: 0 });
  await rig.fill([1], 7, BYTES);
  await rig.append(2, 0, 1, BYTES);
  await rig.rest(1);
  rig.options = { ...SCRUBBED, ...options };
  await rig.restart();
  for (let id = 1; id < 14; id++) await rig.append(2, id, 1, BYTES);
  await rig.fill([3], 3, BYTES);
  await rig.bookie.fence(4);
  await rig.rest(1);
  return rig;
}

/** As the auditor does it. Gives the entries that it had to copy. */
async function repair(rig: Rig) {
  const copied: string[] = [];
  for (const [ledgerId, count] of COUNTS) {
    const [held] = await rig.bookie.holdings([ledgerId]);
    for (let id = 0; id < count; id++) {
      if (held!.some(([first, last]) => first <= id && id <= last)) continue;
      await rig.append(ledgerId, id, 1, BYTES, 'recovery');
      copied.push(`${ledgerId}:${id}`);
    }
  }
  return copied;
}

async function expectHealed(rig: Rig, path: string) {
  await rig.rest(5);
  expect(rig.disk.paths()).not.toContain(path);
  expect(rig.bookie.status().damagedFileCount).toBe(0);
  rig.logs.length = 0;
  await rig.crash();
  await rig.rest(12);
  for (const [ledgerId, count] of COUNTS) await rig.expectEntries(ledgerId, count, BYTES);
  await expect(rig.append(4, 0)).rejects.toMatchObject({ code: 'Fenced' });
  expect(await rig.probe(5, 0)).toBe('absent');
  expect([rig.errors, rig.fatal]).toEqual([[], []]);
}

const summaryIn = (rig: Rig, path: string) => rig.disk.readFile(path).indexOf('GMIX');

describe.each([
  ['an archive', 1],
  ['a sealed segment', 2],
  ['the open segment', 3],
])('%s that nobody reads', (_, ledgerId) => {
  test.each([
    ['flipped under the page cache', (disk, path, at) => disk.rotBit(path, at)],
    ['on a bad sector', (disk, path, at) => disk.spoilSector(path, at + 1000)],
    ['cut off', (disk, path, at) => disk.truncateFile(path, at)],
    ['removed', (disk, path) => disk.removeFile(path)],
  ])('has a run %s: it is named, kept until it is repaired, and then goes', async (how, damage) => {
    const rig = await layered();
    const { path, position } = rig.locate(ledgerId, 2, BYTES);
    damage(rig.disk, path, position);
    await rig.rest(10);
    expect(rig.errors).not.toEqual([]);
    for (const line of rig.errors) expect(line).toContain(path);
    expect(rig.bookie.status().damageCount).toBeGreaterThan(0);

    // The page cache still has the good bytes, and the mover takes them from there.
    if (how.startsWith('flipped')) return expectHealed(rig, path);
    await rig.rest(30);
    expect(rig.bookie.status().damagedFileCount).toBe(1);
    expect(await rig.probe(ledgerId, 2, BYTES)).toBe(how.includes('sector') ? 'Unavailable' : 'DataDamaged');
    expect(await repair(rig)).toContain(`${ledgerId}:2`);
    await expectHealed(rig, path);
  });
});

test('only the damaged run is asked for, also after a restart, and the ledger stays in limbo', async () => {
  const rig = await layered();
  const { path, position } = rig.locate(2, 2, BYTES);
  rig.disk.flipBit(path, position);
  await rig.rest(30);
  await rig.crash();
  await rig.rest(30);
  expect(rig.disk.paths()).toContain(path);
  expect(await repair(rig)).toEqual(['2:2']);
  await expectHealed(rig, path);
  expect(await rig.probe(2, 99)).toBe('DataDamaged');
});

test('a damaged file goes once the ledger that it lost entries of is deleted, and its others stay', async () => {
  const rig = await Rig.start(SCRUBBED);
  await rig.fill([1, 2], 12, BYTES);
  const { path, position } = rig.locate(1, 1, BYTES);
  rig.disk.flipBit(path, position);
  await rig.rest(100);
  expect(rig.disk.paths()).toContain(path);
  await rig.bookie.deleteLedgers([1]);
  await rig.rest(1);
  expect(rig.disk.paths()).not.toContain(path);
  await rig.expectEntries(2, 12, BYTES);
});

describe.each([
  ['flipped', (disk, path, at) => disk.flipBit(path, at)],
  ['unreadable', (disk, path, at) => disk.spoilSector(path, at)],
])('what is %s', (_, damage) => {
  test.each([
    ['the rows of an archive', 1, (rig, path) => summaryIn(rig, path) - 5],
    ['the rows of a segment', 2, (rig, path) => summaryIn(rig, path) - 5],
    ['a summary', 1, (rig, path) => summaryIn(rig, path) + 20],
    ['a directory of the open segment', 3, () => 4 * KIB + 30],
    ['the header of the open segment', 3, () => 20],
  ])('in %s is healed', async (_, ledgerId, positionIn) => {
    const rig = await layered();
    const { path } = rig.locate(ledgerId, 2, BYTES);
    damage(rig.disk, path, positionIn(rig, path));
    await rig.rest(12);
    expect(rig.errors[0]).toContain(path);
    await repair(rig);
    await expectHealed(rig, path);
  });

  test('in a summary at a start keeps the file until repair brings what it had', async () => {
    const rig = await layered();
    const { path } = rig.locate(1, 2, BYTES);
    await rig.restart(() => damage(rig.disk, path, summaryIn(rig, path) + 20));
    await rig.rest(30);
    expect(rig.disk.paths()).toContain(path);
    expect(await rig.probe(1, 2, BYTES)).toBe('DataDamaged');
    expect(await repair(rig)).toHaveLength(7);
    await expectHealed(rig, path);
  });

  test.each([0, 1])('in manifest.%i is written again, at a start or while it runs', async (copy) => {
    const [path, other] = [`/data/manifest.${copy}`, `/data/manifest.${1 - copy}`];
    const rig = await layered();
    await rig.restart(() => damage(rig.disk, path, 30));
    await rig.rest(12);
    damage(rig.disk, path, 30);
    rig.logs.length = 0;
    await rig.rest(10);
    expect(rig.logs).toEqual([expect.stringContaining(path)]);
    await rig.crash(() => rig.disk.removeFile(other));
    await rig.expectEntries(1, 7, BYTES);
  });
});

test('a sector that comes round loses nothing, with no replica', async () => {
  const rig = await layered();
  const { path, position } = rig.locate(2, 2, BYTES);
  const byte = rig.disk.readFile(path).subarray(position, position + 1);
  rig.disk.spoilSector(path, position);
  await rig.rest(12);
  rig.disk.overwrite(path, position, byte);
  await rig.rest(20);
  await expectHealed(rig, path);
  expect(await rig.probe(2, 99)).toBe('absent');
});

test.each([
  ['an archive', { journalBytesMax: 0 }],
  ['a segment', {}],
])('%s whose summary cannot be read stays for a ledger that no replica has', async (_, options) => {
  const rig = await Rig.start(options);
  await rig.fill([1, 2], 7, BYTES);
  await rig.rest(1);
  const { path } = rig.locate(2, 0, BYTES);
  const position = summaryIn(rig, path);
  await rig.restart(() => rig.disk.spoilSector(path, position));
  for (let id = 0; id < 7; id++) await rig.append(1, id, 1, BYTES, 'recovery');
  await rig.rest(10);
  expect(rig.disk.paths()).toContain(path);

  rig.disk.overwrite(path, position, Buffer.from('G'));
  await rig.rest(30);
  expect(rig.disk.paths()).not.toContain(path);
  await rig.expectEntries(2, 7, BYTES);
});

test.each([
  ['unreadable', 'stays', (disk, path, at) => disk.spoilSector(path, at)],
  ['flipped', 'goes', (disk, path, at) => disk.flipBit(path, at)],
])('a file whose rows are %s %s when only their two ends are repaired', async (_, outcome, damage) => {
  const rig = await layered();
  const { path } = rig.locate(1, 2, BYTES);
  damage(rig.disk, path, summaryIn(rig, path) - 5);
  await rig.rest(12);
  for (const id of [0, 6]) await rig.append(1, id, 1, BYTES, 'recovery');
  await rig.rest(5);
  expect(rig.disk.paths().includes(path)).toBe(outcome === 'stays');
});

test.each([
  ['with its header', 0, 'intact'],
  ['behind its mark', 4 * KIB, 'intact'],
  ['and then a write is torn', 0, 'DataDamaged'],
])('an open segment is cut under its writer %s: nothing lost is absent', async (_, size, lastAnswer) => {
  const rig = await Rig.start({ segmentBytes: 16 * KIB * KIB });
  await rig.bookie.fence(2);
  await rig.fill([1], 9, KIB * KIB);
  const [path] = rig.files('segment');
  rig.disk.truncateFile(path!, size);
  await rig.append(3, 0);
  const { position } = rig.locate(3, 0);
  await rig.crash(() => {
    if (lastAnswer !== 'intact') rig.disk.flipBit(path!, position - 10);
  });
  expect([await rig.probe(1, 0), await rig.probe(3, 0)]).toEqual(['DataDamaged', lastAnswer]);
  await expect(rig.append(2, 0)).rejects.toMatchObject({ code: 'Fenced' });
});

test('removed files are missed within a minute, and writing goes on in one that is there', async () => {
  const rig = await layered({ scrubIntervalMs: 1e9 });
  // The one that is written, and the spare.
  const open = rig.files('segment').slice(-2);
  expect(open[0]).toBe(rig.locate(3, 2, BYTES).path);
  for (const path of [...open, '/data/manifest.0', '/data/manifest.1']) rig.disk.removeFile(path);
  await rig.rest(62);
  await rig.append(9, 0);
  await rig.crash();
  expect([await rig.probe(9, 0), await rig.probe(9, 1)]).toEqual(['intact', 'absent']);
  await expect(rig.append(4, 0)).rejects.toMatchObject({ code: 'Fenced' });
});

describe('the pace', () => {
  async function filled(options) {
    const rig = await Rig.start(options);
    await rig.fill([1], 60, 20 * KIB - 100);
    await rig.rest(7);
    return rig;
  }

  test('keeps to the rate, and between passes it neither reads nor writes', async () => {
    const rig = await filled({ scrubIntervalMs: 600_000, scrubBytesPerSecond: 64 * KIB });
    const before = { ...rig.disk.counts };
    await rig.rest(590);
    expect(rig.disk.counts).toMatchObject({ reads: before.reads, writes: before.writes });
    await rig.rest(13);
    expect(rig.disk.counts.bytesRead - before.bytesRead).toBeGreaterThan(64 * KIB);
    expect(rig.disk.counts.bytesRead - before.bytesRead).toBeLessThan(11 * 64 * KIB);
    await rig.rest(120);
    expect(rig.disk.counts.bytesRead - before.bytesRead).toBeGreaterThan(60 * 19 * KIB);
    expect(rig.disk.counts.bytesRead - before.bytesRead).toBeLessThan(1.2 * 60 * 20 * KIB);
    expect(rig.bookie.status()).toMatchObject({ scrubbedAtMs: expect.any(Number), damageCount: 0 });
  });

  test('of 0 reads nothing', async () => {
    const rig = await filled({ scrubIntervalMs: 1000, scrubBytesPerSecond: 0 });
    const { reads } = rig.disk.counts;
    await rig.rest(70);
    expect(rig.disk.counts.reads).toBe(reads);
  });

  test.each([
    ['restart', 15],
    ['crash', 90],
  ] as const)('lets a bookie with a %s every %i s cover everything', async (how, seconds) => {
    const rig = await filled({
      scrubIntervalMs: 1000,
      scrubBytesPerSecond: how === 'crash' ? 8 * KIB : 64 * KIB,
    });
    const { path, position } = rig.locate(1, 55, 20 * KIB - 100);
    rig.disk.flipBit(path, position);
    let lives = 0;
    for (; lives < 20 && rig.bookie.status().damageCount === 0; lives++) {
      await rig[how]();
      await rig.rest(seconds);
    }
    expect(lives).toBeGreaterThan(1);
    expect(rig.errors).toEqual([expect.stringContaining(path)]);
  });
});

test.each(seeds(6).map(({ seed }) => seed))(
  'reports nothing while files are sealed, moved and reused under its slow reads (seed %i)',
  async (seed) => {
    const random = new SeededRandom(seed);
    const disk = new SimulatedDisk({ seed });
    let overtakenCount = 0;
    const open: Disk['open'] = async (path, options) => {
      if (!options?.uncached || options.syncWrites) return disk.open(path, options);
      const dawdle = async () => {
        for (let turns = random.integer(0, 12); turns > 0; turns--) await turn();
        if (!disk.paths().includes(path)) overtakenCount++;
      };
      const file = await dawdle().then(() => disk.open(path, options));
      return { ...file, read: (into, position) => dawdle().then(() => file.read(into, position)) };
    };
    const options = { ...SCRUBBED, scrubIntervalMs: 1000, segmentBytes: 32 * KIB, journalBytesMax: 64 * KIB };
    const rig = await Rig.start({ ...options, disk: altered(disk, { open }) }, disk);
    const model = new Model(rig);
    for (let step = 0; step < 600; step++) await model.step(random);
    await rig.bookie.close();
    expect(overtakenCount).toBeGreaterThan(0);
    expect([rig.logs, rig.bookie.status().damageCount, disk.openFiles]).toEqual([[], 0, 0]);
  },
);

test('a power cut anywhere in the healing loses nothing', async () => {
  for (let point = 1, crashed = true; crashed; point += 2) {
    const rig = await layered();
    const { path, position } = rig.locate(2, 2, BYTES);
    rig.disk.flipBit(path, position);
    await rig.rest(10);
    await repair(rig);
    rig.disk.cutPowerAt(point);
    await rig.rest(2);
    ({ crashed } = rig.disk);
    rig.fatal.length = 0;
    await rig.crash();
    await rig.rest(5);
    await expectHealed(rig, path);
  }
});
