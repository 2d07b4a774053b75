// Keeps what this version stores, and its interfaces, in e2e/releases/. See docs/upgrades.md.
import { build } from './build.js';
import { bundle } from './bundle.js';
import { handOver, whenMain } from './run.js';
import { requireTool } from './tools.js';

whenMain(import.meta.url, async (args) => {
  await build();
  const [, python] = ['etcd', 'python'].map((name) => requireTool(name, 'freezing'));
  // Straight under dist/, where the .proto files are found.
  const main = await bundle('e2e/releases/freeze.ts', 'freeze');
  handOver([main, `--python=${python}`, ...args]);
});
