import type { MetadataContext } from '@geminga/metadata';
import { bundleHashOf } from '@geminga/protocol';
import { every, type Service, type Timer } from '@geminga/runtime';
import type { Topic } from '@geminga/topic';
import type { LoadedTopics } from '../ownership/loaded-topics.ts';
import type { OwnedBundle } from '../ownership/owned-bundle.ts';
import {
  type BundleTopics,
  type Census,
  censusOf,
  differsMaterially,
  summariseLoad,
  type TopicLoad,
} from './load-summary.ts';
import { BALANCING_DEFAULTS, type BalancingOptions } from './options.ts';
import type { ProcessProbe } from './process-probe.ts';
import { type LoadRecord, loadRecords, type ProcessLoad } from './records.ts';

/** Where a bundle's topics are halved is worked out again once this share of them has come or gone. */
const CENSUS_CHANGE_SHARE = 0.05;

export interface LoadReportContext extends MetadataContext {
  readonly brokerId: string;
  readonly leaseId: string;
  readonly balancing: BalancingOptions;
  /** Without one, only traffic is reported. */
  readonly probe?: ProcessProbe | undefined;
  readonly bundles: () => Iterable<OwnedBundle>;
}

export function startLoadReports(context: LoadReportContext): Service {
  return new LoadReporter(context);
}

/** Measures this broker once an interval, and tells the cluster when there is news. */
class LoadReporter implements Service {
  private readonly totals = new WeakMap<Topic, { hash: number; messages: number; bytes: number }>();
  private readonly splits = new WeakMap<LoadedTopics, { changeCount: number; splitAt: number | undefined }>();
  private readonly timer: Timer;
  private measuredAtMs: number;
  private busyMs: number;
  private written: LoadRecord | undefined;
  private isWriting = false;

  constructor(private readonly context: LoadReportContext) {
    const { clock, probe, balancing } = context;
    this.measuredAtMs = clock.monotonic();
    this.busyMs = probe?.busyMs() ?? 0;
    this.timer = every(
      clock,
      balancing.intervalMs ?? BALANCING_DEFAULTS.intervalMs,
      () => void this.report(),
    );
  }

  /** The record goes with the lease. */
  close(): Promise<void> {
    this.timer.cancel();
    return Promise.resolve();
  }

  private async report(): Promise<void> {
    if (this.isWriting) return;
    const { metadata, logger, brokerId, leaseId } = this.context;
    const load = this.measure();
    if (this.written && !differsMaterially(this.written, load)) return;
    this.isWriting = true;
    try {
      await metadata.transact([], [loadRecords.put(brokerId, load, leaseId)]);
      this.written = load;
    } catch (err) {
      logger.debug({ err }, 'the load could not be reported');
      this.written = undefined;
    } finally {
      this.isWriting = false;
    }
  }

  private measure(): LoadRecord {
    const nowMs = this.context.clock.monotonic();
    const elapsedMs = Math.max(1, nowMs - this.measuredAtMs);
    this.measuredAtMs = nowMs;
    const topicsByBundle = new Map<string, BundleTopics>();
    for (const { id, topics } of this.context.bundles()) {
      if (topics.size === 0) continue;
      const loads = Array.from(topics.roster.awake, (topic) => this.measureTopic(topic, elapsedMs / 1000));
      topicsByBundle.set(id, { census: this.takeCensus(topics), loads });
    }
    return summariseLoad(topicsByBundle, this.measureProcess(elapsedMs));
  }

  private takeCensus(topics: LoadedTopics): Census {
    const { changeCount, size } = topics.roster;
    let last = this.splits.get(topics);
    if (!last || changeCount - last.changeCount > size * CENSUS_CHANGE_SHARE) {
      const { splitAt } = censusOf(Array.from(topics.all(), ({ name }) => bundleHashOf(name)));
      this.splits.set(topics, (last = { changeCount, splitAt }));
    }
    return { count: size, splitAt: last.splitAt };
  }

  private measureTopic(topic: Topic, seconds: number): TopicLoad {
    const { published, delivered } = topic.traffic;
    let totals = this.totals.get(topic);
    if (!totals) this.totals.set(topic, (totals = { hash: bundleHashOf(topic.name), messages: 0, bytes: 0 }));
    const { hash, messages, bytes } = totals;
    totals.messages = published.messages + delivered.messages;
    totals.bytes = published.bytes + delivered.bytes;
    return {
      hash,
      messagesPerSecond: (totals.messages - messages) / seconds,
      bytesPerSecond: (totals.bytes - bytes) / seconds,
    };
  }

  private measureProcess(elapsedMs: number): ProcessLoad | undefined {
    const { probe } = this.context;
    if (!probe) return undefined;
    const beforeMs = this.busyMs;
    this.busyMs = probe.busyMs();
    return {
      cpu: Math.min(1, Math.round((100 * (this.busyMs - beforeMs)) / elapsedMs) / 100),
      memoryBytes: probe.residentBytes(),
      memoryBytesMax: probe.memoryBytesMax(),
    };
  }
}
