import { SeededRandom } from '@geminga/runtime/testing';
import { labelOf } from '../../src/labels.ts';
import { planMerges } from '../../src/offload/merge-plan.ts';
import { pathsIn } from '../support/stores.ts';
import { entryOf, expectReplayable, FORMATS, range, startWorld, valuesIn } from './world.ts';

const [KiB, MiB] = [1024, 1024 * 1024];

describe('the plan of merges', () => {
  const files = (sizes, { partition = 0, day = 1, start = 0 } = {}) =>
    sizes.map((byteCount, index) => {
      const label = labelOf({ partition, from: start + index, to: start + index + 1 });
      return { path: label, label, day, rowCount: 1, byteCount };
    });
  const times = (count, size) => range(count).map(() => size);
  const planned = (all, floors: number[] = []) =>
    planMerges(all, floors).merges.map((merge) => merge.map(({ from }) => from));

  test('waits for eight of a size, and leaves larger ones out', () => {
    expect(planned(files([MiB, ...times(7, KiB)]))).toEqual([]);
    expect(planned(files([MiB, ...times(8, KiB)]))).toEqual([[1, 2, 3, 4, 5, 6, 7, 8]]);
  });

  test('never mixes partitions or days, and finishes a day that is over', () => {
    expect(planned([...files(times(4, KiB)), ...files(times(4, KiB), { partition: 1 })])).toEqual([]);
    expect(planned([...files([MiB, KiB]), ...files(times(6, KiB), { day: 2, start: 2 })])).toEqual([[0, 1]]);
  });

  test('fills files of 64 MiB, one in each round', () => {
    const all = files(times(7, 20 * MiB));
    expect(planned(all)).toEqual([[0, 1, 2]]);
    expect(planMerges(all, []).hasMore).toBe(true);
    expect(planned(files(times(9, 40 * MiB)))).toEqual([]);
  });

  test('leaves alone a file that is about to expire', () => {
    expect(planned(files(times(8, KiB)), [1])).toEqual([]);
  });

  test('keeps the files few, and rewrites each byte a few times only', () => {
    let [live, rewritten] = [[] as any[], 0];
    for (const commit of range(5000)) {
      live.push(...files([20 * KiB], { start: commit }));
      for (const merge of planMerges(live, []).merges) {
        const byteCount = merge.reduce((sum, { file }) => sum + file.byteCount, 0);
        const label = labelOf({ partition: 0, from: merge[0]!.from, to: merge.at(-1)!.to });
        live = [
          ...live.filter((file) => !merge.some((each) => each.file === file)),
          { ...merge[0]!.file, label, byteCount },
        ];
        rewritten += byteCount;
      }
    }
    expect(live.length).toBeLessThan(25);
    expect(rewritten / (5000 * 20 * KiB)).toBeLessThan(4);
  });
});

describe.each(FORMATS)('%s', (format) => {
  test('merged files stay for as long as their snapshots, and then go, also from an idle table', async () => {
    const world = startWorld(format, { snapshotSeconds: 60 });
    const committer = world.process();
    const parquet = async () =>
      (await pathsIn(world.store)).filter((path) => /(?<!checkpoint)\.parquet$/.test(path));
    const replay = world.replayer();
    let outcome;
    for (const index of range(8)) {
      world.publish(entryOf(String(index)));
      outcome = await committer.round();
      if (index === 6) await replay(0, 0, 1);
    }
    expect((await world.snapshot())!.files).toHaveLength(1);
    expect(await parquet()).toHaveLength(9);
    for (let rounds = 0; outcome.tidyInMs < Infinity; rounds++) {
      expect(rounds).toBeLessThan(3);
      world.clock.advance(outcome.tidyInMs);
      outcome = await committer.round();
    }
    expect(await parquet()).toHaveLength(1);
    expect(valuesIn(await world.rows())).toEqual(range(8).map(String));
    // This reader knew only the files that are gone.
    await expectReplayable(world, replay);
  });
});

test('large row groups are merged as they are, beside small ones', async () => {
  const world = startWorld();
  const [committer, random] = [world.process(), new SeededRandom(1)];
  for (const index of range(8)) {
    world.publish(entryOf(index % 3 === 0 ? Buffer.alloc(600 * KiB, index) : random.bytes(10 * KiB)));
    await committer.round();
  }
  expect((await world.snapshot())!.files).toHaveLength(1);
  expect(await world.rows()).toHaveLength(8);
  await expectReplayable(world);
});

test('a file goes only when all of it is below the floor', async () => {
  const world = startWorld();
  const committer = world.process();
  for (const values of ['ab', 'cd']) {
    world.publish(values.split('').map((value) => entryOf(value)));
    await committer.round();
  }
  world.floors[0] = 3;
  await committer.round();
  expect(valuesIn(await world.rows())).toEqual(['c', 'd']);
  expect(world.recorded.floors).toEqual([3]);
});

describe('replay', () => {
  async function filled(commits = 6) {
    const world = startWorld();
    const [committer, random] = [world.process(), new SeededRandom(2)];
    for (let commit = 0; commit < commits; commit++) {
      world.publish(range(20).map(() => entryOf(random.bytes(5000))));
      await committer.round();
    }
    return world;
  }

  test('gets over a store error at any step by itself', async () => {
    const world = await filled(2);
    for (let step = 0, hasFailed = true; hasFailed; step++) {
      let left = step;
      await expectReplayable(
        world,
        world.replayer(() => {
          if (left-- === 0) throw new Error('the store hiccups');
        }),
      );
      hasFailed = left < 0;
    }
  });

  test('fetches the files ahead at once, but none for a lone look', async () => {
    const world = await filled();
    const touched = new Set();
    const replay = world.replayer(({ path }) => path.endsWith('.parquet') && touched.add(path));
    await replay(0, 0, 1);
    expect(touched.size).toBe(1);
    await replay(0, 1, 2);
    await new Promise((resolve) => setImmediate(resolve));
    expect(touched.size).toBe(6);
  });

  test('reads only the raw column', async () => {
    const world = await filled(1);
    const [{ path, byteCount }] = (await world.snapshot())!.files as any;
    const bytes = Buffer.from(await world.store.read(path));
    // All up to the middle of `_value`, which is as large as `_raw` and comes before it.
    await world.store.write(path, bytes.fill(0, 4, byteCount / 3));
    await expectReplayable(world);
  });

  test('says that a file is damaged, and gives none of it', async () => {
    const world = await filled(1);
    const [{ path, byteCount }] = (await world.snapshot())!.files as any;
    const bytes = Buffer.from(await world.store.read(path));
    bytes[Math.floor(byteCount * 0.75)]! ^= 1;
    await world.store.write(path, bytes);
    await expect(world.replayer()(0, 0, 1)).rejects.toMatchObject({ code: 'DataDamaged' });
  });
});
