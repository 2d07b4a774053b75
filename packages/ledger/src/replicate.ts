import type { AppendRequest } from '@geminga/bookie';
import { GemingaError, lastEntryIdOf, sliceRun } from '@geminga/protocol';
import type { BookieDirectory } from './bookies.ts';
import { blockingCount, stripeOf } from './layout.ts';
import type { LedgerRecord } from './records.ts';

/**
 * Sends a run to its write sets. Resolves when every entry is on an ack quorum, without waiting for the
 * other bookies. Rejects when that has become impossible, or as soon as one says that the ledger is fenced.
 */
export function replicate(
  bookies: BookieDirectory,
  ledger: LedgerRecord,
  request: AppendRequest,
): Promise<void> {
  return new Promise((resolve, reject) => {
    let stripesLeft = 0;
    for (let entryId = request.run.firstEntryId; entryId <= lastEntryIdOf(request.run);) {
      const stripe = stripeOf(ledger, entryId);
      const part = { ...request, run: sliceRun(request.run, entryId, stripe.lastEntryId) };
      let successes = 0;
      let failures = 0;
      const succeeded = (): void => {
        if (++successes === ledger.quorums.ack && --stripesLeft === 0) resolve();
      };
      const failed = (cause: unknown): void => {
        const error = GemingaError.from(cause, 'Unavailable');
        if (++failures === blockingCount(ledger.quorums) || error.code === 'Fenced') reject(error);
      };
      for (const bookieId of stripe.writeSet) bookies.connect(bookieId).append(part).then(succeeded, failed);
      stripesLeft++;
      entryId += part.run.count;
    }
  });
}
