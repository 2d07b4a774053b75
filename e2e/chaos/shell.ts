import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const POLL_MS = 100;

/** Runs a program to its end, and returns what it printed. */
export async function run(program: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args, { maxBuffer: 2 ** 29 })).stdout;
}

/** Tries until `attempt` neither throws nor gives false. The error says what was waited for. */
export async function eventually<T>(
  what: string,
  patienceMs: number,
  attempt: () => Promise<T | false> | T | false,
): Promise<T> {
  const deadlineMs = performance.now() + patienceMs;
  let reason = '';
  for (;;) {
    try {
      const outcome = await attempt();
      if (outcome !== false) return outcome;
    } catch (error: any) {
      reason = `: ${error.message}`;
    }
    if (performance.now() > deadlineMs) throw new Error(`waited ${patienceMs / 1000} s for ${what}${reason}`);
    await sleep(POLL_MS);
  }
}
