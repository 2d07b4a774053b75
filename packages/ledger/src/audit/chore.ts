import type { MetadataContext } from '@geminga/metadata';
import type { Timer, Subscription } from '@geminga/runtime';

const RETRY_MS = 1000;
/** A chore rests this many times as long as it worked, so that a large cluster is not scanned without pause. */
const REST_FACTOR = 4;

export interface ChorePlan {
  /** Completes "cannot ...", for the log. */
  readonly purpose: string;
  readonly restMsMax: number;
  /** It runs again whenever a key with this prefix is written. */
  readonly watchedPrefix?: string;
  /** Hears how many of those keys were written. */
  written?(count: number): void;
  /** Resolves with how soon it is to run again even if nothing wakes it, which may be `Infinity`. */
  run(): Promise<number>;
}

/** Background work that runs when it is woken, never overlaps itself, and is tried again if it fails. */
export class Chore {
  private running: Promise<void> | undefined;
  private timer: Timer | undefined;
  private watch: Subscription | undefined;
  private dueMs = Infinity;
  private restedMs = 0;
  private isFailing = false;
  private isClosed = false;

  constructor(
    private readonly context: MetadataContext,
    private readonly plan: ChorePlan,
  ) {}

  wake(): void {
    const nowMs = this.context.clock.monotonic();
    if (this.dueMs <= nowMs) return;
    this.dueMs = nowMs;
    this.schedule();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.timer?.cancel();
    this.watch?.cancel();
    await this.running;
  }

  private schedule(): void {
    this.timer?.cancel();
    if (this.isClosed || this.running || this.dueMs === Infinity) return;
    const { clock } = this.context;
    const delayMs = Math.max(this.dueMs, this.restedMs) - clock.monotonic();
    if (delayMs > 0) {
      this.timer = clock.after(delayMs, () => this.schedule());
      return;
    }
    this.dueMs = Infinity;
    // Begun in a later step, so that a run which wakes itself at once finds `running` set.
    this.running = Promise.resolve()
      .then(() => this.runOnce())
      .then(() => {
        this.running = undefined;
        this.schedule();
      });
  }

  private async runOnce(): Promise<void> {
    const { clock, logger } = this.context;
    const startMs = clock.monotonic();
    let againInMs = 0;
    let restMs = RETRY_MS;
    try {
      await this.follow();
      againInMs = await this.plan.run();
      restMs = Math.min(this.plan.restMsMax, REST_FACTOR * (clock.monotonic() - startMs));
      this.isFailing = false;
    } catch (err) {
      if (!this.isClosed && !this.isFailing)
        logger.warn({ err }, `cannot ${this.plan.purpose}; will try again`);
      this.isFailing = true;
    }
    this.restedMs = clock.monotonic() + restMs;
    this.dueMs = Math.min(this.dueMs, clock.monotonic() + againInMs);
  }

  private async follow(): Promise<void> {
    const { metadata } = this.context;
    const { watchedPrefix } = this.plan;
    if (watchedPrefix === undefined || this.watch) return;
    const { revision } = await metadata.list(watchedPrefix, { limit: 1 });
    if (this.isClosed) return;
    this.watch = metadata.watch(watchedPrefix, revision, {
      changed: (changes) => {
        const { length } = changes.filter(({ kind }) => kind === 'put');
        if (length === 0) return;
        this.plan.written?.(length);
        this.wake();
      },
      compacted: () => {
        this.watch = undefined;
        this.wake();
      },
    });
  }
}
