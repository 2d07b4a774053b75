import { untilCompacted } from '../src/admin/compaction.ts';
import { offloadedSince } from '../src/admin/offload.ts';
import { progressLine } from '../src/progress/line.ts';
import { Pace } from '../src/progress/pace.ts';
import { unpainted } from '../src/terminal.ts';

const line = (moment, width = 79, work = {}) =>
  progressLine(
    { label: 'Moving', unit: 'things', ...work },
    { elapsedMs: 4000, perSecond: undefined, ...moment },
    { width, paint: unpainted, hasUnicode: false },
  );

describe('the line', () => {
  const midway = { done: 2500, total: 10_000, perSecond: 100, detail: '3 KiB copied' };

  test('has a bar, the counts, the rate and the time left', () => {
    expect(line(midway, 89)).toBe(
      'Moving  #####---------------   25%  2,500/10,000 things  100/s  1m15s left  3 KiB copied',
    );
  });

  test('claims nothing that is not known', () => {
    expect(line({ detail: 'starting' })).toBe('Moving  4s so far  starting');
    expect(line({ done: 7, perSecond: 0.5 })).toBe('Moving  7 things  0.5/s  4s so far');
    expect(line({ done: 999, total: 1000 })).toMatch(/#- {3}99% {2}999\/1,000 things {2}4s so far$/);
  });

  test('follows the count or the time, whichever ends the work first', () => {
    expect(line(midway, 79, { limitMs: 8000 })).toMatch(/ 50% .* 4s left/);
    expect(line(midway, 79, { limitMs: 800_000 })).toMatch(/ 25% .* 1m15s left/);
    expect(line({ done: 1 }, 79, { limitMs: 1000 })).toMatch(/100% .* 0s left/);
    expect(line({ done: 1 }, 79, { limitMs: 7_504_000 })).toContain('2h05m left');
  });

  test('fits any width, and gives up the percentage last', () => {
    for (let width = 0; width < 120; width++) {
      expect(line(midway, width).length).toBeLessThanOrEqual(width);
      if (width >= 4) expect(line(midway, width)).toContain('25%');
    }
  });
});

test('the rate is that of late, falls in a stall, and starts afresh with the count', () => {
  const pace = new Pace();
  pace.note(500, 0);
  expect(pace.perSecond(1000)).toBeUndefined();
  for (let second = 1; second <= 100; second++) pace.note(500 + second, second * 1000);
  for (let second = 1; second <= 40; second++) pace.note(600 + 10 * second, (100 + second) * 1000);
  expect([pace.perSecond(140_000), pace.perSecond(170_000)]).toEqual([10, 5]);
  pace.note(0, 200_000);
  pace.note(120, 260_000);
  expect(pace.perSecond(260_000)).toBe(2);
});

test('an offload counts what the slower table lacked at first, and nothing published since', () => {
  const first: any = [
    { partition: 0, position: 10, end: 20 },
    { partition: 1, position: 8, upsertPosition: 4, end: 8 },
  ];
  const now: any = [
    { partition: 0, position: 50, end: 60 },
    { partition: 1, position: 8, upsertPosition: 5, end: 8 },
    { partition: 2, position: 3, end: 3 },
  ];
  expect([offloadedSince(first, first), offloadedSince(first, now)]).toEqual([
    { done: 0, total: 14 },
    { done: 11, total: 14 },
  ]);
});

describe('the wait for a compaction', () => {
  const stats = (topic, state, storedMessages = 1) => ({ topic, storedMessages, compaction: { state } });
  const look = (state, ...perPartition) => ({ stats: stats('t', state), perPartition });
  const wait = (wasStarted, ...looks) =>
    untilCompacted(
      () => Promise.resolve(looks.shift()),
      { isShown: false, show: () => undefined, print: () => undefined },
      wasStarted,
    );

  test('fails if a partition that it started is unloaded midway, though the others succeed', async () => {
    const looks = [
      look('running', stats('p0', 'succeeded'), stats('p1', 'running')),
      look('succeeded', stats('p0', 'succeeded'), stats('p1', 'not_run')),
    ];
    await expect(wait(true, ...looks)).rejects.toThrow('p1 was unloaded');
    await expect(wait(true, look('not_run'))).rejects.toThrow('t was unloaded');
  });

  test('does not mind an unused partition, or that none was started', async () => {
    const unused = look('succeeded', stats('p0', 'succeeded'), stats('p1', 'not_run', 0));
    expect(await wait(true, unused)).toEqual({ state: 'succeeded' });
    expect(await wait(false, look('not_run'))).toEqual({ state: 'not_run' });
  });
});
