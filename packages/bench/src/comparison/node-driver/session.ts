import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Load, Outcome, Setup } from '../driver-protocol.ts';
import type { DrivenClient, Producers } from './client.ts';
import type { Receiving } from './receiver.ts';
import { Latencies, nowMs, Payloads } from './records.ts';
import { Wait } from './wait.ts';

const LAG_WINDOWS = 4;
const LAG_MIN = 1000;

/** Paces one workload's messages, and times their confirmations. */
export class Session {
  private producers!: Producers;
  private readonly payloads: Payloads;
  private readonly keys: readonly string[];
  /** For each topic, the number of the message that is confirmed next. */
  private readonly nextConfirmed: number[];
  private readonly confirmations = new Latencies();
  private readonly wait = new Wait(() => this.confirmedCount, 'were confirmed');
  private sentCount = 0;
  private confirmedCount = 0;
  /** As last heard. Without consumers, nothing is waited for. */
  private receivedCount = Infinity;
  /** Set while messages go at a fixed rate. */
  private dueMsFor: ((number: number) => number) | undefined;

  private constructor(
    private readonly setup: Setup,
    private readonly receiver: Receiving,
  ) {
    this.payloads = new Payloads(setup.messageBytes);
    this.keys = Array.from({ length: setup.keyCount }, (_, key) => `key-${key}`);
    this.nextConfirmed = setup.topics.map((_, topic) => topic);
  }

  static async open(
    setup: Setup,
    client: Pick<DrivenClient, 'produce'>,
    receiver: Receiving,
  ): Promise<Session> {
    const session = new Session(setup, receiver);
    session.producers = await client.produce(setup, (topic) => session.confirmed(topic));
    return session;
  }

  async consume(): Promise<Outcome> {
    const startMs = nowMs();
    this.receivedCount = 0;
    await this.receiver.start(this.setup);
    return this.finish(0, startMs);
  }

  async publish(load: Load): Promise<Outcome> {
    const [first, startMs] = [this.sentCount, nowMs()];
    await (load.rate > 0 ? this.publishAtRate(load) : this.publishAtPeak(load));
    return this.finish(first, startMs);
  }

  async close(): Promise<void> {
    if (this.receivedCount !== Infinity) await this.receiver.stop();
    await this.producers.close();
  }

  private async publishAtPeak({ durationMs, messageCount, window }: Load): Promise<void> {
    const [end, endMs] = [this.sentCount + messageCount, nowMs() + durationMs];
    const lagMax = Math.max(LAG_MIN, LAG_WINDOWS * window);
    const refill = Math.max(1, Math.floor(window / 8));
    while (this.sentCount < end && nowMs() < endMs) {
      const next = Math.min(end, this.sentCount + refill);
      // The client does its I/O on this thread, so it gets a turn even while there is room.
      await (next - window <= this.confirmedCount ? nextTurn() : this.wait.until(next - window));
      await this.untilReceived(next - lagMax);
      this.sendUpTo(next);
    }
  }

  /** A sender that falls behind catches up, and its messages keep the times at which they were due. */
  private async publishAtRate({ durationMs, rate }: Load): Promise<void> {
    const [first, startMs] = [this.sentCount, nowMs()];
    this.dueMsFor = (number) => startMs + Math.ceil(((number - first + 1) * 1000) / rate);
    for (let tick = 0; tick < durationMs;) {
      await sleep(1);
      tick = Math.min(durationMs, Math.floor(nowMs() - startMs));
      this.sendUpTo(first + Math.floor((tick * rate) / 1000));
    }
  }

  private sendUpTo(end: number): void {
    const { keys, payloads, setup } = this;
    while (this.sentCount < end) {
      const number = this.sentCount++;
      const key = keys.length > 0 ? keys[number % keys.length] : undefined;
      this.producers.send(
        number % setup.topics.length,
        key,
        payloads.make(number, this.dueMsFor?.(number) ?? 0),
      );
    }
  }

  private async finish(first: number, startMs: number): Promise<Outcome> {
    await this.wait.until(this.sentCount);
    await this.untilReceived(this.sentCount);
    const seconds = (nowMs() - startMs) / 1000;
    this.dueMsFor = undefined;
    const confirmation = this.confirmations.take();
    return { messageCount: this.sentCount - first, seconds, confirmation, ...(await this.receiver.report()) };
  }

  private async untilReceived(count: number): Promise<void> {
    if (this.receivedCount < count) this.receivedCount = await this.receiver.until(count);
  }

  private confirmed(topic: number): void {
    const number = this.nextConfirmed[topic] ?? 0;
    this.nextConfirmed[topic] = number + this.nextConfirmed.length;
    if (this.dueMsFor) this.confirmations.addSince(this.dueMsFor(number));
    this.wait.check(++this.confirmedCount);
  }
}
