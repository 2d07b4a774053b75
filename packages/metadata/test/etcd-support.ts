import { silentLogger, systemClock } from '@geminga/runtime';
import { EtcdStore, type EtcdStoreOptions } from '../src/etcd/index.ts';
import { findEtcd } from '../src/testing/index.ts';

/** Without etcd the suite is skipped, or fails if CI=true. */
export function describeWithEtcd(name: string, suite: () => void) {
  const canRun = findEtcd() !== undefined || process.env.CI === 'true';
  if (!canRun) process.stderr.write(`SKIPPED "${name}" needs etcd: run \`node scripts/tools.js etcd\`\n`);
  (canRun ? describe : describe.skip)(name, suite);
}

export function connect(url: string, options: Partial<EtcdStoreOptions> = {}) {
  return EtcdStore.open({ url, clock: systemClock, logger: silentLogger, ...options });
}
