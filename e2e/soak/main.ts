import { randomInt } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { reportOf } from './report.ts';
import { soak } from './soak.ts';
import { cyclesDone, judge } from './verdict.ts';

/** This file runs as dist/soak/main.js. */
const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const SAMPLES = 120;
const MINUTE_MS = 60_000;
const USAGE = `Usage: npm run test:soak -- [FLAGS]
  --minutes N    how long to churn (30). Below about 20, warming up passes for growth
  --seed N       decides the order and the details of the cycles (random)
  --rate N       cycles a second (2)
  --json FILE    where to write the samples and the verdict
  --snapshots    keep heap snapshots from a third of the way and from the end. They inflate resident memory`;

async function main(python: string, args: string[]): Promise<boolean> {
  const { values } = parseArgs({
    args,
    options: {
      minutes: { type: 'string', default: '30' },
      seed: { type: 'string', default: String(randomInt(1, 2 ** 31)) },
      rate: { type: 'string', default: '2' },
      json: { type: 'string' },
      snapshots: { type: 'boolean', default: false },
      help: { type: 'boolean', default: false },
    },
  });
  if (values.help) {
    console.log(USAGE);
    return true;
  }
  const positive = (flag: 'minutes' | 'seed' | 'rate'): number => {
    const value = Number(values[flag]);
    if (value > 0 && Number.isFinite(value)) return value;
    throw new Error(`--${flag} must be a positive number, but is "${values[flag]}"`);
  };
  const [durationMs, seed, rate] = [positive('minutes') * MINUTE_MS, positive('seed'), positive('rate')];
  const sampleIntervalMs = durationMs / SAMPLES;
  const directory = await mkdtemp(join(tmpdir(), 'geminga-soak-'));
  console.error(`Soaking for ${values.minutes} minutes with seed ${seed}. Data and logs are in ${directory}`);

  let [minute, failuresShown] = [0, 0];
  const result = await soak({
    root: ROOT,
    python,
    directory,
    seed,
    durationMs,
    cycles: Math.ceil((rate * durationMs) / 1000),
    sampleIntervalMs,
    keepAliveMs: 15_000,
    snapshotsAtMs: values.snapshots ? [durationMs / 3, durationMs - 3 * sampleIntervalMs] : [],
    onSample({ atMs }, churn) {
      for (const failure of churn.failures.slice(failuresShown)) console.error(failure);
      failuresShown = churn.failures.length;
      if (atMs < (minute + 1) * MINUTE_MS) return;
      minute = Math.floor(atMs / MINUTE_MS);
      console.error(`${minute} min: ${cyclesDone(churn)} cycles done, and ${churn.failures.length} failed`);
    },
  });
  const verdict = judge(result);
  console.log(reportOf(result, verdict));
  if (values.json !== undefined)
    await writeFile(values.json, JSON.stringify({ seed, ...result, ...verdict }));
  const hasPassed = verdict.problems.length === 0;
  if (hasPassed && !values.snapshots) await rm(directory, { recursive: true });
  return hasPassed;
}

const [python = '', ...args] = process.argv.slice(2);
const hasPassed = await main(python, args).catch((error: unknown) => {
  console.error(`soak: ${(error as Error).message}`);
  return false;
});
// Clients that were made to vanish may still be trying to close.
process.exit(hasPassed ? 0 : 1);
