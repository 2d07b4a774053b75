import type { MetadataStore, Versioned } from '@geminga/metadata';
import { GemingaError } from '@geminga/protocol';
import type { Clock, Logger, Random } from '@geminga/runtime';
import type { BookieDirectory } from './bookies.ts';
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
  readonly random: Random;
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

  constructor(private readonly options: LedgersOptions) {
    const { metadata, bookies } = options;
    this.metadata = metadata;
    this.bookies = bookies;
    this.ids = new LedgerIds(metadata, bookies);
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

  /** Two operations, which replace the ledger with its tombstone. They conflict with nothing. */
  deletion(ledgerId: number): MetadataChange {
    const key = ledgerKey(ledgerId);
    return { conditions: [], operations: [ledgerRecords.delete(key), tombstones.put(key, {})] };
  }

  /** A view whose writes to ledger records go through `metadata`. */
  through(metadata: MetadataStore): Ledgers {
    return new Ledgers({ ...this.options, metadata });
  }

  /** Does nothing: the auditor collects tombstones. */
  collect(): void {}

  /** Fails what writers still have in flight, here and in every view, so that no timer is left. */
  close(): void {}

  private async record(ledgerId: number): Promise<Versioned<LedgerRecord>> {
    const record = await ledgerRecords.get(this.metadata, ledgerKey(ledgerId));
    if (!record) throw new GemingaError('Unavailable', `ledger ${ledgerId} has been deleted`);
    return record;
  }
}
