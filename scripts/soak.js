// Runs the soak, which docs/soak.md describes.
import { bundle } from './bundle.js';
import { handOver, whenMain } from './run.js';
import { requireTool } from './tools.js';

whenMain(import.meta.url, async (args) => {
  const [, python] = ['etcd', 'python'].map((name) => requireTool(name, 'the soak'));
  handOver([await bundle('e2e/soak/main.ts', 'soak'), python, ...args]);
});
