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

/** Returns a function that has something closed or stopped after the test, last first. */
export function cleanUpAfterEach() {
  const ends: (() => unknown)[] = [];
  afterEach(async () => {
    for (const end of ends.splice(0).reverse()) await end();
  });
  return <T extends { close(): unknown } | { stop(): unknown }>(part: T) => {
    ends.push(() => ('close' in part ? part.close() : part.stop()));
    return part;
  };
}

/** Repeats what fails in a way that is worth repeating, as the store's users do. */
export async function persistently<T>(attempt: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error as { retryable?: boolean }).retryable) throw error;
    }
  }
}

export const isPending = async (promise: Promise<unknown>) =>
  (await Promise.race([promise, new Promise((resolve) => setImmediate(resolve, 'pending'))])) === 'pending';
