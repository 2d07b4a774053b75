import type { StoreStep } from '../support/stores.ts';
import { type Fixture, HOUR_MS } from './fixture.ts';

const COMMITS = 300;

export function describeCosts(start: () => Fixture): void {
  /** What each commit took, with a commit a second and five live files. */
  async function measure(keepVersionsMs: number, sweepEvery: number) {
    const fixture = start();
    let steps: StoreStep[] = [];
    const hook = (step: StoreStep) => step.when === 'before' && steps.push(step);
    const stepsOf = async (act: () => Promise<unknown>) => {
      steps = [];
      await act();
      return steps;
    };
    const [writer, follower] = [fixture.writer(hook), fixture.writer(hook)];
    const samples: Record<'commit' | 'follow' | 'idle' | 'objects' | 'bytes', number>[] = [];
    for (let index = 1; index <= COMMITS; index++) {
      fixture.clock.advance(1000);
      const prepared = await writer.prepare({
        add: [`f${index}`],
        remove: [`f${index - 5}`],
        keepVersionsMs,
      });
      const commit = (await stepsOf(() => prepared.commit())).length;
      const follow = (await stepsOf(() => follower.table.load())).length;
      const idle = (await stepsOf(() => follower.table.load())).length;
      const isSwept = index % sweepEvery === 0;
      if (isSwept) await writer.table.sweep();
      const objects = isSwept ? [...fixture.store.objects.values()] : [];
      const bytes = objects.reduce((sum, each) => sum + each.length, 0);
      samples.push({ commit, follow, idle, objects: objects.length, bytes });
    }
    const most = (some: typeof samples, key: keyof (typeof samples)[0]) =>
      Math.max(...some.map((s) => s[key]));
    return {
      early: most.bind(null, samples.slice(0, COMMITS / 3)),
      late: most.bind(null, samples.slice(-COMMITS / 3)),
      fresh: (await stepsOf(() => fixture.writer(hook).table.load())).length,
    };
  }

  test('uses the store no more, and keeps no more in it, as commits go by', async () => {
    const { early, late, fresh } = await measure(5000, 20);
    expect(late('idle')).toBeLessThanOrEqual(8);
    for (const key of ['commit', 'follow'] as const) expect(late(key)).toBeLessThanOrEqual(40);
    for (const key of ['objects', 'bytes'] as const) expect(late(key)).toBeLessThanOrEqual(early(key) * 1.25);
    expect(fresh).toBeLessThanOrEqual(100);
  });

  test('commits and follows in few steps, however many versions are kept', async () => {
    const { late } = await measure(HOUR_MS, Infinity);
    expect(late('idle')).toBeLessThanOrEqual(8);
    for (const key of ['commit', 'follow'] as const) expect(late(key)).toBeLessThanOrEqual(40);
  });
}
