import { spawn, type ChildProcess } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { ProcessUsage } from './process-usage.ts';

const PATIENCE_MS = 60_000;
const OUTPUT_CHARACTERS_MAX = 16 * 1024;

export const LOOPBACK = '127.0.0.1';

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
    [program, ...args]: readonly [string, ...string[]],
  ) {
    super();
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
