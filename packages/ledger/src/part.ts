import { type EntryRun, lastEntryIdOf, runChecksumOf, sliceRun } from '@geminga/protocol';
import { stripeOf } from './layout.ts';
import type { LedgerRecord } from './records.ts';

/** How far a bookie may be behind the first of its peers. */
const LAG_MS_MAX = 1000;

/** Entries on their way to one write set. */
export class Part {
  /** Those that have synced it, or may yet. */
  readonly sentTo: string[] = [];
  readonly syncedOn: string[] = [];
  firstSyncedAtMs = Infinity;
  resendCount = 0;
  isConfirmed = false;
  /** Worked out once, for all its bookies. */
  readonly checksum: number;

  private constructor(
    readonly run: EntryRun,
    public writeSet: readonly string[],
  ) {
    this.checksum = runChecksumOf(run);
  }

  /** An ensemble never grows, so no later change of it cuts a part in two. */
  static split(ledger: LedgerRecord, run: EntryRun): Part[] {
    const first = stripeOf(ledger, run.firstEntryId);
    if (first.lastEntryId >= lastEntryIdOf(run)) return [new Part(run, first.writeSet)];
    const parts: Part[] = [];
    for (let entryId = run.firstEntryId; entryId <= lastEntryIdOf(run);) {
      const { writeSet, lastEntryId } = stripeOf(ledger, entryId);
      parts.push(new Part(sliceRun(run, entryId, lastEntryId), writeSet));
      entryId = lastEntryId + 1;
    }
    return parts;
  }

  get unsent(): string[] {
    return this.writeSet.filter((id) => !this.sentTo.includes(id));
  }

  /**
   * How many of these bookies count towards its ack quorum. While an ensemble change is undecided, only those
   * that both records give it to: what they confirm is found by a recovery from either.
   */
  votesOf(bookieIds: readonly string[], proposal: LedgerRecord | undefined): number {
    const proposed = proposal && stripeOf(proposal, this.run.firstEntryId).writeSet;
    let votes = 0;
    for (const id of bookieIds) if (this.writeSet.includes(id) && proposed?.includes(id) !== false) votes++;
    return votes;
  }

  isOverdueOn(bookieId: string, nowMs: number): boolean {
    return (
      nowMs - this.firstSyncedAtMs > LAG_MS_MAX &&
      this.sentTo.includes(bookieId) &&
      !this.syncedOn.includes(bookieId)
    );
  }
}
