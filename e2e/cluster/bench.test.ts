import { readdir } from 'node:fs/promises';
import { runScenario, type ScenarioName } from '../../packages/bench/src/benchmark.ts';
import { findTool } from '../../scripts/tools.js';
import { describeWith, GEMINGA, removeDirectory, ROOT, temporaryDirectory } from '../support/index.ts';

const plan = { script: GEMINGA[1]!, scale: 0.002, roundCount: 1, idleMs: 0 };

// The benchmark reads /proc.
const describeOnLinux = process.platform === 'linux' ? describe : describe.skip;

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
      ['active-topics', 5],
      ['idle-topics', 7],
      ['scraped-topics', 6],
      ['scale-out', 2],
      ['replicated', 3],
      ['replicated-disk-bytes', 1],
      ['geo', 4],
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
