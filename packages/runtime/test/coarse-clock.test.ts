import { CoarseClock, USES_PER_READING } from '../src/metrics/coarse-clock.ts';
import { ManualClock } from '../src/testing/index.ts';

test('a reading is shared within a burst, but not for long, and never across a wait', async () => {
  const clock = new ManualClock();
  const coarse = new CoarseClock(clock);
  const [startMs, wallStartMs] = [clock.monotonic(), clock.now()];
  const readings = Array.from({ length: USES_PER_READING + 1 }, () => {
    clock.advance(1);
    return coarse.monotonic() - startMs;
  });
  expect(readings).toEqual([...Array(USES_PER_READING).fill(1), USES_PER_READING + 1]);

  for (const waitMs of [100, 200]) {
    coarse.now();
    clock.advance(waitMs);
    await Promise.resolve();
    expect([coarse.now() - wallStartMs, coarse.monotonic()]).toEqual([
      clock.monotonic() - startMs,
      clock.monotonic(),
    ]);
  }
});
