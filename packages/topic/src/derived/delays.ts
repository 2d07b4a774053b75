import type { Clock, Timer } from '@geminga/runtime';
import { OffsetSet } from '../offset-set.ts';
import { type Due, DueQueue, packDue } from './due-queue.ts';

/** Entries that come due this close together are released together. */
const TICK_MS = 20;
/** A timer does not notice when the clock is set, so the clock is read again this often. */
const WAIT_MS_MAX = 5000;

interface Queues {
  readonly waiting: DueQueue;
  readonly inGrace: DueQueue;
}

/** Which of a topic's entries are not yet due. All its subscriptions share this. */
export class Delays {
  /** For how long after it came due an entry does not count as old. */
  graceMs = 0;
  /** Those that are not yet due. */
  readonly pending = new OffsetSet();
  /** Most topics never have a delayed entry. */
  private queues: Queues | undefined;
  private unsaved: Due[] = [];
  private timer: Timer | undefined;
  private timerDueMs = Infinity;
  private isClosed = false;

  constructor(
    private readonly clock: Clock,
    private readonly listener: { cameDue(offsets: OffsetSet): void },
  ) {}

  /** Those whose age counts from later than they were stored, and is still low. */
  get young(): readonly OffsetSet[] {
    if (!this.queues) return [this.pending];
    this.inGrace.takeUntil(this.clock.now() - this.graceMs);
    return [this.pending, this.inGrace.offsets];
  }

  /** Since the topic was loaded. */
  get hasHadAny(): boolean {
    return this.queues !== undefined;
  }

  get size(): number {
    return this.queues ? this.waiting.size + this.inGrace.size : 0;
  }

  /** When the first of those pending entries comes due that are wanted. Infinity if there is none. */
  nextDueMs(isWanted: (offset: number) => boolean): number {
    return this.queues?.waiting.earliestMsOf(isWanted) ?? Infinity;
  }

  add(item: Due): void {
    const nowMs = this.clock.now();
    // Even if it is due, it stays behind those that only wait for the tick: they may be its earlier chunks.
    const mustWait = item.dueMs > nowMs || item.dueMs >= this.waiting.earliestMs;
    if (!mustWait && item.dueMs + this.graceMs <= nowMs) return;
    this.unsaved.push(item);
    (mustWait ? this.waiting : this.inGrace).add(item);
    if (item.dueMs > nowMs && item.dueMs < this.timerDueMs - TICK_MS) this.plan();
  }

  restore(runs: readonly Uint8Array[]): void {
    if (runs.length === 0) return;
    for (const run of runs) this.waiting.addPacked(run);
    this.release();
  }

  /** The entries have been trimmed. */
  forget(from: number, to: number): void {
    this.queues?.waiting.forget(from, to);
    this.queues?.inGrace.forget(from, to);
  }

  takeUnsaved(): Uint8Array[] {
    const { unsaved } = this;
    this.unsaved = [];
    return unsaved.length > 0 ? [packDue(unsaved)] : [];
  }

  takeAll(): Uint8Array[] {
    this.unsaved = [];
    return this.queues ? [...this.waiting.pack(), ...this.inGrace.pack()] : [];
  }

  close(): void {
    this.isClosed = true;
    this.timer?.cancel();
  }

  private get waiting(): DueQueue {
    return this.madeQueues().waiting;
  }

  private get inGrace(): DueQueue {
    return this.madeQueues().inGrace;
  }

  private madeQueues(): Queues {
    return (this.queues ??= { waiting: new DueQueue(this.pending), inGrace: new DueQueue() });
  }

  private release(): void {
    const nowMs = this.clock.now();
    const due = this.waiting.takeUntil(nowMs, (item) => {
      if (item.dueMs + this.graceMs > nowMs) this.inGrace.add(item);
    });
    this.plan();
    if (due.first !== undefined) this.listener.cameDue(due);
  }

  private plan(): void {
    this.timer?.cancel();
    this.timerDueMs = Infinity;
    if (this.isClosed || this.waiting.earliestMs === Infinity) return;
    const nowMs = this.clock.now();
    const waitMs = Math.max(TICK_MS, Math.min(this.waiting.earliestMs - nowMs, WAIT_MS_MAX));
    this.timerDueMs = nowMs + waitMs;
    this.timer = this.clock.after(waitMs, () => this.release());
  }
}
