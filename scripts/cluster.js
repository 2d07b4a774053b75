// Prepares `npm run cluster`, which then takes the terminal itself, so that it alone answers Ctrl-C.
import { build } from './build.js';
import { bundle } from './bundle.js';
import { whenMain } from './run.js';
import { requireTool } from './tools.js';

whenMain(import.meta.url, async (args) => {
  if (!args.includes('--only-bundle')) await build();
  await bundle('packages/bench/src/cluster-main.ts', 'cluster');
  requireTool('etcd', 'a cluster');
});
