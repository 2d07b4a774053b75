import { BufferPool } from '../src/index.ts';

const MIB = 2 ** 20;

test('a buffer is used again only after it was given back, and only once', () => {
  const pool = new BufferPool();
  const first = pool.take(100_000);
  expect(pool.take(100_000).buffer === first.buffer).toBe(false);
  pool.give(first);
  const [larger, again, another] = [pool.take(200_000), pool.take(70_000), pool.take(70_000)];
  expect([larger, again, another].map(({ buffer }) => buffer === first.buffer)).toEqual([false, true, false]);
  expect([larger.length, again.length]).toEqual([200_000, 70_000]);
});

test('it keeps at most 32 MiB', () => {
  const pool = new BufferPool();
  const taken = Array.from({ length: 40 }, () => pool.take(MIB));
  for (const buffer of taken) pool.give(buffer);
  const known = new Set(taken.map(({ buffer }) => buffer));
  const reusedCount = taken.filter(() => known.has(pool.take(MIB).buffer)).length;
  expect(reusedCount).toBeGreaterThan(0);
  expect(reusedCount).toBeLessThanOrEqual(32);
});
