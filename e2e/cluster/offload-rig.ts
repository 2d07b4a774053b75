import { join } from 'node:path';
import { Client } from '@geminga/client';
import { AdminClient } from '@geminga/client/admin';
import { EtcdStore } from '@geminga/metadata/etcd';
import { Daemon } from '@geminga/metadata/testing';
import { Closer, silentLogger, systemClock } from '@geminga/runtime';
import { tableRecords } from '../../packages/broker/src/offload/records.ts';
import { startReaders } from '../../packages/lakehouse/test/support/readers.ts';
import { s3Env, startS3 } from '../../packages/lakehouse/test/support/s3.ts';
import { GEMINGA, HOST, startCluster, startS3Proxy } from '../support/index.ts';

export const FORMATS = ['iceberg', 'delta', 'hudi'] as const;

/** A cluster whose brokers leave offloading to others, with a topic of two partitions named after each format. */
export function startOffloadRig(readersPython: string) {
  return Closer.assemble(async (parts) => {
    const readers = startReaders(readersPython);
    parts.add({ close: () => readers.stop() });
    const s3 = await startS3();
    parts.add({ close: () => s3.stop() });
    const proxy = parts.add(await startS3Proxy(s3.endpoint));
    // The servers inherit it.
    Object.assign(process.env, s3Env(proxy.endpoint));
    const brokerArgs = ['--offload-threads=0', `--lakehouse-location=s3://${s3.bucket}`];
    const cluster = parts.add(await startCluster({ brokerArgs }));
    const { url } = cluster.etcd;
    const metadata = parts.add(await EtcdStore.open({ url, clock: systemClock, logger: silentLogger }));
    const admin = parts.add(new AdminClient({ url: cluster.grpcUrl }));
    const client = parts.add(new Client({ url: cluster.grpcUrl }));
    const status = (topic) => admin.getOffloadStatus({ topic });

    async function openTopic(format) {
      await admin.createTopic({ topic: format, partitions: 2 });
      const value = { format, commitIntervalMs: 100 };
      await admin.setPolicy({ level: 'topic', target: format, name: 'lakehouse', value });
      const pieces = [0, 1].map((index) => `${format}-partition-${index}`);
      const producers = await Promise.all(pieces.map((topic) => client.createProducer({ topic })));
      const { location } = (await status(format)).table!;
      const published: string[] = [];
      return {
        format,
        published,
        owns: (key) => `s3://${s3.bucket}/${key}`.startsWith(`${location}/`),
        /** By its record, which costs far less to poll than its status. */
        isCaughtUp: async () => {
          const { positions = [] } = (await tableRecords.get(metadata, `public/default/${format}`))!.value;
          return positions.reduce((sum, position) => sum + position, 0) === published.length;
        },
        async publish(partition) {
          const value = `${partition}:${String(published.length).padStart(3, '0')}`;
          published.push(value);
          await producers[partition]!.send({ value });
        },
        /** As another's reader finds them, sorted. */
        async rows() {
          const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = s3.env as any;
          const access = { endpoint: s3.endpoint, accessKeyId, secretAccessKey };
          const { rows } = await readers.read({ format, location, s3: access });
          return rows.map(({ _value }) => String(_value)).sort();
        },
      };
    }

    let offloaderCount = 0;
    const registered = async () => (await metadata.list('/offloaders/')).items;
    return {
      ...{ cluster, metadata, admin, proxy, status, registered },
      topics: await Promise.all(FORMATS.map(openTopic)),
      startOffloader(...args: string[]) {
        const flags = [`--metadata=${url}`, `--bind=${HOST}`, '--http-port=0', ...args];
        const log = join(cluster.directory, `offloader-${++offloaderCount}.log`);
        const offloader = new Daemon('The offloader', [...GEMINGA, 'offloader', ...flags] as any, log);
        parts.add({ close: () => offloader.kill() });
        return offloader;
      },
      /** Spares the wait for the leases of offloaders that have been killed. */
      async expireLeases() {
        for (const { leaseId } of await registered()) await metadata.revokeLease(leaseId!);
      },
      close: () => parts.close(),
    };
  });
}
