import type { Random } from '@geminga/runtime';
import { bookiesOf, isSameLayout, isShutOut } from '../layout.ts';
import { type Fragment, type LedgerRecord, VACANCY } from '../records.ts';
import type { AuditContext } from './context.ts';

const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

export interface Plan {
  /** The ledger, without as many as possible of the bookies that are leaving. */
  readonly target: LedgerRecord;
  readonly movesReplicas: boolean;
  /** Why the target still names such a bookie, if it does. */
  readonly obstacle: string | undefined;
}

/** Decides where a ledger's replicas ought to be. `full` are bookies with no room for entries that they lack. */
export function planFor(
  context: AuditContext,
  ledgerId: number,
  ledger: LedgerRecord,
  full: readonly string[] = [],
): Plan {
  const { placement, roll } = context;
  const isLeaving = (id: string): boolean => roll.isLeaving(id) || full.includes(id);
  const isRunning = (id: string): boolean => context.bookies.all().get(id)?.live !== undefined;
  if (!canBeClosed(context, ledger)) {
    return {
      target: ledger,
      movesReplicas: false,
      obstacle: 'it is open, and too few of its bookies are running to close it',
    };
  }

  // The same choice at each attempt, so that one which was cut short is carried on and not begun elsewhere.
  const random: Random = { next: () => (ledgerId * GOLDEN_RATIO) % 1 };
  const reshuffle = { kind: 'data', isLeaving, random } as const;
  let obstacle = `no other bookie can take its replica: it needs ${ledger.quorums.write} that are running and have space`;
  const ensembleFor = ({ bookies }: Fragment): readonly string[] => {
    if (!bookies.some(isLeaving)) return bookies;
    if (isEmpty(ledger)) return bookies.map((id) => (isLeaving(id) ? VACANCY : id));
    if (!bookies.some(isRunning)) {
      obstacle = 'no bookie that has its entries is running';
      return bookies;
    }
    const next = placement.reshuffle(bookies, ledger.quorums, reshuffle);
    // Shrinking changes every bookie's share, so all of them must be there to take theirs.
    return next.length === bookies.length || placement.areInService(next)
      ? next
      : placement.replace(bookies, reshuffle);
  };

  const target = {
    ...ledger,
    fragments: ledger.fragments.map((fragment) => ({ ...fragment, bookies: ensembleFor(fragment) })),
  };
  return {
    target,
    movesReplicas: !isSameLayout(ledger, target),
    obstacle: bookiesOf(target).some(isLeaving) ? obstacle : undefined,
  };
}

/** Fencing a ledger that cannot then be recovered would only keep its own writer from closing it. */
export function canBeClosed(
  { bookies }: AuditContext,
  ledger: LedgerRecord,
  inLimbo: readonly string[] = [],
): boolean {
  const canDeny = (id: string): boolean => bookies.all().get(id)?.live !== undefined && !inLimbo.includes(id);
  return ledger.state === 'closed' || isShutOut(ledger, canDeny);
}

/** Whether its record alone shows that it lacks a replica, or is about to. */
export function namesMissingBookie({ placement }: AuditContext, ledger: LedgerRecord): boolean {
  const named = bookiesOf(ledger);
  return !placement.areInService(isEmpty(ledger) ? named.filter((id) => id !== VACANCY) : named);
}

function isEmpty(ledger: LedgerRecord): boolean {
  return ledger.state === 'closed' && ledger.lastEntryId < 0;
}
