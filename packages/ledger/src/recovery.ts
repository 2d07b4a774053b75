import type { ReadRequest } from '@geminga/bookie';
import type { Versioned } from '@geminga/metadata';
import { type EntryRun, GemingaError } from '@geminga/protocol';
import { invariant } from '@geminga/runtime';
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
/** For a bookie that has just answered, and may have the reads of a whole failover queued. */
const SILENCE_MS = 1000;

interface Fencing {
  readonly highest: number;
  readonly informant: string;
}

export interface Recovered {
  readonly record: Versioned<LedgerRecord>;
  /** The last run that was read on the way, if any. A rival may have closed the ledger short of it. */
  readonly lastRun: EntryRun | undefined;
}

/** Closes a ledger, unless it is closed. Those who compete all adopt the result of whoever does so first. */
export async function recover(context: LedgerContext, ledgerId: number): Promise<Recovered> {
  const { metadata } = context;
  let record = await readLedgerRecord(metadata, ledgerId);
  let lastRun: EntryRun | undefined;
  for (let conflictCount = 0; record.value.state !== 'closed';) {
    let value: LedgerRecord;
    if (record.value.state === 'open') value = { ...record.value, state: 'recovering' };
    else ({ closed: value, lastRun } = await findEnd(context, ledgerId, record.value));
    const { conditions, operations } = changeTo(context, ledgerId, record, value);
    const { applied, revision } = await metadata.transact(conditions, operations);
    if (!applied && ++conflictCount > CONFLICTS_MAX) {
      throw new GemingaError('Unavailable', `cannot close ledger ${ledgerId}: its metadata keeps changing`);
    }
    record = applied ? { value, revision } : await readLedgerRecord(metadata, ledgerId);
  }
  return { record, lastRun };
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
): Promise<{ closed: LedgerRecord; lastRun: EntryRun | undefined }> {
  const { bookies } = context;
  const { highest, informant } = await fence(bookies, ledgerId, ledger);
  // A fragment starts right after a confirmed entry, even if its own bookies have heard of none.
  const lastAddConfirmed = Math.max(highest, lastFragmentOf(ledger).firstEntryId - 1);
  const writeBack = new WriteBack(context, ledgerId, ledger, lastAddConfirmed);

  let entryId = lastAddConfirmed + 1;
  let lastRun: EntryRun | undefined;
  let run =
    (await lookAt(context, informant, ledgerId, ledger, entryId)) ??
    (await probe(bookies, ledgerId, ledger, entryId));
  while (run !== 'absent') {
    lastRun = run;
    entryId += run.count;
    [run] = await Promise.all([probe(bookies, ledgerId, ledger, entryId), writeBack.write(run)]);
  }
  return { closed: closedAt(writeBack.ledger, entryId - 1), lastRun };
}

/**
 * Fences until no write set has an unfenced ack quorum. Returns the highest last add confirmed heard of, and the
 * first bookie that told of it.
 */
function fence(bookies: BookieDirectory, ledgerId: number, ledger: LedgerRecord): Promise<Fencing> {
  const fenced = new Set<string>();
  let best: Fencing | undefined;
  return firstVerdict(`fence ledger ${ledgerId}`, lastFragmentOf(ledger).bookies, async (bookieId) => {
    const lastAddConfirmed = await bookies.connect(bookieId).fence(ledgerId);
    if (!best || lastAddConfirmed > best.highest) best = { highest: lastAddConfirmed, informant: bookieId };
    fenced.add(bookieId);
    return isShutOut(ledger, (id) => fenced.has(id)) ? best : undefined;
  });
}

/**
 * The entries from `entryId` on, if this one bookie soon gives them. It nearly always does, since they are what
 * told it the last add confirmed, and that spares the others a read from disk. Any other outcome proves nothing.
 */
function lookAt(
  { bookies, clock }: LedgerContext,
  bookieId: string,
  ledgerId: number,
  ledger: LedgerRecord,
  entryId: number,
): Promise<EntryRun | undefined> | undefined {
  const { writeSet, lastEntryId } = stripeOf(ledger, entryId);
  if (writeSet.length === 1 || !writeSet.includes(bookieId)) return undefined;
  return new Promise((resolve) => {
    const silence = clock.after(SILENCE_MS, () => resolve(undefined));
    const settle = (run: EntryRun | 'absent' | undefined): void => {
      silence.cancel();
      resolve(run === 'absent' ? undefined : run);
    };
    bookies
      .connect(bookieId)
      .read(fencingRead(ledgerId, entryId, lastEntryId))
      .then(settle, () => settle(undefined));
  });
}

/** Each read fences too: a bookie that missed the fence could deny an entry and then accept it. */
function fencingRead(ledgerId: number, firstEntryId: number, lastEntryId: number): ReadRequest {
  return { ledgerId, firstEntryId, lastEntryId, bytesMax: READ_BYTES, fence: true };
}

/** The entries from `entryId` on, or `absent` if so many bookies deny it that it cannot have been confirmed. */
function probe(
  bookies: BookieDirectory,
  ledgerId: number,
  ledger: LedgerRecord,
  entryId: number,
): Promise<EntryRun | 'absent'> {
  const { writeSet, lastEntryId } = stripeOf(ledger, entryId);
  const request = fencingRead(ledgerId, entryId, lastEntryId);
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
    const asked = bookieIds.filter((bookieId) => bookieId !== VACANCY);
    const failures: GemingaError[] = [];
    let unansweredCount = asked.length;
    const answered = (verdict: T | undefined): void => {
      if (verdict !== undefined) resolve(verdict);
      if (--unansweredCount === 0 && failures.length > 0) reject(explain(purpose, failures));
    };
    const failed = (reason: unknown): void => {
      failures.push(GemingaError.from(reason, 'Unavailable'));
      answered(undefined);
    };
    for (const bookieId of asked) ask(bookieId).then(answered, failed);
  });
}

function explain(purpose: string, failures: readonly GemingaError[]): GemingaError {
  // A replica that may yet answer outweighs one that has lost its copy.
  const cause = failures.find(({ code }) => code !== 'DataDamaged') ?? failures[0];
  invariant(cause, 'some bookie failed');
  // A bookie that is shutting down says `Closed`, which to the caller is as passing as any other absence.
  const code = cause.code === 'Closed' ? 'Unavailable' : cause.code;
  return new GemingaError(code, `cannot ${purpose}: ${cause.message}`, { cause });
}
