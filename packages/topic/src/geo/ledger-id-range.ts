import { hashKey, type TopicName } from '@geminga/protocol';
import type { TopicContext } from '../context.ts';

const IDS_PER_CLUSTER = 1e9;
/** All ids stay below 2^48. */
const RANGES = 250_000;

/**
 * A replicated topic's ledgers lie above this, in a range that follows from the cluster's name. A client that has
 * changed clusters may still acknowledge an id of the last one, and that must not be another message's here.
 */
export function replicatedIdFloor(context: TopicContext, topic: TopicName): number {
  const { geo } = context;
  if (!geo || context.policiesOf(topic).replication.clusters.length < 2) return -1;
  return ledgerIdRangeOf(geo.cluster);
}

export function ledgerIdRangeOf(cluster: string): number {
  return (1 + (hashKey(Buffer.from(cluster)) % RANGES)) * IDS_PER_CLUSTER;
}
