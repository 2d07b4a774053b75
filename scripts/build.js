import { bundleCli } from './bundle.js';
import { install } from './install.js';
import { run, whenMain } from './run.js';

/** What is used outside the bundle, and so needs a dist/ of its own. */
const COMPILED = ['packages/protocol', 'packages/client', 'examples/typescript'];

export async function build({ forPacking = false } = {}) {
  install();
  const projects = COMPILED.map((directory) => `${directory}/tsconfig.build.json`);
  run(process.execPath, ['node_modules/typescript/bin/tsc', '--build', ...projects]);
  await bundleCli(forPacking ? { keepOldMs: 0 } : {});
}

whenMain(import.meta.url, (args) => build({ forPacking: args.includes('--for-packing') }));
