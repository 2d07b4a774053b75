import type { Ledgers } from '@geminga/ledger';
import type { CursorStore } from './cursor/cursor-store.ts';
import { type Chain, endOffsetOf } from './log/chain.ts';
import type { LogReader } from './log/log-reader.ts';
import type { Subscriptions } from './subscriptions.ts';
import type { Link, TopicRecordStore } from './topic-record.ts';

/** Each takes three of a transaction's 128 operations. */
export const LEDGERS_PER_TRANSACTION = 40;

export interface TrimScope {
  readonly ledgers: Ledgers;
  readonly store: TopicRecordStore;
  readonly chain: Chain;
  readonly reader: LogReader;
  readonly cursors: CursorStore;
  readonly subscriptions: Subscriptions;
}

/** Deletes every closed ledger that all subscriptions have acknowledged, wherever in the chain it lies. */
export async function trim({
  ledgers,
  store,
  chain,
  reader,
  cursors,
  subscriptions,
}: TrimScope): Promise<void> {
  for (;;) {
    const candidates = finished(store.closed, subscriptions).slice(0, LEDGERS_PER_TRANSACTION);
    if (candidates.length === 0) return;
    // Only durable acknowledgements count: after a crash, the others would point at entries that are gone.
    await cursors.flush();
    const deletions = candidates.map((link) => ledgers.deletion(link.ledgerId));

    // A subscription made meanwhile may want them. From the next line on, a new one no longer sees them.
    if (finished(candidates, subscriptions).length < candidates.length) continue;
    const ledgerIds = new Set(candidates.map((link) => link.ledgerId));
    chain.remove(ledgerIds);
    await store.update({ trimmedLedgerIds: ledgerIds }, deletions);
    for (const ledgerId of ledgerIds) reader.forget(ledgerId);
  }
}

/** Until a topic has a durable subscription nothing counts as acknowledged, so it keeps every message. */
function finished(links: readonly Link[], subscriptions: Subscriptions): Link[] {
  const all = [...subscriptions.all()];
  const hasDurable = all.some((subscription) => subscription.durable);
  return links.filter(
    (link) =>
      link.entryCount === 0 ||
      (hasDurable && all.every(({ cursor }) => cursor.covers(link.firstOffset, endOffsetOf(link)))),
  );
}
