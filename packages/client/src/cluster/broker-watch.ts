import type { Connection } from '../connection.ts';
import type { Location, Lookups } from './lookups.ts';

const TICK_MS = 250;
/** A quiet broker is probed after this long, and counts as silent if it has not answered soon after. */
const PROBE_AFTER_MS = 1000;
const SILENT_AFTER_MS = 1500;
const PROBE_TIMEOUT_MS = 2000;
/** No lookup says that a broker has stopped forwarding. After this long it has lost its own topics too. */
const FORWARDER_SILENCE_MS = 5000;
/** A lookup also names the brokers, which must be known before this one fails. */
const ROUTINE_LOOKUP_MS = 10_000;

export interface WatchedCall {
  readonly topic: string;
  /** The owner that the call was made to. Undefined if it is being forwarded. */
  readonly owner: string | undefined;
  /** Asked on every tick: whether the call is in doubt, given what is known of its broker. */
  assess(now: number, isBrokerSilent: boolean): boolean;
  leave(location: Location): void;
}

/**
 * Finds out when calls are waiting on a broker that no longer has their topics. A frozen broker closes nothing,
 * and looks just like a slow one. So silence only raises a doubt, and a call leaves when another broker names a
 * new owner. The cost is per broker: one topic at a time is looked up, and the rest only once that one has moved.
 */
export class BrokerWatch {
  readonly calls = new Set<WatchedCall>();
  heardAt = performance.now();

  private readonly timer = setInterval(() => this.tick(), TICK_MS).unref();
  private lookedUpAt = performance.now();
  private checkCount = 0;
  private isProbing = false;
  private isChecking = false;

  constructor(
    private readonly connection: Connection,
    private readonly lookups: Lookups,
  ) {}

  stop(): void {
    clearInterval(this.timer);
  }

  private get quietMs(): number {
    return performance.now() - Math.max(this.heardAt, this.connection.answeredAt);
  }

  private tick(): void {
    const now = performance.now();
    const { quietMs } = this;
    if (quietMs >= PROBE_AFTER_MS && !this.isProbing) void this.probe();

    const doubted: WatchedCall[] = [];
    for (const call of this.calls) {
      const isInDoubt = call.assess(now, quietMs >= SILENT_AFTER_MS);
      if (call.owner === undefined ? quietMs >= FORWARDER_SILENCE_MS : isInDoubt) doubted.push(call);
    }
    if (this.isChecking) return;
    if (doubted.length > 0) void this.check(doubted);
    else if (now - this.lookedUpAt >= ROUTINE_LOOKUP_MS) void this.check([...this.calls].slice(0, 1));
  }

  private async probe(): Promise<void> {
    this.isProbing = true;
    if (await this.connection.probe(PROBE_TIMEOUT_MS)) this.heardAt = performance.now();
    this.isProbing = false;
  }

  private async check(calls: WatchedCall[]): Promise<void> {
    this.isChecking = true;
    const [sample] = calls.splice(this.checkCount++ % calls.length, 1);
    const alike = calls.filter(({ topic }) => topic === sample?.topic);
    const outcomes = await Promise.all([sample, ...alike].map((call) => this.leaveIfMoved(call)));
    if (outcomes.includes(true)) await Promise.all(calls.map((call) => this.leaveIfMoved(call)));
    this.lookedUpAt = performance.now();
    this.isChecking = false;
  }

  private async leaveIfMoved(call: WatchedCall | undefined): Promise<boolean> {
    if (call === undefined || !this.calls.has(call)) return false;
    const { url } = this.connection;
    const location = await this.lookups.find(call.topic, url).catch(() => undefined);
    if (location === undefined || !this.calls.has(call)) return false;
    const hasMoved =
      call.owner === undefined
        ? location.source !== url && this.quietMs >= FORWARDER_SILENCE_MS
        : location.owner !== call.owner;
    if (hasMoved) call.leave(location);
    return hasMoved;
  }
}
