import { AdminClient } from '@geminga/client/admin';
import type { Lab } from '../lab.ts';
import type { ClusterOptions, LocalBroker, LocalCluster } from './local-cluster.ts';

/** Runs etcd, bookies and brokers, at their defaults unless the options say otherwise. */
export async function startCluster(lab: Lab, options: ClusterOptions): Promise<LocalCluster> {
  // Imported late, so that scenarios without a cluster do not load etcd's protocol.
  const { LocalCluster } = await import('./local-cluster.ts');
  const starting = LocalCluster.start({ ...options, directory: lab.newDirectory() });
  lab.own({ close: async () => (await starting).close() });
  return starting;
}

/** Uses a connection of its own, since the broker may have been restarted since the last time. */
export async function withAdmin<Result>(
  broker: LocalBroker,
  work: (admin: AdminClient) => Promise<Result>,
): Promise<Result> {
  const admin = new AdminClient({ url: broker.grpcAddress });
  return work(admin).finally(() => admin.close());
}

/** Counts round the tier, so any index has a node. */
export function nodeAt<Node>(tier: readonly Node[], index: number): Node {
  const node = tier[index % tier.length];
  if (node === undefined) throw new Error('the cluster has no such process');
  return node;
}

/** A figure would flatter if the balancer had taken some of the topics out of harm's way. */
export async function checkOwnsAll(
  admin: AdminClient,
  broker: LocalBroker,
  namespace: string,
): Promise<void> {
  const { bundles } = await admin.listBundles({ namespace });
  const stray = bundles.find((bundle) => bundle.topics > 0 && bundle.broker !== broker.id);
  if (stray) throw new Error(`bundle ${stray.range} of ${namespace} is not on ${broker.name}`);
}
