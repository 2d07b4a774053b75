import type { MetadataContext, MetadataStore } from '@geminga/metadata';
import { type EntryRun, lastEntryIdOf, sliceRun } from '@geminga/protocol';
import { counter, type Random, type Report } from '@geminga/runtime';
import type { BookieDirectory } from './bookies.ts';
import type { LedgerContext } from './context.ts';
import { checkQuorums } from './layout.ts';
import { LedgerIds } from './ledger-ids.ts';
import { Placement } from './placement.ts';
import { LedgerReader } from './reader.ts';
import {
  ledgerKey,
  type LedgerRecord,
  ledgerRecords,
  type LedgerSpec,
  markForRepair,
  type MetadataChange,
  type Quorums,
  replaceLedgerRecord,
  together,
  tombstones,
} from './records.ts';
import { recover } from './recovery.ts';
import { Watchdog } from './watchdog.ts';
import { LedgerWriter } from './writer.ts';

export const STRIPE_ENTRIES = 256;

const ENSEMBLE_CHANGES = counter(
  'geminga_ledger_ensemble_changes_total',
  'Times that a writer changed the bookies of its open ledger',
);

export interface LedgersOptions extends MetadataContext {
  readonly bookies: BookieDirectory;
  readonly random: Random;
}

/** A ledger that exists once `change` is committed. */
export interface LedgerDraft {
  readonly ledgerId: number;
  /** Up to two operations. */
  readonly change: MetadataChange;
  /** Takes the revision at which `change` was committed. */
  open(revision: number): LedgerWriter;
}

export interface ClosedLedger {
  readonly reader: LedgerReader;
  readonly lastEntryId: number;
  /** Like the reader's `read` up to the end, but asks no bookie for what the recovery has just read. */
  readonly readFrom: (entryId: number, bytesMax: number) => Promise<EntryRun>;
}

export function ledgerContext({ metadata, bookies, clock, logger, random }: LedgersOptions): LedgerContext {
  const placement = new Placement(bookies, clock, random);
  const totals = { ensembleChanges: 0 };
  return { metadata, bookies, clock, logger, placement, watchdog: new Watchdog(clock), totals };
}

/**
 * Creates, recovers and deletes ledgers. Creation and deletion are returned as changes, which the caller
 * commits together with the record that names the ledger. So no crash leaves a ledger that nothing names.
 */
export class Ledgers {
  private readonly context: LedgerContext;
  private readonly ids: LedgerIds;

  /** `parent` is for `through`. */
  constructor(
    private readonly options: LedgersOptions,
    parent?: Ledgers,
  ) {
    this.context = parent ? { ...parent.context, metadata: options.metadata } : ledgerContext(options);
    this.ids = parent?.ids ?? new LedgerIds(options.metadata, options.bookies);
  }

  /** A view that shares everything, except that its writers and recoveries change records through `metadata`. */
  through(metadata: MetadataStore): Ledgers {
    return new Ledgers({ ...this.options, metadata }, this);
  }

  report(report: Report): void {
    report.add(ENSEMBLE_CHANGES, this.context.totals.ensembleChanges);
  }

  /** Throws, saying why, unless a new data ledger could be placed. */
  checkWritable(quorums: Quorums): void {
    this.context.placement.check(quorums, 'data');
  }

  /** An id that no ledger has had or will have, and that is greater than `aboveId`. */
  reserveId(aboveId: number): Promise<number> {
    return this.ids.take(aboveId);
  }

  /** For when the metadata has been restored: the ids that this process has claimed may have been used before. */
  forgetIds(): Promise<void> {
    return this.ids.forget();
  }

  /** Plans a ledger whose id is greater than `aboveId`. */
  async draft({ topic, kind, quorums }: LedgerSpec, aboveId = -1): Promise<LedgerDraft> {
    const { placement } = this.context;
    checkQuorums(quorums);
    placement.check(quorums, kind);
    const ledgerId = await this.ids.take(aboveId);
    const bookies = placement.place(quorums, kind);
    const value: LedgerRecord = {
      topic,
      kind,
      quorums,
      stripeEntries: STRIPE_ENTRIES,
      fragments: [{ firstEntryId: 0, bookies }],
      state: 'open',
      lastEntryId: -1,
    };
    const creation = together(replaceLedgerRecord(ledgerId, 0, value), {
      conditions: placement.stillActive(bookies),
      operations: [],
    });
    return {
      ledgerId,
      change: placement.areInService(bookies) ? creation : together(creation, markForRepair(ledgerId)),
      open: (revision) => new LedgerWriter(ledgerId, { value, revision }, this.context),
    };
  }

  /** Opens a ledger for reading, first fencing and closing it if its writer did not close it. */
  async recover(ledgerId: number): Promise<ClosedLedger> {
    const { record, lastRun } = await recover(this.context, ledgerId);
    const reader = new LedgerReader(ledgerId, record, this.context);
    const { lastEntryId } = record.value;
    return {
      reader,
      lastEntryId,
      async readFrom(entryId, bytesMax) {
        const isAtHand = lastRun && lastRun.firstEntryId <= entryId && entryId <= lastEntryIdOf(lastRun);
        return isAtHand
          ? sliceRun(lastRun, entryId, lastEntryId)
          : reader.read(entryId, lastEntryId, bytesMax);
      },
    };
  }

  /** Two operations, which replace the ledger with its tombstone. With no condition, repair cannot fail them. */
  deletion(ledgerId: number): MetadataChange {
    const key = ledgerKey(ledgerId);
    return { conditions: [], operations: [ledgerRecords.delete(key), tombstones.put(key, {})] };
  }
}
