// Runs the soak, which docs/soak.md describes.
import { bundle } from './bundle.js';
import { handOver, whenMain } from './run.js';
import { howToGet, obtainTool } from './tools.js';

function needed(tool) {
  const path = obtainTool(tool);
  if (!path) throw new Error(`the soak needs ${tool}: ${howToGet(tool)}`);
  return path;
}

whenMain(import.meta.url, async (args) => {
  needed('etcd');
  handOver([await bundle('e2e/soak/main.ts', 'soak'), needed('python'), ...args]);
});
