import type { TopicScope } from '../scope.ts';
import type { LogPage } from './api.ts';

const PAGE_BYTES = 1024 * 1024;
const NOTHING = { ledgerId: 0, firstEntryId: 0, count: 0, bytes: Buffer.alloc(0) };

/** It goes past the caches, which are for consumers. */
export async function readPage({ chain, reader, store }: TopicScope, from: number): Promise<LogPage> {
  for (;;) {
    const firstOffset = chain.nextHeld(from);
    const place = { firstOffset, end: chain.end, tableId: store.record.tableId ?? '' };
    const link = chain.linkHolding(firstOffset);
    if (!link) return { ...NOTHING, ...place };
    try {
      const { run } = await reader.read(firstOffset, PAGE_BYTES);
      return { ...run, ...place, ledgerId: link.ledgerId, end: chain.end };
    } catch (error) {
      if (chain.linkHolding(firstOffset)) throw error;
    }
  }
}
