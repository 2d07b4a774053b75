import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import type { SubscriptionMode } from '@geminga/client';

const JOB_TIMEOUT_MS = 60_000;

export interface PulsarJob {
  readonly url: string;
  /** Of the job, and of its producers and subscriptions. */
  readonly name: string;
  readonly topic: string;
  readonly lastingTopic: string;
  readonly missingTopic: string;
  readonly mode: SubscriptionMode;
  readonly byPattern: boolean;
  /** A lasting client never does. */
  readonly vanishes: boolean;
}

/** Has pulsar_clients.py run the official client: a new one for each job, or one that lasts. */
export class PulsarClients {
  private readonly child: ChildProcessByStdio<Writable, Readable, null>;
  private readonly outcomes = new EventEmitter();

  constructor(python: string, script: string, kind: 'passing' | 'lasting') {
    this.child = spawn(python, [script, kind], { stdio: ['pipe', 'pipe', 'inherit'] });
    // If it has ended, its jobs time out.
    this.child.stdin.on('error', () => undefined);
    createInterface(this.child.stdout).on('line', (line) => {
      const [name, error] = JSON.parse(line) as [string, string | null];
      this.outcomes.emit(name, error);
    });
  }

  async run(job: PulsarJob): Promise<void> {
    this.child.stdin.write(`${JSON.stringify(job)}\n`);
    const signal = AbortSignal.timeout(JOB_TIMEOUT_MS);
    const [error] = (await once(this.outcomes, job.name, { signal })) as [string | null];
    if (error !== null) throw new Error(error);
  }

  close(): void {
    this.child.stdin.end();
  }
}
