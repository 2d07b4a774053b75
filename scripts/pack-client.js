// Packs the client and the one package of ours that it needs. npm would leave `workspace:*` in them.
import { resolve } from 'node:path';
import { build } from './build.js';
import { pnpm } from './install.js';
import { whenMain } from './run.js';

whenMain(import.meta.url, async ([destination = '.']) => {
  await build();
  for (const name of ['protocol', 'client']) {
    pnpm(['--dir', `packages/${name}`, 'pack', '--pack-destination', resolve(destination)]);
  }
});
