import { nodeAt, startCluster } from '../../servers/cluster.ts';
import { startGeminga } from '../../servers/geminga.ts';
import { usageOf } from '../../servers/process-usage.ts';
import { LOOPBACK } from '../../servers/server-process.ts';
import type { StartSystem } from './system.ts';

const title = 'Geminga';

/** At its defaults: standalone, or a broker with three bookies and etcd. */
export const geminga: StartSystem = async (lab, replicas, { script }) => {
  if (replicas === 1) {
    const { process, directory, pulsarPort, grpcAddress, httpUrl } = await startGeminga(lab, script);
    const addresses = { pulsar: [`pulsar://${LOOPBACK}:${pulsarPort}`], grpc: [grpcAddress] };
    return { title, processes: [process], directory, addresses, adminUrl: httpUrl };
  }
  const { brokers, bookies, etcd, directory } = await startCluster(lab, { script, brokers: 1 });
  const { pulsarUrl, grpcAddress, httpUrl } = nodeAt(brokers, 0);
  const processes = [...brokers, ...bookies, ...etcd.members].map(usageOf);
  return {
    title,
    processes,
    directory,
    addresses: { pulsar: [pulsarUrl], grpc: [grpcAddress] },
    adminUrl: httpUrl,
  };
};
