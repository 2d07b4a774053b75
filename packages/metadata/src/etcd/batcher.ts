import { GemingaError } from '@geminga/protocol';
import { type Clock, oncePerTurn, type Timer } from '@geminga/runtime';
import Denque from 'denque';
import { isOutage } from './failures.ts';
import { CALL_TIMEOUT_MS } from './members.ts';

const REQUESTS_IN_FLIGHT_MAX = 4;
const QUEUED_MS_MAX = 30_000;
/** How many calls that do not fit a batch are passed over, to find others that do. */
const SKIPS_MAX = 64;
/** A request costs as much as dozens of calls. So after one with this many, the next waits a little to fill up. */
const FLOOD_CALLS = 16;
const FULL_CALLS = 100;
const LINGER_MS = 10;

/** How one kind of call is combined into requests. */
export interface Batching<Call, Result> {
  /** Starts a batch, and returns what adds a call to it if it fits. The first always does. */
  admission(): (call: Call) => boolean;
  sendAlone(call: Call): Promise<Result>;
  sendTogether(calls: readonly Call[]): Promise<Result[]>;
  /** Whether `error` proves that nothing was applied, and may be the fault of a single call or of their sum. */
  isRefusal(error: unknown): boolean;
}

interface Waiting<Call, Result> {
  readonly call: Call;
  readonly lane: string;
  readonly queuedAtMs: number;
  readonly resolve: (result: Result) => void;
  readonly reject: (error: unknown) => void;
}

/** Combines the calls that arrive while others are under way. Lanes take turns, so a flood delays only its own. */
export class Batcher<Call, Result> {
  /** None is empty. The lane whose turn it is comes first. */
  private readonly lanes = new Map<string, Denque<Waiting<Call, Result>>>();
  private requestsInFlight = 0;
  private isFlooded = false;
  private lingering: Timer | undefined;
  private readonly drainSoon: () => void;

  constructor(
    private readonly batching: Batching<Call, Result>,
    private readonly clock: Clock,
  ) {
    this.drainSoon = oncePerTurn(clock, () => this.drain());
  }

  submit(lane: string, call: Call): Promise<Result> {
    return new Promise((resolve, reject) => {
      const isLone = this.requestsInFlight === 0 && this.lanes.size === 0;
      this.queueOf(lane).push({ call, lane, queuedAtMs: this.clock.monotonic(), resolve, reject });
      if (isLone) this.drain();
      else this.drainSoon();
    });
  }

  private queueOf(lane: string): Denque<Waiting<Call, Result>> {
    let queue = this.lanes.get(lane);
    if (!queue) this.lanes.set(lane, (queue = new Denque()));
    return queue;
  }

  private drain(): void {
    while (this.lanes.size > 0 && this.requestsInFlight < REQUESTS_IN_FLIGHT_MAX) {
      if (this.isFlooded && this.waitingCount < FULL_CALLS) return this.linger();
      this.lingering?.cancel();
      this.lingering = undefined;
      const batch = this.take();
      this.isFlooded = batch.length >= FLOOD_CALLS;
      void this.send(batch);
    }
  }

  private get waitingCount(): number {
    let count = 0;
    for (const queue of this.lanes.values()) count += queue.length;
    return count;
  }

  private linger(): void {
    this.lingering ??= this.clock.after(LINGER_MS, () => {
      this.lingering = undefined;
      this.isFlooded = false;
      this.drain();
    });
  }

  private take(): Waiting<Call, Result>[] {
    const admit = this.batching.admission();
    const batch: Waiting<Call, Result>[] = [];
    const skipped: Waiting<Call, Result>[] = [];
    const lanes = [...this.lanes];
    for (let open = lanes; open.length > 0 && skipped.length < SKIPS_MAX;) {
      for (const [, queue] of open) {
        const next = queue.shift();
        if (next) (admit(next.call) ? batch : skipped).push(next);
      }
      open = open.filter(([, queue]) => !queue.isEmpty());
    }
    for (const waiting of skipped.toReversed()) this.queueOf(waiting.lane).unshift(waiting);
    // Only the first place in a batch is sure to admit a call, so the lanes rotate through it.
    this.lanes.clear();
    for (const [lane, queue] of [...lanes.slice(1), ...lanes.slice(0, 1)]) {
      if (!queue.isEmpty()) this.lanes.set(lane, queue);
    }
    return batch;
  }

  private async send(batch: readonly Waiting<Call, Result>[]): Promise<void> {
    this.requestsInFlight++;
    try {
      await this.answer(batch);
      this.expire(QUEUED_MS_MAX, 'etcd is too slow for the calls that are waiting');
    } catch (error) {
      for (const { reject } of batch) reject(error);
      if (isOutage(error)) this.expire(CALL_TIMEOUT_MS, error.message);
    }
    this.requestsInFlight--;
    if (this.lanes.size > 0) this.drainSoon();
  }

  private async answer(batch: readonly Waiting<Call, Result>[]): Promise<void> {
    const [first, second] = batch;
    if (first && !second) {
      first.resolve(await this.batching.sendAlone(first.call));
      return;
    }
    try {
      const results = await this.batching.sendTogether(batch.map(({ call }) => call));
      batch.forEach(({ resolve }, index) => resolve(results[index] as Result));
    } catch (error) {
      if (!this.batching.isRefusal(error)) throw error;
      await Promise.all(
        batch.map(({ call, resolve, reject }) => this.batching.sendAlone(call).then(resolve, reject)),
      );
    }
  }

  private expire(ageMs: number, reason: string): void {
    const cutoffMs = this.clock.monotonic() - ageMs;
    let error: GemingaError | undefined;
    for (const [lane, queue] of this.lanes) {
      while ((queue.peekFront()?.queuedAtMs ?? Infinity) <= cutoffMs) {
        queue.shift()?.reject((error ??= new GemingaError('Timeout', `not sent in time: ${reason}`)));
      }
      if (queue.isEmpty()) this.lanes.delete(lane);
    }
  }
}
