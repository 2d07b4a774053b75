import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { constants } from 'node:os';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = dirname(dirname(fileURLToPath(import.meta.url)));

/** Runs a build step, or throws. It cannot prompt, and its output goes to stderr: stdout is for results. */
export function run(command, args, options = {}) {
  const result = spawnSync(command, args, { cwd: root, stdio: ['ignore', 2, 2], ...options });
  if (result.error?.code === 'ENOENT') throw new Error(`${command} is not installed`);
  if (result.error) throw result.error;
  if (result.status !== 0) throw new Error(`\`${[command, ...args].join(' ')}\` failed`);
}

/** Gives the terminal to a program, by default Node, and ends with its exit code. */
export function handOver(args, env = {}, program = process.execPath) {
  const { status, signal } = spawnSync(program, args, {
    cwd: root,
    stdio: 'inherit',
    env: { ...process.env, ...env },
  });
  process.exitCode = signal ? 128 + constants.signals[signal] : (status ?? 1);
}

/** Calls `main` if the module at `url` is the one that Node was started with. */
export function whenMain(url, main) {
  if (realpathSync(process.argv[1]) !== fileURLToPath(url)) return;
  Promise.resolve(process.argv.slice(2))
    .then(main)
    .catch((error) => {
      console.error(error.message);
      process.exitCode = 1;
    });
}
