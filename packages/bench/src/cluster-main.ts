import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { listen, nodeDisk, openPort } from '@geminga/runtime';
import { BOOKIES_MIN, parseClusterOptions } from './cluster-options.ts';
import { type ClusterNode, LocalCluster } from './servers/local-cluster.ts';

/** This file runs as dist/cluster/main.js. */
const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const SCRIPT = join(ROOT, 'dist/lib/main.js');

async function main(): Promise<void> {
  const options = parseClusterOptions(join(ROOT, 'cluster-data'));
  const { bind: host, dataDir: directory } = options;
  const ports = Object.entries({
    '--pulsar-port': options.pulsarPort,
    '--grpc-port': options.grpcPort,
    '--http-port': options.httpPort,
  });
  for (const [flag, port] of ports) await checkFree(host, port, flag);
  await nodeDisk.makeDirectory(directory);
  // A second etcd on the same data would wait for the first without a word.
  const lock = await nodeDisk.lock(directory);

  // Until here and during the start, a signal simply ends this process, and with it all the others.
  const cluster = await LocalCluster.start({
    script: SCRIPT,
    host,
    directory,
    brokers: options.brokers,
    bookies: options.bookies ?? Math.max(BOOKIES_MIN, bookiesWithDataIn(directory)),
    brokerArgs: (index) => (index === 0 ? ports.map(([flag, port]) => `${flag}=${port}`) : []),
  });
  let isStopping = false;
  const signalled = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  // After a hang-up there is no terminal to write to.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  console.log(describe(cluster));
  for (const node of [...cluster.brokers, ...cluster.bookies]) {
    void node.ended.then(() => {
      if (!isStopping)
        console.error(`${node.name} has ended, and the rest go on. Its log is ${node.logFile}`);
    });
  }

  await signalled;
  isStopping = true;
  console.log('Stopping the brokers, then the bookies, then etcd');
  await cluster.stop();
  await lock.release();
}

async function checkFree(host: string, port: number, flag: string): Promise<void> {
  const server = createServer();
  await openPort(flag, { host, port }, (address) => listen(server, address));
  await once(server.close(), 'close');
}

function bookiesWithDataIn(directory: string): number {
  return Math.max(0, ...readdirSync(directory).map((name) => Number(/^bookie-(\d+)$/.exec(name)?.[1] ?? 0)));
}

function describe({ etcd, brokers, bookies, directory }: LocalCluster): string {
  const row = ({ name, pid }: Pick<ClusterNode, 'name' | 'pid'>, ...addresses: string[]): string =>
    `  ${name.padEnd(9)} pid ${String(pid).padEnd(7)} ${addresses.join('  ')}`;
  const client = (verb: string): string =>
    `node ${relative('.', SCRIPT)} ${verb} --url ${brokers[0]?.grpcAddress ?? ''}`;
  return [
    'The cluster is ready',
    ...brokers.map((node) => row(node, node.pulsarUrl, `gRPC ${node.grpcAddress}`, node.httpUrl)),
    ...bookies.map((node) => row(node, node.address, node.httpUrl)),
    ...etcd.members.map(({ pid }) => row({ name: 'etcd', pid }, etcd.url)),
    `  Console   ${brokers[0]?.httpUrl ?? ''}/`,
    `Data and logs are in ${directory}`,
    'Try this in another terminal:',
    `  echo hello | ${client('produce greetings')}`,
    `  ${client('consume greetings -s me -p earliest -n 1')}`,
    `  node ${relative('.', SCRIPT)} format-logs ${relative('.', brokers[0]?.logFile ?? '')}`,
    'Ctrl-C stops everything.',
  ].join('\n');
}

await main().catch((error: unknown) => {
  console.error(`cluster: ${(error as Error).message}`);
  process.exit(1);
});
