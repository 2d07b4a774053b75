import type { Clock, Logger, Report, Timer } from '@geminga/runtime';
import { isOvertaken } from './api.ts';
import { QueueMeters, type Result } from './queue-meters.ts';

const BACK_OFF_MS_MIN = 100;
const BACK_OFF_MS_MAX = 30_000;

/** When a key is due again, if nothing adds it sooner. */
export type Next = { readonly afterMs: number } | 'back off' | 'never';

export interface WorkQueueOptions {
  readonly concurrency: number;
  /** If it throws, the key backs off. */
  readonly work: (key: string) => Promise<Next>;
  readonly clock: Clock;
  readonly logger: Logger;
}

/** Keys that need attention. A key waits once however often it is added, and is never worked on twice at once. */
export class WorkQueue {
  private readonly waiting = new Set<string>();
  private readonly running = new Map<string, Promise<void>>();
  private readonly timers = new Map<string, Timer>();
  private readonly failures = new Map<string, number>();
  private readonly meters = new QueueMeters();
  private state: 'new' | 'started' | 'closed' = 'new';

  constructor(private readonly options: WorkQueueOptions) {}

  add(key: string): void {
    this.waiting.add(key);
    this.fill();
  }

  start(): void {
    if (this.state === 'new') this.state = 'started';
    this.fill();
  }

  report(report: Report, controller: string): void {
    const depth = this.state === 'started' ? this.waiting.size : undefined;
    this.meters.report(report, controller, this.running.size, depth);
  }

  /** Waits for the work that has begun. */
  async close(): Promise<void> {
    this.state = 'closed';
    await Promise.all(this.running.values());
    for (const timer of this.timers.values()) timer.cancel();
  }

  private fill(): void {
    for (const key of this.waiting) {
      if (this.state !== 'started' || this.running.size >= this.options.concurrency) return;
      if (this.running.has(key)) continue;
      this.waiting.delete(key);
      this.timers.get(key)?.cancel();
      this.timers.delete(key);
      const finished = this.attempt(key).then((next) => {
        this.running.delete(key);
        this.schedule(key, next);
        this.fill();
      });
      this.running.set(key, finished);
    }
  }

  private async attempt(key: string): Promise<Next> {
    const { work, clock, logger } = this.options;
    const startMs = clock.monotonic();
    let result: Result = 'requeue';
    try {
      const next = await work(key);
      if (next !== 'back off') result = next === 'never' ? 'success' : 'requeue_after';
      return next;
    } catch (error) {
      if (isOvertaken(error)) return 'back off';
      result = 'error';
      logger.warn({ key, err: error }, 'could not reconcile; trying again');
      return 'back off';
    } finally {
      this.meters.count(result, clock.monotonic() - startMs);
    }
  }

  private schedule(key: string, next: Next): void {
    const failures = this.failures.get(key) ?? 0;
    if (next === 'back off') this.failures.set(key, failures + 1);
    else this.failures.delete(key);
    if (next === 'never') return;
    const delayMs =
      next === 'back off' ? Math.min(BACK_OFF_MS_MIN * 2 ** failures, BACK_OFF_MS_MAX) : next.afterMs;
    this.timers.set(
      key,
      this.options.clock.after(delayMs, () => this.add(key)),
    );
  }
}
