/*
 * Both ends of a merger in a worker thread. The thread runs the file that this code is in, whatever a bundler has
 * named it. So this must only ever be imported late, which makes it a chunk apart from the program's own entry.
 */
import { parentPort, Worker, workerData } from 'node:worker_threads';
import { GemingaError } from '@geminga/protocol';
import { threadHeapMib } from '@geminga/runtime';
import { LocalMerger, type MergeOutcome, type MergePlan, type Merger } from './merger.ts';

const ROLE = 'geminga-compaction';
/** Room for a full table and the largest batch. Past it the run fails, and the broker goes on. */
const HEAP_LIMITS = { maxOldGenerationSizeMb: threadHeapMib(320), maxYoungGenerationSizeMb: 16 };

interface Call {
  readonly method: keyof Merger;
  readonly argument: unknown;
}

export class ThreadMerger implements Merger {
  private readonly worker = new Worker(new URL(import.meta.url), {
    name: ROLE,
    workerData: ROLE,
    resourceLimits: HEAP_LIMITS,
  });
  private caller: { resolve(result: unknown): void; reject(error: GemingaError): void } | undefined;
  private failure: GemingaError | undefined;

  constructor() {
    this.worker.on('message', (result) => this.caller?.resolve(result));
    this.worker.on('error', (cause) => this.fail(GemingaError.from(cause).message));
    this.worker.on('exit', () => this.fail('it has ended'));
  }

  begin(plan: MergePlan): Promise<void> {
    return this.call('begin', plan);
  }

  survey(page: Uint8Array): Promise<number | undefined> {
    return this.call('survey', page);
  }

  sift(pages: readonly Uint8Array[]): Promise<Uint8Array[]> {
    return this.call('sift', pages);
  }

  finish(horizon: number): Promise<MergeOutcome> {
    return this.call('finish', horizon);
  }

  /** Gives back all the memory that the pass took. */
  async close(): Promise<void> {
    await this.worker.terminate();
  }

  private call<Result>(method: keyof Merger, argument: unknown): Promise<Result> {
    if (this.failure) return Promise.reject(this.failure);
    return new Promise((resolve, reject) => {
      this.caller = { resolve, reject };
      this.worker.postMessage({ method, argument } satisfies Call);
    });
  }

  private fail(reason: string): void {
    this.failure ??= new GemingaError('Internal', `the compaction thread failed: ${reason}`);
    this.caller?.reject(this.failure);
  }
}

if (workerData === ROLE) {
  const merger = new LocalMerger();
  parentPort?.on('message', ({ method, argument }: Call) => {
    // A rejection ends the thread, and reaches the other end as its error.
    void merger[method](argument as never).then((result) => parentPort?.postMessage(result));
  });
}
