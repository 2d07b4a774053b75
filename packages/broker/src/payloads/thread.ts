/*
 * Both ends of the payload jobs in a worker thread. The thread runs the file that this code is in, whatever a bundler
 * has named it. So this must only ever be imported late, which makes it a chunk apart from the program's own entry.
 */
import { parentPort, Worker, workerData } from 'node:worker_threads';
import { type ErrorCode, GemingaError } from '@geminga/protocol';
import { type Clock, SerialQueue, threadHeapMib, type Timer } from '@geminga/runtime';
import type { Encoded, EncodeJob, PageJob, PayloadJobs, ShownPage } from './api.ts';

const ROLE = 'geminga-payloads';
/** Past either, the job fails, the thread ends, and the broker goes on. */
const HEAP_LIMITS = { maxOldGenerationSizeMb: threadHeapMib(96), maxYoungGenerationSizeMb: 8 };
const JOB_MS_MAX = 5000;
const IDLE_MS = 30_000;

interface Call {
  readonly method: keyof PayloadJobs;
  readonly job: unknown;
}

type Answer = 'begun' | { readonly result: unknown } | { readonly code: ErrorCode; readonly message: string };

/** The thread starts with a job, and ends when it has been idle for a while, which gives back all its memory. */
export class ThreadJobs implements PayloadJobs {
  private readonly queue = new SerialQueue();
  private worker: Worker | undefined;
  private caller: { resolve(result: unknown): void; reject(error: GemingaError): void } | undefined;
  private timer: Timer | undefined;

  constructor(private readonly clock: Clock) {}

  show(job: PageJob): Promise<ShownPage> {
    return this.call({ method: 'show', job });
  }

  encode(job: EncodeJob): Promise<Encoded> {
    return this.call({ method: 'encode', job });
  }

  private call<Result>(call: Call): Promise<Result> {
    const send = (): Promise<Result> =>
      new Promise((resolve, reject) => {
        this.timer?.cancel();
        this.caller = { resolve, reject };
        (this.worker ??= this.start()).postMessage(call);
      });
    return this.queue.run(send);
  }

  private start(): Worker {
    const worker = new Worker(new URL(import.meta.url), {
      name: ROLE,
      workerData: ROLE,
      resourceLimits: HEAP_LIMITS,
    });
    const end = (failure: GemingaError): void => {
      if (this.worker !== worker) return;
      this.worker = undefined;
      this.timer?.cancel();
      void worker.terminate();
      this.caller?.reject(failure);
    };
    const endAfter = (delayMs: number): void => {
      this.timer?.cancel();
      this.timer = this.clock.after(delayMs, () => end(tooCostly(`${JOB_MS_MAX / 1000} s`)));
    };
    worker.on('message', (answer: Answer) => {
      if (this.worker !== worker) return;
      if (answer === 'begun') return endAfter(JOB_MS_MAX);
      endAfter(IDLE_MS);
      if ('result' in answer) this.caller?.resolve(answer.result);
      else this.caller?.reject(new GemingaError(answer.code, answer.message));
      this.caller = undefined;
    });
    worker.on('error', (cause: NodeJS.ErrnoException) => {
      const isFull = cause.code === 'ERR_WORKER_OUT_OF_MEMORY';
      end(isFull ? tooCostly(`${HEAP_LIMITS.maxOldGenerationSizeMb} MiB`) : GemingaError.from(cause));
    });
    worker.on('exit', () => end(new GemingaError('Internal', 'the thread that opens payloads has ended')));
    return worker;
  }
}

function tooCostly(limit: string): GemingaError {
  return new GemingaError('Timeout', `using the schema takes more than ${limit}`);
}

async function serve(port: NonNullable<typeof parentPort>): Promise<void> {
  // Only the thread pays for the decoders. Until they are loaded, the port keeps the calls.
  const { LOCAL_JOBS } = await import('./jobs.ts');
  const answer = (message: Answer): void => port.postMessage(message);
  port.on('message', ({ method, job }: Call) => {
    answer('begun');
    LOCAL_JOBS[method](job as never).then(
      (result) => answer({ result }),
      (error: unknown) => {
        const { code, message } = GemingaError.from(error);
        answer({ code, message });
      },
    );
  });
}

if (parentPort && workerData === ROLE) void serve(parentPort);
