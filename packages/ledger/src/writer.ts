import type { Versioned } from '@geminga/metadata';
import { type EntryRun, GemingaError, lastEntryIdOf } from '@geminga/protocol';
import { invariant } from '@geminga/runtime';
import Denque from 'denque';
import type { BookieDirectory } from './bookies.ts';
import { LedgerReader } from './reader.ts';
import { type LedgerRecord, type MetadataChange, replaceLedgerRecord } from './records.ts';
import { replicate } from './replicate.ts';

interface PendingRun {
  readonly lastEntryId: number;
  replicated: boolean;
  confirm(): void;
  fail(error: GemingaError): void;
}

/** The one writer that a ledger ever has. The caller bounds how much it keeps in flight. */
export class LedgerWriter {
  /** Reads what has been confirmed. */
  readonly reader: LedgerReader;
  private readonly pending = new Denque<PendingRun>();
  private appendedCount = 0;
  private lastAddConfirmed = -1;
  private failure: GemingaError | undefined;

  constructor(
    readonly ledgerId: number,
    private readonly record: Versioned<LedgerRecord>,

    private readonly bookies: BookieDirectory,
  ) {
    this.reader = new LedgerReader(ledgerId, record.value, bookies);
  }

  readonly isWorthClosing: boolean = false;

  get nextEntryId(): number {
    return this.appendedCount;
  }

  /**
   * Resolves when this run and all before it are on an ack quorum, so always in order. The first failure
   * rejects every run in flight and every later one. Recovery may still keep those; `closure` does not.
   */
  append(run: EntryRun): Promise<void> {
    if (this.failure) return Promise.reject(this.failure);
    invariant(run.firstEntryId === this.appendedCount, 'runs are appended without gaps');
    this.appendedCount += run.count;

    return new Promise((confirm, fail) => {
      const pending = { lastEntryId: lastEntryIdOf(run), replicated: false, confirm, fail };
      this.pending.push(pending);
      const { ledgerId, lastAddConfirmed } = this;
      const { kind } = this.record.value;
      replicate(this.bookies, this.record.value, { ledgerId, run, lastAddConfirmed, kind }).then(
        () => this.markReplicated(pending),
        (error: unknown) => this.stop(GemingaError.from(error)),
      );
    });
  }

  /**
   * Stops the writer, and returns the change that closes the ledger at its last confirmed entry.
   * The change does not apply if anyone has begun to recover the ledger.
   */
  closure(): MetadataChange {
    this.stop(new GemingaError('Closed', `ledger ${this.ledgerId} is closed`));
    return replaceLedgerRecord(this.ledgerId, this.record.revision, {
      ...this.record.value,
      state: 'closed',
      lastEntryId: this.lastAddConfirmed,
    });
  }

  private markReplicated(run: PendingRun): void {
    run.replicated = true;
    for (let head = this.pending.peekFront(); head?.replicated; head = this.pending.peekFront()) {
      this.pending.shift();
      this.lastAddConfirmed = head.lastEntryId;
      head.confirm();
    }
  }

  private stop(failure: GemingaError): void {
    this.failure ??= failure;
    for (let run = this.pending.shift(); run; run = this.pending.shift()) run.fail(this.failure);
  }
}
