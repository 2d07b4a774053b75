import { build } from './build.js';
import { bundle } from './bundle.js';
import { handOver, whenMain } from './run.js';
import { howToGet, obtainTool, pathWith } from './tools.js';

whenMain(import.meta.url, async (args) => {
  await build();
  const main = await bundle('packages/bench/src/main.ts', 'bench');
  const nats = obtain('nats-server', 'to compare with');
  const etcd = obtain('etcd', 'for the cluster scenarios');
  const python = obtain('python', "with Pulsar's client");
  const kubernetes = args.some((arg) => /(^|=)(kubernetes|helm-install)$/.test(arg))
    ? ['kubectl', 'helm'].map((name) => obtain(name, 'to install the chart with'))
    : [];
  // The benchmark looks for these programs on PATH.
  const PATH = pathWith([nats, etcd, ...kubernetes]);
  handOver([main, ...(python ? [`--python=${python}`] : []), ...args], { PATH });
});

function obtain(name, purpose) {
  const path = obtainTool(name);
  if (!path) console.error(`There is no ${name} ${purpose}: ${howToGet(name)}`);
  return path;
}
