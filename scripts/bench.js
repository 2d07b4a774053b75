import { delimiter, dirname } from 'node:path';
import { build } from './build.js';
import { bundle } from './bundle.js';
import { handOver, whenMain } from './run.js';
import { howToGet, obtainTool } from './tools.js';

whenMain(import.meta.url, async (args) => {
  await build();
  const main = await bundle('packages/bench/src/main.ts', 'bench');
  const nats = obtain('nats-server', 'to compare with');
  const etcd = obtain('etcd', 'for the cluster scenarios');
  const python = obtain('python', "with Pulsar's client");
  // The benchmark looks for servers on PATH.
  const PATH = [process.env.PATH, ...[nats, etcd].filter(Boolean).map(dirname)].join(delimiter);
  handOver([main, ...(python ? [`--python=${python}`] : []), ...args], { PATH });
});

function obtain(name, purpose) {
  const path = obtainTool(name);
  if (!path) console.error(`There is no ${name} ${purpose}: ${howToGet(name)}`);
  return path;
}
