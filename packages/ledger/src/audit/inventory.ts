import type { EntryRange } from '@geminga/bookie';
import { GemingaError } from '@geminga/protocol';
import { type BookieDirectory, damageCountsOf, isInService } from '../bookies.ts';
import { bookiesOf, gapsOf, lastFragmentOf } from '../layout.ts';
import type { LedgerRecord } from '../records.ts';

/** By bookie, what it holds of one ledger. Only bookies that are in service and answered are in it. */
export type Holdings = ReadonlyMap<string, readonly EntryRange[]>;

/** Asks bookies what they hold, with one call each for many ledgers. It lasts for one pass. */
export class Inventory {
  /** These are not asked again, so that a frozen bookie costs one timeout and not one a page. */
  readonly failures = new Map<string, GemingaError>();

  constructor(private readonly bookies: BookieDirectory) {}

  async take(ledgers: ReadonlyMap<number, LedgerRecord>): Promise<Map<number, Holdings>> {
    const all = this.bookies.all();
    const found = new Map<number, Map<string, readonly EntryRange[]>>();
    const questions = new Map<string, number[]>();
    for (const [ledgerId, ledger] of ledgers) {
      found.set(ledgerId, new Map());
      for (const id of bookiesOf(ledger)) {
        if (!isInService(all.get(id)) || this.failures.has(id)) continue;
        if (!questions.get(id)?.push(ledgerId)) questions.set(id, [ledgerId]);
      }
    }
    await Promise.all(
      [...questions].map(async ([id, ledgerIds]) => {
        try {
          const answers = await this.bookies.connect(id).holdings(ledgerIds);
          for (const [index, ledgerId] of ledgerIds.entries())
            found.get(ledgerId)?.set(id, answers[index] ?? []);
        } catch (error) {
          this.failures.set(id, GemingaError.from(error, 'Unavailable'));
        }
      }),
    );
    return found;
  }

  /** The bookies that a recovery of an open ledger would ask, and that damage keeps from denying any entry. */
  async limboOf(ledgerId: number, ledger: LedgerRecord): Promise<string[]> {
    if (ledger.state !== 'open') return [];
    const never = Number.MAX_SAFE_INTEGER;
    const request = { ledgerId, firstEntryId: never, lastEntryId: never, bytesMax: 0, fence: false };
    const inLimbo: string[] = [];
    for (const id of damageCountsOf(this.bookies, lastFragmentOf(ledger).bookies).keys()) {
      try {
        if (!this.failures.has(id)) await this.bookies.connect(id).read(request);
      } catch (cause) {
        const error = GemingaError.from(cause, 'Unavailable');
        if (error.code === 'DataDamaged') inLimbo.push(id);
        else this.failures.set(id, error);
      }
    }
    return inLimbo;
  }
}

/** The last entry of a closed ledger. Of an open one, the last that any bookie has. */
export function horizonOf(ledger: LedgerRecord, holdings: Holdings): number {
  if (ledger.state === 'closed') return ledger.lastEntryId;
  return Math.max(-1, ...[...holdings.values()].map((ranges) => ranges.at(-1)?.[1] ?? -1));
}

/** The bookies that lack any of their entries up to `horizon`. */
export function lackingIn(ledger: LedgerRecord, holdings: Holdings, horizon: number): string[] {
  return [...holdings].filter(([id, held]) => gapsOf(ledger, horizon, id, held).length > 0).map(([id]) => id);
}
