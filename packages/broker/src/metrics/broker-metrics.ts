import { counter, gauge, histogram, type Report } from '@geminga/runtime';
import type { Topic, TopicContext } from '@geminga/topic';
import type { DoorBudgets } from '../door-budgets.ts';
import type { OwnedBundle } from '../ownership/owned-bundle.ts';
import { BrokerCounts } from './counts.ts';
import { Surveyor } from './surveyor.ts';
import { TopicSeries } from './topic-series.ts';

export const LISTED_TOPICS_MAX = 200;

const PUBLISHED = counter('geminga_published_messages_total', 'Messages published, or replicated to here');
const PUBLISHED_BYTES = counter('geminga_published_bytes_total', 'Bytes published, or replicated to here');
const DELIVERED = counter('geminga_delivered_messages_total', 'Messages sent to consumers');
const DELIVERED_BYTES = counter('geminga_delivered_bytes_total', 'Bytes sent to consumers');
const REDELIVERED = counter('geminga_redelivered_messages_total', 'Messages sent again');
const PUBLISH_LATENCY = histogram(
  'geminga_publish_latency_seconds',
  "From an entry's arrival to its confirmation",
);
const DELIVERY_LATENCY = histogram(
  'geminga_delivery_latency_seconds',
  'From when an entry is confirmed, or due, until it is first sent',
);
const ACK_LATENCY = histogram(
  'geminga_ack_latency_seconds',
  'From when an entry was last sent until it is acknowledged',
);
const THROTTLED = counter(
  'geminga_throttled_total',
  'Times that a client was made to wait, or was turned away',
);
const READY = gauge('geminga_broker_ready', '1 while it is a member of the cluster');
const TOPICS = gauge('pulsar_broker_topics_count', 'Topics in memory');
const CONNECTIONS = gauge(
  'pulsar_active_connections',
  'Connections of Pulsar and gRPC clients that have signed in',
);
const CONNECTIONS_MAX = gauge('geminga_connections_limit', 'The most of those that it takes');
const BUNDLES = gauge('geminga_bundles', 'Bundles that it owns');
const ACQUIRED = counter('geminga_bundles_acquired_total', 'Bundles that it has come to own');
const RELEASED = counter('geminga_bundles_released_total', 'Bundles that it has handed over or lost');
const MOVES = counter(
  'pulsar_lb_unload_bundle_total',
  'Moves of bundles that it has asked for as the leader',
);
const SPLITS = counter(
  'pulsar_lb_bundles_split_total',
  'Splits of bundles that it has asked for as the leader',
);
const SIGN_IN_FAILURES = counter(
  'pulsar_authentication_failures_total',
  'Callers whose credentials were missing, wrong or expired',
);

export interface Measured {
  readonly cluster: string;
  readonly isReady: boolean;
  readonly bundles: ReadonlyMap<string, OwnedBundle> | undefined;
}

/** All that a broker tells of its own work. */
export class BrokerMetrics {
  readonly counts = new BrokerCounts();
  readonly surveyor: Surveyor;
  /** Set by the server, if the broker has doors. */
  budgets: DoorBudgets | undefined;
  private readonly series: TopicSeries;
  private readonly startedAtMs: number;

  constructor(
    private readonly broker: Measured,
    private readonly context: Pick<TopicContext, 'clock' | 'totals' | 'publishBudget'>,
    listedMax = LISTED_TOPICS_MAX,
  ) {
    this.startedAtMs = context.clock.monotonic();
    this.surveyor = new Surveyor(context.clock, () => this.loadedTopics(), listedMax);
    this.series = new TopicSeries(broker.cluster, context.totals, listedMax);
  }

  get uptimeMs(): number {
    return Math.round(this.context.clock.monotonic() - this.startedAtMs);
  }

  async collect(report: Report): Promise<void> {
    const survey = await this.surveyor.survey();
    const { broker, counts, budgets } = this;
    const { totals, publishBudget } = this.context;
    const labels = { cluster: broker.cluster };
    report.add(READY, Number(broker.isReady), labels);
    report.add(TOPICS, survey.counts.topics, labels);
    report.add(CONNECTIONS, budgets?.connections.taken ?? 0, labels);
    report.add(CONNECTIONS_MAX, budgets?.connections.max ?? 0, labels);
    report.add(PUBLISHED, totals.published.traffic.messages, labels);
    report.add(PUBLISHED_BYTES, totals.published.traffic.bytes, labels);
    report.add(DELIVERED, totals.delivered.traffic.messages, labels);
    report.add(DELIVERED_BYTES, totals.delivered.traffic.bytes, labels);
    report.add(REDELIVERED, totals.redeliveredMessages, labels);
    report.addHistogram(PUBLISH_LATENCY, totals.publishLatency, labels);
    report.addHistogram(DELIVERY_LATENCY, totals.deliveryLatency, labels);
    report.addHistogram(ACK_LATENCY, totals.ackLatency, labels);
    report.add(BUNDLES, broker.bundles?.size ?? 0, labels);
    report.add(ACQUIRED, counts.bundlesAcquired, labels);
    report.add(RELEASED, counts.bundlesReleased, labels);
    report.add(MOVES, counts.bundleMoves, labels);
    report.add(SPLITS, counts.bundleSplits, labels);
    for (const [door, count] of Object.entries(counts.signInFailures))
      report.add(SIGN_IN_FAILURES, count, { ...labels, door });
    const throttled = {
      ...totals.throttled,
      publish_budget: publishBudget.waitCount,
      input_budget: budgets?.input.waitCount ?? 0,
      output_budget: budgets?.output.waitCount ?? 0,
      connections: budgets ? budgets.connections.refusalCount + budgets.calls.refusalCount : 0,
    };
    for (const [reason, count] of Object.entries(throttled))
      report.add(THROTTLED, count, { ...labels, reason });
    this.series.report(report, survey);
  }

  private *loadedTopics(): Iterable<Topic> {
    for (const { topics } of this.broker.bundles?.values() ?? []) yield* topics.all();
  }
}
