import {
  RESTORE_ID,
  type RestoreRecord,
  restoreRecords,
  type RestoreState,
  restoreStateOf,
} from '@geminga/ledger';
import {
  type LeaderRecord,
  leaderRecords,
  type MetadataContext,
  Mirror,
  type RecordKind,
} from '@geminga/metadata';
import {
  bundleHashOf,
  effectivePolicies,
  partitionOf,
  type Policies,
  type PolicyName,
  type PolicyOverrides,
  rangeHolding,
  type TopicName,
  withOverrides,
} from '@geminga/protocol';
import { Closer, Signal } from '@geminga/runtime';
import {
  type DroppedTable,
  droppedTables,
  offloaderRecords,
  type TableRecord,
  tableRecords,
} from '../offload/records.ts';
import {
  type BrokerRecord,
  brokerRecords,
  bundleIdOf,
  type OwnerRecord,
  ownerRecords,
} from '../ownership/records.ts';
import { type PeerCluster, peerClusters } from './peer-clusters.ts';
import {
  type BundleReport,
  bundleReports,
  type QuotaRecord,
  quotaRecords,
  type RateReport,
  rateReports,
} from '../quotas/records.ts';
import {
  CLUSTER_ID,
  type ClusterRecord,
  clusterRecords,
  namespaceIdOf,
  type NamespaceRecord,
  namespaceRecords,
  type TenantRecord,
  tenantRecords,
  topicIdOf,
  type TopicSpec,
  topicSpecs,
} from './records.ts';

/** The cluster as this broker last heard of it. Each mirror lags by itself, so they can disagree for a moment. */
export class ClusterView {
  /** The answer of `bundleOf`, an owner or a broker may have changed. */
  readonly moved = new Signal();
  readonly restoreChanged = new Signal();
  private inherited = new WeakMap<NamespaceRecord, Policies>();

  private constructor(
    readonly cluster: Mirror<ClusterRecord>,
    readonly tenants: Mirror<TenantRecord>,
    readonly namespaces: Mirror<NamespaceRecord>,
    readonly topicSpecs: Mirror<TopicSpec>,
    readonly brokers: Mirror<BrokerRecord>,
    readonly owners: Mirror<OwnerRecord>,
    readonly leaders: Mirror<LeaderRecord>,
    readonly tables: Mirror<TableRecord>,
    readonly droppedTables: Mirror<DroppedTable>,
    readonly offloaders: Mirror<object>,
    readonly quotas: Mirror<QuotaRecord>,
    readonly rateReports: Mirror<RateReport>,
    readonly bundleReports: Mirror<BundleReport>,
    readonly peerClusters: Mirror<PeerCluster>,
    private readonly restores: Mirror<RestoreRecord>,
    /** What this kind of deployment has in place of the policy table's defaults. */
    readonly defaultPolicies: PolicyOverrides,
    private readonly mirrors: Closer,
  ) {
    for (const mirror of [namespaces, brokers, owners]) mirror.changed.subscribe(() => this.moved.emit());
    cluster.changed.subscribe(() => (this.inherited = new WeakMap()));
    restores.changed.subscribe((id) => id === RESTORE_ID && this.restoreChanged.emit());
  }

  static open(context: MetadataContext, defaultPolicies: PolicyOverrides): Promise<ClusterView> {
    return Closer.assemble(async (mirrors) => {
      const mirror = async <T extends object>(kind: RecordKind<T>): Promise<Mirror<T>> =>
        mirrors.add(await Mirror.open(kind, context));
      return new ClusterView(
        await mirror(clusterRecords),
        await mirror(tenantRecords),
        await mirror(namespaceRecords),
        await mirror(topicSpecs),
        await mirror(brokerRecords),
        await mirror(ownerRecords),
        await mirror(leaderRecords),
        await mirror(tableRecords),
        await mirror(droppedTables),
        await mirror<object>(offloaderRecords),
        await mirror(quotaRecords),
        await mirror(rateReports),
        await mirror(bundleReports),
        await mirror(peerClusters),
        await mirror(restoreRecords),
        defaultPolicies,
        mirrors,
      );
    });
  }

  get restoreState(): RestoreState {
    return restoreStateOf(this.restores.records.get(RESTORE_ID)?.value);
  }

  get isDeletionHeld(): boolean {
    return this.restoreState !== 'finished';
  }

  /** The id of the topic's bundle, unless its namespace is unknown. */
  bundleOf(topic: TopicName): string | undefined {
    const namespaceId = namespaceIdOf(topic);
    const namespace = this.namespaces.records.get(namespaceId);
    return (
      namespace && bundleIdOf(namespaceId, rangeHolding(namespace.value.boundaries, bundleHashOf(topic)))
    );
  }

  policyOf<Name extends PolicyName>(name: Name, topic: TopicName): Policies[Name] {
    return this.overridesOf(topic)?.[name] ?? this.inheritedBy(topic)[name];
  }

  /** The topics of a namespace that set none of their own share one object. */
  policiesOf(topic: TopicName): Policies {
    return withOverrides(this.inheritedBy(topic), this.overridesOf(topic));
  }

  /** What the topics of a namespace inherit. */
  policiesIn(namespace: NamespaceRecord | undefined): Policies {
    const known = namespace && this.inherited.get(namespace);
    if (known) return known;
    const cluster = this.cluster.records.get(CLUSTER_ID)?.value;
    const policies = effectivePolicies([this.defaultPolicies, cluster?.policies, namespace?.policies]);
    if (namespace) this.inherited.set(namespace, policies);
    return policies;
  }

  private inheritedBy(topic: TopicName): Policies {
    return this.policiesIn(this.namespaces.records.get(namespaceIdOf(topic))?.value);
  }

  private overridesOf(topic: TopicName): PolicyOverrides | undefined {
    return this.topicSpecs.records.get(topicIdOf(partitionOf(topic)?.parent ?? topic))?.value.policies;
  }

  close(): Promise<void> {
    return this.mirrors.close();
  }
}
