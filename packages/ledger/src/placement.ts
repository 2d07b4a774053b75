import type { KnownBookie } from './bookies.ts';
import { GemingaError } from '@geminga/protocol';
import type { LedgerKind } from './records.ts';

/** The bookies that could take a new ledger. Throws, saying why, if they are fewer than `needed`. */
export function eligibleBookies(
  statuses: ReadonlyMap<string, KnownBookie>,
  needed: number,
  kind: LedgerKind,
): string[] {
  const eligible = [...statuses]
    .filter(([, { live }]) => live?.writable === true || kind === 'state')
    .map(([id]) => id);
  if (eligible.length >= needed) return eligible;
  if (statuses.size < needed) {
    throw new GemingaError('Unavailable', `${needed} bookies are needed, and ${statuses.size} are running`);
  }
  throw new GemingaError(
    'StorageFull',
    `the disk is full on ${statuses.size - eligible.length} of ${statuses.size} bookies; ` +
      'publishing resumes once messages are acknowledged or space is freed',
  );
}

/** Ledger ids count up, so starting from the id spreads ledgers evenly. */
export function chooseEnsemble(eligible: readonly string[], size: number, ledgerId: number): string[] {
  const start = ledgerId % eligible.length;
  return [...eligible, ...eligible].slice(start, start + size);
}
