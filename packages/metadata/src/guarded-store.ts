import { GemingaError } from '@geminga/protocol';
import type { MetadataStore } from './store.ts';

/** A right that lasts as long as one key does: the ownership of a bundle, or an elected role. */
export interface Guard {
  readonly key: string;
  readonly createRevision: number;
}

/** A view of `store` whose every write also compares `guard`, and throws `Fenced` once its key has gone. */
export function guardedStore(store: MetadataStore, guard: Guard): MetadataStore {
  const transact: MetadataStore['transact'] = async (conditions, operations) => {
    const outcome = await store.transact([guard, ...conditions], operations);
    // Callers try again after a conflict, and without this they would do so for ever.
    if (!outcome.applied && (await store.get(guard.key))?.createRevision !== guard.createRevision) {
      throw new GemingaError('Fenced', `this process no longer holds ${guard.key}`);
    }
    return outcome;
  };
  return {
    transact,
    compareAndSwap: (key, revision, value) => transact([{ key, revision }], [{ kind: 'put', key, value }]),
    get: (key) => store.get(key),
    list: (prefix, page) => store.list(prefix, page),
    watch: (prefix, afterRevision, watcher) => store.watch(prefix, afterRevision, watcher),
    grantLease: (ttlSeconds) => store.grantLease(ttlSeconds),
    revokeLease: (id) => store.revokeLease(id),
    close: () => store.close(),
  };
}
