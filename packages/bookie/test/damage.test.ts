import { crc32c } from '@node-rs/crc32';
import { KIB, Rig, seeds, turn } from './harness.ts';

const BYTES = 5000;

/** Ledger 1 in an archive, ledger 2 in sealed segments, ledger 3 in the open one, and ledger 4 fenced there. */
async function layered() {
  const rig = await Rig.start({ journalBytesMax: 0 });
  await rig.fill([1], 7, BYTES);
  await rig.append(2, 0, 1, BYTES);
  await rig.rest(1);
  rig.options = {};
  await rig.restart();
  for (let id = 1; id < 14; id++) await rig.append(2, id, 1, BYTES);
  await rig.fill([3], 3, BYTES);
  await rig.bookie.fence(4);
  await rig.bookie.close();
  return rig;
}

const COUNTS = new Map([
  [1, 7],
  [2, 14],
  [3, 3],
]);

async function answers(rig: Rig, ledgerId: number) {
  const found = new Set<string>();
  for (let id = 0; id < COUNTS.get(ledgerId)!; id++) found.add(await rig.probe(ledgerId, id, BYTES));
  return [...found].sort();
}

async function expectNoLie(rig: Rig) {
  for (const ledgerId of COUNTS.keys()) {
    expect(['DataDamaged', 'intact']).toEqual(expect.arrayContaining(await answers(rig, ledgerId)));
  }
  await expect(rig.append(4, 0)).rejects.toMatchObject({ code: 'Fenced' });
}

test('a flipped bit anywhere never gives absent or wrong bytes, nor lifts a fence', async () => {
  const sample = await layered();
  const targets = sample.disk.paths().flatMap((path) => {
    const bytes = sample.disk.readFile(path);
    // Runs are plain text. Everything else that is not zero is structure, and gets most of the attention.
    const isText = (at: number) => /^[\d:;]{4}/.test(bytes.toString('latin1', at, at + 4));
    const positions = [...bytes.keys()].filter((at) => bytes[at] !== 0 && (!isText(at) || at % 997 === 0));
    return positions
      .filter((_, at) => at % (path.includes('manifest') ? 97 : 5) === 0)
      .map((at) => ({ path, at }));
  });
  expect(targets.length).toBeGreaterThan(150);
  for (const { path, at } of targets) {
    const rig = await layered();
    await rig.crash(() => rig.disk.flipBit(path, at, at % 8));
    await expectNoLie(rig);
    await rig.rest(7);
    await rig.crash();
    await expectNoLie(rig);
  }
});

test('a file cut anywhere never gives absent or wrong bytes, nor lifts a fence', async () => {
  for (const random of seeds(60)) {
    const rig = await layered();
    const path = random.pick([...rig.files('segment'), ...rig.files('archive')]);
    await rig.crash(() => rig.disk.truncateFile(path, random.integer(0, rig.disk.readFile(path).length - 1)));
    await expectNoLie(rig);
    await rig.crash();
    await expectNoLie(rig);
  }
});

describe.each([
  ['an archive', 1],
  ['a sealed segment', 2],
])('%s', (_, ledgerId) => {
  test.each([
    ['missing', (rig: Rig, path: string) => rig.disk.removeFile(path)],
    ['short', (rig: Rig, path: string, position: number) => rig.disk.truncateFile(path, position)],
    ['corrupt', (rig: Rig, path: string, position: number) => rig.disk.flipBit(path, position)],
  ])('that is %s is named, and puts only its own ledgers in limbo, for good', async (_, damage) => {
    const rig = await layered();
    const { path, position } = rig.locate(ledgerId, 3, BYTES);
    await rig.crash(() => damage(rig, path, position));
    expect(await rig.probe(ledgerId, 3, BYTES)).toBe('DataDamaged');
    expect(rig.errors).toEqual([expect.stringContaining(path)]);
    await rig.rest(7);
    await rig.crash();
    expect(await rig.probe(ledgerId, 99)).toBe('DataDamaged');
    expect(await answers(rig, 3)).toEqual(['intact']);
    expect(await rig.probe(3, 99)).toBe('absent');

    await rig.bookie.deleteLedgers([ledgerId]);
    await rig.rest(1);
    expect(rig.disk.paths()).not.toContain(path);
    rig.logs.length = 0;
    await rig.crash();
    expect(await rig.probe(ledgerId, 3)).toBe('absent');
    expect(rig.errors).toEqual([]);
  });
});

test('a sealed segment that has lost its index still serves its entries', async () => {
  const rig = await layered();
  const { path } = rig.locate(2, 3, BYTES);
  await rig.crash(() => rig.disk.flipBit(path, rig.disk.readFile(path).indexOf('GMIX') + 20));
  expect(await answers(rig, 2)).toEqual(['intact']);
  expect(await rig.probe(2, 99)).toBe('DataDamaged');
});

test('a bulk read stops before a damaged run, and a rewritten copy repairs it', async () => {
  const rig = await layered();
  const { path, position } = rig.locate(2, 3, BYTES);
  await rig.crash(() => rig.disk.flipBit(path, position));
  expect(await rig.read(2, 0, 99)).toHaveLength(3);
  await rig.append(2, 3, 1, BYTES, 'recovery');
  await rig.expectEntries(2, 14, BYTES);
});

describe('the open segment', () => {
  test('shows damage by a later group, even straight after a crash', async () => {
    const rig = await Rig.start();
    await rig.fill([1], 1);
    await rig.fill([2], 1);
    const { path, position } = rig.locate(1, 0);
    await rig.crash(() => rig.disk.flipBit(path, position));
    expect(rig.errors).toEqual([expect.stringContaining(path)]);
    expect([await rig.probe(1, 0), await rig.probe(1, 1)]).toEqual(['DataDamaged', 'DataDamaged']);
    expect([await rig.probe(2, 0), await rig.probe(2, 1)]).toEqual(['intact', 'absent']);
  });

  test('shows damage to the directory of the largest group', async () => {
    const rig = await Rig.start({ segmentBytes: 16_384 * KIB });
    await rig.fill([1, 2], 1, 4096 * KIB - 44);
    await rig.append(3, 0);
    await rig.crash(() => rig.disk.flipBit(rig.files('segment')[0]!, 4 * KIB));
    expect([await rig.probe(1, 0), await rig.probe(3, 0)]).toEqual(['DataDamaged', 'intact']);
  });

  test.each([
    ['a quiet moment', (rig: Rig) => rig.rest(1)],
    ['a clean stop', (rig: Rig) => rig.bookie.close()],
    ['a recovery', (rig: Rig) => rig.crash()],
  ])('shows damage to its last group after %s', async (_, pass) => {
    const rig = await Rig.start();
    await rig.fill([1], 2);
    await pass(rig);
    const { path, position } = rig.locate(1, 1);
    await rig.crash(() => rig.disk.flipBit(path, position));
    expect(await rig.probe(1, 1)).toBe('DataDamaged');
  });

  test('shows damage to its last group once the next segment is in use, before it is sealed', async () => {
    let checked = 0;
    for (let point = 1; point < 20; point++) {
      const rig = await Rig.start();
      await rig.append(1, 0, 1, 50 * KIB);
      await turn();
      const [path] = rig.files('segment') as [string];
      rig.disk.cutPowerAt(point);
      const [switched] = await Promise.allSettled([rig.append(2, 0, 1, 50 * KIB)]);
      if (switched.status === 'rejected') continue;
      await rig.crash(() => rig.disk.flipBit(path, 10 * KIB));
      expect(await rig.probe(1, 0, 50 * KIB)).toBe('DataDamaged');
      checked++;
    }
    expect(checked).toBeGreaterThan(5);
  });

  test.each([
    ['missing', (rig: Rig, path: string) => rig.disk.removeFile(path)],
    ['cut between two groups', (rig: Rig, path: string) => rig.disk.truncateFile(path, 8 * KIB)],
    [
      'without one group',
      (rig: Rig, path: string) => rig.disk.overwrite(path, 8 * KIB, Buffer.alloc(4 * KIB)),
    ],
  ])('when %s, fences every ledger that it could have named and puts it in limbo', async (_, damage) => {
    const rig = await Rig.start({ segmentBytes: 1024 * KIB });
    await rig.append(1, 0);
    await Promise.all([rig.append(70_000, 0), rig.bookie.fence(70_001)]);
    await rig.append(1, 1);
    const [path] = rig.files('segment') as [string];
    await rig.crash(() => damage(rig, path));
    expect(rig.errors).toEqual([expect.stringContaining(path)]);

    const fresh = rig.bookie.status().highestLedgerId + 1;
    expect(fresh).toBeGreaterThan(70_001);
    await rig.append(fresh, 0);
    await rig.rest(7);
    await rig.crash();
    expect(await rig.probe(70_000, 0)).toBe('DataDamaged');
    await expect(rig.append(70_001, 0)).rejects.toMatchObject({ code: 'Fenced' });
    expect([await rig.probe(fresh, 0), await rig.probe(fresh, 1)]).toEqual(['intact', 'absent']);
  });

  test('is not forgiven its damage by a crash in the recovery that finds it', async () => {
    for (let point = 1; point < 60; point++) {
      const rig = await Rig.start({ segmentBytes: 256 * KIB });
      // Enough ledgers that writing their index makes the file look whole again.
      await rig.fill([...Array(200).keys()], 2);
      await turn();
      const { path, position } = rig.locate(0, 1);
      rig.disk = rig.disk.restart();
      rig.disk.truncateFile(path, position - 8 * KIB);
      rig.disk.cutPowerAt(point);
      await rig.open().catch(() => expect(rig.disk.crashed).toBe(true));
      await rig.crash();
      expect([await rig.probe(1, 0), await rig.probe(1, 1)]).toEqual(['intact', 'DataDamaged']);
    }
  });

  test('loses nothing by being cut behind its last record', async () => {
    const rig = await Rig.start();
    await rig.fill([1], 2);
    const { path } = rig.locate(1, 0);
    await rig.crash(() => rig.disk.truncateFile(path, 60 * KIB));
    expect(rig.logs).toEqual([expect.stringContaining(`${path} is cut short`)]);
    expect([await rig.probe(1, 1), await rig.probe(1, 2)]).toEqual(['intact', 'absent']);
  });
});

describe('the manifest', () => {
  test('is restored from either copy, and the start is refused without both', async () => {
    const rig = await layered();
    await rig.crash(() => rig.disk.removeFile('/data/manifest.1'));
    await rig.crash(() => rig.disk.flipBit('/data/manifest.0', 30));
    expect(await answers(rig, 1)).toEqual(['intact']);
    const damageBoth = () => [0, 1].forEach((copy) => rig.disk.flipBit(`/data/manifest.${copy}`, 30));
    await expect(rig.crash(damageBoth)).rejects.toThrow('manifest.0 and manifest.1 in /data are damaged');
  });

  test('is refused when it is older than the journal', async () => {
    const rig = await Rig.start();
    const old = rig.disk.readFile('/data/manifest.0');
    await rig.fill([1], 20, BYTES);
    const restore = () => [0, 1].forEach((copy) => rig.disk.overwrite(`/data/manifest.${copy}`, 0, old));
    await expect(rig.restart(restore)).rejects.toThrow('/data is older than its journal');
  });
});

test.each([
  ['GMMF', () => '/data/manifest.1'],
  ['GMSG', (rig: Rig) => rig.locate(3, 0, BYTES).path],
  ['GMIX', (rig: Rig) => rig.locate(1, 0, BYTES).path],
])('a newer format of %s is refused by name', async (magic, pathIn) => {
  const rig = await layered();
  const path = pathIn(rig);
  const file = rig.disk.readFile(path);
  const envelope = file.subarray(file.indexOf(magic));
  envelope.writeUInt32LE(2, 8);
  envelope.writeUInt32LE(crc32c(envelope.subarray(8, 16 + envelope.readUInt32LE(12))), 4);
  await expect(rig.crash(() => rig.disk.overwrite(path, 0, file))).rejects.toMatchObject({
    code: 'UnsupportedFormat',
    message: expect.stringContaining(`${path} has format version 2`),
  });
  expect(rig.disk.openFiles).toBe(0);
});
