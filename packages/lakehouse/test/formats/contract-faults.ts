import type { Snapshot } from '../../src/formats/api.ts';
import { atEveryStep, crashTrap, type Fixture, labelsOf, plain, Trap, type Writer } from './fixture.ts';

const BRIEFLY = { keepVersionsMs: 1000 };
/** More than lie between a small table's checkpoints, in a format that has them. */
const MANY = 12;

/** Each commit lets those before it expire. It leaves one more live file, and some removed ones. */
async function churn(fixture: Fixture, writer: Writer, name: string, count: number): Promise<void> {
  for (let index = 0; index < count; index++) {
    fixture.clock.advance(2000);
    await writer.commit({ add: [`${name}-${index}`], remove: [`${name}-${index - 1}`], ...BRIEFLY });
  }
}

/** A new instance finds just these files, all in the store, and can sweep and go on. */
async function expectSound(fixture: Fixture, labels: string[]): Promise<void> {
  const writer = fixture.writer();
  await writer.table.sweep();
  const found = await fixture.load();
  expect(labelsOf(found)).toEqual(labels.toSorted());
  expect(found?.files.filter(({ path }) => !fixture.has(path)) ?? []).toEqual([]);
  expect((await writer.commit()).version).toBe((found?.version ?? 0) + 1);
}

export function describeFaults(start: () => Fixture): void {
  test.each([0, 2])('survives a crash at every step of the commit after version %d', (version) =>
    atEveryStep(async (step) => {
      const fixture = start();
      const trap = crashTrap();
      const writer = fixture.writer(trap.hook);
      await churn(fixture, writer, 'old', version);
      const before = labelsOf(await fixture.load());
      const prepared = await writer.prepare({ add: ['x', 'y'], remove: before, state: '"new"' });
      trap.arm(step);
      const [result] = await Promise.allSettled([prepared.commit()]);
      trap.disarm();
      const found = await fixture.load();
      const isMade = found?.state === '"new"';
      expect(isMade || result.status === 'rejected').toBe(true);
      expect(found?.version ?? 0).toBe(version + Number(isMade));
      expect(plain(await writer.table.load())).toEqual(plain(found));
      await expectSound(fixture, isMade ? ['x', 'y'] : before);
      await writer.table.sweep();
      expect(prepared.added.map(({ path }) => fixture.has(path))).toEqual([isMade, isMade]);
      return trap;
    }),
  );

  test('survives a crash at every step of a sweep', async () => {
    const model = start();
    await churn(model, model.writer(), 'old', MANY);
    await atEveryStep(async (step) => {
      const fixture = model.copy();
      const trap = crashTrap();
      const { table } = fixture.writer(trap.hook);
      await table.load();
      trap.arm(step);
      await Promise.allSettled([table.sweep()]);
      await expectSound(fixture, [`old-${MANY - 1}`]);
      expect([...fixture.store.objects.values()].map(String)).not.toContain('the rows of old-0');
      return trap;
    });
  });

  test('can drop again after a crash at every step of a drop', () =>
    atEveryStep(async (step) => {
      const fixture = start();
      const trap = crashTrap();
      const writer = fixture.writer(trap.hook);
      await churn(fixture, writer, 'old', 3);
      await writer.table.sweep();
      trap.arm(step);
      await Promise.allSettled([writer.table.drop()]);
      await fixture.writer().table.drop();
      expect([...fixture.store.objects.keys()]).toEqual([]);
      return trap;
    }));

  /** Pauses what `begin` returns at every step, while another commits, expires and sweeps. */
  function pausing<T>(
    version: number,
    begin: (sleeper: Writer, fixture: Fixture) => Promise<() => Promise<T>>,
    check: (result: PromiseSettledResult<T>, seenByRival: Snapshot | undefined) => void,
  ): Promise<void> {
    return atEveryStep(async (step) => {
      const fixture = start();
      const [rival, follower] = [fixture.writer(), fixture.writer()];
      let seenByRival: Snapshot | undefined;
      let newest: Snapshot | undefined;
      const trap = new Trap(async () => {
        seenByRival = await rival.table.load();
        await churn(fixture, rival, 'rival', MANY);
        await rival.table.sweep();
        newest = await rival.table.load();
      });
      const sleeper = fixture.writer(async ({ operation, when }) => {
        const hasWritten = when === 'after' && (operation === 'create' || operation === 'write');
        // To sleep after any other operation is to sleep before the next.
        if (when === 'before' || hasWritten) await trap.hook();
        if (!newest || !hasWritten) return;
        // What a sleeper leaves for a moment must not mislead anyone, for it may crash then.
        expect(plain(await follower.table.load())).toEqual(plain(newest));
        expect((await fixture.load())?.version).toBe(newest.version);
      });
      await churn(fixture, sleeper, 'old', version);
      const idler = fixture.writer();
      await idler.table.load();
      const act = await begin(sleeper, fixture);
      trap.arm(step);
      const [result] = await Promise.allSettled([act()]);
      trap.disarm();
      if (!trap.isSprung) return trap;
      check(result, seenByRival);
      for (const { table } of [idler, sleeper]) expect(plain(await table.load())).toEqual(plain(newest));
      await expectSound(fixture, [...labelsOf(seenByRival), `rival-${MANY - 1}`]);
      return trap;
    });
  }

  test.each([0, 2])('is not harmed by a writer that sleeps in the commit after version %d', (version) =>
    pausing(
      version,
      async (sleeper) => {
        const prepared = await sleeper.prepare({ add: ['late'], ...BRIEFLY });
        return () => prepared.commit();
      },
      (result, seenByRival) => {
        // One that did commit, and slept until its version had expired, may be fenced too.
        if (result.status === 'fulfilled') expect(labelsOf(seenByRival)).toContain('late');
        else expect(result.reason).toMatchObject({ code: 'Fenced' });
      },
    ),
  );

  test('is not harmed by a sweep that sleeps', () =>
    pausing(
      3,
      (sleeper) => Promise.resolve(() => sleeper.table.sweep()),
      (result) => expect(result).toMatchObject({ status: 'fulfilled' }),
    ));

  test('gives a load that sleeps a version that was the newest meanwhile', () =>
    pausing(
      1,
      async (sleeper, fixture) => {
        await churn(fixture, fixture.writer(), 'unseen', 2);
        return () => sleeper.table.load();
      },
      (result) => {
        if (result.status === 'rejected') throw result.reason;
        const { version } = result.value!;
        expect([3, 3 + MANY]).toContain(version);
        expect(labelsOf(result.value)).toEqual([
          'old-0',
          ...(version > 3 ? [`rival-${MANY - 1}`] : []),
          'unseen-1',
        ]);
      },
    ));

  test.each([0, 2])('shows nobody the commit of a writer that woke after version %d and crashed', (version) =>
    atEveryStep(async (step) => {
      const fixture = start();
      const trap = crashTrap();
      const [sleeper, idler, rival] = [fixture.writer(trap.hook), fixture.writer(), fixture.writer()];
      await churn(fixture, sleeper, 'old', version);
      await idler.table.load();
      const prepared = await sleeper.prepare({ add: ['late'] });
      await churn(fixture, rival, 'rival', MANY);
      await rival.table.sweep();
      const newest = await rival.table.load();
      trap.arm(step);
      await expect(prepared.commit()).rejects.toThrow();
      expect(plain(await idler.table.load())).toEqual(plain(newest));
      await expectSound(fixture, labelsOf(newest));
      return trap;
    }),
  );

  test('can load at every step of its own commit', () =>
    atEveryStep(async (step) => {
      const fixture = start();
      let isInside = false;
      const trap: Trap = new Trap(async () => {
        isInside = true;
        expect([['a'], ['a', 'b']]).toContainEqual(labelsOf(await writer.table.load()));
      });
      const writer: Writer = fixture.writer(() => (isInside ? undefined : trap.hook()));
      await writer.commit({ add: ['a'] });
      const prepared = await writer.prepare({ add: ['b'] });
      trap.arm(step);
      const made = await prepared.commit();
      trap.disarm();
      expect(labelsOf(made)).toEqual(['a', 'b']);
      expect(plain(await writer.table.load())).toEqual(plain(made));
      return trap;
    }));
}
