import { Election, type Lease, LeaseHolder, type MetadataStore } from '@geminga/metadata';
import { GemingaError } from '@geminga/protocol';
import { Closer, Pauses, type Service } from '@geminga/runtime';
import type { ClusterView } from '../cluster/view.ts';
import type { BundleContext } from './owned-bundle.ts';
import { PeerWatch, type WatchPeer } from './peer-watch.ts';
import { type BrokerRecord, brokerRecords } from './records.ts';
import { Tenure } from './tenure.ts';

/** Leaves time to close what is left, and to end the lease, before the process must be gone. */
const HANDOVER_MS_MAX = 10_000;

export interface MembershipOptions {
  readonly brokerId: string;
  readonly record: Omit<BrokerRecord, 'leaving'>;
  readonly leaseTtlSeconds: number;
  readonly view: ClusterView;
  readonly context: BundleContext;
  readonly watchPeer: WatchPeer;
  /** By name, the work that one broker does for all. */
  readonly roles: Readonly<Record<string, (metadata: MetadataStore) => Service>>;
  /** Starts what else lives as long as a lease. */
  readonly accompany: (leaseId: string) => Service;
}

/** A broker's place in the cluster: its registration, its bundles and its roles, all on one lease. */
export class Membership {
  private current: { readonly lease: Lease; readonly tenure: Tenure } | undefined;
  private holder: LeaseHolder | undefined;
  private isLeaving = false;

  constructor(private readonly options: MembershipOptions) {}

  /** Undefined while the broker has no lease. */
  get tenure(): Tenure | undefined {
    return this.current?.tenure;
  }

  async join(): Promise<void> {
    const { context, leaseTtlSeconds } = this.options;
    this.holder = await LeaseHolder.start(context.topics, leaseTtlSeconds, (lease) => this.begin(lease));
  }

  /** Hands the bundles to the other brokers, if there are any. They go on being served until their turn. */
  async handOver(): Promise<void> {
    const { brokerId, view, context } = this.options;
    this.isLeaving = true;
    const hasHeir = [...view.brokers.records].some(([id, { value }]) => id !== brokerId && !value.leaving);
    if (!this.current || !hasHeir) return;
    const { lease, tenure } = this.current;
    const patience = new Pauses(context.topics.clock);
    const overdue = patience.wait(HANDOVER_MS_MAX).then(() => {
      throw new GemingaError('Timeout', `it took more than ${HANDOVER_MS_MAX / 1000} s`);
    });
    try {
      await Promise.race([this.register(lease).then(() => tenure.handOverAll()), overdue]);
    } catch (err) {
      context.topics.logger.warn({ err }, 'the bundles could not be handed over one by one');
    }
    patience.stop();
  }

  async close(reason: GemingaError): Promise<void> {
    try {
      await this.tenure?.closeAll(reason);
    } finally {
      await this.holder?.close();
    }
  }

  private async begin(lease: Lease): Promise<Service> {
    const { brokerId, view, context, watchPeer, roles, accompany } = this.options;
    const { metadata, clock, logger } = context.topics;
    await this.register(lease);

    const parts = new Closer();
    parts.add(accompany(lease.id));
    parts.add(new PeerWatch(brokerId, view.brokers, watchPeer, context.topics));
    const candidacy = { metadata, clock, logger, leaders: view.leaders, leaseId: lease.id };
    for (const [role, lead] of Object.entries(roles)) {
      parts.add(new Election({ ...candidacy, role, candidate: brokerId, lead }));
    }
    this.current = { lease, tenure: parts.add(new Tenure(lease.id, view, context)) };
    view.moved.emit();
    return {
      close: () => {
        this.current = undefined;
        return parts.close();
      },
    };
  }

  private async register(lease: Lease): Promise<void> {
    const { brokerId, record, context } = this.options;
    const { metadata, logger } = context.topics;
    const found = await brokerRecords.get(metadata, brokerId);
    // The id is an address, and this process has it now.
    const isPredecessor = found?.leaseId !== undefined && found.leaseId !== lease.id;
    if (isPredecessor) {
      // Only a process that is starting takes an address over, or two would depose each other for ever.
      if (this.holder && found.value.incarnation !== record.incarnation) {
        throw new GemingaError('Unavailable', `another broker advertises ${brokerId}; check --advertise`);
      }
      logger.warn({ broker: brokerId }, 'ending the lease of an earlier broker that advertised this address');
      await metadata.revokeLease(found.leaseId);
    }
    const { applied } = await metadata.transact(
      [brokerRecords.at(brokerId, isPredecessor ? 0 : (found?.revision ?? 0))],
      [brokerRecords.put(brokerId, { ...record, leaving: this.isLeaving }, lease.id)],
    );
    if (!applied) throw new GemingaError('Unavailable', `another broker is registering as ${brokerId}`);
  }
}
