import type { ProducerStats, SubscriptionStats, TopicStats, Traffic } from '@geminga/protocol/admin';

/** The figures of several partitions as one topic's. Those of none are all zero. */
export function sumStats(topic: string, parts: readonly TopicStats[]): TopicStats {
  return {
    topic,
    published: sumTraffic(parts.map(({ published }) => published)),
    delivered: sumTraffic(parts.map(({ delivered }) => delivered)),
    storedMessages: sum(parts, 'storedMessages'),
    storedBytes: sum(parts, 'storedBytes'),
    producers: byName(parts.flatMap(({ producers }) => producers)).map(sumProducer),
    subscriptions: byName(parts.flatMap(({ subscriptions }) => subscriptions)).map(sumSubscription),
  };
}

export function sum<Field extends string>(items: readonly Record<Field, number>[], field: Field): number {
  return items.reduce((total, item) => total + item[field], 0);
}

function sumProducer([name, parts]: [string, ProducerStats[]]): ProducerStats {
  return { name, published: sumTraffic(parts.map(({ published }) => published)) };
}

function sumSubscription([name, parts]: [string, SubscriptionStats[]]): SubscriptionStats {
  return {
    name,
    durable: parts.some(({ durable }) => durable),
    mode: parts.find(({ mode }) => mode !== undefined)?.mode,
    backlogEntries: sum(parts, 'backlogEntries'),
    delivered: sumTraffic(parts.map(({ delivered }) => delivered)),
    consumers: parts.flatMap(({ consumers }) => consumers),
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

function byName<Item extends { readonly name: string }>(items: readonly Item[]): [string, Item[]][] {
  const groups = new Map<string, Item[]>(items.map(({ name }) => [name, []]));
  for (const item of items) groups.get(item.name)?.push(item);
  return [...groups].sort(([one], [other]) => (one < other ? -1 : 1));
}
