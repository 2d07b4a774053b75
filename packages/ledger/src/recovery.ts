import type { Versioned } from '@geminga/metadata';
import { type EntryRun, GemingaError } from '@geminga/protocol';
import type { BookieDirectory } from './bookies.ts';
import type { LedgerContext } from './context.ts';
import { blockingCount, bookiesOf, closedAt, isShutOut, lastFragmentOf, stripeOf } from './layout.ts';
import {
  type LedgerRecord,
  markForRepair,
  type MetadataChange,
  readLedgerRecord,
  replaceLedgerRecord,
  together,
  VACANCY,
} from './records.ts';
import { WriteBack } from './write-back.ts';

const READ_BYTES = 1024 * 1024;
/** Rivals cause two at most. More come from a directory that lags, which only time cures. */
const CONFLICTS_MAX = 8;

/** Closes a ledger, unless it is closed. Those who compete all adopt the result of whoever does so first. */
export async function recover(context: LedgerContext, ledgerId: number): Promise<Versioned<LedgerRecord>> {
  const { metadata } = context;
  let record = await readLedgerRecord(metadata, ledgerId);
  for (let conflictCount = 0; record.value.state !== 'closed';) {
    const value: LedgerRecord =
      record.value.state === 'open'
        ? { ...record.value, state: 'recovering' }
        : await findEnd(context, ledgerId, record.value);
    const { conditions, operations } = changeTo(context, ledgerId, record, value);
    const { applied, revision } = await metadata.transact(conditions, operations);
    if (!applied && ++conflictCount > CONFLICTS_MAX) {
      throw new GemingaError('Unavailable', `cannot close ledger ${ledgerId}: its metadata keeps changing`);
    }
    record = applied ? { value, revision } : await readLedgerRecord(metadata, ledgerId);
  }
  return record;
}

function changeTo(
  { placement }: LedgerContext,
  ledgerId: number,
  before: Versioned<LedgerRecord>,
  next: LedgerRecord,
): MetadataChange {
  const change = replaceLedgerRecord(ledgerId, before.revision, next);
  if (next.state !== 'closed') return change;
  const named = bookiesOf(next);
  const namedBefore = bookiesOf(before.value);
  const conditions = placement.stillActive(named.filter((id) => !namedBefore.includes(id)));
  // Only the writer knew whether every replica got the earlier entries.
  const isComplete = (next.quorums.write === 1 || next.lastEntryId < 0) && placement.areInService(named);
  return together(change, { conditions, operations: isComplete ? [] : markForRepair(ledgerId).operations });
}

/**
 * Shuts out a ledger's writer and returns its closed record, which ends at or past every entry that the writer
 * was, or could yet be, told is confirmed. Throws if the bookies' answers settle nothing.
 */
async function findEnd(
  context: LedgerContext,
  ledgerId: number,
  ledger: LedgerRecord,
): Promise<LedgerRecord> {
  const { bookies } = context;
  // A fragment starts right after a confirmed entry, even if its own bookies have heard of none.
  const lastAddConfirmed = Math.max(
    await fence(bookies, ledgerId, ledger),
    lastFragmentOf(ledger).firstEntryId - 1,
  );
  const writeBack = new WriteBack(context, ledgerId, ledger, lastAddConfirmed);

  let entryId = lastAddConfirmed + 1;
  for (let run = await probe(bookies, ledgerId, ledger, entryId); run !== 'absent';) {
    entryId += run.count;
    [run] = await Promise.all([probe(bookies, ledgerId, ledger, entryId), writeBack.write(run)]);
  }
  return closedAt(writeBack.ledger, entryId - 1);
}

/** Fences until no write set has an unfenced ack quorum. Returns the highest last add confirmed heard of. */
function fence(bookies: BookieDirectory, ledgerId: number, ledger: LedgerRecord): Promise<number> {
  const fenced = new Set<string>();
  let highest = -1;
  return firstVerdict(`fence ledger ${ledgerId}`, lastFragmentOf(ledger).bookies, async (bookieId) => {
    const lastAddConfirmed = await bookies.connect(bookieId).fence(ledgerId);
    highest = Math.max(highest, lastAddConfirmed);
    fenced.add(bookieId);
    return isShutOut(ledger, (id) => fenced.has(id)) ? highest : undefined;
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
  let denials = writeSet.filter((id) => id === VACANCY).length;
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
    const answers = bookieIds
      .filter((bookieId) => bookieId !== VACANCY)
      .map(async (bookieId) => {
        const verdict = await ask(bookieId);
        if (verdict !== undefined) resolve(verdict);
      });
    void Promise.allSettled(answers).then((outcomes) => {
      const failures = outcomes
        .filter((outcome) => outcome.status === 'rejected')
        .map(({ reason }) => GemingaError.from(reason, 'Unavailable'));
      // A replica that may yet answer outweighs one that has lost its copy.
      const cause = failures.find(({ code }) => code !== 'DataDamaged') ?? failures[0];
      if (!cause) return;
      // A bookie that is shutting down says `Closed`, which to the caller is as passing as any other absence.
      const code = cause.code === 'Closed' ? 'Unavailable' : cause.code;
      reject(new GemingaError(code, `cannot ${purpose}: ${cause.message}`, { cause }));
    });
  });
}
