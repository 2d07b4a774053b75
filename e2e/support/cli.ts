import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** The built `geminga` command, on the Node that runs the tests. */
export const GEMINGA: readonly string[] = [process.execPath, `${ROOT}dist/lib/main.js`];

export interface RunOptions {
  /** Written to stdin, which is then closed. */
  readonly input?: string | Uint8Array;
  readonly cwd?: string;
  /** Added to the environment, from which the developer's own GEMINGA_* variables are left out. */
  readonly env?: Record<string, string | undefined>;
}

export interface Result {
  /** Null if a signal ended it. */
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** A running program, with all it has printed so far. */
export class Program {
  readonly child: ChildProcessWithoutNullStreams;
  readonly ended: Promise<Result>;
  stdout = '';
  stderr = '';

  constructor([command, ...args]: readonly string[], { cwd, env }: Omit<RunOptions, 'input'> = {}) {
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('GEMINGA_'));
    this.child = spawn(command!, args, { cwd, env: { ...Object.fromEntries(inherited), ...env } });
    this.child.stdout.setEncoding('utf8').on('data', (text: string) => (this.stdout += text));
    this.child.stderr.setEncoding('utf8').on('data', (text: string) => (this.stderr += text));
    // A program may end without reading its input.
    this.child.stdin.on('error', () => undefined);
    this.ended = new Promise((resolve, reject) => {
      this.child.on('error', reject);
      this.child.on('close', (code) => resolve({ code, stdout: this.stdout, stderr: this.stderr }));
    });
  }

  /** Waits for a match in what it prints, and fails if it ends first. */
  printed(pattern: RegExp, stream: 'stdout' | 'stderr' = 'stdout'): Promise<RegExpExecArray> {
    return new Promise((resolve, reject) => {
      const look = () => {
        const match = pattern.exec(this[stream]);
        if (match) resolve(match);
        else this.child[stream].once('data', look);
      };
      look();
      this.ended.then(({ code, stdout, stderr }) => {
        reject(new Error(`it ended with code ${code} before printing ${pattern}:\n${stdout}${stderr}`));
      }, reject);
    });
  }

  /** Sends a signal, if it is still running, and waits for the end. */
  signal(signal: NodeJS.Signals): Promise<Result> {
    this.child.kill(signal);
    return this.ended;
  }
}

/** Runs any program to its end. A non-zero exit is a result, not an error. */
export function run(command: readonly string[], options: RunOptions = {}): Promise<Result> {
  const program = new Program(command, options);
  program.child.stdin.end(options.input);
  return program.ended;
}

export function runCli(args: readonly string[], options: RunOptions = {}): Promise<Result> {
  return run([...GEMINGA, ...args], options);
}

export function runAdmin(url: string, words: string): Promise<Result> {
  return runCli(['admin', ...words.split(' '), '--url', url]);
}

/** What `geminga admin` prints. It has to succeed without a complaint. */
export async function adminOutput(url: string, words: string): Promise<string> {
  const { code, stdout, stderr } = await runAdmin(url, words);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
}
