import { mkdirSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runScenario } from './benchmark.ts';
import { parseOptions, scenariosIn } from './options.ts';
import { drawCharts } from './report/charts.ts';
import { describeMachine } from './report/machine.ts';
import { type Report, type ScenarioReport, toMarkdown } from './report/markdown.ts';
import { verdictOf } from './report/row.ts';

/** This file runs as dist/bench/main.js. */
const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const RESULTS = join(ROOT, 'bench-results');
const PYTHON_SENDER = join(ROOT, 'packages/bench/src/load/steady/steady_sender.py');

/** Returns the exit code. A missed target is a finding, and no failure. */
async function main(): Promise<number> {
  // The default is not the temporary directory, which is often in memory.
  const {
    only,
    dir: directory = RESULTS,
    scale,
    rounds: roundCount,
    idle: idleMs,
    python,
    against,
    entrants,
    workloads,
    format,
  } = parseOptions();
  if (process.platform !== 'linux')
    throw new Error("it needs Linux, whose /proc has the servers' CPU and memory");
  for (const path of [RESULTS, directory]) mkdirSync(path, { recursive: true });
  const pythonSender = python === undefined ? undefined : ([python, PYTHON_SENDER] as const);
  const [script, chart] = [join(ROOT, 'dist/lib/main.js'), join(ROOT, 'charts/geminga')];
  const nodeDriver = join(ROOT, 'dist/bench-driver/main.js');
  const plan = {
    script,
    against,
    chart,
    scale,
    roundCount,
    idleMs,
    pythonSender,
    nodeDriver,
    entrants,
    workloads,
    format,
    progress: (step: string) => console.error(`  ${step}`),
  };
  const conditions = {
    startedAt: new Date().toISOString(),
    machine: describeMachine(directory),
    scale,
    roundCount,
  };

  const interruption = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => interruption.abort(128 + constants.signals[name]));
  }
  const scenarios: ScenarioReport[] = [];
  for (const name of scenariosIn(only)) {
    console.error(`Running ${name}`);
    scenarios.push(await runScenario(name, plan, directory, interruption.signal));
    if (interruption.signal.aborted) return interruption.signal.reason as number;
  }

  const report = { ...conditions, scenarios };
  console.log(`\n${toMarkdown(report)}\n`);
  console.error(`Every sample is in ${await save(report)}`);
  return scenarios.some(({ failure }) => failure !== undefined) ? 1 : 0;
}

/** Charts go beside the file whose path this returns. */
async function save(report: Report): Promise<string> {
  const stem = join(RESULTS, report.startedAt.replaceAll(':', '-'));
  const path = `${stem}.json`;
  const scenarios = report.scenarios.map((scenario) => ({
    ...scenario,
    rows: scenario.rows.map((row) => ({ ...row, verdict: verdictOf(row) })),
  }));
  writeFileSync(path, `${JSON.stringify({ ...report, scenarios }, undefined, 2)}\n`);
  const standings = scenarios.flatMap((scenario) => scenario.standings ?? []);
  if (standings.length > 0) {
    for (const [name, svg] of await drawCharts(standings)) writeFileSync(`${stem}-${name}.svg`, svg);
  }
  return path;
}

const code = await main().catch((error: unknown) => {
  console.error(`The benchmark cannot run: ${(error as Error).message}`);
  return 1;
});
// An interrupted scenario may still hold a timer.
process.stdout.write('', () => process.exit(code));
