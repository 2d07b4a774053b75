import { type EntryShape, messageCountOf, type Policies } from '@geminga/protocol';
import { ByteBudget } from '@geminga/runtime';
import Denque from 'denque';
import type { TopicContext } from '../context.ts';
import type { PublishLimit } from '../inquiry/facts.ts';
import type { Author } from '../log/queued-run.ts';
import type { PublishQuota } from '../quota/api.ts';
import { RateLimit } from '../rate-limit.ts';
import type { Intake } from './intake.ts';

/** Not part of the broker's publish budget, or one slow topic could stop all the others. */
const WAITING_BYTES_MAX = 1024 * 1024;
const ENTRY_OVERHEAD_BYTES = 200;
/** Far more than it takes, to keep them few: each collection copies all that wait, and pauses every other tenant. */
const ENTRY_OVERHEAD_BYTES_UNDER_QUOTA = 4096;

interface Waiting<Sender> {
  readonly entry: Buffer;
  readonly shape: EntryShape;
  readonly sender: Sender;
  readonly costBytes: number;
  readonly arrivedAtMs: number;
}

/**
 * Holds entries back to a topic's publish rate, and to that of its quota. They wait here, so their connection can
 * serve other topics.
 */
export class Pacer<Sender extends Author> {
  readonly budget = new ByteBudget(WAITING_BYTES_MAX);
  private readonly limit: RateLimit;
  /** A copy, since with many topics each further object that a message touches is a cache miss. */
  private isLimited = false;
  private queue: Denque<Waiting<Sender>> | undefined;
  private quota: PublishQuota | undefined;
  private waitingBytes = 0;
  /** The tenant's budget is used up, so this topic's counts as that too. One with nothing waiting is never held. */
  private isHeld = false;
  private readonly wake = (): void => this.release();

  constructor(
    private readonly context: Pick<TopicContext, 'clock' | 'totals'>,
    private readonly intake: Pick<Intake, 'append'>,
  ) {
    this.limit = new RateLimit(context.clock);
  }

  get hasWaiting(): boolean {
    return this.queue !== undefined;
  }

  get throttledBy(): PublishLimit[] {
    const rates = { publishRate: this.limit, quota: this.quota?.throttle };
    const names = this.queue ? (Object.keys(rates) as PublishLimit[]) : [];
    return names.filter((name) => rates[name]?.holdsBack(this.wake));
  }

  configure(
    { messagesPerSecond, bytesPerSecond }: Policies['publishRate'],
    quota: PublishQuota | undefined,
  ): void {
    this.limit.configure({ messages: messagesPerSecond, bytes: bytesPerSecond, periodSeconds: 1 });
    this.stopWaiting();
    this.quota?.waiting.release(this.waitingBytes);
    this.quota = quota;
    quota?.waiting.take(this.waitingBytes);
    this.isLimited = this.limit.isOn || quota !== undefined;
    if (this.queue) this.wait();
  }

  append(entry: Buffer, shape: EntryShape, sender: Sender): void {
    if (!this.queue && !this.isLimited) return this.intake.append(entry, shape, sender);
    if (!this.queue && this.allows) return this.pass(entry, shape, sender);
    if (!this.queue) this.wait();
    const costBytes = entry.length + (this.quota ? ENTRY_OVERHEAD_BYTES_UNDER_QUOTA : ENTRY_OVERHEAD_BYTES);
    const arrivedAtMs = this.context.clock.monotonic();
    (this.queue ??= new Denque()).push({ entry: Buffer.from(entry), shape, sender, costBytes, arrivedAtMs });
    this.takeBudget(costBytes);
  }

  /** Removes the entries of some senders, and says how many each had. */
  withdraw(isWithdrawn: (sender: Sender) => boolean): Map<Sender, number> {
    const counts = new Map<Sender, number>();
    if (!this.queue) return counts;
    const kept: Waiting<Sender>[] = [];
    let bytes = 0;
    for (const waiting of this.queue.toArray()) {
      if (isWithdrawn(waiting.sender)) {
        counts.set(waiting.sender, (counts.get(waiting.sender) ?? 0) + 1);
        bytes += waiting.costBytes;
      } else kept.push(waiting);
    }
    this.queue = kept.length > 0 ? new Denque(kept) : undefined;
    if (!this.queue) this.stopWaiting();
    this.releaseBudget(bytes);
    return counts;
  }

  private get allows(): boolean {
    return this.limit.allows && this.quota?.throttle.allows !== false;
  }

  private wait(): void {
    const throttle = this.quota && this.limit.allows ? this.quota.throttle : this.limit;
    this.context.totals.throttled[throttle === this.limit ? 'publish_rate' : 'publish_quota']++;
    throttle.whenAllowed(this.wake);
  }

  private stopWaiting(): void {
    this.limit.forget(this.wake);
    this.quota?.throttle.forget(this.wake);
  }

  private pass(entry: Buffer, shape: EntryShape, sender: Sender, arrivedAtMs?: number): void {
    this.limit.spend(messageCountOf(shape), entry.length);
    this.quota?.throttle.spend(messageCountOf(shape), entry.length);
    this.intake.append(entry, shape, sender, arrivedAtMs);
  }

  private release(): void {
    let bytes = 0;
    for (let next; this.allows && (next = this.queue?.shift());) {
      this.pass(next.entry, next.shape, next.sender, next.arrivedAtMs);
      bytes += next.costBytes;
    }
    if (this.queue?.isEmpty()) this.queue = undefined;
    if (this.queue) this.wait();
    this.releaseBudget(bytes);
  }

  private takeBudget(bytes: number): void {
    this.waitingBytes += bytes;
    this.budget.take(bytes);
    this.quota?.waiting.take(bytes);
    if (this.isHeld || !this.quota?.waiting.exhausted) return;
    this.isHeld = true;
    this.budget.take(WAITING_BYTES_MAX);
  }

  private releaseBudget(bytes: number): void {
    this.waitingBytes -= bytes;
    this.quota?.waiting.release(bytes);
    const isLetGo = this.isHeld && !(this.queue && this.quota?.waiting.exhausted);
    if (isLetGo) this.isHeld = false;
    const ownBytes = bytes + (isLetGo ? WAITING_BYTES_MAX : 0);
    // Later, since those who wait for room publish at once, and the caller may be about to end them.
    if (ownBytes > 0) queueMicrotask(() => this.budget.release(ownBytes));
  }
}
