import { type ChildProcess, spawn } from 'node:child_process';
import { appendFileSync, closeSync, fstatSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 60_000;
const POLL_MS = 20;

/**
 * One run of a server, which appends its output to a file. It is in a process group of its own, so a
 * terminal's Ctrl-C does not reach it, and it is killed when this process ends, however that happens.
 */
export class Daemon {
  /** The exit code, or null if a signal ended it. */
  readonly ended: Promise<number | null>;
  private readonly child: ChildProcess;
  private readonly logOffset: number;
  private hasEnded = false;

  constructor(
    private readonly name: string,
    [program, ...args]: readonly [string, ...string[]],
    private readonly logFile: string,
  ) {
    const log = openSync(logFile, 'a');
    this.logOffset = fstatSync(log).size;
    // Servers run as their flags say, whatever the developer has set.
    const env = Object.entries(process.env).filter(([key]) => !/^(GEMINGA_|ETCD_|NODE_OPTIONS$)/.test(key));
    this.child = spawn(program, args, {
      env: Object.fromEntries(env),
      stdio: ['ignore', log, log],
      detached: true,
    });
    closeSync(log);
    const reaper = this.child.pid === undefined ? undefined : killWhenWeEnd(this.child.pid);
    this.child.on('error', (error) => appendFileSync(logFile, `${error.message}\n`));
    this.ended = new Promise((resolve) => {
      this.child.on('close', (code) => {
        this.hasEnded = true;
        reaper?.kill('SIGKILL');
        resolve(code);
      });
    });
  }

  get pid(): number {
    if (this.child.pid === undefined) throw this.failure('could not be started');
    return this.child.pid;
  }

  get isRunning(): boolean {
    return !this.hasEnded;
  }

  /** What this run has printed. */
  get output(): string {
    return readFileSync(this.logFile).toString('utf8', this.logOffset);
  }

  /** Looks until it finds something, and fails if the server ends first. */
  async until<T>(look: () => Promise<T | undefined> | T | undefined): Promise<T> {
    const deadlineMs = performance.now() + PATIENCE_MS;
    for (;;) {
      if (this.hasEnded) throw this.failure('ended before it was ready');
      const found = await look();
      if (found !== undefined) return found;
      if (performance.now() > deadlineMs) throw this.failure(`was not ready within ${PATIENCE_MS / 1000} s`);
      await sleep(POLL_MS);
    }
  }

  signal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  /** SIGTERM, and SIGKILL if that takes too long. */
  async stop(patienceMs = PATIENCE_MS): Promise<number | null> {
    this.signal('SIGTERM');
    this.signal('SIGCONT');
    const timer = setTimeout(() => this.signal('SIGKILL'), patienceMs);
    return this.ended.finally(() => clearTimeout(timer));
  }

  async kill(): Promise<void> {
    this.signal('SIGKILL');
    await this.ended;
  }

  private failure(what: string): Error {
    return new Error(
      `${this.name} ${what}; its last line was: ${this.output.trim().split('\n').at(-1) ?? ''}`,
    );
  }
}

/** A shell that waits on a pipe from us, which closes even if we are killed. */
function killWhenWeEnd(pid: number): ChildProcess {
  return spawn('/bin/sh', ['-c', 'read _; kill -KILL "$0"', String(pid)], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
}
