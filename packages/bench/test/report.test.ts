import { mountOf } from '../src/report/machine.ts';
import { toMarkdown } from '../src/report/markdown.ts';
import { type Row, verdictOf } from '../src/report/row.ts';
import { interleave } from '../src/rounds.ts';
import { cpuTicksIn, statusBytesIn } from '../src/servers/process-usage.ts';
import { median, summarize } from '../src/statistics.ts';

const AT_LEAST_60_PERCENT = { bound: 'at least', limit: 0.6, relative: true } as const;

const row = (samples, target, baseline?): Row => ({
  name: 'Batched',
  unit: 'MB/s',
  figure: summarize(samples),
  baseline: { name: 'disk', figure: baseline && summarize(baseline) },
  target,
});

describe('statistics', () => {
  test('the median sorts by value, and averages the middle two', () => {
    expect(median([100, 9, 20])).toBe(20);
    expect(median([100, 9, 20, 1])).toBe(14.5);
    expect(() => median([])).toThrow('no sample');
  });

  test('a summary keeps the order of the rounds', () => {
    expect(summarize([3, 1, 2])).toEqual({ median: 2, min: 1, max: 3, samples: [3, 1, 2] });
  });

  test('rounds rotate, settle the disk before each turn, and leave the warm-up out', async () => {
    let log = '';
    const lab = { settle: () => Promise.resolve(void (log += '.')) };
    const turn = (name) => () => (log += name).length / 2;
    const results = await interleave(lab, 2, { a: turn('a'), b: turn('b'), c: turn('c') });
    expect(log).toBe('.a.b.c.b.c.a.c.a.b');
    expect(results).toEqual({ a: [6, 8], b: [4, 9], c: [5, 7] });
  });
});

describe('verdicts', () => {
  test('one bad round misses a target for the worst, and not one for the median', () => {
    const target = { bound: 'at most', limit: 500 };
    expect(verdictOf(row([1, 501, 1], target))).toEqual({ isMet: true, roundsMet: 2 });
    expect(verdictOf(row([1, 501, 1], { ...target, everyRound: true }))).toEqual({
      isMet: false,
      roundsMet: 2,
    });
    expect(verdictOf(row([1, 500, 1], { ...target, everyRound: true }))).toEqual({
      isMet: true,
      roundsMet: 3,
    });
  });

  test.each([
    [[60], AT_LEAST_60_PERCENT, true],
    [[59.9], AT_LEAST_60_PERCENT, false],
    [[300], { bound: 'at most', limit: 3, relative: true }, true],
    [[301], { bound: 'at most', limit: 3, relative: true }, false],
    [[400], { bound: 'at most', limit: 400 }, true],
    [[401], { bound: 'at most', limit: 400 }, false],
    [[NaN], AT_LEAST_60_PERCENT, false],
  ])('%j against %j and a baseline of 100 is met: %s', (samples, target, isMet) => {
    expect(verdictOf(row(samples, target, [100]))).toEqual({ isMet, roundsMet: Number(isMet) });
  });

  test('each round is held against the baseline of the same round', () => {
    const verdict = verdictOf(row([70, 70, 10], AT_LEAST_60_PERCENT, [100, 1000, 100]));
    expect(verdict).toEqual({ isMet: true, roundsMet: 1 });
  });

  test('there is none without a target, or without the baseline that it needs', () => {
    expect(verdictOf(row([1], undefined, [1]))).toBeUndefined();
    expect(verdictOf(row([1], AT_LEAST_60_PERCENT))).toBeUndefined();
  });
});

test('the Markdown shows doubt, what is missing and what failed', () => {
  const rows = [
    {
      ...row([50, 40, 1234.5], AT_LEAST_60_PERCENT, [100, 90, 110]),
      cost: { serverUs: 1.234, generatorUs: 0.1 },
    },
    row([1], AT_LEAST_60_PERCENT),
  ];
  const text = toMarkdown({
    startedAt: '2030-01-02T03:04:05Z',
    machine: {
      cpu: 'Z80',
      coreCount: 2,
      memoryBytes: 2 ** 33,
      kernel: '6',
      node: '24',
      device: 'shm',
      fileSystem: 'tmpfs',
      loadAverage: 0,
    },
    scale: 0.5,
    roundCount: 3,
    scenarios: [
      { name: 'batched', seconds: 1, rows, notes: [] },
      { name: 'backlog', seconds: 1, rows: [], notes: [], failure: 'the disk is full' },
    ],
  }).replace(/ +/g, ' ');
  expect(text).toContain('Z80, 2 cores, 8 GiB; tmpfs on shm; Linux 6; Node 24.');
  expect(text).toContain(
    '| Batched | 50 MB/s | 40–1,230 | disk: 100 (90–110) | 0.5× | at least 0.6× | **missed** (2 of 3 rounds) | 1.23 | 0.1 |',
  );
  expect(text).toContain('| Batched | 1 MB/s | | disk | | at least 0.6× | not judged | | |');
  expect(text).toMatch(/in memory.*Sizes are 0.5.*backlog scenario failed:\*\* the disk is full/s);
});

describe('/proc', () => {
  test('CPU time is user plus system, whatever the program is called', () => {
    expect(cpuTicksIn('7 (a) (b c) S 1 7 7 0 -1 4194304 900 0 3 0 120 35 8 9 20 0 11')).toBe(155);
  });

  test('memory is in bytes', () => {
    const status = 'VmHWM:\t    2048 kB\nVmRSS:\t    1024 kB\n';
    expect([statusBytesIn(status, 'VmRSS'), statusBytesIn(status, 'VmHWM')]).toEqual([2 ** 20, 2 ** 21]);
  });

  test('a directory is on the deepest mount that holds it', () => {
    const mounts = '/dev/b /my\\040data xfs rw 0 0\n/dev/a / ext4 rw 0 0\n';
    expect(mountOf('/my data', mounts)).toEqual({ device: '/dev/b', fileSystem: 'xfs' });
    expect(mountOf('/my database', mounts)).toEqual({ device: '/dev/a', fileSystem: 'ext4' });
  });
});
