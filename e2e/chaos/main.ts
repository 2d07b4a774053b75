// Run by scripts/chaos.js, as the first process of new network, mount and process namespaces.
// When it exits, the kernel ends every server and drops every link and mount.
import { mkdtemp, rm } from 'node:fs/promises';
import { networkInterfaces, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { check } from './checker.ts';
import { readHistory, Recorder } from './history.ts';
import { describeVerdict } from './report.ts';
import { type Kind, KINDS } from './schedule.ts';
import { run } from './shell.ts';
import { type Options, tell } from './story.ts';

/** For the start, the last round and the readings, each of which has a limit of its own. */
const OVERTIME_PATIENCES = 10;

function quit(problem: string): never {
  console.error(problem);
  process.exit(1);
}

function readFlags(): Omit<Options, 'directory'> & { keep: boolean } {
  const { values } = parseArgs({
    options: {
      script: { type: 'string', default: '' },
      seed: { type: 'string', default: '1' },
      minutes: { type: 'string', default: '3' },
      faults: { type: 'string', default: KINDS.join() },
      'patience-seconds': { type: 'string', default: '120' },
      keep: { type: 'boolean', default: false },
    },
  });
  const positive = (flag: 'seed' | 'minutes' | 'patience-seconds') => {
    const number = Number(values[flag]);
    if (number > 0 && number < Infinity) return number;
    throw new Error(`--${flag} must be a positive number, but is "${values[flag]}"`);
  };
  const kinds = values.faults.split(',') as Kind[];
  const unknown = kinds.find((kind) => !KINDS.includes(kind));
  if (unknown !== undefined) throw new Error(`"${unknown}" is not one of the faults: ${KINDS.join(', ')}`);
  const [durationMs, patienceMs] = [positive('minutes') * 60_000, positive('patience-seconds') * 1000];
  return { seed: positive('seed'), durationMs, patienceMs, kinds, script: values.script, keep: values.keep };
}

async function main(): Promise<boolean> {
  const flags = readFlags();
  if (process.pid !== 1 || Object.keys(networkInterfaces()).length > 0) {
    throw new Error('this needs namespaces of its own: use `npm run test:chaos`');
  }
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => quit(`stopped by ${signal}`));
  const limitMs = flags.durationMs + 120_000 + OVERTIME_PATIENCES * flags.patienceMs;
  setTimeout(() => quit('the run is stuck'), Math.min(limitMs, 2 ** 31 - 1));
  // Network namespaces' names, mount points and libfaketime's shared memory stay out of the machine's.
  for (const path of ['/run', '/dev/shm']) await run('mount', '-t', 'tmpfs', 'tmpfs', path);

  const directory = await mkdtemp(join(tmpdir(), 'geminga-chaos-'));
  console.log(`seed ${flags.seed}, in ${directory}`);
  const history = join(directory, 'history.jsonl');
  const recorder = new Recorder(history);
  await tell({ ...flags, directory }, recorder);
  await recorder.close();

  const verdict = await check(readHistory(history));
  console.log(describeVerdict(verdict));
  if (verdict.isSound && !flags.keep) await rm(directory, { recursive: true });
  else console.log(`The history, the logs and the disks are in ${directory}`);
  return verdict.isSound;
}

main().then(
  (isSound) => process.exit(isSound ? 0 : 1),
  (error) => quit(error.message),
);
