import type { Outcome, Setup } from '../driver-protocol.ts';
import type { Closable, DrivenClient } from './client.ts';
import { dueMsOf, Latencies, Payloads, Tally } from './records.ts';
import { Wait } from './wait.ts';

export interface Receiving {
  start(setup: Setup): Promise<void>;
  /** Waits until every subscription has that many messages, and says how many each has at least. */
  until(count: number): Promise<number>;
  /** Covers the time since the last report. */
  report(): Promise<Pick<Outcome, 'repeatCount' | 'receipt'>>;
  stop(): Promise<void>;
}

/** Checks and times the arrival of one workload's messages at a time. */
export class Receiver implements Receiving {
  private tallies: readonly Tally[] = [];
  private readonly receipts = new Latencies();
  private readonly wait = new Wait(() => this.count, 'arrived');
  private repeatCount = 0;
  private consumers: Closable | undefined;

  constructor(private readonly client: Pick<DrivenClient, 'consume'>) {}

  async start(setup: Setup): Promise<void> {
    const { messageBytes, keyCount, topics, mode, subscriptionCount } = setup;
    const payloads = new Payloads(messageBytes);
    const laneCount = mode === 'shared' ? 0 : Math.max(keyCount, topics.length);
    this.tallies = Array.from({ length: subscriptionCount }, () => new Tally(laneCount));
    this.consumers = await this.client.consume(setup, (subscription, payload) => {
      const [tally, dueMs] = [this.tallies[subscription], dueMsOf(payload)];
      if (dueMs > 0) this.receipts.addSince(dueMs);
      if (tally?.add(payloads.numberOf(payload))) this.wait.check(tally.count);
      else this.repeatCount++;
    });
  }

  async until(count: number): Promise<number> {
    await this.wait.until(count);
    return this.count;
  }

  report(): ReturnType<Receiving['report']> {
    const { repeatCount } = this;
    this.repeatCount = 0;
    return Promise.resolve({ repeatCount, receipt: this.receipts.take() });
  }

  async stop(): Promise<void> {
    await this.consumers?.close();
  }

  private get count(): number {
    return this.tallies.reduce((least, { count }) => Math.min(least, count), Infinity);
  }
}
