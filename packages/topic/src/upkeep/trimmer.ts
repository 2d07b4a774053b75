import type { MetadataChange } from '@geminga/ledger';
import type { TopicContext } from '../context.ts';
import type { CursorStore } from '../cursor/cursor-store.ts';
import { endOffsetOf } from '../log/chain.ts';
import type { TopicScope } from '../scope.ts';
import type { TableTier } from '../tiering/table-tier.ts';
import type { Link } from '../topic-record.ts';
import type { Retention } from './retention.ts';

/** Each takes three of a transaction's 128 operations. */
export const LEDGERS_PER_TRANSACTION = 40;

interface TrimmedParts {
  readonly cursors: CursorStore;
  readonly tier: TableTier;
}

/** Deletes every closed ledger that is no longer needed, or that the table can stand in for. */
export async function trim(scope: TopicScope, parts: TrimmedParts, retention: Retention): Promise<void> {
  await removeFinished(scope, parts, retention);
  await leaveToTable(scope, parts);
}

/** Of those ledgers that are still on the bookies. */
export function deletionsOf(links: readonly Link[], { ledgers }: TopicContext): MetadataChange[] {
  return links.filter(({ offloaded }) => !offloaded).map(({ ledgerId }) => ledgers.deletion(ledgerId));
}

async function removeFinished(
  { context, store, chain, reader, delays }: TopicScope,
  { cursors, tier }: TrimmedParts,
  retention: Retention,
): Promise<void> {
  while (store.closed.length > 0) {
    const candidates = retention.finished().slice(0, LEDGERS_PER_TRANSACTION);
    if (candidates.length === 0) return;
    // Only durable acknowledgements count, and the saved digest must not need these ledgers for its replay.
    await cursors.flush();

    // A subscription made or moved meanwhile may want them. After this step, it no longer sees them.
    const ledgerIds = new Set(candidates.map((link) => link.ledgerId));
    if (retention.finished().filter(({ ledgerId }) => ledgerIds.has(ledgerId)).length < ledgerIds.size)
      continue;
    chain.remove(ledgerIds);
    for (const link of candidates) delays.forget(link.firstOffset, endOffsetOf(link));
    const floor = candidates.some((link) => tier.holds(link)) && { tableFloor: chain.nextHeld(0) };
    const upserted = tier.upserted > 0 && { upserted: tier.upserted };
    await store.update(
      { trimmedLedgerIds: ledgerIds, ...floor, ...upserted },
      deletionsOf(candidates, context),
    );
    for (const ledgerId of ledgerIds) reader.forget(ledgerId);
    tier.announce();
  }
}

async function leaveToTable(
  { context, store, chain, reader }: TopicScope,
  { cursors, tier }: TrimmedParts,
): Promise<void> {
  while (tier.spareCopies().length > 0) {
    const savedBelow = chain.end;
    // Loading the topic must not need the table, or nobody could publish while its store is down.
    await cursors.flush();
    const spare = tier.spareCopies().filter((link) => endOffsetOf(link) <= savedBelow);
    const leaving = spare.slice(0, LEDGERS_PER_TRANSACTION);
    if (leaving.length === 0) continue;
    const relinked = leaving.map((link): Link => ({ ...link, offloaded: true }));
    chain.replace(relinked);
    await store.update({ relinked }, deletionsOf(leaving, context));
    for (const { ledgerId } of leaving) reader.forget(ledgerId);
  }
}
