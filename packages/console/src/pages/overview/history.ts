import type { Activity, BrokerActivity, LatencyHistogram } from '@geminga/protocol/admin';

export const HISTORY_MS = 5 * 60_000;

/** The cluster at one moment. Rates and latencies are those since the point before, so the first has none. */
export interface Point {
  readonly timeMs: number;
  readonly backlogEntries: number;
  readonly flow: Flow | undefined;
}

export interface Flow {
  readonly publishedPerSecond: number;
  readonly deliveredPerSecond: number;
  readonly publishedBytesPerSecond: number;
  readonly deliveredBytesPerSecond: number;
  /** Each is undefined if nothing of its kind happened. */
  readonly publishMedianMs: number | undefined;
  readonly publishP99Ms: number | undefined;
  readonly deliveryP99Ms: number | undefined;
  readonly ackP99Ms: number | undefined;
}

export interface History {
  readonly latest: Activity;
  readonly points: readonly Point[];
}

type Pair = readonly [before: BrokerActivity, after: BrokerActivity];
type FieldOf<Type> = {
  [Field in keyof BrokerActivity]: BrokerActivity[Field] extends Type ? Field : never;
}[keyof BrokerActivity];

export function extended(history: History | undefined, latest: Activity, timeMs: number): History {
  const kept = (history?.points ?? []).filter(
    (point) => point.timeMs > timeMs - HISTORY_MS && point.timeMs < timeMs,
  );
  const pairs = history && kept.length > 0 ? pairsOf(history.latest, latest) : [];
  const point = {
    timeMs,
    backlogEntries: totalOf(latest, 'backlogEntries'),
    flow: pairs.length > 0 ? flowOf(pairs) : undefined,
  };
  return { latest, points: [...kept, point] };
}

export function totalOf({ brokers }: Activity, field: FieldOf<number>): number {
  return sum(brokers.map((broker) => broker[field]));
}

/** Leaves out a broker that has joined or restarted in between: its totals have another start. */
function pairsOf(earlier: Activity, later: Activity): Pair[] {
  return later.brokers.flatMap((after) => {
    const before = earlier.brokers.find(({ broker }) => broker === after.broker);
    const isSameRun =
      before &&
      after.uptimeMs > before.uptimeMs &&
      after.publishedMessages >= before.publishedMessages &&
      after.deliveredMessages >= before.deliveredMessages;
    return isSameRun ? [[before, after] as const] : [];
  });
}

function flowOf(pairs: readonly Pair[]): Flow {
  // By each broker's own clock, so that a slow answer does not look like a change in the load.
  const perSecond = (field: FieldOf<number>): number =>
    sum(
      pairs.map(
        ([before, after]) => ((after[field] - before[field]) * 1000) / (after.uptimeMs - before.uptimeMs),
      ),
    );
  const latency = (field: FieldOf<LatencyHistogram>, share: number): number | undefined =>
    quantile(
      pairs.flatMap(([before, after]) => bucketsBetween(before[field], after[field])),
      share,
    );
  return {
    publishedPerSecond: perSecond('publishedMessages'),
    deliveredPerSecond: perSecond('deliveredMessages'),
    publishedBytesPerSecond: perSecond('publishedBytes'),
    deliveredBytesPerSecond: perSecond('deliveredBytes'),
    publishMedianMs: latency('publishLatency', 0.5),
    publishP99Ms: latency('publishLatency', 0.99),
    deliveryP99Ms: latency('deliveryLatency', 0.99),
    ackP99Ms: latency('ackLatency', 0.99),
  };
}

interface Bucket {
  readonly fromMs: number;
  readonly toMs: number;
  readonly count: number;
}

function bucketsBetween(before: LatencyHistogram, { boundsMs, counts }: LatencyHistogram): Bucket[] {
  return counts.map((count, index) => ({
    fromMs: boundsMs[index - 1] ?? 0,
    toMs: boundsMs[index] ?? Infinity,
    count: Math.max(0, count - (before.counts[index] ?? 0)),
  }));
}

/** As Prometheus estimates it: evenly within a bucket, and as the last bound for what lies beyond. */
function quantile(buckets: readonly Bucket[], share: number): number | undefined {
  const merged = new Map<number, Bucket>();
  for (const bucket of buckets) {
    merged.set(bucket.toMs, { ...bucket, count: bucket.count + (merged.get(bucket.toMs)?.count ?? 0) });
  }
  let rank = share * sum(buckets.map(({ count }) => count));
  for (const { fromMs, toMs, count } of [...merged.values()].sort((a, b) => a.toMs - b.toMs)) {
    if (count > 0 && rank <= count)
      return toMs === Infinity ? fromMs : fromMs + ((toMs - fromMs) * rank) / count;
    rank -= count;
  }
  return undefined;
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
