import { Pauses, randomName, Signal } from '../src/index.ts';
import { ManualClock, SeededRandom } from '../src/testing/index.ts';

describe('a signal', () => {
  test('skips a listener that was cancelled, or added, during the emission', () => {
    const [signal, heard] = [new Signal<[number]>(), [] as string[]];
    const first = signal.subscribe((n) => {
      heard.push(`first ${n}`);
      first.cancel();
      second.cancel();
      signal.subscribe((later) => heard.push(`third ${later}`));
    });
    const second = signal.subscribe((n) => heard.push(`second ${n}`));
    signal.emit(1);
    signal.emit(2);
    expect(heard).toEqual(['first 1', 'third 2']);
  });

  test('is waited on until something is found, even if that is falsy', async () => {
    const [signal, clock] = [new Signal(), new ManualClock()];
    const answers = [undefined, undefined, 0, 1];
    const waiting = signal.until(() => answers.shift(), clock, 100);
    for (let count = 0; count < 3; count++) signal.emit();
    expect([await waiting, answers, clock.pendingTimers]).toEqual([0, [1], 0]);
  });

  test('is waited on no longer than the timeout', async () => {
    const [signal, clock] = [new Signal(), new ManualClock()];
    const waiting = signal.until<string>(() => undefined, clock, 100);
    clock.advance(100);
    expect(await waiting).toBeUndefined();
  });
});

test('pauses end at their time, or all at once and for good when stopped', async () => {
  const clock = new ManualClock();
  const pauses = new Pauses(clock);
  const [short, ...long] = [10, 20, 30].map((durationMs) => pauses.wait(durationMs));
  clock.advance(10);
  await short;
  expect([clock.pendingTimers, pauses.isStopped()]).toEqual([2, false]);
  pauses.stop();
  await Promise.all([...long, pauses.wait(40)]);
  expect([clock.pendingTimers, pauses.isStopped()]).toEqual([0, true]);
});

test('a random name has twelve digits at both extremes, and follows its seed', () => {
  expect(randomName({ next: () => 0 })).toBe('000000000000');
  expect(randomName({ next: () => 1 - 2 ** -53 })).toBe('ffffffffffff');
  const [a, again, b] = [1, 1, 2].map((seed) => randomName(new SeededRandom(seed)));
  expect([a === again, a === b]).toEqual([true, false]);
});
