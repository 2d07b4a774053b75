import { spawn, type ChildProcess } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';

const PATIENCE_MS = 60_000;
const OUTPUT_CHARACTERS_MAX = 16 * 1024;
/** /proc counts CPU time in hundredths of a second, whatever the kernel's own tick. */
const TICK_US = 10_000;

export const LOOPBACK = '127.0.0.1';

/** A server in a process of its own, and what Linux says it costs. */
export class ServerProcess {
  readonly launchedAtMs = performance.now();
  private readonly child: ChildProcess;
  private readonly events = new EventEmitter();
  private readonly ended: Promise<number | null>;
  private output = '';
  private hasEnded = false;

  constructor(
    private readonly name: string,
    [program, ...args]: readonly [string, ...string[]],
  ) {
    // Servers run at their defaults, whatever the developer has set.
    const env = Object.entries(process.env).filter(([key]) => !/^(GEMINGA_|NODE_OPTIONS$)/.test(key));
    this.child = spawn(program, args, { env: Object.fromEntries(env), stdio: ['ignore', 'pipe', 'pipe'] });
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
  async printed(pattern: RegExp): Promise<RegExpExecArray> {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    for (;;) {
      const match = pattern.exec(this.output);
      if (match) return match;
      if (this.hasEnded) throw this.failure('ended before it was ready');
      await once(this.events, 'change', { signal }).catch(() => {
        throw this.failure(`was not ready within ${PATIENCE_MS} ms`);
      });
    }
  }

  /** User and system time of all its threads. */
  get cpuUs(): number {
    return cpuTicksIn(this.readProc('stat')) * TICK_US;
  }

  get residentBytes(): number {
    return statusBytesIn(this.readProc('status'), 'VmRSS');
  }

  get peakResidentBytes(): number {
    return statusBytesIn(this.readProc('status'), 'VmHWM');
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

  private record(text: string): void {
    this.output = (this.output + text).slice(-OUTPUT_CHARACTERS_MAX);
    this.events.emit('change');
  }

  private readProc(file: string): string {
    if (this.hasEnded || this.child.pid === undefined) throw this.failure('has ended');
    return readFileSync(`/proc/${this.child.pid}/${file}`, 'utf8');
  }

  private failure(what: string): Error {
    return new Error(
      `${this.name} ${what}; its last line was: ${this.output.trim().split('\n').at(-1) ?? ''}`,
    );
  }
}

export function cpuTicksIn(stat: string): number {
  // The program's name may hold spaces and parentheses. Field 3 follows it; 14 and 15 are the two times.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return Number(fields[14 - 3]) + Number(fields[15 - 3]);
}

export function statusBytesIn(status: string, key: 'VmRSS' | 'VmHWM'): number {
  const match = new RegExp(`^${key}:\\s+(\\d+) kB$`, 'm').exec(status);
  if (!match) throw new Error(`the process has no ${key}`);
  return Number(match[1]) * 1024;
}
