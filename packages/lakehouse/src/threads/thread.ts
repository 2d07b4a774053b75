/*
 * Both ends of a lakehouse in a worker thread. The thread runs the file that this code is in, whatever a bundler
 * has named it. So this must only ever be imported late, which makes it a chunk apart from the program's own entry.
 */
import { parentPort, Worker, workerData } from 'node:worker_threads';
import { GemingaError } from '@geminga/protocol';
import { every, systemClock, threadHeapMib, type Timer } from '@geminga/runtime';
import type { Cluster, LakehouseOptions, Offloads, Replays } from '../api.ts';
import { Calls } from './calls.ts';

const ROLE = 'geminga-lakehouse';
/** Past it the thread ends, its rounds are tried again in a new one, and the broker goes on. */
const HEAP_LIMITS = { maxOldGenerationSizeMb: threadHeapMib(1024), maxYoungGenerationSizeMb: 48 };
const IDLE_MS = 60_000;

interface Brief {
  readonly role: typeof ROLE;
  readonly options: LakehouseOptions;
  readonly job: 'offloads' | 'replays';
}

/** It ends by itself when it has been idle for a while, which gives back all its memory. */
export class LakehouseThread {
  hasEnded = false;
  private readonly worker: Worker;
  private readonly calls: Calls<Offloads & Replays>;
  private readonly watchdog: Timer;
  private wasUsed = true;

  /** Without a cluster, it only replays. */
  constructor(cluster: Cluster | undefined, options: LakehouseOptions) {
    const brief: Brief = { role: ROLE, options, job: cluster ? 'offloads' : 'replays' };
    this.worker = new Worker(new URL(import.meta.url), {
      name: ROLE,
      workerData: brief,
      resourceLimits: HEAP_LIMITS,
    });
    this.calls = new Calls(this.worker, () => cluster ?? {});
    this.worker.on('error', (cause) => this.end(`failed: ${GemingaError.from(cause).message}`));
    this.worker.on('exit', () => this.end('has ended'));
    this.watchdog = every(systemClock, IDLE_MS, () => {
      if (!this.wasUsed && this.calls.isIdle) void this.close();
      this.wasUsed = !this.calls.isIdle;
    });
  }

  /** Use it at once. */
  get remote(): Offloads & Replays {
    this.wasUsed = true;
    return this.calls.remote;
  }

  async close(): Promise<void> {
    this.end('has been stopped');
    await this.worker.terminate();
  }

  private end(fate: string): void {
    this.hasEnded = true;
    this.watchdog.cancel();
    this.calls.fail(new GemingaError('Unavailable', `the lakehouse thread ${fate}`));
  }
}

async function serve(port: NonNullable<typeof parentPort>, { options, job }: Brief): Promise<void> {
  // Only the thread pays for Parquet and the formats. Until they are loaded, the port keeps the calls.
  const { localLakehouse } = await import('../local.ts');
  const calls = new Calls<Cluster>(port, () => served, job === 'replays');
  const served: object = localLakehouse({ ...options, clock: systemClock })[job](calls.remote);
}

if (parentPort && (workerData as Partial<Brief> | undefined)?.role === ROLE)
  void serve(parentPort, workerData as Brief);
