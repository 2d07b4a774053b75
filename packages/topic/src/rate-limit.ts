import type { DispatchRate } from '@geminga/protocol';
import type { Clock, Timer } from '@geminga/runtime';

/** Waiters are served in groups, so that a high rate does not cost a timer for each message. */
const WAIT_MS_MIN = 5;
const UNLIMITED: DispatchRate = { messages: -1, bytes: -1, periodSeconds: 1 };

/**
 * Token buckets for messages and bytes, each holding one period's worth. An entry passes whole while something
 * is left, and what it overdraws is made up for by waiting.
 */
export class RateLimit {
  isOn = false;
  private rate: DispatchRate = UNLIMITED;
  private messages = 0;
  private bytes = 0;
  private filledAtMs = 0;
  /** In the order in which they came, so that none starves. */
  private waiters: Set<() => void> | undefined;
  private timer: Timer | undefined;

  constructor(private readonly clock: Clock) {}

  get allows(): boolean {
    if (!this.isOn || this.shortfall === 0) return true;
    this.fill();
    return this.shortfall === 0;
  }

  /** A new rate starts with full buckets. */
  configure(rate: DispatchRate): void {
    const { messages, bytes, periodSeconds } = this.rate;
    if (rate.messages === messages && rate.bytes === bytes && rate.periodSeconds === periodSeconds) return;
    this.rate = rate;
    this.isOn = rate.messages > 0 || rate.bytes > 0;
    this.messages = rate.messages;
    this.bytes = rate.bytes;
    this.filledAtMs = this.clock.monotonic();
    this.timer?.cancel();
    this.timer = undefined;
    this.plan();
  }

  spend(messages: number, bytes: number): void {
    if (!this.isOn) return;
    this.fill();
    this.messages -= messages;
    this.bytes -= bytes;
  }

  whenAllowed(wake: () => void): void {
    (this.waiters ??= new Set()).add(wake);
    this.plan();
  }

  forget(wake: () => void): void {
    if (!this.waiters?.delete(wake) || this.waiters.size > 0) return;
    this.timer?.cancel();
    this.timer = undefined;
  }

  holdsBack(wake: () => void): boolean {
    return this.isOn && (!this.allows || this.waiters?.has(wake) === true);
  }

  /** The part of a period that it takes until both buckets have a token. */
  private get shortfall(): number {
    const { messages, bytes } = this.rate;
    return Math.max(
      0,
      messages > 0 ? (1 - this.messages) / messages : 0,
      bytes > 0 ? (1 - this.bytes) / bytes : 0,
    );
  }

  private fill(): void {
    const { messages, bytes, periodSeconds } = this.rate;
    const nowMs = this.clock.monotonic();
    const periods = (nowMs - this.filledAtMs) / (periodSeconds * 1000);
    this.filledAtMs = nowMs;
    this.messages = Math.min(messages, this.messages + periods * messages);
    this.bytes = Math.min(bytes, this.bytes + periods * bytes);
  }

  private plan(): void {
    if (this.timer || !this.waiters?.size) return;
    const waitMs = Math.min(Math.ceil(this.shortfall * this.rate.periodSeconds * 1000), 60_000);
    this.timer = this.clock.after(Math.max(waitMs, WAIT_MS_MIN), () => {
      this.timer = undefined;
      for (const wake of [...(this.waiters ?? [])]) if (this.allows && this.waiters?.delete(wake)) wake();
      this.plan();
    });
  }
}
