import { type EntryRun, GemingaError } from '@geminga/protocol';
import type { BookieDirectory } from './bookies.ts';
import { stripeOf } from './layout.ts';
import type { LedgerRecord } from './records.ts';

/** Reads entries that are known to be confirmed, from whichever replica has them. */
export class LedgerReader {
  constructor(
    readonly ledgerId: number,
    private readonly record: LedgerRecord,
    private readonly bookies: BookieDirectory,
  ) {}

  /** At least the first entry, none past `lastEntryId`, and about `bytesMax` at most. */
  async read(firstEntryId: number, lastEntryId: number, bytesMax: number): Promise<EntryRun> {
    const stripe = stripeOf(this.record, firstEntryId);
    const request = {
      ledgerId: this.ledgerId,
      firstEntryId,
      lastEntryId: Math.min(lastEntryId, stripe.lastEntryId),
      bytesMax,
      fence: false,
    };
    let unknown: GemingaError | undefined;
    for (const bookieId of stripe.writeSet) {
      try {
        const run = await this.bookies.connect(bookieId).read(request);
        if (run !== 'absent') return run;
      } catch (error) {
        unknown = GemingaError.from(error, 'Unavailable');
      }
    }
    throw (
      unknown ??
      new GemingaError('DataDamaged', `no bookie has entry ${firstEntryId} of ledger ${this.ledgerId}`)
    );
  }
}
