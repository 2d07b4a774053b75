import type { MetadataContext } from '@geminga/metadata';
import { GemingaError, type TopicName } from '@geminga/protocol';
import { getNamespace } from '../cluster/catalog.ts';
import { namespaceIdOf } from '../cluster/records.ts';
import type { ClusterView } from '../cluster/view.ts';
import type { OwnedBundle } from './owned-bundle.ts';
import type { BrokerRecord } from './records.ts';

/** Longer than a handover whose topics stall. */
const WAIT_MS = 10_000;

export interface Location {
  readonly bundleId: string;
  readonly brokerId: string;
  readonly broker: BrokerRecord;
  /** Set if this broker is the owner. */
  readonly local: OwnedBundle | undefined;
}

export interface Self {
  readonly id: string | undefined;
  readonly bundles: ReadonlyMap<string, OwnedBundle> | undefined;
}

/** Finds a topic's owner. While it has none, or is being handed over, a lookup waits instead of failing. */
export class Locator {
  /** Set, and announced through `view.moved`, once the broker has handed its bundles over to shut down. */
  closeReason: GemingaError | undefined;

  constructor(
    private readonly view: ClusterView,
    private readonly self: Self,
    private readonly context: MetadataContext,
  ) {}

  /** Where the topic is being served, as far as is known right now. */
  find(topic: TopicName): Location | undefined {
    const bundleId = this.view.bundleOf(topic);
    const owner = bundleId === undefined ? undefined : this.view.owners.records.get(bundleId);
    if (bundleId === undefined || !owner || owner.value.handover) return undefined;
    const { brokerId } = owner.value;
    const broker = this.view.brokers.records.get(brokerId);
    if (!broker || broker.leaseId !== owner.leaseId) return undefined;
    if (brokerId !== this.self.id) return { bundleId, brokerId, broker: broker.value, local: undefined };

    const local = this.self.bundles?.get(bundleId);
    return local?.createRevision === owner.createRevision && !local.endReason
      ? { bundleId, brokerId, broker: broker.value, local }
      : undefined;
  }

  async locate(topic: TopicName): Promise<Location> {
    const look = (): Location | GemingaError | undefined => this.closeReason ?? this.find(topic);
    const found = look() ?? (await this.wait(topic, look));
    if (found instanceof GemingaError) throw found;
    return found;
  }

  /** What to tell whoever has waited that long in vain. */
  unserved(topic: TopicName, waitedMs: number): GemingaError {
    const reason = this.whyUnserved(topic, waitedMs);
    return new GemingaError('Unavailable', `${topic.full} is not being served: ${reason}`);
  }

  close(reason: GemingaError): void {
    this.closeReason = reason;
    this.view.moved.emit();
  }

  private async wait<T>(topic: TopicName, look: () => T | undefined): Promise<T> {
    const { metadata, clock } = this.context;
    if (this.view.bundleOf(topic) === undefined) await getNamespace(metadata, namespaceIdOf(topic));
    const found = this.isUnplaceable(topic) ? look() : await this.view.moved.until(look, clock, WAIT_MS);
    if (found !== undefined) return found;
    throw this.unserved(topic, WAIT_MS);
  }

  private isUnplaceable(topic: TopicName): boolean {
    const labels = this.labelsFor(topic);
    const fits = ({ value }: { value: BrokerRecord }): boolean =>
      labels.every(([key, wanted]) => value.labels[key] === wanted);
    return labels.length > 0 && ![...this.view.brokers.records.values()].some(fits);
  }

  private whyUnserved(topic: TopicName, waitedMs: number): string {
    if (!this.self.bundles) return 'this broker cannot reach the metadata store';
    if (!this.isUnplaceable(topic))
      return `its bundle has had no owner for ${Math.round(waitedMs / 100) / 10} s`;
    const labels = this.labelsFor(topic).map((pair) => pair.join('='));
    return `its isolation policy asks for a broker with ${labels.join(', ')}`;
  }

  private labelsFor(topic: TopicName): [key: string, value: string][] {
    return Object.entries(this.view.policyOf('isolation', topic).brokerLabels);
  }
}
