import { GemingaError } from '@geminga/protocol';
import { SeededRandom } from '@geminga/runtime/testing';
import { pathsIn } from '../support/stores.ts';
import { DAY_MS, entryOf, expectReplayable, FORMATS, range, startWorld, valuesIn } from './world.ts';

const CRASH = new GemingaError('Unavailable', 'crashed');
/** Reading changes nothing, so to stop there is to stop at the last change. */
const isChange = ({ operation }) => !['read', 'list', 'readLog'].includes(operation);

/** The next round appends to two partitions, drops what is below a floor, merges and sweeps. */
async function busyWorld(format) {
  const world = startWorld(format, { partitions: 2, snapshotSeconds: 0 });
  const expected: string[][] = [[], []];
  const publish = (partition) => {
    const values = range(2).map((index) => `${partition}/${world.logs[partition]!.length}/${index}`);
    expected[partition]!.push(...values);
    world.publish(entryOf(values), partition);
  };
  const first = world.process();
  for (const turn of range(7)) {
    publish(0);
    if (turn < 2) publish(1);
    await first.round();
  }
  [0, 1].forEach(publish);
  world.floors[1] = 1;
  expected[1]!.splice(0, 2);
  world.clock.advance(5000);

  async function expectWhole() {
    expect(valuesIn(await world.rows())).toEqual(expected.flat());
    expect(world.recorded.positions).toEqual(world.logs.map(({ length }) => length));
    await expectReplayable(world);
  }
  return { ...world, publish, expectWhole };
}

async function expectNoOrphans(world, committer) {
  for (const partition of [0, 1]) world.publish(partition);
  await committer.catchUp();
  for (let pass = 0; pass < 2; pass++) {
    world.clock.advance(5000);
    await committer.catchUp();
  }
  const stored = (await pathsIn(world.store)).filter((path) => /(?<!checkpoint)\.parquet$/.test(path));
  expect(stored).toEqual((await world.snapshot()).files.map(({ path }) => path).sort());
}

describe.each(FORMATS)('%s', (format) => {
  test('a committer that is killed at any step loses and repeats nothing, and its leavings are removed', async () => {
    let step = 0;
    for (let hasCrashed = true; hasCrashed; step++) {
      const world = await busyWorld(format);
      let left = step;
      const dying = world.process((each) => {
        if (left < 0 || (isChange(each) && each.when === 'after' && left-- === 0)) throw CRASH;
      });
      await dying.round().catch((error) => expect(error.message).toContain('crashed'));
      hasCrashed = left < 0;
      await expectReplayable(world);

      const heir = world.process();
      await heir.catchUp();
      await world.expectWhole();
      await expectNoOrphans(world, heir);
    }
    expect(step).toBeGreaterThan(15);
  });

  test('a deposed committer that wakes at any step changes no row', async () => {
    for (let step = 0, hasPaused = true; hasPaused; step++) {
      const world = await busyWorld(format);
      let left = step;
      hasPaused = false;
      const deposed = world.process(async (each) => {
        if (!isChange(each) || each.when !== 'before' || left-- !== 0) return;
        hasPaused = true;
        const heir = world.process();
        await heir.catchUp();
        await expectNoOrphans(world, heir);
      });
      // Its own files may have been swept from under it.
      await deposed.round().catch((error) => expect(['Fenced', 'NotFound']).toContain(error.code));
      await world.expectWhole();
    }
  });

  test('seeded faults, and answers that are lost, leave exactly the published rows', async () => {
    for (const seed of range(4)) {
      const random = new SeededRandom(seed);
      const world = startWorld(format, { partitions: 3, snapshotSeconds: 1, commitBytes: 1024 });
      const expected: string[][] = [[], [], []];
      const flaky = () => {
        if (random.chance(0.02)) throw CRASH;
      };
      let committer = world.process(flaky);
      for (const turn of range(40)) {
        const partition = random.integer(0, 2);
        for (const entry of range(random.integer(1, 6))) {
          const values = range(random.integer(1, 4)).map((index) => `${turn}/${entry}/${index}`);
          world.publish(entryOf(values, { publishTimeMs: DAY_MS * random.integer(1, 2) }), partition);
          expected[partition]!.push(...values);
        }
        if (random.chance(0.1)) committer = world.process(flaky);
        await committer.round().catch((error) => expect(error.message).toContain('crashed'));
        world.clock.advance(700);
      }
      await world.process().catchUp();
      expect({ seed, values: valuesIn(await world.rows()) }).toEqual({ seed, values: expected.flat() });
      await expectReplayable(world);
    }
  });

  test('a table that has lost its metadata, or its last commit, is left as it is', async () => {
    for (const keepsFirstCommit of [false, true]) {
      const world = startWorld(format);
      world.publish(entryOf('a'));
      await world.process().round();
      const earlier = keepsFirstCommit ? [...world.store.objects] : [];
      world.publish(entryOf('b'));
      await world.process().round();
      const data = [...world.store.objects].filter(([path]) => path.endsWith('.parquet'));
      world.store.objects.clear();
      for (const [path, bytes] of [...earlier, ...data]) world.store.objects.set(path, bytes);

      const before = await pathsIn(world.store);
      world.publish(entryOf('c'));
      await expect(world.process().round()).rejects.toMatchObject({ code: 'DataDamaged' });
      expect(await pathsIn(world.store)).toEqual(before);
      expect(world.recorded.positions).toEqual([2]);
    }
  });

  test('a deletion that is killed at any step is finished by the next', async () => {
    for (let step = 0, hasCrashed = true; hasCrashed; step++) {
      const world = startWorld(format);
      world.publish(entryOf('a'));
      await world.process().round();
      let left = step;
      const dying = world.process((each) => {
        if (left < 0 || (isChange(each) && left-- === 0)) throw CRASH;
      });
      await dying.drop().catch(() => undefined);
      hasCrashed = left < 0;
      await world.process().drop();
      expect(await pathsIn(world.store)).toEqual([]);
    }
  });
});

test('a file that the store gives back changed is not committed', async () => {
  const world = startWorld();
  world.publish(entryOf('a'));
  const committer = world.process(async ({ operation, path, when }) => {
    if (operation !== 'write' || when !== 'after' || !path.endsWith('.parquet')) return;
    const bytes = Buffer.from(await world.store.read(path));
    bytes[20]! ^= 1;
    await world.store.write(path, bytes);
  });
  await expect(committer.round()).rejects.toThrow('does not read back as it was written');
  expect(world.recorded.positions).toEqual([]);
  expect((await pathsIn(world.store)).filter((path) => path.endsWith('.parquet'))).toEqual([]);
});

test('a commit that the store confirms and does not keep moves no position', async () => {
  const world = startWorld('delta');
  const committer = world.process(async ({ operation, path, when }) => {
    if (operation === 'create' && when === 'after' && path.endsWith('1.json'))
      await world.store.delete([path]);
  });
  world.publish(entryOf('a'));
  await expect(committer.round()).rejects.toThrow();
  expect(world.recorded.positions).toEqual([]);
});

test('while commits are refused, no file is uploaded again and again', async () => {
  const world = startWorld();
  let isRefusing = false;
  const committer = world.process(({ operation, when }) => {
    if (isRefusing && operation === 'create' && when === 'before')
      throw new GemingaError('PermissionDenied', 'no');
  });
  world.publish(entryOf('a'));
  await committer.round();
  isRefusing = true;
  world.publish(entryOf('b'));
  for (let attempt = 0; attempt < 5; attempt++) await expect(committer.round()).rejects.toThrow('no');
  expect((await pathsIn(world.store)).filter((path) => path.endsWith('.parquet'))).toHaveLength(2);
});

test('a partition that cannot be read holds up no other', async () => {
  const world = startWorld('iceberg', { partitions: 2 });
  world.publish(entryOf('a'), 0);
  world.publish(entryOf('b'), 1);
  let reads = 0;
  const committer = world.process(({ operation }) => {
    if (operation === 'readLog' && reads++ === 0) throw CRASH;
  });
  await expect(committer.round()).rejects.toThrow('crashed');
  expect(world.recorded.positions).toEqual([0, 1]);
  await committer.round();
  expect(valuesIn(await world.rows())).toEqual(['a', 'b']);
});

test('a store that is too full for new files is still rid of the expired ones', async () => {
  const world = startWorld('iceberg', { snapshotSeconds: 0 });
  const dataFiles = () => [...world.store.objects.keys()].filter((path) => path.endsWith('.parquet'));
  const committer = world.process(({ operation, path, when }) => {
    if (operation === 'write' && when === 'before' && path.endsWith('.parquet') && dataFiles().length > 0)
      throw new GemingaError('Unavailable', 'over quota');
  });
  world.publish(entryOf('a'));
  await committer.round();
  world.publish(entryOf('b'));
  world.floors[0] = 1;
  // One round drops the file from the table, and the next lets that version expire.
  for (let round = 0; round < 2; round++) {
    await expect(committer.round()).rejects.toThrow('over quota');
    world.clock.advance(5000);
  }
  await committer.round();
  expect(valuesIn(await world.rows())).toEqual(['b']);
});

test('a table that goes back during a failed round does not take its record with it', async () => {
  const world = startWorld();
  world.publish(entryOf('a'));
  await world.process().round();
  const earlier = [...world.store.objects];
  world.publish(entryOf('b'));
  await world.process().round();
  world.publish(entryOf('c'));
  world.floors[0] = 1;
  const committer = world.process(({ operation }) => {
    if (operation !== 'readLog') return;
    world.store.objects.clear();
    for (const [path, bytes] of earlier) world.store.objects.set(path, bytes);
    throw CRASH;
  });
  await expect(committer.round()).rejects.toThrow();
  expect(world.recorded.positions).toEqual([2]);
});
