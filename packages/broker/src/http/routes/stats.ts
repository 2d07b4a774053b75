import { parseTopicName, partitionName } from '@geminga/protocol';
import type { SubscriptionStats, TopicInternals, TopicStats, Traffic } from '@geminga/protocol/admin';
import { mapFew } from '../../admin/call.ts';
import type { Query } from '../query.ts';
import { Refusal } from '../refusal.ts';
import { type Call, type Route, route, TOPIC, topicOf } from '../route.ts';

/* Statistics in Pulsar's shapes. What Geminga does not measure is left out. */

const EXCLUSIONS = ['excludePublishers', 'excludeConsumers'];
const PARTITIONS_AT_ONCE = 16;
const MODES = { exclusive: 'Exclusive', failover: 'Failover', shared: 'Shared', key_shared: 'Key_Shared' };

export const statsRoutes: Route[] = [
  route('GET', `${TOPIC}/stats`, stats, { query: EXCLUSIONS }),
  route('GET', `${TOPIC}/partitioned-stats`, partitionedStats, { query: ['perPartition', ...EXCLUSIONS] }),
  route('GET', `${TOPIC}/internalStats`, (call) => internals(call, topicOf(call)), { query: ['metadata'] }),
  route('GET', `${TOPIC}/partitioned-internalStats`, partitionedInternals),
];

async function stats(call: Call): Promise<object> {
  const response = await call.admin.getTopicStats(call.principal, { topic: topicOf(call) });
  return topicJson(response.stats, call.query);
}

async function partitionedStats(call: Call): Promise<object> {
  const { admin, principal, query } = call;
  const topic = topicOf(call);
  const response = await admin.getTopicStats(principal, {
    topic,
    perPartition: query.flag('perPartition', true),
  });
  return {
    ...topicJson(response.stats, query),
    metadata: metadataJson(topic, response.partitions),
    partitions: Object.fromEntries(response.perPartition.map((each) => [each.topic, topicJson(each, query)])),
  };
}

async function internals({ admin, principal, query }: Call, topic: string): Promise<object> {
  return internalsJson(await admin.getTopicInternals(principal, { topic }), query.flag('metadata'));
}

async function partitionedInternals(call: Call): Promise<object> {
  const { topic, partitions } = await call.admin.getTopic(call.principal, { topic: topicOf(call) });
  const metadata = metadataJson(topic, partitions);
  const parent = parseTopicName(topic);
  const names = Array.from({ length: partitions }, (_, index) => partitionName(parent, index).full);
  const entries = await mapFew(
    names,
    async (name) => [name, await internals(call, name)] as const,
    PARTITIONS_AT_ONCE,
  );
  return { metadata, partitions: Object.fromEntries(entries) };
}

function metadataJson(topic: string, partitions: number): object {
  if (partitions === 0) throw new Refusal(404, `${topic} is not partitioned`);
  return { partitions };
}

function topicJson(topic: TopicStats, query: Query): object {
  const producers = query.flag('excludePublishers') ? [] : topic.producers;
  return {
    ...inJson(topic.published),
    msgInCounter: topic.published.messages,
    bytesInCounter: topic.published.bytes,
    ...outJson(topic.delivered),
    storageSize: topic.storedBytes,
    ownerBroker: topic.broker,
    publishers: producers.map(({ name, published }) => ({
      producerName: name,
      accessMode: 'Shared',
      ...inJson(published),
    })),
    subscriptions: Object.fromEntries(
      topic.subscriptions.map((each) => [each.name, subscriptionJson(each, query)]),
    ),
    replication: {},
    deduplicationStatus: 'Disabled',
  };
}

function subscriptionJson(subscription: SubscriptionStats, query: Query): object {
  const { mode, durable, backlogEntries, delivered, consumers } = subscription;
  return {
    type: mode ? MODES[mode] : 'None',
    isDurable: durable,
    msgBacklog: backlogEntries,
    msgBacklogNoDelayed: backlogEntries,
    unackedMessages: consumers.reduce((sum, { unackedEntries }) => sum + unackedEntries, 0),
    ...outJson(delivered),
    consumers: (query.flag('excludeConsumers') ? [] : consumers).map((consumer) => ({
      consumerName: consumer.name,
      availablePermits: consumer.permits,
      unackedMessages: consumer.unackedEntries,
      ...outJson(consumer.delivered),
    })),
  };
}

function inJson({ messagesPerSecond, bytesPerSecond }: Traffic): object {
  return {
    msgRateIn: messagesPerSecond,
    msgThroughputIn: bytesPerSecond,
    averageMsgSize: messagesPerSecond > 0 ? bytesPerSecond / messagesPerSecond : 0,
  };
}

function outJson({ messages, bytes, messagesPerSecond, bytesPerSecond }: Traffic): object {
  return {
    msgRateOut: messagesPerSecond,
    msgThroughputOut: bytesPerSecond,
    msgOutCounter: messages,
    bytesOutCounter: bytes,
  };
}

function internalsJson(topic: TopicInternals, withMetadata: boolean): object {
  const data = topic.ledgers.filter(({ kind }) => kind === 'data');
  const ledgers = data.map(({ ledgerId, entries = 0, bytes = 0, ...ledger }) => {
    const { state, ensemble, writeQuorum, ackQuorum, fragments } = ledger;
    const metadata = withMetadata
      ? JSON.stringify({ state, ensemble, writeQuorum, ackQuorum, fragments })
      : undefined;
    return { ledgerId, entries, size: bytes, offloaded: false, metadata };
  });
  const open = data.at(-1)?.state === 'open' ? ledgers.at(-1) : undefined;
  const last = ledgers.findLast(({ entries }) => entries > 0);
  return {
    numberOfEntries: ledgers.reduce((sum, { entries }) => sum + entries, 0),
    totalSize: ledgers.reduce((sum, { size }) => sum + size, 0),
    currentLedgerEntries: open?.entries ?? 0,
    currentLedgerSize: open?.size ?? 0,
    lastConfirmedEntry: last ? `${last.ledgerId}:${last.entries - 1}` : '-1:-1',
    state: open ? 'LedgerOpened' : 'ClosedLedger',
    ledgers,
  };
}
