import { type EntryRun, GemingaError } from '@geminga/protocol';
import { invariant } from '@geminga/runtime';
import type { BookieDirectory } from './bookies.ts';
import { blockingCount, stripeOf, writeSetsOf } from './layout.ts';
import type { Fragment, LedgerRecord } from './records.ts';
import { replicate } from './replicate.ts';

const READ_BYTES = 1024 * 1024;

/**
 * Shuts out a ledger's writer and returns its last entry id: at or past every entry that the writer was,
 * or could yet be, told is confirmed. Throws if the bookies' answers settle nothing.
 */
export async function fenceAndFindEnd(
  bookies: BookieDirectory,
  ledgerId: number,
  ledger: LedgerRecord,
): Promise<number> {
  const fragment = ledger.fragments.at(-1);
  invariant(fragment, 'a ledger has a fragment');
  // A fragment starts right after a confirmed entry, even if its own bookies have heard of none.
  const lastAddConfirmed = Math.max(
    await fence(bookies, ledgerId, ledger, fragment),
    fragment.firstEntryId - 1,
  );

  for (let entryId = lastAddConfirmed + 1; ;) {
    const run = await probe(bookies, ledgerId, ledger, entryId);
    if (run === 'absent') return entryId - 1;
    await replicate(bookies, ledger, { ledgerId, run, lastAddConfirmed, kind: 'recovery' });
    entryId += run.count;
  }
}

/** Fences until no write set has an unfenced ack quorum. Returns the highest last add confirmed heard of. */
function fence(
  bookies: BookieDirectory,
  ledgerId: number,
  { quorums }: LedgerRecord,
  fragment: Fragment,
): Promise<number> {
  const writeSets = writeSetsOf(fragment, quorums);
  const fenced = new Set<string>();
  let highest = -1;
  return firstVerdict(`fence ledger ${ledgerId}`, fragment.bookies, async (bookieId) => {
    const lastAddConfirmed = await bookies.connect(bookieId).fence(ledgerId);
    highest = Math.max(highest, lastAddConfirmed);
    fenced.add(bookieId);
    const shutOut = writeSets.every(
      (set) => set.filter((id) => fenced.has(id)).length >= blockingCount(quorums),
    );
    return shutOut ? highest : undefined;
  });
}

/** The entries from `entryId` on, or `absent` if so many bookies deny it that it cannot have been confirmed. */
function probe(
  bookies: BookieDirectory,
  ledgerId: number,
  ledger: LedgerRecord,
  entryId: number,
): Promise<EntryRun | 'absent'> {
  const { writeSet, lastEntryId } = stripeOf(ledger, entryId);
  // Each read fences too: a bookie that missed the fence could deny an entry and then accept it.
  const request = { ledgerId, firstEntryId: entryId, lastEntryId, bytesMax: READ_BYTES, fence: true };
  let denials = 0;
  return firstVerdict(`find the end of ledger ${ledgerId}`, writeSet, async (bookieId) => {
    const run = await bookies.connect(bookieId).read(request);
    return run !== 'absent' || ++denials >= blockingCount(ledger.quorums) ? run : undefined;
  });
}

/** Asks all bookies at once, and resolves with the first answer that settles the question. */
function firstVerdict<T>(
  purpose: string,
  bookieIds: readonly string[],
  ask: (bookieId: string) => Promise<T | undefined>,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const answers = bookieIds.map(async (bookieId) => {
      const verdict = await ask(bookieId);
      if (verdict !== undefined) resolve(verdict);
    });
    void Promise.allSettled(answers).then((outcomes) => {
      const failure = outcomes.find((outcome) => outcome.status === 'rejected');
      if (!failure) return;
      const cause = GemingaError.from(failure.reason, 'Unavailable');
      reject(new GemingaError(cause.code, `cannot ${purpose}: ${cause.message}`, { cause }));
    });
  });
}
