import type { Disk } from '@geminga/runtime';
import { SeededRandom, SimulatedDisk } from '@geminga/runtime/testing';
import { altered, KIB, Rig, seeds, turn } from './harness.ts';
import { Model } from './model.ts';

const SMALL = { segmentBytes: 32 * KIB, journalBytesMax: 128 * KIB };

/** A first start, appends, fences, deletions, switches, reuse, moves, a roll at rest, and a clean stop. */
async function workload(rig: Rig, model: Model) {
  await rig.open();
  const state = model.create(20);
  const kept = model.create(2500);
  for (let round = 0; round < 3; round++) {
    const queue = model.create(1500, round === 1 ? 5000 : 0);
    for (let turn = 0; turn < 5; turn++) {
      await Promise.all([model.append(queue, 3), model.append(round === 0 ? kept : state, 2)]);
    }
    await model.fence(round === 0 ? kept : model.create(1));
    await model.append(kept, 2, kept.nextEntryId - 1);
    await model.delete(queue);
    await rig.rest(1);
  }
  await rig.rest(7);
  await model.delete(kept);
  await rig.rest(1);
  await rig.bookie.close();
}

/** Runs `work`, which may fail only because the disk crashed. */
async function untilCrash(rig: Rig, work: () => Promise<unknown>) {
  try {
    await work();
  } catch (error) {
    if (!rig.disk.crashed || !['EIO', 'Unavailable'].includes((error as { code: string }).code)) throw error;
  }
  await turn();
  rig.disk = rig.disk.restart();
}

test('the workload reuses segments and moves entries', async () => {
  const rig = new Rig(new SimulatedDisk(), SMALL);
  const renames: string[] = [];
  const rename = rig.disk.rename.bind(rig.disk);
  rig.disk.rename = (from, to) => rename(from, to).then(() => void renames.push(from));
  await workload(rig, new Model(rig));
  expect(renames.length).toBeGreaterThan(1);
  expect(rig.files('archive')).not.toEqual([]);
  expect(rig.disk.counts.operations).toBeGreaterThan(200);
});

describe.each(['cutPowerAt', 'killAt'] as const)('%s every operation', (crashAt) => {
  test.each([1, 2])('keeps every promise, also after crashes in recovery (seed %i)', async (seed) => {
    for (let point = 1, crashed = true; crashed; point++) {
      const random = new SeededRandom(seed * 10_000 + point);
      const first = new SimulatedDisk({ seed: random.seed });
      const rig = new Rig(first, SMALL);
      const model = new Model(rig);
      try {
        first[crashAt](point);
        await untilCrash(rig, () => workload(rig, model));
        crashed = first.counts.operations >= point;
        for (let again = random.integer(0, 2); again > 0; again--) {
          rig.disk[random.pick(['cutPowerAt', 'killAt'] as const)](random.integer(1, 45));
          await untilCrash(rig, () => rig.open());
        }
        await rig.open();
        await model.verify();
        // What recovery built on must itself survive a power cut.
        await model.append(model.create(3000), random.integer(1, 6));
        await rig.rest(random.integer(0, 1));
        await rig.crash();
        await model.verify();
      } catch (error) {
        throw new Error(`after a crash at operation ${point}`, { cause: error });
      }
    }
  });
});

test.each(seeds(12).map((random) => random.seed))(
  'concurrent clients agree with the model (seed %i)',
  async (seed) => {
    const random = new SeededRandom(seed);
    const rig = await Rig.start(SMALL, new SimulatedDisk({ seed }));
    const model = new Model(rig);
    for (let life = 0; life < 6; life++) {
      if (random.chance(0.8))
        rig.disk[random.pick(['cutPowerAt', 'killAt'] as const)](random.integer(1, 600));
      const client = async () => {
        for (let step = 0; step < 60; step++) await model.step(random);
      };
      const results = await Promise.allSettled([client(), client(), client()]);
      for (const result of results) {
        if (result.status === 'fulfilled') continue;
        if (!rig.disk.crashed || result.reason.code !== 'Unavailable') throw result.reason;
      }
      await rig.crash();
      await model.verify();
    }
  },
);

describe('a torn tail', () => {
  test('is not brought back by the remains of another', async () => {
    const rig = await Rig.start();
    await rig.append(1, 0);
    const [path] = rig.files('segment') as [string];
    await Promise.all([rig.append(1, 1, 1, 6000), rig.append(1, 2, 1, 6000)]);
    // The first sector of that write never arrived. The shorter write in its place leaves the rest behind.
    await rig.crash(() => rig.disk.overwrite(path, 8 * KIB, Buffer.alloc(512)));
    await rig.append(2, 0, 1, 5000);
    await rig.crash();
    expect([await rig.probe(1, 0), await rig.probe(2, 0, 5000)]).toEqual(['intact', 'intact']);
    expect([await rig.probe(1, 1), await rig.probe(1, 2)]).toEqual(['absent', 'absent']);
  });

  test('may be garbage in every block that it touched', async () => {
    const rig = await Rig.start();
    await rig.fill([1], 2);
    const { path, position } = rig.locate(1, 1);
    const block = position - (position % (4 * KIB));
    await rig.crash(() => rig.disk.overwrite(path, block, new SeededRandom(1).bytes(4 * KIB)));
    expect([await rig.probe(1, 0), await rig.probe(1, 1)]).toEqual(['intact', 'absent']);
  });

  test("may hold a payload that is another bookie's journal, block for block", async () => {
    const other = await Rig.start();
    await other.fill([7], 3);
    await other.bookie.deleteLedgers([1]);
    const imitation = other.disk.readFile(other.files('segment')[0]!).subarray(12 * KIB, 20 * KIB);

    const rig = await Rig.start();
    await rig.append(1, 0);
    const [path] = rig.files('segment') as [string];
    await rig.crash(() => rig.disk.overwrite(path, 12 * KIB, imitation));
    expect([await rig.probe(1, 0), await rig.probe(7, 2)]).toEqual(['intact', 'absent']);
  });
});

describe('a failed write or sync', () => {
  test.each(['failWrite', 'failSync'] as const)(
    '%s anywhere is fatal once, and loses nothing',
    async (fail) => {
      for (let skip = 0, failed = true; failed; skip += 2) {
        const rig = new Rig(new SimulatedDisk({ seed: skip }), SMALL);
        const model = new Model(rig);
        rig.disk[fail]({ skip });
        const error = await workload(rig, model).catch((reason: unknown) => reason);
        failed = error !== undefined;
        if (failed && rig.bookie) {
          expect(error).toMatchObject({ code: 'Unavailable' });
          expect(rig.fatal).toEqual([error]);
          await turn();
          const { writes } = rig.disk.counts;
          await expect(rig.append(99, 0)).rejects.toBe(error);
          await rig.rest(2);
          await rig.bookie.close();
          expect(rig.disk.counts.writes).toBe(writes);
        }
        expect(rig.disk.openFiles).toBe(0);
        await rig.crash();
        await model.verify();
      }
    },
  );

  test.each(['EIO', 'ENOSPC'])('with %s leaves no group in the page cache to build on', async (code) => {
    const disk = new SimulatedDisk();
    let failing = false;
    // After a failed sync, Linux shows the bytes until it evicts them, and no later sync writes them.
    const cachedOnly = new Set<number>();
    const open: Disk['open'] = async (path, options) => {
      const file = await disk.open(path, options);
      const write: typeof file.write = async (buffers, position) => {
        await file.write(buffers, position);
        if (!path.endsWith('1.segment')) return;
        if (failing) cachedOnly.add(position);
        else cachedOnly.delete(position);
        if (failing) throw Object.assign(new Error(code), { code });
      };
      return { ...file, write };
    };
    const rig = await Rig.start({ disk: altered(disk, { open }) }, disk);
    await rig.append(1, 0);
    failing = true;
    await expect(rig.append(1, 1)).rejects.toThrow();
    failing = false;
    await rig.bookie.close();

    await rig.open();
    await rig.append(2, 0);
    rig.options = {};
    await rig.restart(() => {
      for (const position of cachedOnly)
        disk.overwrite(rig.files('segment')[0]!, position, Buffer.alloc(512));
    });
    expect(rig.errors).toEqual([]);
    expect([await rig.probe(2, 0), await rig.probe(2, 1)]).toEqual(['intact', 'absent']);
  });

  test('for lack of space is survived, wherever it comes', async () => {
    for (let skip = 0; skip < 120; skip++) {
      const random = new SeededRandom(skip);
      const rig = await Rig.start(SMALL, new SimulatedDisk({ seed: skip }));
      const model = new Model(rig);
      rig.disk.failWrite({ skip, code: 'ENOSPC' });
      rig.disk.failWrite({ skip: skip + random.integer(1, 3), code: 'ENOSPC' });
      for (let step = 0; step < 100; step++) {
        await model
          .step(random)
          .catch((error: unknown) => expect(error).toMatchObject({ code: 'StorageFull' }));
      }
      expect(rig.fatal).toEqual([]);
      await rig.crash();
      await model.verify();
    }
  });
});
