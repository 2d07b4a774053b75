import { setImmediate } from 'node:timers/promises';
import { every } from '../src/index.ts';
import { ManualClock, SeededRandom } from '../src/testing/index.ts';

describe('ManualClock', () => {
  test('fires timers in order, each at its own time', () => {
    const clock = new ManualClock(1000);
    const fired: string[] = [];
    const note = (name: string) => () => fired.push(`${name}@${clock.now()}`);
    clock.after(20, note('b'));
    clock.after(20, note('c'));
    clock.after(5, note('cancelled')).cancel();
    clock.after(10, () => clock.after(5, note('a')));
    clock.after(31, note('late'));
    clock.advance(30);
    expect(fired).toEqual(['a@1015', 'b@1020', 'c@1020']);
    expect(clock.monotonic()).toBe(30);
    expect(clock.pendingTimers).toBe(1);
  });

  test('drives a repeating timer until it cancels itself', () => {
    const clock = new ManualClock();
    let ticks = 0;
    const timer = every(clock, 10, () => {
      if (++ticks === 3) timer.cancel();
    });
    clock.advance(100);
    expect(ticks).toBe(3);
  });

  test('defers past the microtasks of this turn', async () => {
    let ran = false;
    new ManualClock().defer(() => (ran = true));
    await Promise.resolve();
    expect(ran).toBe(false);
    await setImmediate();
    expect(ran).toBe(true);
  });
});

describe('SeededRandom', () => {
  test('repeats for a seed and differs between seeds', () => {
    expect(new SeededRandom(1).bytes(16)).toEqual(new SeededRandom(1).bytes(16));
    expect(new SeededRandom(1).bytes(16)).not.toEqual(new SeededRandom(2).bytes(16));
  });

  test('reaches both ends of a range and nothing beyond', () => {
    const random = new SeededRandom(1);
    const seen = new Set(Array.from({ length: 200 }, () => random.integer(3, 6)));
    expect([...seen].sort()).toEqual([3, 4, 5, 6]);
  });
});
