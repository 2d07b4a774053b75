import { ManualClock } from '@geminga/runtime/testing';
import { ABILITIES } from '../../../src/formats/hudi/avro-schema.ts';
import { openHudi } from '../../../src/formats/hudi/index.ts';
import { richSchema } from '../contract.ts';
import {
  atEveryStep,
  crashTrap,
  Fixture,
  HOUR_MS,
  labelsOf,
  plain,
  TABLE_ID,
  Trap,
  Writer,
} from '../fixture.ts';

const BRIEFLY = { keepVersionsMs: 0 };

const pathsLike = ({ store }: Fixture, pattern: RegExp) =>
  [...store.objects.keys()].filter((path) => pattern.test(path)).sort();
const timelineOf = (fixture: Fixture) => pathsLike(fixture, /^\.hoodie\/\d+\./);

/** The labels of the files that an engine reads: those committed or older than the timeline, unless replaced. */
function shownIn(fixture: Fixture): string[] {
  const timeline = timelineOf(fixture);
  const instants = timeline.map((path) => /\d+/.exec(path)![0]);
  const replaced = timeline.flatMap((path) => {
    const { partitionToReplaceFileIds = {} } = JSON.parse(String(fixture.store.objects.get(path)));
    return Object.values<string[]>(partitionToReplaceFileIds).flat();
  });
  return pathsLike(fixture, /^[^.].*\.parquet$/).flatMap((path) => {
    const [, fileId, label, instant] = /\/((.+)-v\d+-\w+)_0-0-0_(\d+)/.exec(path)!;
    const isCommitted = instants.includes(instant!) || instant! < (instants[0] ?? '');
    return isCommitted && !replaced.includes(fileId!) ? [label!] : [];
  });
}

describe("a Hudi table's timeline", () => {
  test.each([
    ['the same writer', 'commit'],
    ['a new writer', 'commit'],
    ['a new writer', 'sweep'],
  ])('shows all of a commit by %s or none, and after a crash the next %s publishes it', (who, repair) =>
    atEveryStep(async (step) => {
      const fixture = new Fixture(openHudi);
      const trap = crashTrap();
      const writer = fixture.writer(trap.hook);
      await (who === 'the same writer' ? writer : fixture.writer()).commit({ add: ['a'] });
      const prepared = await writer.prepare({ add: ['x', 'y'], remove: ['a'], day: 0 });
      trap.arm(step);
      await Promise.allSettled([prepared.commit()]);
      trap.disarm();
      const decided = labelsOf(await fixture.load());
      expect([['a'], decided]).toContainEqual(shownIn(fixture));
      await (repair === 'commit' ? writer.commit() : fixture.writer().table.sweep());
      expect(shownIn(fixture)).toEqual(decided);
      expect(decided.includes('a') || fixture.has('1970-01-01/.hoodie_partition_metadata')).toBe(true);
      return trap;
    }),
  );

  test('never shows the files of a rival that drafted in the same millisecond, wherever that slept', () =>
    atEveryStep(async (step) => {
      const fixture = new Fixture(openHudi);
      await fixture.writer().commit();
      const trap = new Trap(async () => {
        const writer = fixture.writer();
        await writer.commit({ add: ['a'] });
        await writer.commit({ add: ['b'] });
        await writer.table.sweep();
      });
      const prepared = await fixture.writer(trap.hook).prepare({ add: ['rival'] });
      trap.arm(step);
      await Promise.allSettled([prepared.commit()]);
      expect(shownIn(fixture)).toEqual(labelsOf(await fixture.load()));
      return trap;
    }));

  test('brings no replaced file back at any step of a sweep', async () => {
    const fixture = new Fixture(openHudi);
    const writer = fixture.writer();
    for (const step of [{ add: ['a', 'b'] }, { add: ['c'], remove: ['a'] }, { remove: ['b'] }, {}, {}]) {
      fixture.clock.advance(1000);
      await writer.commit({ ...step, ...BRIEFLY });
    }
    const { table } = fixture.writer(() => expect(shownIn(fixture)).toEqual(['c']));
    await table.sweep();
    await table.sweep();
    // The first commit, that of `c`, and the two that are kept.
    expect(timelineOf(fixture).map((path) => path.split('.').at(-1))).toEqual(Array(4).fill('commit'));
  });

  test('rises even if the clock is behind', async () => {
    const fixture = new Fixture(openHudi);
    await fixture.writer().commit({ add: ['a'] });
    const { store } = fixture;
    const clock = new ManualClock(fixture.clock.now() - HOUR_MS);
    const table = openHudi({ store, id: TABLE_ID, namespace: [], name: 't', isPartitioned: true, clock });
    for (const label of ['b', 'c']) await new Writer(table, store, true).commit({ add: [label] });
    const written = timelineOf(fixture).map(
      (path) => /"fileId":"(\w)/.exec(String(store.objects.get(path)))?.[1],
    );
    expect(written).toEqual([undefined, 'a', 'b', 'c']);
  });

  test.each([
    '20250101000000000.commit.requested',
    'timeline/20270101000000000.inflight',
    '20270101000000000.commit',
  ])('is damaged, and not swept, once another engine has written %s', async (name) => {
    const fixture = new Fixture(openHudi);
    const writer = fixture.writer();
    await writer.commit({ add: ['a'] });
    await fixture.store.write(`.hoodie/${name}`, Buffer.from('{}'));
    const damage = { code: 'DataDamaged', message: expect.stringContaining(name) };
    await expect(fixture.load()).rejects.toMatchObject(damage);
    await expect(writer.table.sweep()).rejects.toMatchObject(damage);
    await expect(writer.table.load()).rejects.toMatchObject(damage);
  });
});

describe('a Hudi table', () => {
  test('is loaded from its checkpoint, and is damaged without an entry after that', async () => {
    const fixture = new Fixture(openHudi);
    const writer = fixture.writer();
    for (let count = 1; count <= 103; count++)
      await writer.commit({ add: [`f${count}`], remove: [`f${count - 2}`] });
    const entries = pathsLike(fixture, /\/log\//);
    for (const path of entries.slice(0, 100)) await fixture.store.write(path, Buffer.from('not read'));
    expect(plain(await fixture.load())).toEqual(plain(await writer.table.load()));
    await fixture.store.delete(pathsLike(fixture, /\/log\/0+101\./));
    await expect(fixture.load()).rejects.toMatchObject({ code: 'DataDamaged' });
  });

  test("leaves alone another engine's table", async () => {
    const fixture = new Fixture(openHudi);
    await fixture.store.write('.hoodie/hoodie.properties', Buffer.from('hoodie.table.name=theirs\n'));
    const { table } = fixture.writer();
    await expect(table.load()).rejects.toThrow('holds another table');
    await expect(table.drop()).rejects.toThrow('holds another table');
    expect(fixture.store.objects.size).toBe(1);
  });

  test('refuses a change that it could not publish', async () => {
    const fixture = new Fixture(openHudi);
    const writer = fixture.writer();
    const base = await writer.commit();
    const { added } = await writer.prepare({ add: ['other'] });
    const change = { schema: base.schema, state: '{}', added: [], removed: [], isRewrite: false, ...BRIEFLY };
    for (const [flaw, message] of [
      [{ schema: richSchema({ ...ABILITIES, hasTime: true }) }, 'no type for a_time'],
      [{ added }, 'not a new file of this draft'],
      [{ removed: added }, 'not in the table'],
    ] as const) {
      await expect(writer.table.draft(base).commit({ ...change, ...flaw })).rejects.toThrow(message);
    }
    expect(() => writer.table.draft(base).pathOf('a', undefined)).toThrow('needs a day');
    expect((await fixture.load())?.version).toBe(1);
  });
});
