import type { Panel, Section } from './grafana.ts';

const CLUSTER = 'geminga_cluster="$cluster"';
const NAMESPACES = `${CLUSTER}, namespace=~"$namespace"`;
const TOPICS = `${NAMESPACES}, topic=~"$topic"`;

const INSTANCE = '{{instance}}';
const SUBSCRIPTION = '{{topic}} {{subscription}}';
const DIRECTORY = '{{instance}} {{directory}}';

const now = (metric: string, matchers = CLUSTER): string => `${metric}{${matchers}}`;
const rate = (metric: string, matchers = CLUSTER): string => `rate(${metric}{${matchers}}[$__rate_interval])`;
const sum = (labels: string, series: string): string => `sum by (${labels}) (${series})`;
const max = (labels: string, series: string): string => `max by (${labels}) (${series})`;
const topTen = (series: string): string => `topk(10, ${series})`;
const largest = (metric: string): string => topTen(max('topic, subscription', now(metric, TOPICS)));

function quantile(share: number, histogram: string, ...labels: string[]): string {
  return `histogram_quantile(${share}, ${sum([...labels, 'le'].join(', '), rate(`${histogram}_bucket`))})`;
}

function percentiles(histogram: string): Panel['queries'] {
  return {
    p50: quantile(0.5, histogram),
    p99: quantile(0.99, histogram),
    'p99.9': quantile(0.999, histogram),
  };
}

function chart(title: string, unit: Panel['unit'], description: string, queries: Panel['queries']): Panel {
  return { title, unit, description, queries };
}

function figure(
  title: string,
  unit: Panel['unit'],
  description: string,
  query: string,
  alarming?: number,
): Panel {
  return { title, unit, description, queries: { [title]: query }, ...(alarming && { alarming }) };
}

const ROOM = `(${now('geminga_bookie_disk_free_bytes')} - ${now('geminga_bookie_disk_reserve_bytes')})`;
const FULLNESS = `1 - ${ROOM} / ${now('geminga_bookie_disk_capacity_bytes')}`;

const AT_A_GLANCE = [
  figure(
    'Backlog',
    'short',
    'Entries not yet acknowledged, in the chosen topics.',
    `sum(${now('pulsar_msg_backlog', TOPICS)})`,
  ),
  figure(
    'Oldest backlog',
    's',
    'The age of the oldest of them.',
    `max(${now('pulsar_storage_backlog_age_seconds', TOPICS)})`,
    3600,
  ),
  figure('Publish p99', 's', 'Of the whole cluster.', quantile(0.99, 'geminga_publish_latency_seconds'), 0.5),
  figure('Fullest disk', 'percentunit', 'At 100% its bookie refuses messages.', `max(${FULLNESS})`, 0.85),
  figure(
    'Under-replicated',
    'short',
    'Ledgers that lack a replica, or are on a draining bookie.',
    `max(${now('geminga_under_replicated_ledgers')})`,
    1,
  ),
  figure('Servers down', 'short', 'Those that Prometheus cannot scrape.', `sum(1 - ${now('up')})`, 1),
];

const BACKLOG = [
  chart('Largest backlogs', 'short', 'In entries. `geminga explain TOPIC` says why one is not moving.', {
    [SUBSCRIPTION]: largest('pulsar_subscription_back_log'),
  }),
  chart('Oldest backlogs', 's', 'The age of the oldest message that is not acknowledged.', {
    [SUBSCRIPTION]: largest('pulsar_subscription_storage_backlog_age_seconds'),
  }),
  chart('Unacknowledged', 'short', 'Messages that consumers have been sent and still hold.', {
    [SUBSCRIPTION]: largest('pulsar_subscription_unacked_messages'),
  }),
];

const LATENCY = [
  chart(
    'Publish',
    's',
    'Until a message is confirmed, in the whole cluster.',
    percentiles('geminga_publish_latency_seconds'),
  ),
  chart(
    'Delivery',
    's',
    'From then until it is first sent to a consumer, in the whole cluster.',
    percentiles('geminga_delivery_latency_seconds'),
  ),
  chart(
    'Acknowledgement',
    's',
    'From its delivery, in the whole cluster.',
    percentiles('geminga_ack_latency_seconds'),
  ),
];

const DISKS = [
  chart('Disk use', 'percentunit', 'At 100% the bookie refuses messages.', {
    [DIRECTORY]: max('instance, directory', FULLNESS),
  }),
  chart('Journal sync p99', 's', 'Every publish waits for this on an ack quorum of bookies.', {
    [INSTANCE]: quantile(0.99, 'geminga_bookie_journal_sync_duration_seconds', 'instance'),
  }),
  chart(
    'I/O utilisation',
    'percentunit',
    "A journal's disk is busy under any steady load. Empty without a block device.",
    {
      [DIRECTORY]: max('instance, directory', rate('geminga_bookie_disk_io_time_seconds_total')),
    },
  ),
];

const STORAGE = [
  chart('Largest topics', 'bytes', 'On the bookies, with their replicas.', {
    '{{topic}}': topTen(max('topic', now('geminga_topic_bookie_bytes', TOPICS))),
  }),
  chart('Bookies', 'short', 'By their state.', { '{{state}}': max('state', now('geminga_bookies')) }),
  chart('Repair', 'short', 'Ledgers that wait for it, those for which it has failed, and damaged files.', {
    'under-replicated': `max(${now('geminga_under_replicated_ledgers')})`,
    blocked: `max(${now('geminga_repair_blocked_ledgers')})`,
    'damaged files': `sum(${now('geminga_bookie_damaged_files')})`,
  }),
];

const TRAFFIC = [
  chart('Messages', 'cps', 'Of the whole cluster.', {
    published: `sum(${rate('geminga_published_messages_total')})`,
    delivered: `sum(${rate('geminga_delivered_messages_total')})`,
    redelivered: `sum(${rate('geminga_redelivered_messages_total')})`,
  }),
  chart('Bytes', 'Bps', 'Of the whole cluster.', {
    published: `sum(${rate('geminga_published_bytes_total')})`,
    delivered: `sum(${rate('geminga_delivered_bytes_total')})`,
  }),
  chart('Busiest topics', 'cps', 'Messages published.', {
    '{{topic}}': topTen(sum('topic', now('pulsar_rate_in', TOPICS))),
  }),
];

const DELAYS = [
  chart('Throttling', 'cps', 'How often clients are held back.', {
    '{{reason}}': sum('reason', rate('geminga_throttled_total')),
  }),
  chart('Replication lag', 's', 'Empty without a replicated topic.', {
    '{{remote_cluster}}': max('remote_cluster', now('pulsar_replication_delay_in_seconds', TOPICS)),
  }),
  chart('Offload lag', 's', 'How long the oldest message has waited for its table.', {
    '{{namespace}}': topTen(max('namespace', now('geminga_offload_lag_age_seconds', NAMESPACES))),
  }),
];

const PROCESSES = [
  chart('Event loop use', 'percentunit', 'A server works on one core, so this is how loaded it is.', {
    [INSTANCE]: sum('instance', rate('geminga_event_loop_busy_seconds_total')),
  }),
  chart('Event loop delay p99', 's', 'How long work waits for its turn.', {
    [INSTANCE]: quantile(0.99, 'geminga_event_loop_delay_seconds', 'instance'),
  }),
  chart('Memory', 'bytes', 'Resident.', {
    [INSTANCE]: max('instance', now('process_resident_memory_bytes')),
  }),
];

const COORDINATION = [
  chart('Bundles', 'short', 'How many each broker owns.', {
    [INSTANCE]: max('instance', now('geminga_bundles')),
  }),
  chart('Bundle moves', 'short', 'Those that a broker gave up in the five minutes before.', {
    [INSTANCE]: sum('instance', `increase(${now('geminga_bundles_released_total')}[5m])`),
  }),
  chart('etcd requests p99', 's', 'As the servers see them. Empty in standalone.', {
    '{{operation}}': quantile(0.99, 'geminga_metadata_request_duration_seconds', 'operation'),
  }),
];

export const SECTIONS: readonly Section[] = [
  { title: 'At a glance', type: 'stat', lines: [AT_A_GLANCE] },
  { title: 'Backlog', type: 'timeseries', lines: [BACKLOG] },
  { title: 'Latency', type: 'timeseries', lines: [LATENCY] },
  { title: 'Bookie disks', type: 'timeseries', lines: [DISKS, STORAGE] },
  { title: 'Traffic', type: 'timeseries', lines: [TRAFFIC, DELAYS] },
  { title: 'Servers', type: 'timeseries', lines: [PROCESSES, COORDINATION] },
];
