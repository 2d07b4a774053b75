import { GemingaError } from '@geminga/protocol';
import { invariant } from '@geminga/runtime';
import type { Fragment, LedgerRecord, Quorums } from './records.ts';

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
  const index = fragments.findLastIndex((fragment) => fragment.firstEntryId <= entryId);
  const fragment = fragments[index];
  invariant(fragment, 'the first fragment starts at entry 0');
  const fragmentLast = (fragments[index + 1]?.firstEntryId ?? Number.MAX_SAFE_INTEGER) - 1;
  if (quorums.write === quorums.ensemble) return { writeSet: fragment.bookies, lastEntryId: fragmentLast };

  const stripe = Math.floor(entryId / stripeEntries);
  return {
    writeSet: writeSetFrom(fragment, stripe % quorums.ensemble, quorums),
    lastEntryId: Math.min(fragmentLast, (stripe + 1) * stripeEntries - 1),
  };
}

export function writeSetsOf(fragment: Fragment, quorums: Quorums): string[][] {
  return fragment.bookies.map((_, start) => writeSetFrom(fragment, start, quorums));
}

/** So many bookies of a write set leave too few others to form an ack quorum. */
export function blockingCount(quorums: Quorums): number {
  return quorums.write - quorums.ack + 1;
}

function writeSetFrom({ bookies }: Fragment, start: number, quorums: Quorums): string[] {
  return [...bookies, ...bookies].slice(start, start + quorums.write);
}
