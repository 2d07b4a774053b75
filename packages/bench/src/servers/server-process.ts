import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { ProcessUsage } from './process-usage.ts';

const PATIENCE_MS = 60_000;
const POLL_MS = 200;
const OUTPUT_CHARACTERS_MAX = 16 * 1024;

export const LOOPBACK = '127.0.0.1';

export type Argv = readonly [string, ...string[]];

/** A server in a process of its own, and what Linux says it costs. */
export class ServerProcess extends ProcessUsage {
  readonly launchedAtMs = performance.now();
  private readonly child: ChildProcess;
  private readonly events = new EventEmitter();
  private readonly ended: Promise<number | null>;
  private output = '';
  private hasEnded = false;

  constructor(
    private readonly name: string,
    [program, ...args]: Argv,
  ) {
    super();
    // Servers run at their defaults, whatever the developer has set.
    const env = Object.entries(process.env).filter(([key]) => !/^(GEMINGA_|NODE_OPTIONS$)/.test(key));
    this.child = spawn(program, args, { env: Object.fromEntries(env), stdio: 'pipe' });
    // If it has ended, whoever waits for it says so.
    this.child.stdin?.on('error', () => undefined);
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream?.setEncoding('utf8').on('data', (text: string) => this.record(text));
    }
    this.child.on('error', (error) => this.record(error.message));
    this.ended = new Promise((resolve) => {
      this.child.on('close', (code) => {
        this.hasEnded = true;
        this.events.emit('change');
        resolve(code);
      });
    });
  }

  /** Waits until what it has printed matches. */
  printed(pattern: RegExp): Promise<RegExpExecArray> {
    return this.match(pattern, AbortSignal.timeout(PATIENCE_MS), 'was ready').catch((error: unknown) => {
      throw this.hasEnded ? error : this.failure(`was not ready within ${PATIENCE_MS} ms`);
    });
  }

  /** Gives it a line of input, and waits until what it prints from then on matches. */
  answer(line: string, pattern: RegExp): Promise<RegExpExecArray> {
    this.output = '';
    this.child.stdin?.write(`${line}\n`);
    return this.match(pattern, undefined, 'answered');
  }

  /** Waits for a server that announces nothing. */
  async until(isReady: () => Promise<boolean>): Promise<void> {
    const deadlineMs = performance.now() + 3 * PATIENCE_MS;
    while (!(await isReady().catch(() => false))) {
      if (this.hasEnded) throw this.failure('ended before it was ready');
      if (performance.now() > deadlineMs) throw this.failure(`was not ready within ${3 * PATIENCE_MS} ms`);
      await sleep(POLL_MS);
    }
  }

  /** Confines all its threads, and those that they start, to one of the cores that this process may use. */
  async pinToOneCore(): Promise<void> {
    const [, core = '0'] =
      /^Cpus_allowed_list:.*?(\d+)$/m.exec(readFileSync('/proc/self/status', 'utf8')) ?? [];
    await promisify(execFile)('taskset', ['--all-tasks', '--cpu-list', '--pid', core, String(this.pid)]);
  }

  /** Waits for a command that ends by itself. */
  async succeeded(): Promise<void> {
    if ((await this.ended) !== 0) throw this.failure('failed');
  }

  /** SIGTERM, on which it has to exit with 0. */
  async stop(): Promise<void> {
    this.child.kill('SIGTERM');
    const timer = setTimeout(() => this.child.kill('SIGKILL'), PATIENCE_MS);
    const code = await this.ended;
    clearTimeout(timer);
    if (code !== 0) throw this.failure('did not stop cleanly');
  }

  /** SIGKILL. */
  async close(): Promise<void> {
    this.child.kill('SIGKILL');
    await this.ended;
  }

  protected get pid(): number {
    if (this.hasEnded || this.child.pid === undefined) throw this.failure('has ended');
    return this.child.pid;
  }

  private async match(
    pattern: RegExp,
    signal: AbortSignal | undefined,
    goal: string,
  ): Promise<RegExpExecArray> {
    for (;;) {
      const match = pattern.exec(this.output);
      if (match) return match;
      if (this.hasEnded) throw this.failure(`ended before it ${goal}`);
      await once(this.events, 'change', { signal });
    }
  }

  private record(text: string): void {
    this.output = (this.output + text).slice(-OUTPUT_CHARACTERS_MAX);
    this.events.emit('change');
  }

  private failure(what: string): Error {
    return new Error(
      `${this.name} ${what}; its last line was: ${this.output.trim().split('\n').at(-1) ?? ''}`,
    );
  }
}
