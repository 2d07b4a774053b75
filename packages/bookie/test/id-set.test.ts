import { IdSet } from '../src/id-set.ts';
import { seeds } from './harness.ts';

test.each([0, Number.MAX_SAFE_INTEGER - 99])('agrees with a plain set for ids from %i', (base) => {
  for (const random of seeds(20)) {
    const ids = new IdSet();
    const plain = new Set<number>();
    const all = Array.from({ length: 100 }, (_, at) => base + at);
    for (let step = 0; step < 60; step++) {
      const chosen = all.slice(random.integer(0, 99)).slice(0, random.integer(1, 4));
      if (random.chance(0.6)) {
        ids.add(chosen[0]!, chosen.at(-1));
        for (const id of chosen) plain.add(id);
      } else {
        ids.delete(chosen[0]!);
        plain.delete(chosen[0]!);
      }
    }
    const copy = IdSet.decode(JSON.parse(JSON.stringify(ids.encode())));
    expect(all.filter((id) => copy.has(id))).toEqual(all.filter((id) => plain.has(id)));
    copy.coarsen(3);
    expect(copy.encode()).toHaveLength(6);
    expect(copy.hasAll(ids)).toBe(true);
  }
});

test('consecutive ids take one range, in whatever order they come', () => {
  const ids = new IdSet();
  for (let step = 0; step < 1000; step++) ids.add(5 + ((step * 7) % 1000));
  expect(ids.encode()).toEqual([5, 999]);
});

test('coarsening keeps the widest gaps', () => {
  const ids = new IdSet();
  for (const id of [1, 3, 100, 104, 900]) ids.add(id);
  ids.coarsen(3);
  expect(ids.toString()).toBe('1-3,100-104,900');
});
