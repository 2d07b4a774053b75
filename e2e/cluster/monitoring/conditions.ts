// For each alert, series that must fire it, and series that come close and must not. Values are in promtool's notation,
// a minute apart.

export const MINUTES = 80;

type Series = Record<string, string>;

const steady = (value: number) => `${value}x${MINUTES}`;
const rising = (byMinute: number, from = 0) => `${from}+${byMinute}x${MINUTES}`;
const falling = (byMinute: number, from: number) => `${from}-${byMinute}x${MINUTES}`;
/** `value` for some minutes, and `usual` before and after. */
const briefly = (value: number, minutes: number, usual = 0) =>
  `${usual}x20 ${value}x${minutes - 1} ${usual}x${MINUTES}`;

const SUBSCRIPTION = 'topic="orders",subscription="billing"';
const BACKLOG = 'pulsar_subscription_back_log_no_delayed';
const AGE = `pulsar_subscription_storage_backlog_age_seconds{${SUBSCRIPTION}}`;
const UNDER_REPLICATED = 'geminga_under_replicated_ledgers{}';
const POOL = '{resource_namespace="ops",kind="BookiePool",pool="main"}';

/** Of 100 a minute, `slow` take from `bound` to ten times that, and the rest less. */
const latency = (name: string, bound: number, slow: number, labels = ''): Series => ({
  [`${name}_bucket{${labels}le="${bound}"}`]: rising(100 - slow),
  [`${name}_bucket{${labels}le="${10 * bound}"}`]: rising(100),
  [`${name}_bucket{${labels}le="+Inf"}`]: rising(100),
});

const blocked = (itself: string, consumers: string): Series => ({
  [`pulsar_subscription_blocked_on_unacked_messages{${SUBSCRIPTION}}`]: itself,
  [`geminga_subscription_blocked_consumers{${SUBSCRIPTION}}`]: consumers,
});

const disk = (free: string, directory = 'data'): Series => ({
  [`geminga_bookie_disk_free_bytes{directory="${directory}"}`]: free,
  [`geminga_bookie_disk_reserve_bytes{directory="${directory}"}`]: steady(200),
  [`geminga_bookie_disk_capacity_bytes{directory="${directory}"}`]: steady(10_000),
});

const busyDisk = (share: number, request: 'add' | 'read', seconds: number): Series => ({
  'geminga_bookie_disk_io_time_seconds_total{directory="data",device="sda"}': rising(60 * share),
  [`geminga_bookie_${request}_duration_seconds_sum{}`]: rising(100 * seconds),
  [`geminga_bookie_${request}_duration_seconds_count{}`]: rising(100),
});

const bookies = (draining: number, away: number): Series => ({
  [UNDER_REPLICATED]: steady(7),
  'geminga_bookies{state="draining"}': steady(draining),
  'geminga_bookies{state="away"}': steady(away),
});

const damage = (found: string, files: number): Series => ({
  'geminga_bookie_damage_total{}': found,
  'geminga_bookie_damaged_files{}': steady(files),
});

const etcd = (size: number): Series => ({
  'etcd_mvcc_db_total_size_in_bytes{}': steady(size),
  'etcd_server_quota_backend_bytes{}': steady(100),
});

const pool = (ready: string): Series => ({
  [`geminga_operator_pool_wanted_replicas${POOL}`]: steady(3),
  [`geminga_operator_pool_ready_replicas${POOL}`]: ready,
});

const reconciled = (errors: number): Series => ({
  'controller_runtime_reconcile_errors_total{controller="cluster"}': rising(errors),
  'controller_runtime_reconcile_total{controller="cluster",result="error"}': rising(errors),
  'controller_runtime_reconcile_total{controller="cluster",result="success"}': rising(10 - errors),
});

/** For an alert on a single series. */
const on = (series: string, fires: string, ...quiet: string[]) => ({
  fires: [{ [series]: fires }],
  quiet: quiet.map((values) => ({ [series]: values })),
});

const onLatency = (name: string, bound: number, labels?: string) => ({
  fires: [latency(name, bound, 5, labels)],
  quiet: [latency(name, bound, 0.5, labels)],
});

export const CONDITIONS: Record<string, { fires: Series[]; quiet: Series[] }> = {
  GemingaBacklogGrowing: {
    fires: [
      { [`${BACKLOG}{${SUBSCRIPTION}}`]: rising(200) },
      // Its topic has just moved.
      {
        [`${BACKLOG}{${SUBSCRIPTION},instance="old"}`]: '0+200x75 stale',
        [`${BACKLOG}{${SUBSCRIPTION},instance="new"}`]: '_x76 15200+200x9',
      },
    ],
    quiet: [
      { [`${BACKLOG}{${SUBSCRIPTION}}`]: rising(50) },
      { [`${BACKLOG}{${SUBSCRIPTION}}`]: briefly(1e6, MINUTES) },
      { [`${BACKLOG}{topic="other",subscription="other"}`]: rising(200) },
    ],
  },
  GemingaBacklogOld: on(AGE, rising(60), steady(3000), briefly(9000, 5)),
  GemingaSubscriptionBlocked: {
    fires: [blocked(steady(1), steady(0)), blocked(steady(0), steady(2))],
    quiet: [blocked(briefly(1, 5), briefly(2, 5))],
  },
  GemingaTopicOverQuota: on('geminga_topic_over_quota{topic="orders"}', steady(1), briefly(1, 3)),
  GemingaTopicThrottled: on('geminga_topic_throttled{topic="orders"}', steady(1), briefly(1, 10)),
  GemingaReplicationLagging: on(
    'pulsar_replication_delay_in_seconds{remote_cluster="west"}',
    rising(60),
    steady(200),
    briefly(900, 5),
  ),
  GemingaOffloadLagging: on('geminga_offload_lag_age_seconds{}', rising(60), steady(600)),
  GemingaNoBrokerReady: {
    fires: [
      { 'geminga_broker_ready{}': steady(0) },
      { 'up{job="geminga-broker"}': '1x76 0x9' },
      { 'up{job="geminga-standalone"}': '1x76 0x9' },
    ],
    quiet: [
      {
        'geminga_broker_ready{instance="a"}': steady(0),
        'geminga_broker_ready{instance="b",cluster="main",job="geminga-broker"}': steady(1),
        'up{instance="b",job="geminga-broker"}': steady(1),
      },
      { 'up{job="geminga-bookie"}': steady(1) },
    ],
  },
  GemingaProcessDown: on('up{job="geminga-bookie"}', steady(0), briefly(0, 3, 1)),
  GemingaPublishSlow: onLatency('geminga_publish_latency_seconds', 0.5),
  GemingaBrokerThrottling: {
    fires: [{ 'geminga_throttled_total{reason="publish_budget"}': rising(1) }],
    quiet: [
      { 'geminga_throttled_total{reason="publish_budget"}': briefly(500, MINUTES) },
      { 'geminga_throttled_total{reason="publish_rate"}': rising(1) },
    ],
  },
  GemingaEventLoopDelayed: onLatency('geminga_event_loop_delay_seconds', 0.25),
  // The second is a rollout of a quarter of an hour.
  GemingaBundlesFlapping: on('geminga_bundles_released_total{}', rising(1), steady(40), '0+20x15 300x70'),
  GemingaBookieFull: on('geminga_bookie_disk_full{}', steady(1), steady(0)),
  GemingaBookieNearlyFull: { fires: [disk(steady(1600))], quiet: [disk(steady(1800))] },
  GemingaBookieFilling: {
    fires: [disk(falling(20, 5000))],
    quiet: [disk(falling(5, 5000)), disk(falling(30, 10_000)), disk(falling(20, 5000), 'journal')],
  },
  GemingaBookieSlow: onLatency('geminga_ledger_write_duration_seconds', 0.5, 'bookie="b:3181",'),
  GemingaJournalSlow: onLatency('geminga_bookie_journal_sync_duration_seconds', 0.1),
  GemingaDiskSaturated: {
    fires: [busyDisk(0.95, 'add', 0.05), busyDisk(0.95, 'read', 0.2)],
    quiet: [busyDisk(1, 'add', 0.002), busyDisk(0.5, 'add', 0.05)],
  },
  GemingaLedgersUnderReplicated: {
    fires: [bookies(0, 0), bookies(1, 1)],
    quiet: [bookies(1, 0), { [UNDER_REPLICATED]: briefly(7, 10) }],
  },
  GemingaBookieDamaged: {
    fires: [damage('0x60 1x30', 0), damage(steady(1), 1)],
    quiet: [damage(steady(3), 0)],
  },
  GemingaMetadataFailing: on('geminga_metadata_request_failures_total{}', rising(1), briefly(30, MINUTES)),
  GemingaEtcdNearlyFull: { fires: [etcd(90)], quiet: [etcd(70)] },
  GemingaClusterUnavailable: on(
    'geminga_operator_cluster_available{resource_namespace="ops",cluster="main"}',
    steady(0),
    briefly(0, 3, 1),
  ),
  // The second is a long rollout.
  GemingaPodsMissing: { fires: [pool(steady(2))], quiet: [pool('2 2 2 3 '.repeat(21).trim())] },
  GemingaClusterStalled: {
    fires: [{ 'geminga_operator_resources{kind="BrokerPool",state="stalled"}': steady(1) }],
    quiet: [
      { 'geminga_operator_resources{kind="Topic",state="stalled"}': steady(1) },
      { 'geminga_operator_resources{kind="BrokerPool",state="progressing"}': steady(1) },
    ],
  },
  GemingaOperatorFailing: { fires: [reconciled(5)], quiet: [reconciled(1)] },
  GemingaOperatorLeaderless: {
    fires: [{ 'leader_election_master_status{}': steady(0) }],
    quiet: [
      {
        'leader_election_master_status{instance="a"}': steady(0),
        'leader_election_master_status{instance="b"}': steady(1),
      },
    ],
  },
};
