import type { MetadataStore, Stored } from '@geminga/metadata';
import { BUNDLES_MAX, hasRange, rangesOf } from '@geminga/protocol';
import { type NamespaceRecord, namespaceRecords } from '../cluster/records.ts';
import {
  type BrokerRecord,
  brokerRecords,
  bundleIdOf,
  type Handover,
  type OwnerRecord,
  ownerRecords,
  parseBundleId,
} from './records.ts';

/*
 * Every change of a bundle's owner. Each is one transaction that compares the records it is given, so those
 * may be stale: it then returns false.
 */

/** Gives a bundle that has no owner to a broker, by putting its key on that broker's lease. */
export async function assignBundle(
  metadata: MetadataStore,
  bundleId: string,
  namespace: Stored<NamespaceRecord>,
  brokerId: string,
  broker: Stored<BrokerRecord>,
): Promise<boolean> {
  const { namespaceId, range } = parseBundleId(bundleId);
  if (!hasRange(namespace.value.boundaries, range) || broker.value.leaving) return false;
  const { applied } = await metadata.transact(
    [
      ownerRecords.at(bundleId, 0),
      namespaceRecords.at(namespaceId, namespace.revision),
      brokerRecords.at(brokerId, broker.revision),
    ],
    [ownerRecords.put(bundleId, { brokerId }, broker.leaseId)],
  );
  return applied;
}

/** A handover that is under way is never replaced. */
export async function requestHandover(
  metadata: MetadataStore,
  bundleId: string,
  owner: Stored<OwnerRecord>,
  handover: Handover,
): Promise<boolean> {
  if (owner.value.handover) return false;
  const { applied } = await metadata.transact(
    [ownerRecords.at(bundleId, owner.revision)],
    [ownerRecords.put(bundleId, { ...owner.value, handover }, owner.leaseId)],
  );
  return applied;
}

/**
 * Ends an ownership, making the split that was asked for if there is one. The owner does this once it has
 * closed its topics. Anyone else safely can, at the price of a recovery.
 */
export async function releaseBundle(
  metadata: MetadataStore,
  bundleId: string,
  owner: Stored<OwnerRecord>,
): Promise<boolean> {
  const { namespaceId, range } = parseBundleId(bundleId);
  const { brokerId, handover } = owner.value;
  const conditions = [ownerRecords.at(bundleId, owner.revision)];
  const operations = [ownerRecords.delete(bundleId)];

  const cuts = [...new Set(handover?.splitAt)].filter((cut) => range.from < cut && cut < range.to);
  const namespace = cuts.length > 0 ? await namespaceRecords.get(metadata, namespaceId) : undefined;
  if (namespace && hasRange(namespace.value.boundaries, range) && hasRoomFor(cuts, namespace.value)) {
    const boundaries = rising([...namespace.value.boundaries, ...cuts]);
    conditions.push(namespaceRecords.at(namespaceId, namespace.revision));
    operations.push(namespaceRecords.put(namespaceId, { ...namespace.value, boundaries }));
    for (const part of handover?.to === brokerId ? rangesOf(rising([range.from, range.to, ...cuts])) : []) {
      operations.push(ownerRecords.put(bundleIdOf(namespaceId, part), { brokerId }, owner.leaseId));
    }
  }
  return (await metadata.transact(conditions, operations)).applied;
}

/** Cuts a bundle that has no owner at these hashes, which lie inside it and differ. */
export async function splitUnowned(
  metadata: MetadataStore,
  bundleId: string,
  namespace: Stored<NamespaceRecord>,
  cuts: readonly number[],
): Promise<boolean> {
  const { namespaceId, range } = parseBundleId(bundleId);
  if (!hasRange(namespace.value.boundaries, range) || !hasRoomFor(cuts, namespace.value)) return false;
  const boundaries = rising([...namespace.value.boundaries, ...cuts]);
  const { applied } = await metadata.transact(
    [ownerRecords.at(bundleId, 0), namespaceRecords.at(namespaceId, namespace.revision)],
    [namespaceRecords.put(namespaceId, { ...namespace.value, boundaries })],
  );
  return applied;
}

export function hasRoomFor(cuts: readonly number[], { boundaries }: NamespaceRecord): boolean {
  return boundaries.length - 1 + cuts.length <= BUNDLES_MAX;
}

function rising(hashes: readonly number[]): number[] {
  return hashes.toSorted((one, other) => one - other);
}
