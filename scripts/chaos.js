// Runs e2e/chaos in namespaces of its own. `--without GUARD` builds the servers with one guard taken out.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { GUARDS } from '../e2e/chaos/guards.js';
import { bundle, removing } from './bundle.js';
import { handOver, root, whenMain } from './run.js';
import { pathWith, requireTool } from './tools.js';

/** Programs, and the Debian packages that have them. */
const SYSTEM_PROGRAMS = {
  unshare: 'util-linux',
  ip: 'iproute2',
  nft: 'nftables',
  'mkfs.ext4': 'e2fsprogs',
  xfs_io: 'xfsprogs',
  faketime: 'faketime',
};
const NAMESPACES = ['--net', '--mount', '--pid', '--mount-proc', '--fork', '--kill-child'];

function checkSystem() {
  if (process.getuid?.() !== 0) throw new Error('a chaos run needs root on Linux, for namespaces and mounts');
  const missing = Object.entries(SYSTEM_PROGRAMS).filter(([name]) => spawnSync(name, ['-V']).error);
  if (missing.length === 0) return;
  throw new Error(
    `a chaos run needs more programs: apt-get install ${missing.map(([, from]) => from).join(' ')}`,
  );
}

whenMain(import.meta.url, async (args) => {
  checkSystem();
  const [flag, guard] = args.includes('--without') ? args.splice(args.indexOf('--without'), 2) : [];
  const script = flag
    ? await bundle('packages/cli/src/main.ts', `without-${guard}`, { plugins: [removing(GUARDS, guard)] })
    : join(root, 'dist/lib/main.js');
  const main = await bundle('e2e/chaos/main.ts', 'chaos');
  const PATH = pathWith(['etcd', 'pulsar-remote'].map((name) => requireTool(name, 'a chaos run')));
  handOver([...NAMESPACES, process.execPath, main, `--script=${script}`, ...args], { PATH }, 'unshare');
});
