import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Load, Outcome, Setup } from '../driver-protocol.ts';
import type { DrivenClient, OpenClient } from './client.ts';
import { dueMsOf, Latencies, Payloads, Tally } from './records.ts';

const PATIENCE_MS = 60_000;
const LAG_WINDOWS = 4;
const LAG_MIN = 1000;

/** Paces one workload's messages, and checks and times their arrival. */
export class Session {
  private client!: DrivenClient;
  private readonly payloads: Payloads;
  private readonly keys: readonly string[];
  private readonly tallies: readonly Tally[];
  /** For each topic, the number of the message that is confirmed next. */
  private readonly nextConfirmed: number[];
  private readonly confirmations = new Latencies();
  private readonly receipts = new Latencies();
  private sentCount = 0;
  private confirmedCount = 0;
  private repeatCount = 0;
  private isConsuming = false;
  /** Set while messages go at a fixed rate. */
  private dueMsFor: ((number: number) => number) | undefined;
  private wakeIfDone: (() => void) | undefined;

  private constructor({ messageBytes, keyCount, topics, mode, subscriptionCount }: Setup) {
    this.payloads = new Payloads(messageBytes);
    this.keys = Array.from({ length: keyCount }, (_, key) => `key-${key}`);
    const laneCount = mode === 'shared' ? 0 : Math.max(keyCount, topics.length);
    this.tallies = Array.from({ length: subscriptionCount }, () => new Tally(laneCount));
    this.nextConfirmed = topics.map((_, topic) => topic);
  }

  static async open(setup: Setup, openClient: OpenClient): Promise<Session> {
    const session = new Session(setup);
    session.client = await openClient(setup, {
      confirmed: (topic) => session.confirmed(topic),
      received: (subscription, payload) => session.received(subscription, payload),
    });
    return session;
  }

  async consume(): Promise<Outcome> {
    const startMs = performance.now();
    this.isConsuming = true;
    await this.client.consume();
    return this.finish(0, startMs);
  }

  async publish(load: Load): Promise<Outcome> {
    const [first, startMs] = [this.sentCount, performance.now()];
    await (load.rate > 0 ? this.publishAtRate(load) : this.publishAtPeak(load));
    return this.finish(first, startMs);
  }

  close(): Promise<void> {
    return this.client.close();
  }

  private async publishAtPeak({ durationMs, messageCount, window }: Load): Promise<void> {
    const [end, endMs] = [this.sentCount + messageCount, performance.now() + durationMs];
    const lagMax = Math.max(LAG_MIN, LAG_WINDOWS * window);
    const refill = Math.max(1, Math.floor(window / 8));
    while (this.sentCount < end && performance.now() < endMs) {
      const next = Math.min(end, this.sentCount + refill);
      const hasRoom = (): boolean => next - this.confirmedCount <= window && this.hasReceived(next - lagMax);
      // The client does its I/O on this thread, which the other drivers' clients have threads for.
      await (hasRoom() ? nextTurn() : this.until(hasRoom));
      this.sendUpTo(next);
    }
  }

  /** A sender that falls behind catches up, and its messages keep the times at which they were due. */
  private async publishAtRate({ durationMs, rate }: Load): Promise<void> {
    const [first, startMs] = [this.sentCount, performance.now()];
    this.dueMsFor = (number) => startMs + Math.ceil(((number - first + 1) * 1000) / rate);
    for (let tick = 0; tick < durationMs;) {
      await sleep(1);
      tick = Math.min(durationMs, Math.floor(performance.now() - startMs));
      this.sendUpTo(first + Math.floor((tick * rate) / 1000));
    }
  }

  private sendUpTo(end: number): void {
    const { keys, payloads, nextConfirmed } = this;
    while (this.sentCount < end) {
      const number = this.sentCount++;
      const key = keys.length > 0 ? keys[number % keys.length] : undefined;
      this.client.send(
        number % nextConfirmed.length,
        key,
        payloads.make(number, this.dueMsFor?.(number) ?? 0),
      );
    }
  }

  private async finish(first: number, startMs: number): Promise<Outcome> {
    const end = this.sentCount;
    await this.until(() => this.confirmedCount === end && this.hasReceived(end));
    const seconds = (performance.now() - startMs) / 1000;
    const { repeatCount, confirmations, receipts } = this;
    this.repeatCount = 0;
    this.dueMsFor = undefined;
    return {
      messageCount: end - first,
      seconds,
      repeatCount,
      confirmation: confirmations.take(),
      receipt: receipts.take(),
    };
  }

  private confirmed(topic: number): void {
    const number = this.nextConfirmed[topic] ?? 0;
    this.nextConfirmed[topic] = number + this.nextConfirmed.length;
    if (this.dueMsFor) this.confirmations.addSince(this.dueMsFor(number));
    this.confirmedCount++;
    this.wakeIfDone?.();
  }

  private received(subscription: number, payload: Buffer): void {
    if (this.dueMsFor) this.receipts.addSince(dueMsOf(payload));
    if (!this.tallies[subscription]?.add(this.payloads.numberOf(payload))) this.repeatCount++;
    this.wakeIfDone?.();
  }

  private hasReceived(count: number): boolean {
    return !this.isConsuming || this.tallies.every((tally) => tally.count >= count);
  }

  private until(isDone: () => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      let progress = this.progress();
      const watchdog = setInterval(() => {
        if (progress === (progress = this.progress())) reject(new Error(progress));
      }, PATIENCE_MS);
      this.wakeIfDone = () => {
        if (!isDone()) return;
        this.wakeIfDone = undefined;
        clearInterval(watchdog);
        resolve();
      };
      this.wakeIfDone();
    });
  }

  private progress(): string {
    const receivedCount = Math.min(...this.tallies.map(({ count }) => count));
    return `of ${this.sentCount} messages, ${this.confirmedCount} were confirmed and ${receivedCount} arrived`;
  }
}
