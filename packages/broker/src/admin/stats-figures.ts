import type { TopicName } from '@geminga/protocol';
import type * as admin from '@geminga/protocol/admin';
import type * as loaded from '@geminga/topic';
import { sum } from './stats-sum.ts';

/** A loaded topic's statistics, as admin.proto has them. */
export function figuresOf(topic: TopicName, stats: loaded.TopicStats): admin.TopicStats {
  const { state, error, ledger, progress } = stats.compaction;
  const durable = stats.subscriptions.filter((each) => each.durable);
  return {
    topic: topic.full,
    published: stats.published,
    delivered: stats.delivered,
    storedMessages: sum(stats.ledgers, 'messageCount'),
    storedBytes: sum(stats.ledgers, 'byteCount'),
    producers: stats.producers.map(producerFigures),
    subscriptions: stats.subscriptions.map(subscriptionFigures),
    backlogBytes: durable.reduce((most, { backlogBytes }) => Math.max(most, Math.round(backlogBytes)), 0),
    waitingProducers: stats.waitingProducers,
    producerEpoch: stats.producerEpoch,
    terminated: stats.isTerminated,
    deduplicating: stats.isDeduplicating,
    duplicates: stats.duplicates,
    delayedEntries: stats.delayedEntries,
    overQuota: stats.isOverQuota,
    compaction: {
      state,
      error,
      entries: ledger?.entries ?? 0,
      bytes: ledger?.bytes ?? 0,
      readsDone: progress?.readsDone ?? 0,
      readsTotal: progress?.readsTotal ?? 0,
    },
    replication: stats.replication.map(replicationFigures),
  };
}

function replicationFigures(stats: loaded.ReplicationStats): admin.ReplicationStats {
  const { isConnected, isReceiving, ...figures } = stats;
  return { ...figures, connected: isConnected, receiving: isReceiving };
}

function producerFigures(stats: loaded.ProducerStats): admin.ProducerStats {
  const { name, published, accessMode } = stats;
  return { name, published, accessMode, client: clientOf(stats) };
}

function subscriptionFigures(stats: loaded.SubscriptionStats): admin.SubscriptionStats {
  return {
    name: stats.name,
    durable: stats.durable,
    mode: stats.mode,
    backlogEntries: stats.backlogEntries,
    delivered: stats.delivered,
    consumers: stats.consumers.map(consumerFigures),
    properties: stats.properties,
    backlogBytes: Math.round(stats.backlogBytes),
    delayedEntries: stats.delayedEntries,
    ackedRanges: stats.ackedRanges,
    droppedEntries: stats.droppedEntries,
    redeliveredEntries: stats.redeliveredEntries,
    blocked: stats.isBlocked,
    replicated: stats.isReplicated,
    replicatedTo: stats.replicatedTo,
  };
}

function consumerFigures(stats: loaded.ConsumerStats): admin.ConsumerStats {
  return {
    name: stats.name,
    // A batch is sent whole, which can overdraw the balance.
    permits: Math.max(stats.permits, 0),
    unackedEntries: stats.unackedEntries,
    delivered: stats.delivered,
    unackedMessages: stats.unackedMessages,
    blocked: stats.isBlocked,
    active: stats.isActive,
    priority: stats.priority,
    keyRanges: stats.keyRanges ?? [],
    client: clientOf(stats),
  };
}

function clientOf(stats: loaded.ProducerStats | loaded.ConsumerStats): admin.ClientDetails {
  const { connectedAtMs, address, version, metadata = {} } = stats;
  return { connectedAtMs, address, version, metadata };
}
