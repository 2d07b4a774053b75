import { type Item, type MetadataStore, type Operation, TRANSACTION_OPERATIONS_MAX } from '@geminga/metadata';

/** The keys with a prefix, a page at a time. Each page is read when it is asked for, so this is no snapshot. */
export async function* pagesOf(
  metadata: MetadataStore,
  prefix: string,
  limit: number,
  afterKey?: string,
): AsyncGenerator<readonly Item[], void> {
  for (let page = afterKey === undefined ? {} : { afterKey }; ;) {
    const { items } = await metadata.list(prefix, { ...page, limit });
    const last = items.at(-1);
    if (last) yield items;
    if (!last || items.length < limit) return;
    page = { afterKey: last.key };
  }
}

/** In order, and in as many transactions as it takes. */
export async function applyAll(metadata: MetadataStore, operations: readonly Operation[]): Promise<void> {
  for (let at = 0; at < operations.length; at += TRANSACTION_OPERATIONS_MAX) {
    await metadata.transact([], operations.slice(at, at + TRANSACTION_OPERATIONS_MAX));
  }
}
