// Runs the seeded simulation. It is bundled, which is several times faster than under jest, and which lets
// `--without GUARD` take one guard out of the code, to show that the simulation notices.
import { GUARDS } from '../packages/broker/test/simulation/guards.js';
import { bundle, removing } from './bundle.js';
import { handOver, whenMain } from './run.js';

whenMain(import.meta.url, async (args) => {
  const [flag, guard] = args.includes('--without') ? args.splice(args.indexOf('--without'), 2) : [];
  // Straight under dist/, where the .proto files are found.
  const main = await bundle('packages/broker/test/simulation/main.ts', `simulation-${guard ?? 'whole'}`, {
    plugins: flag ? [removing(GUARDS, guard)] : [],
  });
  handOver([main, ...args]);
});
