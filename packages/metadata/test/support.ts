import { silentLogger, type Disk } from '@geminga/runtime';
import { ManualClock } from '@geminga/runtime/testing';
import {
  EmbeddedStore,
  type EmbeddedStoreOptions,
  type MetadataStore,
  type Operation,
} from '../src/index.ts';

export const LOG = '/meta/metadata.log';

export function openStore(disk: Disk, options: Partial<EmbeddedStoreOptions> = {}) {
  const defaults = { clock: new ManualClock(), logger: silentLogger, directory: '/meta' };
  return EmbeddedStore.open({ disk, ...defaults, onFatal: () => undefined, ...options });
}

export const put = (key: string, value = '', leaseId?: string): Operation => ({
  kind: 'put',
  key,
  value: Buffer.from(value),
  leaseId,
});

export const remove = (key: string): Operation => ({ kind: 'delete', key });

export const write = (store: MetadataStore, ...operations: Operation[]) => store.transact([], operations);

export const text = (bytes: Uint8Array) => Buffer.from(bytes).toString();

export async function contents(store: MetadataStore, prefix = '/') {
  const { items } = await store.list(prefix);
  return Object.fromEntries(items.map((item) => [item.key, text(item.value)]));
}

/** Watches, and notes each change as `+key=value@revision` or `-key@revision`. */
export function record(store: MetadataStore, prefix: string, afterRevision: number) {
  const seen: string[] = [];
  let wake: () => void = () => undefined;
  const note = (event: string) => {
    seen.push(event);
    wake();
  };
  const watch = store.watch(prefix, afterRevision, {
    changed(changes) {
      for (const change of changes) {
        if (change.kind === 'delete') note(`-${change.key}@${change.revision}`);
        else note(`+${change.item.key}=${text(change.item.value)}@${change.item.revision}`);
      }
    },
    compacted: () => note('compacted'),
  });
  const atLeast = async (count: number) => {
    while (seen.length < count) await new Promise<void>((resolve) => (wake = resolve));
    return seen;
  };
  return { seen, atLeast, cancel: () => watch.cancel() };
}
