import { createHistogram } from 'node:perf_hooks';

export interface Latency {
  readonly p50: number;
  readonly p95: number;
  readonly p99: number;
  readonly p999: number;
  readonly max: number;
}

export interface Reading {
  readonly messages: number;
  /** Of payload. */
  readonly bytes: number;
  /** From the start to the last message. */
  readonly seconds: number;
  readonly messagesPerSecond: number;
  readonly bytesPerSecond: number;
  readonly latencyMs: Latency | undefined;
}

/** Counts messages and their latencies in constant memory. Times are those of `performance.now`. */
export class Meter {
  count = 0;
  private bytes = 0;
  private lastMs: number;
  private readonly latenciesUs = createHistogram();

  constructor(readonly startMs: number) {
    this.lastMs = startMs;
  }

  add(bytes: number, nowMs: number, sentMs: number | undefined): void {
    this.count++;
    this.bytes += bytes;
    this.lastMs = nowMs;
    if (sentMs !== undefined) this.latenciesUs.record(Math.max(1, Math.round((nowMs - sentMs) * 1000)));
  }

  read(): Reading {
    const { count: messages, bytes, latenciesUs } = this;
    const seconds = (this.lastMs - this.startMs) / 1000;
    const perSecond = (amount: number): number => (seconds > 0 ? amount / seconds : 0);
    const at = (percent: number): number => latenciesUs.percentile(percent) / 1000;
    return {
      messages,
      bytes,
      seconds,
      messagesPerSecond: perSecond(messages),
      bytesPerSecond: perSecond(bytes),
      latencyMs:
        latenciesUs.count === 0
          ? undefined
          : { p50: at(50), p95: at(95), p99: at(99), p999: at(99.9), max: at(100) },
    };
  }
}
