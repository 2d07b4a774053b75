import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Client } from '@geminga/client';
import { AdminClient } from '@geminga/client/admin';
import { Daemon } from '@geminga/metadata/testing';
import { Closer } from '@geminga/runtime';
import { GEMINGA, HOST, startCluster } from '../../support/index.ts';
import { startApiServer } from './api-server.ts';

const TOPIC = 'public/global/orders';

/** One process of each kind, and a topic with a backlog, a table, and a peer that is away. */
export function startMonitoredRig(directory: string) {
  return Closer.assemble(async (parts) => {
    const tables = `--lakehouse-location=${join(directory, 'tables')}`;
    const cluster = parts.add(
      await startCluster({
        brokers: 1,
        bookies: 1,
        brokerArgs: ['--cluster=east', '--offload-threads=0', tables],
      }),
    );
    const start = async (role: string, launcher: string[], ...flags: string[]) => {
      const words = [...launcher, ...GEMINGA, role, `--bind=${HOST}`, '--http-port=0', ...flags];
      const daemon = new Daemon(role, words as any, join(directory, `${role}.log`));
      parts.add({ close: () => daemon.kill() });
      return daemon.until(() => /"httpUrl":"(.+?)".*"msg":"ready"/.exec(daemon.output)?.[1]);
    };
    const kubeconfig = join(directory, 'kubeconfig');
    parts.add(await startApiServer(kubeconfig));
    const [offloader, operator] = await Promise.all([
      start('offloader', [], `--metadata=${cluster.etcd.url}`),
      start('operator', ['env', `KUBECONFIG=${kubeconfig}`]),
    ]);

    const peer = createServer((socket) => socket.destroy());
    await once(peer.listen(0, HOST), 'listening');
    parts.add({ close: () => void peer.close() });
    const admin = parts.add(new AdminClient({ url: cluster.grpcUrl }));
    await admin.createCluster({
      cluster: 'west',
      grpcAddress: `${HOST}:${(peer.address() as { port: number }).port}`,
    });
    const policies = {
      persistence: { ensemble: 1, writeQuorum: 1, ackQuorum: 1 },
      replication: { clusters: ['east', 'west'] },
      lakehouse: { format: 'iceberg' },
    };
    await admin.createNamespace({ namespace: 'public/global', bundles: 1, policies });
    const client = parts.add(new Client({ url: cluster.grpcUrl }));
    const producer = await client.createProducer({ topic: TOPIC });
    await admin.createSubscription({ topic: TOPIC, subscription: 'billing' });
    await producer.send({ value: 'paid' });

    const targets = {
      broker: cluster.brokers[0]!.httpUrl,
      bookie: cluster.bookies[0]!.httpUrl,
      etcd: cluster.etcd.url.replace('etcd:', 'http:'),
      offloader,
      operator,
    };
    return { targets, close: () => parts.close() };
  });
}
