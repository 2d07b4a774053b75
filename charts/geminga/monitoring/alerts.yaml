# A rule file for Prometheus. Each target needs the label geminga_cluster: see docs/monitoring.md.
#
# The chart narrows each `geminga_cluster!=""` to its release, and can replace the number that an expression ends with.
# It also sets the label `namespace`, so no alert may need that one. What is about a topic leaves `instance` out, so
# that an alert lasts when its topic moves.
groups:
  - name: geminga-topics
    rules:
      # A single burst is over before `for` is.
      - alert: GemingaBacklogGrowing
        expr: |
          max by (geminga_cluster, topic, subscription) (pulsar_subscription_back_log_no_delayed{geminga_cluster!="", topic!="other"})
          - max by (geminga_cluster, topic, subscription) (pulsar_subscription_back_log_no_delayed{geminga_cluster!=""} offset 10m)
          > 1000
        for: 20m
        labels: { severity: warning }
        annotations:
          summary: A subscription keeps falling behind
          description: The backlog of {{ $labels.subscription }} on {{ $labels.topic }} grew by {{ $value | humanize }} entries in 10 minutes.
          runbook: docs/runbook.md#a-growing-backlog

      - alert: GemingaBacklogOld
        expr: |
          max by (geminga_cluster, topic, subscription) (pulsar_subscription_storage_backlog_age_seconds{geminga_cluster!=""}) > 3600
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A message has waited long to be acknowledged
          description: The oldest message of {{ $labels.subscription }} on {{ $labels.topic }} is {{ $value | humanizeDuration }} old.
          runbook: docs/runbook.md#a-growing-backlog

      - alert: GemingaSubscriptionBlocked
        expr: |
          max by (geminga_cluster, topic, subscription) (
            pulsar_subscription_blocked_on_unacked_messages{geminga_cluster!=""}
            + geminga_subscription_blocked_consumers{geminga_cluster!=""}
          ) != 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A subscription or a consumer is at its limit of unacknowledged messages
          description: Messages for {{ $labels.subscription }} on {{ $labels.topic }} are held back until earlier ones are acknowledged.
          runbook: docs/runbook.md#a-growing-backlog

      - alert: GemingaTopicOverQuota
        expr: |
          max by (geminga_cluster, topic) (geminga_topic_over_quota{geminga_cluster!=""}) != 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A quota keeps producers out
          description: '{{ $labels.topic }} takes no messages, because of a backlog or storage quota.'
          runbook: docs/runbook.md#a-growing-backlog

      - alert: GemingaTopicThrottled
        expr: |
          max by (geminga_cluster, topic) (avg_over_time(geminga_topic_throttled{geminga_cluster!=""}[10m])) > 0.5
        for: 20m
        labels: { severity: info }
        annotations:
          summary: A topic stays at a rate limit
          description: Messages of {{ $labels.topic }} wait for a rate limit {{ $value | humanizePercentage }} of the time.
          runbook: docs/messaging.md#limits-and-rates

      - alert: GemingaReplicationLagging
        expr: |
          max by (geminga_cluster, remote_cluster) (pulsar_replication_delay_in_seconds{geminga_cluster!=""}) > 300
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Another cluster is not getting messages in time
          description: Replication to {{ $labels.remote_cluster }} is {{ $value | humanizeDuration }} behind.
          runbook: docs/geo-replication.md#while-a-peer-is-away

      - alert: GemingaOffloadLagging
        expr: |
          max by (geminga_cluster) (geminga_offload_lag_age_seconds{geminga_cluster!=""}) > 1800
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Messages are not reaching their tables
          description: A message has waited {{ $value | humanizeDuration }} for its commit, and the bookies must keep it meanwhile.
          runbook: docs/lakehouse.md#status

  - name: geminga-servers
    rules:
      - alert: GemingaNoBrokerReady
        expr: |
          max by (geminga_cluster) (
            geminga_broker_ready{geminga_cluster!=""}
            or 0 * up{geminga_cluster!="", job=~"geminga-(broker|standalone)"}
          ) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No broker is serving
          description: Every broker of {{ $labels.geminga_cluster }} is down, not ready, or out of Prometheus's reach.
          runbook: docs/runbook.md#losing-a-node

      - alert: GemingaProcessDown
        expr: |
          max by (geminga_cluster, job, instance) (up{geminga_cluster!=""}) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A server does not answer
          description: Prometheus cannot scrape {{ $labels.instance }}.
          runbook: docs/runbook.md#losing-a-node

      - alert: GemingaNotScraped
        expr: |
          absent(up{geminga_cluster!=""})
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Prometheus has no target for Geminga
          description: None of the other alerts can fire.
          runbook: docs/monitoring.md#if-nothing-shows

      - alert: GemingaPublishSlow
        expr: |
          histogram_quantile(0.99, sum by (geminga_cluster, instance, le) (
            rate(geminga_publish_latency_seconds_bucket{geminga_cluster!=""}[5m])
          )) > 0.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Publishing is slow
          description: On {{ $labels.instance }}, one message in 100 takes over {{ $value | humanizeDuration }} to be confirmed.
          runbook: docs/runbook.md#a-hot-topic

      - alert: GemingaBrokerThrottling
        expr: |
          sum by (geminga_cluster, instance, reason) (
            rate(geminga_throttled_total{geminga_cluster!="", reason=~"publish_budget|input_budget|output_budget|connections"}[5m])
          ) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: A broker is at one of its own limits
          description: '{{ $labels.instance }} keeps holding clients back, for the reason {{ $labels.reason }}.'
          runbook: docs/limits.md#budgets

      - alert: GemingaEventLoopDelayed
        expr: |
          histogram_quantile(0.99, sum by (geminga_cluster, instance, le) (
            rate(geminga_event_loop_delay_seconds_bucket{geminga_cluster!="", job!="geminga-operator"}[5m])
          )) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A server is short of CPU
          description: Work on {{ $labels.instance }} can wait {{ $value | humanizeDuration }} for its turn.
          runbook: docs/runbook.md#a-hot-topic

      # A rollout moves many bundles, but not for an hour.
      - alert: GemingaBundlesFlapping
        expr: |
          sum by (geminga_cluster) (increase(geminga_bundles_released_total{geminga_cluster!=""}[15m])) > 2
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: Bundles keep changing brokers
          description: Bundles do not settle. {{ $value | printf "%.0f" }} moved in the last 15 minutes, and their clients reconnected.
          runbook: docs/balancing.md#balancing

  - name: geminga-bookies
    rules:
      - alert: GemingaBookieFull
        expr: |
          max by (geminga_cluster, instance) (geminga_bookie_disk_full{geminga_cluster!=""}) != 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: A bookie is full
          description: '{{ $labels.instance }} refuses messages. Publishing stops when fewer than an ack quorum have room.'
          runbook: docs/runbook.md#a-full-bookie

      - alert: GemingaBookieNearlyFull
        expr: |
          max by (geminga_cluster, instance) (
            1 - (geminga_bookie_disk_free_bytes{geminga_cluster!=""} - geminga_bookie_disk_reserve_bytes{geminga_cluster!=""})
            / geminga_bookie_disk_capacity_bytes{geminga_cluster!=""}
          ) > 0.85
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A bookie is nearly full
          description: A disk of {{ $labels.instance }} is {{ $value | humanizePercentage }} full.
          runbook: docs/runbook.md#a-full-bookie

      # Not the journal, which grows to its budget and stops. Nor a disk that is half empty, which a trim may yet level.
      - alert: GemingaBookieFilling
        expr: |
          max by (geminga_cluster, instance) (
            predict_linear(geminga_bookie_disk_free_bytes{geminga_cluster!="", directory="data"}[1h], 6 * 3600)
            < geminga_bookie_disk_reserve_bytes{geminga_cluster!=""}
            and geminga_bookie_disk_free_bytes{geminga_cluster!=""} < geminga_bookie_disk_capacity_bytes{geminga_cluster!=""} / 2
          )
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: A bookie will be full within six hours
          description: At the rate of the last hour, {{ $labels.instance }} runs out of room within six hours.
          runbook: docs/runbook.md#a-full-bookie

      # A quorum hides one slow bookie from producers, and a stalled process or network hides from the bookie's own timings.
      - alert: GemingaBookieSlow
        expr: |
          histogram_quantile(0.99, sum by (geminga_cluster, bookie, le) (
            rate(geminga_ledger_write_duration_seconds_bucket{geminga_cluster!=""}[5m])
          )) > 0.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A bookie is slow to confirm
          description: Brokers wait over {{ $value | humanizeDuration }} for one in 100 of their writes to {{ $labels.bookie }}.
          runbook: docs/runbook.md#a-slow-bookie

      - alert: GemingaJournalSlow
        expr: |
          histogram_quantile(0.99, sum by (geminga_cluster, instance, le) (
            rate(geminga_bookie_journal_sync_duration_seconds_bucket{geminga_cluster!=""}[5m])
          )) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A bookie's journal is slow
          description: On {{ $labels.instance }}, one sync in 100 takes over {{ $value | humanizeDuration }}.
          runbook: docs/runbook.md#a-slow-bookie

      # Under any steady load one sync follows another, so a busy disk alone is no sign of trouble.
      - alert: GemingaDiskSaturated
        expr: |
          max by (geminga_cluster, instance, device) (
            rate(geminga_bookie_disk_io_time_seconds_total{geminga_cluster!=""}[5m])
            and on (geminga_cluster, instance) (
              rate(geminga_bookie_add_duration_seconds_sum{geminga_cluster!=""}[5m])
              / rate(geminga_bookie_add_duration_seconds_count{geminga_cluster!=""}[5m]) > 0.025
              or rate(geminga_bookie_read_duration_seconds_sum{geminga_cluster!=""}[5m])
              / rate(geminga_bookie_read_duration_seconds_count{geminga_cluster!=""}[5m]) > 0.1
            )
          ) > 0.9
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: A bookie's disk cannot keep up
          description: '{{ $labels.device }} of {{ $labels.instance }} is busy {{ $value | humanizePercentage }} of the time, and requests are slow.'
          runbook: docs/runbook.md#a-slow-bookie

      # The ledgers of a draining bookie are counted too, though they have all their replicas.
      - alert: GemingaLedgersUnderReplicated
        expr: |
          max by (geminga_cluster) (
            geminga_under_replicated_ledgers{geminga_cluster!=""}
            unless on (geminga_cluster) (
              geminga_bookies{geminga_cluster!="", state="draining"} > 0
              unless on (geminga_cluster) geminga_bookies{geminga_cluster!="", state="away"} > 0
            )
          ) > 0
        for: 20m
        labels: { severity: critical }
        annotations:
          summary: Ledgers lack a replica
          description: '{{ $value | humanize }} ledgers have fewer copies than they should, and repair has not caught up.'
          runbook: docs/runbook.md#losing-a-node

      - alert: GemingaBookieDamaged
        expr: |
          max by (geminga_cluster, instance) (
            increase(geminga_bookie_damage_total{geminga_cluster!=""}[1h]) + geminga_bookie_damaged_files{geminga_cluster!=""}
          ) != 0
        labels: { severity: warning }
        annotations:
          summary: A bookie has found damage
          description: '{{ $labels.instance }} found damage in the last hour, or still has a damaged file.'
          runbook: docs/disks.md#damage

  - name: geminga-etcd
    rules:
      - alert: GemingaMetadataFailing
        expr: |
          sum by (geminga_cluster, instance) (rate(geminga_metadata_request_failures_total{geminga_cluster!=""}[5m])) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Requests to etcd keep failing
          description: '{{ $labels.instance }} has trouble with etcd. Without it, topics cannot be loaded or start new ledgers.'
          runbook: docs/metadata.md#when-etcd-has-trouble

      - alert: GemingaEtcdNearlyFull
        expr: |
          max by (geminga_cluster) (
            etcd_mvcc_db_total_size_in_bytes{geminga_cluster!=""} / etcd_server_quota_backend_bytes{geminga_cluster!=""}
          ) > 0.8
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: etcd is close to its quota
          description: Its database is at {{ $value | humanizePercentage }} of the size at which it refuses writes.
          runbook: docs/metadata.md#when-etcd-has-trouble

  - name: geminga-operator
    rules:
      - alert: GemingaClusterUnavailable
        expr: |
          max by (geminga_cluster, resource_namespace, cluster) (geminga_operator_cluster_available{geminga_cluster!=""}) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A cluster cannot take messages
          description: The Cluster {{ $labels.resource_namespace }}/{{ $labels.cluster }} is not Available. Its status says why.
          runbook: docs/runbook.md#losing-a-node

      # A pod that cannot be scheduled is no target, so GemingaProcessDown misses it.
      - alert: GemingaPodsMissing
        expr: |
          max by (geminga_cluster, resource_namespace, kind, pool) (
            geminga_operator_pool_wanted_replicas{geminga_cluster!=""}
            - max_over_time(geminga_operator_pool_ready_replicas{geminga_cluster!=""}[5m])
          ) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A pool is short of pods
          description: The {{ $labels.kind }} {{ $labels.resource_namespace }}/{{ $labels.pool }} has {{ $value }} fewer ready than it should.
          runbook: docs/runbook.md#losing-a-node

      - alert: GemingaClusterStalled
        expr: |
          max by (geminga_cluster) (
            geminga_operator_resources{geminga_cluster!="", state="stalled", kind=~"Cluster|BrokerPool|BookiePool"}
          ) != 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: A Cluster or a pool needs someone to act
          description: A rollout or a scaling has stopped. `kubectl get gcluster,gbrokers,gbookies -A -o wide` says why.
          runbook: docs/resources.md#status

      - alert: GemingaOperatorFailing
        expr: |
          sum by (geminga_cluster, controller) (rate(controller_runtime_reconcile_errors_total{geminga_cluster!=""}[5m]))
          / sum by (geminga_cluster, controller) (rate(controller_runtime_reconcile_total{geminga_cluster!=""}[5m]))
          > 0.25
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The operator keeps failing
          description: '{{ $value | humanizePercentage }} of its work on each {{ $labels.controller }} ends in an error, which its log has.'
          runbook: docs/operator.md#how-it-works

      - alert: GemingaOperatorLeaderless
        expr: |
          max by (geminga_cluster) (leader_election_master_status{geminga_cluster!=""}) == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: No operator leads
          description: Messages flow, but no change to a resource is carried out.
          runbook: docs/operator.md#election
