import { join } from 'node:path';
import { freePorts } from '@geminga/metadata/testing';
import type { Lab } from '../../lab.ts';
import { LOOPBACK, type ServerProcess } from '../../servers/server-process.ts';
import { listensOn, type Replicas, type StartSystem, writeProperties } from './system.ts';

const CLUSTER = 'standalone';
const OPENED_PACKAGES = [
  ...[
    'java.io',
    'java.nio',
    'java.util.zip',
    'jdk.internal.misc',
    'jdk.internal.platform',
    'sun.net',
    'sun.nio.ch',
  ].map((name) => `java.base/${name}`),
  'java.management/sun.management',
  'jdk.management/com.sun.management.internal',
];
/** The limits of Pulsar's own start script, but with G1: its ZGC needs cores to spare. */
const JVM_FLAGS = [
  ...[
    '-Xmx2g',
    '-XX:MaxDirectMemorySize=4g',
    '-XX:+UseG1GC',
    '-XX:MaxGCPauseMillis=10',
    '-XX:+PerfDisableSharedMem',
  ],
  ...['-Djava.net.preferIPv4Stack=true', '-Dio.netty.tryReflectionSetAccessible=true'],
  ...['-Dpulsar.allocator.exit_on_oom=true', '-Dio.netty.recycler.maxCapacityPerThread=4096'],
  ...['-Dzookeeper.admin.enableServer=false'],
  ...OPENED_PACKAGES.map((name) => `--add-opens=${name}=ALL-UNNAMED`),
];
const QUIET_LOGS = {
  'appender.out.type': 'Console',
  'appender.out.name': 'out',
  'rootLogger.level': 'warn',
  'rootLogger.appenderRef.out.ref': 'out',
};
/** The jars lack the distribution's bookkeeper.conf, and the defaults in the code are slower. */
const BOOKIE = {
  advertisedAddress: LOOPBACK,
  listeningInterface: 'lo',
  allowLoopback: true,
  ledgerStorageClass: 'org.apache.bookkeeper.bookie.storage.ldb.DbLedgerStorage',
  journalSyncData: true,
  journalMaxGroupWaitMSec: 1,
  journalFlushWhenQueueEmpty: true,
  journalMaxBackups: 0,
  flushInterval: 60_000,
  gcWaitTime: 60_000,
  dbStorage_writeCacheMaxSizeMb: 512,
  dbStorage_readAheadCacheMaxSizeMb: 512,
  dbStorage_readAheadCacheBatchSize: 1000,
  numAddWorkerThreads: 0,
  nettyMaxFrameSizeBytes: 5_253_120,
  diskUsageThreshold: 0.99,
  diskUsageWarnThreshold: 0.99,
};

type Settings = Parameters<typeof writeProperties>[2];
type Java = (name: string, ...args: string[]) => ServerProcess;

/** Standalone, or a broker with three bookies and ZooKeeper. Bookies sync their journals. */
export const pulsar: StartSystem = async (lab, replicas) => {
  const directory = lab.newDirectory();
  const [port, httpPort] = await freePorts(LOOPBACK, 2);
  const adminUrl = `http://${LOOPBACK}:${Number(httpPort)}`;
  const java = javaIn(lab, directory);
  const settings = brokerSettings(replicas, Number(port), Number(httpPort));
  const processes = await (replicas === 1 ? startStandalone : startCluster)(java, directory, settings);
  await processes
    .at(-1)
    ?.until(async () => (await fetch(`${adminUrl}/admin/v2/namespaces/public/default`)).ok);
  const version = await (await fetch(`${adminUrl}/admin/v2/brokers/version`)).text();
  const addresses = { pulsar: [`pulsar://${LOOPBACK}:${Number(port)}`] };
  return { title: `Pulsar ${version}`, processes, directory, addresses, adminUrl };
};

function javaIn(lab: Lab, directory: string): Java {
  const logs = `-Dlog4j2.configurationFile=${writeProperties(directory, 'log4j2.properties', QUIET_LOGS)}`;
  return (name, ...args) => lab.spawn(name, ['pulsar-java', ...JVM_FLAGS, logs, ...args]);
}

function brokerSettings(replicas: Replicas, port: number, httpPort: number): Settings {
  return {
    clusterName: CLUSTER,
    bindAddress: LOOPBACK,
    advertisedAddress: LOOPBACK,
    brokerServicePort: port,
    webServicePort: httpPort,
    managedLedgerDefaultEnsembleSize: replicas,
    managedLedgerDefaultWriteQuorum: replicas,
    managedLedgerDefaultAckQuorum: Math.min(replicas, 2),
    managedLedgerNewEntriesCheckDelayInMillis: 0,
    // The rest lift limits that would hold it back.
    maxPendingPublishRequestsPerConnection: 20_000,
    maxUnackedMessagesPerConsumer: 0,
    maxUnackedMessagesPerSubscription: 0,
    dispatcherMaxReadBatchSize: 1000,
  };
}

function startStandalone(java: Java, directory: string, broker: Settings): Promise<ServerProcess[]> {
  const file = writeProperties(directory, 'standalone.conf', { ...BOOKIE, ...broker });
  const server = java(
    'Pulsar',
    'org.apache.pulsar.PulsarStandaloneStarter',
    ...[`--config=${file}`, '--no-functions-worker', '--no-stream-storage'],
    ...[`--metadata-dir=${join(directory, 'metadata')}`, `--bookkeeper-dir=${join(directory, 'bookie')}`],
  );
  return Promise.resolve([server]);
}

async function startCluster(java: Java, directory: string, broker: Settings): Promise<ServerProcess[]> {
  const [clientPort = 0, ...bookiePorts] = await freePorts(LOOPBACK, 4);
  const metadataStoreUrl = `zk:${LOOPBACK}:${clientPort}`;
  const zooKeeperSettings = {
    dataDir: join(directory, 'zookeeper'),
    clientPortAddress: LOOPBACK,
    clientPort,
  };
  const zooKeeper = java(
    'ZooKeeper',
    'org.apache.zookeeper.server.ZooKeeperServerMain',
    writeProperties(directory, 'zookeeper.conf', zooKeeperSettings),
  );
  await zooKeeper.until(() => listensOn(clientPort));
  await java(
    "Pulsar's metadata setup",
    'org.apache.pulsar.PulsarClusterMetadataSetup',
    ...[
      `--cluster=${CLUSTER}`,
      `--metadata-store=${metadataStoreUrl}`,
      `--configuration-metadata-store=${metadataStoreUrl}`,
    ],
    `--web-service-url=http://${LOOPBACK}:${String(broker.webServicePort)}`,
    `--broker-service-url=pulsar://${LOOPBACK}:${String(broker.brokerServicePort)}`,
  ).succeeded();

  const bookies = await Promise.all(
    bookiePorts.map(async (bookiePort) => {
      const file = writeProperties(directory, `bookie-${bookiePort}.conf`, {
        ...BOOKIE,
        bookiePort,
        metadataServiceUri: `zk+hierarchical://${LOOPBACK}:${clientPort}/ledgers`,
        journalDirectory: join(directory, `journal-${bookiePort}`),
        ledgerDirectories: join(directory, `ledgers-${bookiePort}`),
      });
      const bookie = java('A bookie of Pulsar', 'org.apache.bookkeeper.server.Main', '--conf', file);
      await bookie.until(() => listensOn(bookiePort));
      return bookie;
    }),
  );
  const file = writeProperties(directory, 'broker.conf', { ...broker, metadataStoreUrl });
  return [
    zooKeeper,
    ...bookies,
    java('Pulsar', 'org.apache.pulsar.PulsarBrokerStarter', `--broker-conf=${file}`),
  ];
}
