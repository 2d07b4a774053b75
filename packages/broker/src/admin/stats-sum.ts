import type {
  CompactionStats,
  ProducerStats,
  ReplicationStats,
  SubscriptionStats,
  TopicStats,
  Traffic,
} from '@geminga/protocol/admin';

type Some<Item> = [Item, ...Item[]];

const COMPACTION_STATES_BY_RANK = ['running', 'failed', 'succeeded'] as const;

/** The figures of several partitions as one topic's. Those of none are all zero. */
export function sumStats(topic: string, parts: readonly TopicStats[]): TopicStats {
  return {
    topic,
    published: sumTraffic(parts.map(({ published }) => published)),
    delivered: sumTraffic(parts.map(({ delivered }) => delivered)),
    storedMessages: sum(parts, 'storedMessages'),
    storedBytes: sum(parts, 'storedBytes'),
    producers: groupedBy(
      parts.flatMap(({ producers }) => producers),
      'name',
    ).map(sumProducer),
    subscriptions: groupedBy(
      parts.flatMap(({ subscriptions }) => subscriptions),
      'name',
    ).map(sumSubscription),
    backlogBytes: sum(parts, 'backlogBytes'),
    waitingProducers: sum(parts, 'waitingProducers'),
    terminated: parts.length > 0 && parts.every(({ terminated }) => terminated),
    deduplicating: parts.some(({ deduplicating }) => deduplicating),
    duplicates: sum(parts, 'duplicates'),
    delayedEntries: sum(parts, 'delayedEntries'),
    overQuota: parts.some(({ overQuota }) => overQuota),
    compaction: sumCompaction(parts.map(({ compaction }) => compaction)),
    replication: groupedBy(
      parts.flatMap(({ replication }) => replication),
      'cluster',
    ).map(sumReplication),
  };
}

export function sum<Field extends string>(items: readonly Record<Field, number>[], field: Field): number {
  return items.reduce((total, item) => total + item[field], 0);
}

/** When the oldest entry in any of these backlogs was published. */
export function earliestBacklogMs(subscriptions: readonly SubscriptionStats[]): number | undefined {
  const times = subscriptions.flatMap(({ backlogSinceMs }) => backlogSinceMs ?? []);
  return times.length > 0 ? times.reduce((one, other) => Math.min(one, other)) : undefined;
}

function sumProducer(parts: Some<ProducerStats>): ProducerStats {
  return { ...parts[0], published: sumTraffic(parts.map(({ published }) => published)) };
}

function sumSubscription(parts: Some<SubscriptionStats>): SubscriptionStats {
  return {
    name: parts[0].name,
    durable: parts.some(({ durable }) => durable),
    mode: parts.find(({ mode }) => mode !== undefined)?.mode,
    backlogEntries: sum(parts, 'backlogEntries'),
    delivered: sumTraffic(parts.map(({ delivered }) => delivered)),
    consumers: parts.flatMap(({ consumers }) => consumers),
    properties: Object.fromEntries(parts.flatMap(({ properties }) => Object.entries(properties))),
    backlogBytes: sum(parts, 'backlogBytes'),
    backlogSinceMs: earliestBacklogMs(parts),
    delayedEntries: sum(parts, 'delayedEntries'),
    ackedRanges: sum(parts, 'ackedRanges'),
    droppedEntries: sum(parts, 'droppedEntries'),
    redeliveredEntries: sum(parts, 'redeliveredEntries'),
    blocked: parts.some(({ blocked }) => blocked),
    replicated: parts.some(({ replicated }) => replicated),
    replicatedTo: parts[0].replicatedTo.filter((peer) =>
      parts.every(({ replicatedTo }) => replicatedTo.includes(peer)),
    ),
  };
}

function sumReplication(parts: Some<ReplicationStats>): ReplicationStats {
  return {
    cluster: parts[0].cluster,
    connected: parts.every(({ connected }) => connected),
    backlogEntries: sum(parts, 'backlogEntries'),
    backlogBytes: sum(parts, 'backlogBytes'),
    delayMs: parts.reduce((longest, { delayMs }) => Math.max(longest, delayMs), 0),
    droppedEntries: sum(parts, 'droppedEntries'),
    error: parts.find(({ error }) => error !== undefined)?.error,
    sent: sumTraffic(parts.map(({ sent }) => sent)),
    receiving: parts.some(({ receiving }) => receiving),
    received: sumTraffic(parts.map(({ received }) => received)),
  };
}

function sumCompaction(parts: readonly CompactionStats[]): CompactionStats {
  return {
    state: COMPACTION_STATES_BY_RANK.find((state) => parts.some((part) => part.state === state)) ?? 'not_run',
    error: parts.find(({ error }) => error !== undefined)?.error,
    entries: sum(parts, 'entries'),
    bytes: sum(parts, 'bytes'),
    readsDone: sum(parts, 'readsDone'),
    readsTotal: sum(parts, 'readsTotal'),
  };
}

function sumTraffic(parts: readonly Traffic[]): Traffic {
  return {
    messages: sum(parts, 'messages'),
    bytes: sum(parts, 'bytes'),
    messagesPerSecond: sum(parts, 'messagesPerSecond'),
    bytesPerSecond: sum(parts, 'bytesPerSecond'),
  };
}

function groupedBy<Key extends string, Item extends Record<Key, string>>(
  items: readonly Item[],
  key: Key,
): Some<Item>[] {
  const groups = new Map<string, Some<Item>>();
  for (const item of items) {
    const group = groups.get(item[key]);
    if (group) group.push(item);
    else groups.set(item[key], [item]);
  }
  return [...groups.values()].sort(([one], [other]) => (one[key] < other[key] ? -1 : 1));
}
