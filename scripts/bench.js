import { build } from './build.js';
import { bundle } from './bundle.js';
import { handOver, whenMain } from './run.js';
import { howToGet, obtainTool, pathWith } from './tools.js';

const PEER_TOOLS = ['kafka-java', 'pulsar-java', 'driver-java', 'driver-go'];

whenMain(import.meta.url, async (args) => {
  await build();
  const main = await bundle('packages/bench/src/main.ts', 'bench');
  await bundle('packages/bench/src/comparison/node-driver/main.ts', 'bench-driver');
  const compares =
    !args.some((arg) => arg.startsWith('--only')) ||
    args.some((arg) => /(^|=)(comparison|(cold-)?(one-node|three-replicas))$/.test(arg));
  const peers = compares ? PEER_TOOLS.map((name) => obtain(name, 'for the comparison')) : [];
  const nats = obtain('nats-server', 'to compare with');
  const etcd = obtain('etcd', 'for the cluster scenarios');
  const python = obtain('python', "with Pulsar's client");
  const kubernetes = args.some((arg) => /(^|=)(kubernetes|helm-install)$/.test(arg))
    ? ['kubectl', 'helm'].map((name) => obtain(name, 'to install the chart with'))
    : [];
  // The benchmark looks for these programs on PATH.
  const PATH = pathWith([nats, etcd, ...peers, ...kubernetes]);
  handOver([main, ...(python ? [`--python=${python}`] : []), ...args], { PATH });
});

function obtain(name, purpose) {
  const path = obtainTool(name);
  if (!path) console.error(`There is no ${name} ${purpose}: ${howToGet(name)}`);
  return path;
}
