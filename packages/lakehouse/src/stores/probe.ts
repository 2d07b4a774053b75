import { randomUUID } from 'node:crypto';
import type { Bucket } from './bucket.ts';

/** Someone who empties the directory meanwhile makes a good server look bad, but not every time. */
const ROUNDS = 3;

const verdicts = new WeakMap<Bucket, Promise<boolean>>();

/** Finds out once for each bucket, with an object under `prefix`, where the caller may write. */
export async function hasAtomicCreate(bucket: Bucket, prefix: string): Promise<boolean> {
  // Another's probe may fail for reasons of its own, such as a prefix that is denied.
  const known = verdicts.has(bucket) ? await knownVerdict(bucket) : undefined;
  if (known !== undefined) return known;
  const verdict = probe(bucket, `${prefix}.geminga-probe-${randomUUID()}`);
  verdicts.set(bucket, verdict);
  return verdict;
}

export async function knownVerdict(bucket: Bucket): Promise<boolean | undefined> {
  return verdicts.get(bucket)?.catch(() => undefined);
}

async function probe(bucket: Bucket, key: string): Promise<boolean> {
  let outcome = 'created';
  for (let round = 0; round < ROUNDS && outcome === 'created'; round++) {
    await bucket.put(key, Buffer.from('first'));
    try {
      outcome = await bucket.putIfAbsent(key, Buffer.from('second'));
    } finally {
      await bucket.delete([key]);
    }
  }
  return outcome === 'exists';
}
