import { counter, gauge } from '@geminga/runtime';
import type { ReplicatorReading, SubscriptionReading, TopicReading } from '@geminga/topic';
import type { Kind } from './listing.ts';
import type { CounterColumn } from './series-counters.ts';

/* The series of topics, subscriptions and replicators. A name that is Pulsar's has its meaning and unit too. */

/** The value of each label in the series of those that are not listed. No namespace or topic can have this name. */
export const OTHER = 'other';

export const TOPICS: Kind<TopicReading> = {
  name: 'topic',
  nameOf: () => '',
  labelsOf: () => ({}),
  scores: [
    (row) => row.backlogEntries,
    (row) => row.published.messagesPerSecond + row.delivered.messagesPerSecond,
    (row) => row.ageMs,
    (row) => row.storedBytes,
  ],
  sums: [
    [gauge('pulsar_rate_in', 'Messages published a second'), (row) => row.published.messagesPerSecond],
    [gauge('pulsar_rate_out', 'Messages delivered a second'), (row) => row.delivered.messagesPerSecond],
    [gauge('pulsar_throughput_in', 'Bytes published a second'), (row) => row.published.bytesPerSecond],
    [gauge('pulsar_throughput_out', 'Bytes delivered a second'), (row) => row.delivered.bytesPerSecond],
    [gauge('pulsar_producers_count', 'Connected producers'), (row) => row.producers],
    [gauge('pulsar_consumers_count', 'Connected consumers and readers'), (row) => row.consumers],
    [gauge('pulsar_subscriptions_count', 'Subscriptions, with those of readers'), (row) => row.subscriptions],
    [
      gauge('pulsar_msg_backlog', 'Unacknowledged entries of all durable subscriptions'),
      (row) => row.backlogEntries,
    ],
    [
      gauge('pulsar_storage_backlog_size', 'Bytes in the largest backlog of a durable subscription'),
      (row) => row.backlogBytes,
    ],
    [
      gauge('geminga_topic_bookie_bytes', 'Bytes on bookies, times the write quorum'),
      (row) => row.storedBytes * row.copies,
    ],
    [
      gauge('pulsar_storage_size', 'Bytes on bookies or offloaded, all times the write quorum'),
      (row) => (row.storedBytes + row.offloadedBytes) * row.copies,
    ],
    [
      gauge('pulsar_storage_logical_size', 'Bytes on bookies or offloaded, of one copy'),
      (row) => row.storedBytes + row.offloadedBytes,
    ],
    [
      gauge('pulsar_storage_offloaded_size', 'Bytes that have left the bookies for a table'),
      (row) => row.offloadedBytes,
    ],
    [
      gauge('geminga_topic_throttled', '1 while messages wait for a publish rate or quota'),
      (row) => Number(row.isThrottled),
    ],
    [
      gauge('geminga_topic_over_quota', '1 while a backlog or storage quota keeps producers out'),
      (row) => Number(row.isOverQuota),
    ],
  ],
  age: [
    gauge('pulsar_storage_backlog_age_seconds', 'The age of the oldest backlog of a durable subscription'),
    (row) => row.ageMs / 1000,
  ],
};

export const TOPIC_COUNTERS: readonly CounterColumn[] = [
  {
    metric: counter('pulsar_in_messages_total', 'Messages published, or replicated to here'),
    of: (meter) => meter.traffic.messages,
    total: ({ published }) => published.traffic.messages,
  },
  {
    metric: counter('pulsar_in_bytes_total', 'Bytes published, or replicated to here'),
    of: (meter) => meter.traffic.bytes,
    total: ({ published }) => published.traffic.bytes,
  },
];

export const SUBSCRIPTIONS: Kind<SubscriptionReading> = {
  name: 'subscription',
  nameOf: (row) => row.name,
  labelsOf: (row) => ({ subscription: row?.name ?? OTHER }),
  scores: [(row) => row.backlogEntries, (row) => row.delivered.messagesPerSecond, (row) => row.ageMs],
  sums: [
    [gauge('pulsar_subscription_back_log', 'Unacknowledged entries'), (row) => row.backlogEntries],
    [
      gauge('pulsar_subscription_back_log_no_delayed', 'Unacknowledged entries that are due'),
      (row) => row.backlogEntries - row.delayedEntries,
    ],
    [
      gauge('pulsar_subscription_delayed', 'Unacknowledged entries that are not yet due'),
      (row) => row.delayedEntries,
    ],
    [gauge('geminga_subscription_backlog_bytes', 'Unacknowledged bytes'), (row) => row.backlogBytes],
    [
      gauge('pulsar_subscription_unacked_messages', 'Sent and not yet acknowledged'),
      (row) => row.unackedMessages,
    ],
    [gauge('pulsar_subscription_consumers_count', 'Connected consumers'), (row) => row.consumers],
    [
      gauge('pulsar_subscription_blocked_on_unacked_messages', '1 at its limit of unacknowledged messages'),
      (row) => Number(row.isBlocked),
    ],
    [
      gauge(
        'geminga_subscription_blocked_consumers',
        'Consumers at their own limit of unacknowledged messages',
      ),
      (row) => row.blockedConsumers,
    ],
  ],
  age: [
    gauge(
      'pulsar_subscription_storage_backlog_age_seconds',
      'The age of the first unacknowledged entry that is due',
    ),
    (row) => row.ageMs / 1000,
  ],
};

export const SUBSCRIPTION_COUNTERS: readonly CounterColumn[] = [
  {
    metric: counter('pulsar_out_messages_total', 'Messages sent to consumers'),
    of: (meter) => meter.traffic.messages,
    total: ({ delivered }) => delivered.traffic.messages,
  },
  {
    metric: counter('pulsar_out_bytes_total', 'Bytes sent to consumers'),
    of: (meter) => meter.traffic.bytes,
    total: ({ delivered }) => delivered.traffic.bytes,
  },
  {
    metric: counter('geminga_subscription_redelivered_messages_total', 'Messages sent again'),
    of: (meter) => meter.redeliveredMessages,
    total: (totals) => totals.redeliveredMessages,
  },
];

export const REPLICATORS: Kind<ReplicatorReading> = {
  name: 'replicator',
  nameOf: (row) => row.cluster,
  groupOf: (row) => row.cluster,
  labelsOf: (_, cluster) => ({ remote_cluster: cluster }),
  scores: [(row) => row.backlogEntries, (row) => row.sent.messagesPerSecond, (row) => row.delayMs],
  sums: [
    [
      gauge('pulsar_replication_backlog', 'Entries that the peer has yet to confirm'),
      (row) => row.backlogEntries,
    ],
    [
      gauge('pulsar_replication_connected_count', '1 while it is connected'),
      (row) => Number(row.isConnected),
    ],
    [gauge('pulsar_replication_disconnected_count', '1 while it is not'), (row) => Number(!row.isConnected)],
    [
      gauge('pulsar_replication_rate_out', 'Messages sent to the peer a second'),
      (row) => row.sent.messagesPerSecond,
    ],
    [
      gauge('pulsar_replication_throughput_out', 'Bytes sent to the peer a second'),
      (row) => row.sent.bytesPerSecond,
    ],
  ],
  age: [
    gauge(
      'pulsar_replication_delay_in_seconds',
      'The age of the oldest entry that the peer has yet to confirm',
    ),
    (row) => row.delayMs / 1000,
  ],
};
