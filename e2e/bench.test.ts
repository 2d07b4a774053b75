import { readdir } from 'node:fs/promises';
import { GROUPS, runScenario, type ScenarioName } from '../packages/bench/src/benchmark.ts';
import { findTool } from '../scripts/tools.js';
import { describeWith, GEMINGA, removeDirectory, ROOT, temporaryDirectory } from './support/index.ts';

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

describeOnLinux('the cluster benchmark, at a tiny size', () => {
  describeWith('etcd', 'on etcd', () => {
    const python = findTool('python');
    const pythonSender = python && [python, `${ROOT}packages/bench/src/load/steady/steady_sender.py`];

    async function run(name: ScenarioName) {
      const directory = await temporaryDirectory();
      try {
        const report = await runScenario(
          name,
          { ...plan, pythonSender },
          directory,
          new AbortController().signal,
        );
        expect(await readdir(directory)).toEqual([]);
        return report;
      } finally {
        await removeDirectory(directory);
      }
    }

    // Together, because much of the first is spent waiting for a lease to end.
    test.concurrent.each([
      ['failover', 6 * (python ? 3 : 2)],
      ['many-topics', 4],
      ['scale-out', 2],
      ['replicated', 3],
    ])(
      '%s gives %i figures and leaves nothing',
      async (name, rowCount) => {
        const { failure, rows } = await run(name);
        expect(failure).toBeUndefined();
        expect(rows.filter(({ figure }) => Number.isFinite(figure.median))).toHaveLength(rowCount);
      },
      180_000,
    );
  });
});
