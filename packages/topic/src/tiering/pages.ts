import { GemingaError } from '@geminga/protocol';
import { endOffsetOf } from '../log/chain.ts';
import type { TopicScope } from '../scope.ts';
import type { Link } from '../topic-record.ts';
import type { LogPage } from './api.ts';

const PAGE_BYTES = 1024 * 1024;
const NOTHING = { ledgerId: 0, firstEntryId: 0, count: 0, bytes: Buffer.alloc(0) };

/** It goes past the caches, which are for consumers. */
export async function readPage({ chain, reader, store }: TopicScope, from: number): Promise<LogPage> {
  for (;;) {
    const firstOffset = chain.nextHeld(from);
    // A ledger leaves the chain before the record. If that write fails it comes back, and must not have been skipped.
    const isSkipped = (link: Link): boolean =>
      link.entryCount > 0 && link.firstOffset < firstOffset && endOffsetOf(link) > from;
    if (firstOffset > from && store.closed.some(isSkipped))
      throw new GemingaError('Unavailable', `${store.name.full} is deleting the ledger of entry ${from}`);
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
