import { delimiter, dirname } from 'node:path';
import { build } from './build.js';
import { bundle } from './bundle.js';
import { handOver, whenMain } from './run.js';
import { howToGet, obtainTool } from './tools.js';

whenMain(import.meta.url, async (args) => {
  await build();
  const main = await bundle('packages/bench/src/main.ts', 'bench');
  const nats = obtainTool('nats-server');
  if (!nats) console.error(`There is no nats-server to compare with: ${howToGet('nats-server')}`);
  // The benchmark looks for its peers on PATH.
  handOver([main, ...args], nats ? { PATH: `${process.env.PATH}${delimiter}${dirname(nats)}` } : {});
});
