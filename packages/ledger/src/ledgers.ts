import type { MetadataStore, Versioned } from '@geminga/metadata';
import { GemingaError } from '@geminga/protocol';
import type { Clock, Logger } from '@geminga/runtime';
import type { BookieDirectory } from './bookies.ts';
import { Collector } from './collector.ts';
import { checkQuorums } from './layout.ts';
import { LedgerIds } from './ledger-ids.ts';
import { chooseEnsemble, eligibleBookies } from './placement.ts';
import { LedgerReader } from './reader.ts';
import {
  ledgerKey,
  type LedgerRecord,
  ledgerRecords,
  type LedgerSpec,
  type MetadataChange,
  type Quorums,
  replaceLedgerRecord,
  tombstones,
} from './records.ts';
import { fenceAndFindEnd } from './recovery.ts';
import { LedgerWriter } from './writer.ts';

const STRIPE_ENTRIES = 256;

export interface LedgersOptions {
  readonly metadata: MetadataStore;
  readonly bookies: BookieDirectory;
  readonly clock: Clock;
  readonly logger: Logger;
}

/** A ledger that exists once `change` is committed. */
export interface LedgerDraft {
  readonly ledgerId: number;
  readonly change: MetadataChange;
  /** Takes the revision at which `change` was committed. */
  open(revision: number): LedgerWriter;
}

export interface ClosedLedger {
  readonly reader: LedgerReader;
  readonly lastEntryId: number;
}

/**
 * Creates, recovers and deletes ledgers. Creation and deletion are returned as changes, which the caller
 * commits together with the record that names the ledger. So no crash leaves a ledger that nothing names.
 */
export class Ledgers {
  private readonly metadata: MetadataStore;
  private readonly bookies: BookieDirectory;
  private readonly ids: LedgerIds;
  private readonly collector: Collector;

  constructor({ metadata, bookies, clock, logger }: LedgersOptions) {
    this.metadata = metadata;
    this.bookies = bookies;
    this.ids = new LedgerIds(metadata, bookies);
    this.collector = new Collector(metadata, bookies, clock, logger);
  }

  /** Throws, saying why, unless a new data ledger could be placed. */
  checkWritable(quorums: Quorums): void {
    eligibleBookies(this.bookies.all(), quorums.ensemble, 'data');
  }

  /** Plans a ledger whose id is greater than `aboveId`. */
  async draft({ topic, kind, quorums }: LedgerSpec, aboveId = -1): Promise<LedgerDraft> {
    checkQuorums(quorums);
    const eligible = eligibleBookies(this.bookies.all(), quorums.ensemble, kind);
    const ledgerId = await this.ids.take(aboveId);
    const value: LedgerRecord = {
      topic,
      kind,
      quorums,
      stripeEntries: STRIPE_ENTRIES,
      fragments: [{ firstEntryId: 0, bookies: chooseEnsemble(eligible, quorums.ensemble, ledgerId) }],
      state: 'open',
      lastEntryId: -1,
    };
    return {
      ledgerId,
      change: replaceLedgerRecord(ledgerId, 0, value),
      open: (revision) => new LedgerWriter(ledgerId, { value, revision }, this.bookies),
    };
  }

  /** Opens a ledger for reading, first fencing and closing it if its writer did not close it. */
  async recover(ledgerId: number): Promise<ClosedLedger> {
    // Each step rereads the record, so those who compete all adopt the result of whoever closes it first.
    for (;;) {
      const { value: ledger, revision } = await this.record(ledgerId);
      if (ledger.state === 'closed') {
        return { reader: new LedgerReader(ledgerId, ledger, this.bookies), lastEntryId: ledger.lastEntryId };
      }
      const next: LedgerRecord =
        ledger.state === 'open'
          ? { ...ledger, state: 'recovering' }
          : {
              ...ledger,
              state: 'closed',
              lastEntryId: await fenceAndFindEnd(this.bookies, ledgerId, ledger),
            };
      const { conditions, operations } = replaceLedgerRecord(ledgerId, revision, next);
      await this.metadata.transact(conditions, operations);
    }
  }

  /** Two operations, which replace the ledger with its tombstone. Call `collect` after committing them. */
  async deletion(ledgerId: number): Promise<MetadataChange> {
    const { value, revision } = await this.record(ledgerId);
    const key = ledgerKey(ledgerId);
    const bookies = [...new Set(value.fragments.flatMap((fragment) => fragment.bookies))];
    return {
      conditions: [ledgerRecords.at(key, revision)],
      operations: [ledgerRecords.delete(key), tombstones.put(key, { bookies })],
    };
  }

  /** Has the bookies act on all tombstones, in the background and until they have. */
  collect(): void {
    this.collector.wake();
  }

  close(): Promise<void> {
    return this.collector.close();
  }

  private async record(ledgerId: number): Promise<Versioned<LedgerRecord>> {
    const record = await ledgerRecords.get(this.metadata, ledgerKey(ledgerId));
    if (!record) throw new GemingaError('Unavailable', `ledger ${ledgerId} has been deleted`);
    return record;
  }
}
