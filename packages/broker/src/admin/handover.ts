import { type BundleRange, GemingaError, hasRange, rangesOf } from '@geminga/protocol';
import { mayTakeBundle } from '../balancer/index.ts';
import { getNamespace } from '../cluster/catalog.ts';
import { bundleIdOf, type Handover, ownerRecords, parseBundleId } from '../ownership/records.ts';
import { requestHandover } from '../ownership/transfers.ts';
import { overlaps } from './bundle-ranges.ts';
import type { AdminCall } from './call.ts';

/** Longer than a handover whose topics stall, or whose owner freezes. */
const SERVED_WITHIN_MS = 15_000;

/**
 * Asks a bundle's owner for the handover that `plan` gives, if any, and waits until the range is served again.
 * A handover that is under way finishes first. If that splits the bundle, nothing more is asked.
 */
export async function handOver(
  call: AdminCall,
  namespaceId: string,
  range: BundleRange,
  plan: (ownerId: string) => Handover | undefined,
): Promise<void> {
  const { metadata } = call;
  const bundleId = bundleIdOf(namespaceId, range);
  for (;;) {
    // The listing's revision says from when on a new owner counts, even if there is none now.
    const { items, revision } = await metadata.list(ownerRecords.prefix + bundleId);
    const owner = items[0] && ownerRecords.decode(items[0]);
    if (owner && !owner.value.handover) {
      const handover = plan(owner.value.brokerId);
      if (!handover) return;
      const isAsked = await requestHandover(metadata, bundleId, owner, handover);
      if (isAsked) return untilServed(call, namespaceId, range, revision);
    } else {
      const { boundaries } = (await getNamespace(metadata, namespaceId)).value;
      if (!hasRange(boundaries, range)) return untilServed(call, namespaceId, range, 0);
      if (!owner) checkPlaceable(call, bundleId);
      await untilServed(call, namespaceId, range, revision);
    }
  }
}

function checkPlaceable({ broker: { view } }: AdminCall, bundleId: string): void {
  const brokerIds = [...view.brokers.records.keys()];
  const isKnown = view.namespaces.records.has(parseBundleId(bundleId).namespaceId);
  if (!isKnown || brokerIds.some((brokerId) => mayTakeBundle(view, brokerId, bundleId))) return;
  throw new GemingaError(
    'Unavailable',
    `bundle ${bundleId} has no owner: no broker fits its isolation policy`,
  );
}

/** Until every bundle in the range has an owner that came after `revision`, and is keeping it. */
export async function untilServed(
  { broker: { view }, clock }: AdminCall,
  namespaceId: string,
  range: BundleRange,
  revision: number,
): Promise<void> {
  const isServed = (part: BundleRange): boolean => {
    const owner = view.owners.records.get(bundleIdOf(namespaceId, part));
    return owner !== undefined && owner.createRevision > revision && !owner.value.handover;
  };
  const look = (): true | undefined => {
    const boundaries = view.namespaces.records.get(namespaceId)?.value.boundaries ?? [];
    const parts = rangesOf(boundaries).filter((part) => overlaps(part, range));
    return (parts.length > 0 && parts.every(isServed)) || undefined;
  };
  if (await view.moved.until(look, clock, SERVED_WITHIN_MS)) return;
  throw new GemingaError(
    'Timeout',
    `no broker has taken bundle ${bundleIdOf(namespaceId, range)} within ${SERVED_WITHIN_MS / 1000} s`,
  );
}
