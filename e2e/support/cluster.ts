import type { ClusterOptions, LocalCluster } from '@geminga/bench/cluster';
import { ROOT } from './cli.ts';
import { HOST } from './server.ts';

export type { LocalBookie, LocalBroker, LocalCluster } from '@geminga/bench/cluster';

/** Starts etcd, three bookies and two brokers on free ports. Use it in `describeWith('etcd')`, and `close` it. */
export async function startCluster(options: Partial<ClusterOptions> = {}): Promise<LocalCluster> {
  // Imported late, so that suites without a cluster do not load etcd's protocol.
  const { LocalCluster } = await import('@geminga/bench/cluster');
  return LocalCluster.start({ script: `${ROOT}dist/lib/main.js`, host: HOST, ...options });
}
