import { closedAt, stripeOf } from '../layout.ts';
import { type LedgerRecord, VACANCY } from '../records.ts';
import { type Copies, rangeHolding } from './holders.ts';

/**
 * The closed record that leads to what the bookies have of a ledger. The one in a backup may not: since then, its
 * writer can have changed its ensemble, and repair can have moved it. A recovery by that record would cut it short.
 */
export function relocated(ledger: LedgerRecord, copies: Copies): LedgerRecord {
  const highest = Math.max(-1, ...[...copies.values()].map((ranges) => ranges.at(-1)?.[1] ?? -1));
  // Behind a gap, nothing of an open ledger was confirmed. In a closed one a gap is damage, which spares the rest.
  const lastEntryId = ledger.state === 'closed' ? Math.min(ledger.lastEntryId, highest) : reachOf(copies);
  const closed = closedAt(ledger, lastEntryId);
  const reach = Math.min(lastEntryId, reachOf(copies));
  return leadsTo(closed, copies, reach) ? closed : onto(closed, copies, reach);
}

/** The last entry before the first that none of them has. */
export function reachOf(copies: Copies, bookieIds: readonly string[] = [...copies.keys()], from = 0): number {
  for (let next = from; ;) {
    const last = Math.max(-1, ...bookieIds.map((id) => rangeHolding(copies.get(id) ?? [], next)?.[1] ?? -1));
    if (last < next) return next - 1;
    next = last + 1;
  }
}

/** One fragment, in which each bookie is to have every entry. Repair makes that so. */
export function onto(ledger: LedgerRecord, copies: Copies, lastEntryId: number): LedgerRecord {
  const { quorums } = ledger;
  const sizeOf = (id: string): number =>
    (copies.get(id) ?? []).reduce((count, [first, last]) => count + last - first + 1, 0);
  const spares = [...copies.keys()].sort((a, b) => sizeOf(b) - sizeOf(a));
  const bookies: string[] = [];
  while (bookies.length < quorums.write || (spares.length > 0 && reachOf(copies, bookies) < lastEntryId))
    bookies.push(spares.shift() ?? VACANCY);
  return {
    ...ledger,
    quorums: { ...quorums, ensemble: Math.max(quorums.ensemble, bookies.length), write: bookies.length },
    fragments: [{ firstEntryId: 0, bookies }],
  };
}

function leadsTo(ledger: LedgerRecord, copies: Copies, lastEntryId: number): boolean {
  for (let entryId = 0; entryId <= lastEntryId;) {
    const stripe = stripeOf(ledger, entryId);
    if (reachOf(copies, stripe.writeSet, entryId) < Math.min(stripe.lastEntryId, lastEntryId)) return false;
    entryId = stripe.lastEntryId + 1;
  }
  return true;
}
