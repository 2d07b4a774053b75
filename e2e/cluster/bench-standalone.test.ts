import { readdir } from 'node:fs/promises';
import type { TableFormat } from '@geminga/protocol';
import { GROUPS, runScenario, type ScenarioName } from '../../packages/bench/src/benchmark.ts';
import { drawCharts } from '../../packages/bench/src/report/charts.ts';
import { bundle } from '../../scripts/bundle.js';
import { GEMINGA, removeDirectory, temporaryDirectory } from '../support/index.ts';

const plan = { script: GEMINGA[1]!, scale: 0.002, roundCount: 1, idleMs: 0 };

// The benchmark reads /proc.
const describeOnLinux = process.platform === 'linux' ? describe : describe.skip;

describeOnLinux('the benchmark, at a tiny size', () => {
  let directory: string;
  beforeEach(async () => {
    directory = await temporaryDirectory();
  });
  afterEach(() => removeDirectory(directory));

  test.each(Object.keys(GROUPS.standalone) as ScenarioName[])(
    '%s gives figures and leaves nothing',
    async (name) => {
      const { failure, rows } = await runScenario(name, plan, directory, new AbortController().signal);
      expect(failure).toBeUndefined();
      expect(rows.some(({ target }) => target !== undefined)).toBe(true);
      expect(rows.filter(({ figure }) => !Number.isFinite(figure.median) || figure.median <= 0)).toEqual([]);
      expect(await readdir(directory)).toEqual([]);
    },
  );

  // A round of this size can take less than one tick of CPU time.
  test.each(['connections', 'key-shared-consumers', 'gaps'] as const)(
    '%s works at both sizes',
    async (name) => {
      const { failure, rows } = await runScenario(name, plan, directory, new AbortController().signal);
      expect(failure).toBeUndefined();
      expect(rows[0]).toMatchObject({
        target: { limit: 2 },
        baseline: { figure: { samples: [expect.any(Number)] } },
      });
    },
  );

  // Each fails unless its table has a typed row for every message. Together, because most of it is starting servers.
  test('the lakehouse scenarios give figures, in all formats, and leave nothing', async () => {
    const run = async (name: ScenarioName, format: TableFormat) => {
      const tiny = { ...plan, scale: 0.0005, format };
      const { failure, rows } = await runScenario(name, tiny, directory, new AbortController().signal);
      return (
        failure ?? rows.filter(({ figure }) => Number.isFinite(figure.median) && figure.median > 0).length
      );
    };
    const figureCounts = await Promise.all([
      run('table-visibility', 'iceberg'),
      run('table-offload', 'iceberg'),
      run('table-replay', 'delta'),
      run('table-query', 'hudi'),
      run('table-memory', 'iceberg'),
    ]);
    expect(figureCounts).toEqual([2, 3, 3, 1, 2]);
    expect(await readdir(directory)).toEqual([]);
  }, 120_000);

  // The peers take minutes to fetch and start, so only the benchmark itself runs them.
  test.each([
    ['one-node', ['geminga-client', 'geminga-stub'], ['Key_Shared']],
    ['cold-one-node', ['geminga-client'], ['Cold backlog']],
  ] as const)(
    '%s times every message of %j, and is charted',
    async (name, entrants, titles) => {
      const nodeDriver = await bundle('packages/bench/src/comparison/node-driver/main.ts', 'bench-driver');
      const ours = { ...plan, nodeDriver, entrants, workloads: ['key-shared'] };
      const { failure, standings = [] } = await runScenario(
        name,
        ours,
        directory,
        new AbortController().signal,
      );
      expect([failure, standings.map(({ workload }) => workload)]).toEqual([undefined, titles]);
      for (const table of standings) {
        expect(table.entrants.map(({ peak }) => peak[0]!.rate > 0)).toEqual(entrants.map(() => true));
        expect(table.entrants.some(({ paced }) => paced[0]?.receipt!.p99Ms > 0)).toBe(true);
      }
      expect((await drawCharts(standings)).get('throughput')).toContain('Geminga, our client');
      expect(await readdir(directory)).toEqual([]);
    },
    120_000,
  );

  // It does all that cpu-change does, and scrapes.
  test('metrics-cost compares two builds', async () => {
    const both = { ...plan, against: plan.script, roundCount: 1, scale: 0.0005 };
    const { failure, rows } = await runScenario(
      'metrics-cost',
      both,
      directory,
      new AbortController().signal,
    );
    expect(failure).toBeUndefined();
    const costs = rows.filter(({ baseline }) => baseline);
    expect(costs.map(({ baseline }) => baseline!.figure!.samples.length)).toEqual([1, 1, 1, 1, 1]);
    expect(rows.filter(({ target }) => target).map(({ figure }) => figure.samples)).toEqual(
      costs.map(({ figure, baseline }) => [(100 * figure.median) / baseline!.figure!.median]),
    );
  });

  test('an interruption leaves nothing', async () => {
    const interruption = new AbortController();
    const running = runScenario('batched', plan, directory, interruption.signal);
    interruption.abort();
    expect(await running).toMatchObject({ failure: 'it was interrupted' });
    expect(await readdir(directory)).toEqual([]);
  });

  test('a server that cannot start is reported', async () => {
    const broken = { ...plan, script: `${directory}/absent.js` };
    const { failure } = await runScenario('backlog', broken, directory, new AbortController().signal);
    expect(failure).toContain('Geminga ended before it was ready');
  });
});
