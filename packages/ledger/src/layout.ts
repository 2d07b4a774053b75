import type { EntryRange } from '@geminga/bookie';
import { GemingaError } from '@geminga/protocol';
import { invariant } from '@geminga/runtime';
import { type Fragment, type LedgerRecord, type Quorums, VACANCY } from './records.ts';

/** Consecutive entries that go to the same bookies. */
export interface Stripe {
  readonly writeSet: readonly string[];
  readonly lastEntryId: number;
}

export function checkQuorums({ ensemble, write, ack }: Quorums): void {
  if (![ensemble, write, ack].every(Number.isInteger) || ack < 1 || write < ack || ensemble < write) {
    throw new GemingaError(
      'InvalidArgument',
      `quorums ${ensemble}/${write}/${ack} break the rule ensemble >= write quorum >= ack quorum >= 1`,
    );
  }
}

/**
 * Stripes take turns around the ensemble. BookKeeper turns with every entry; turning less often keeps runs
 * whole, so that a range is written to, and read from, one place.
 */
export function stripeOf(ledger: LedgerRecord, entryId: number): Stripe {
  const { fragments, quorums, stripeEntries } = ledger;
  let index = fragments.length - 1;
  while (index >= 0 && (fragments[index] as Fragment).firstEntryId > entryId) index--;
  const fragment = fragments[index];
  invariant(fragment, 'the first fragment starts at entry 0');
  const { bookies } = fragment;
  const fragmentLast = (fragments[index + 1]?.firstEntryId ?? Number.MAX_SAFE_INTEGER) - 1;
  if (bookies.length === quorums.write) return { writeSet: bookies, lastEntryId: fragmentLast };

  const stripe = Math.floor(entryId / stripeEntries);
  return {
    writeSet: writeSetFrom(fragment, stripe % bookies.length, quorums),
    lastEntryId: Math.min(fragmentLast, (stripe + 1) * stripeEntries - 1),
  };
}

export function lastFragmentOf(ledger: LedgerRecord): Fragment {
  const fragment = ledger.fragments.at(-1);
  invariant(fragment, 'a ledger has a fragment');
  return fragment;
}

/** Every bookie that the ledger names, and `VACANCY` if it has one. */
export function bookiesOf(ledger: LedgerRecord): string[] {
  const named: string[] = [];
  for (const { bookies } of ledger.fragments)
    for (const id of bookies) if (!named.includes(id)) named.push(id);
  return named;
}

/** Gives the entries from `firstEntryId` on to other bookies. */
export function withFragment(
  ledger: LedgerRecord,
  firstEntryId: number,
  bookies: readonly string[],
): LedgerRecord {
  invariant(firstEntryId >= lastFragmentOf(ledger).firstEntryId, 'fragments are added in order');
  const earlier = ledger.fragments.filter((fragment) => fragment.firstEntryId < firstEntryId);
  return { ...ledger, fragments: [...earlier, { firstEntryId, bookies }] };
}

/** A fragment that got no entry is dropped, unless it is the only one. */
export function closedAt(ledger: LedgerRecord, lastEntryId: number): LedgerRecord {
  const fragments = ledger.fragments.filter(({ firstEntryId }) => firstEntryId <= Math.max(0, lastEntryId));
  return { ...ledger, fragments, state: 'closed', lastEntryId };
}

export function isSameQuorums(a: Quorums, b: Quorums): boolean {
  return a.ensemble === b.ensemble && a.write === b.write && a.ack === b.ack;
}

export function isSameEnsemble(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && a.every((id, slot) => id === b[slot]);
}

export function isSameLayout(a: LedgerRecord, b: LedgerRecord): boolean {
  return JSON.stringify(a.fragments) === JSON.stringify(b.fragments);
}

/** So many bookies of a write set leave too few others to form an ack quorum. */
export function blockingCount(quorums: Quorums): number {
  return quorums.write - quorums.ack + 1;
}

/** Whether no write set of the last fragment has an ack quorum left. A vacancy confirms nothing. */
export function isShutOut(ledger: LedgerRecord, isFenced: (bookieId: string) => boolean): boolean {
  const fragment = lastFragmentOf(ledger);
  return fragment.bookies.every((_, start) => {
    const open = writeSetFrom(fragment, start, ledger.quorums).filter(
      (id) => id !== VACANCY && !isFenced(id),
    );
    return open.length < ledger.quorums.ack;
  });
}

/** The entries up to `lastEntryId` that a bookie ought to have, and that are not among those it holds. */
export function gapsOf(
  ledger: LedgerRecord,
  lastEntryId: number,
  bookieId: string,
  held: readonly EntryRange[],
): EntryRange[] {
  const gaps: EntryRange[] = [];
  let index = 0;
  for (let entryId = 0; entryId <= lastEntryId;) {
    while ((held[index]?.[1] ?? Infinity) < entryId) index++;
    const [heldFirst, heldLast] = held[index] ?? [Infinity, Infinity];
    if (heldFirst <= entryId) {
      entryId = heldLast + 1;
      continue;
    }
    const stripe = stripeOf(ledger, entryId);
    const last = Math.min(stripe.lastEntryId, heldFirst - 1, lastEntryId);
    if (stripe.writeSet.includes(bookieId)) gaps.push([entryId, last]);
    entryId = last + 1;
  }
  return gaps;
}

function writeSetFrom({ bookies }: Fragment, start: number, quorums: Quorums): string[] {
  return [...bookies, ...bookies].slice(start, start + quorums.write);
}
