import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ACTIVITIES } from '../soak/churn.ts';
import { soak } from '../soak/soak.ts';
import { TOLERANCES } from '../soak/verdict.ts';
import { describeWith, ROOT } from '../support/index.ts';

describeWith('etcd', 'the soak', () => {
  describeWith('python', 'for one round', (python) => {
    let directory;
    beforeAll(async () => (directory = await mkdtemp(join(tmpdir(), 'geminga-soak-'))));
    afterAll(() => rm(directory, { recursive: true }));

    test('does every activity, takes every measure, and leaves nothing behind', async () => {
      const activities = Object.keys(ACTIVITIES);
      const pace = { seed: 1, cycles: activities.length, durationMs: 1000, sampleIntervalMs: 1000 };
      const result = await soak({ root: ROOT, python, directory, keepAliveMs: 15_000, ...pace });

      expect(result).toMatchObject({ failures: [], deadProcesses: [], leftovers: [] });
      expect(result.done).toEqual(Object.fromEntries(activities.map((name) => [name, 1])));
      expect(result.steady.received).toBeGreaterThanOrEqual(Math.max(1, result.steady.sent));
      const { readings } = result.samples.at(-1)!;
      expect(new Set(readings.map(({ measure }) => measure))).toEqual(new Set(Object.keys(TOLERANCES)));
      expect(readings.filter(({ value }) => !(value > 0))).toEqual([]);
    }, 180_000);
  });
});
