import { isDeepStrictEqual } from 'node:util';
import type { Item, MetadataStore } from '@geminga/metadata';
import { type EntryRun, GemingaError } from '@geminga/protocol';
import { applyAll, pagesOf } from '../audit/paging.ts';
import type { BookieDirectory } from '../bookies.ts';
import { raiseLedgerIds } from '../ledger-ids.ts';
import { STRIPE_ENTRIES } from '../ledgers.ts';
import {
  arrears,
  ledgerKey,
  type LedgerRecord,
  ledgerRecords,
  type LedgerSpec,
  markForRepair,
  type MetadataChange,
  replaceLedgerRecord,
  together,
  tombstones,
} from '../records.ts';
import { type Copies, Holders, rangeHolding } from './holders.ts';
import { onto, reachOf, relocated } from './relocation.ts';

const KEYS_PER_PAGE = 1000;
const LEDGERS_AT_ONCE = 100;
/** For the ids that only a bookie which is away has seen, or only clients and other clusters. */
const UNSEEN_IDS = 10_000_000;

/** A ledger that no record names, as far as the bookies have it without a gap. */
export interface UnknownLedger {
  readonly ledgerId: number;
  readonly entryCount: number;
  /** Undefined if it has no entry. */
  readonly lastEntry: EntryRun | undefined;
  /** Gives it a record again. */
  creation(spec: LedgerSpec): MetadataChange;
}

/** Compares restored ledger records with what the bookies have. It deletes nothing there, except in `delete`. */
export class RestoredLedgers {
  private constructor(
    private readonly metadata: MetadataStore,
    private readonly bookies: BookieDirectory,
    private readonly holders: Holders,
  ) {}

  static async open(metadata: MetadataStore, bookies: BookieDirectory): Promise<RestoredLedgers> {
    return new RestoredLedgers(metadata, bookies, await Holders.ask(bookies));
  }

  get awayBookies(): readonly string[] {
    return this.holders.away;
  }

  /** Moves the counter far past every id that was used, and past `above`. Returns the lowest id that is left. */
  skipUsedIds(above: number): Promise<number> {
    return raiseLedgerIds(this.metadata, Math.max(above, this.holders.highestLedgerId), UNSEEN_IDS);
  }

  /**
   * Closes every ledger and has its record say where it is, or removes the record if it is nowhere. Deletions that
   * are outstanding are called off. Nobody may be writing. It can be interrupted, and run again. Only `force`
   * ends a ledger before entries that a bookie cannot read for now.
   */
  async reconcile(force = false): Promise<void> {
    const { metadata } = this;
    for (const { prefix } of [tombstones, arrears]) {
      for await (const page of pagesOf(metadata, prefix, KEYS_PER_PAGE))
        await applyAll(
          metadata,
          page.map(({ key }) => ({ kind: 'delete', key })),
        );
    }
    for await (const page of pagesOf(metadata, ledgerRecords.prefix, LEDGERS_AT_ONCE))
      await Promise.all(page.map((item) => this.reconcileOne(item, force)));
  }

  /** The ledgers whose records promise entries that no bookie has any more. */
  async *gone(): AsyncGenerator<{ readonly ledgerId: number; readonly ledger: LedgerRecord }> {
    for await (const page of pagesOf(this.metadata, ledgerRecords.prefix, KEYS_PER_PAGE)) {
      for (const item of page) {
        const [ledgerId, ledger] = [idOf(item), ledgerRecords.decode(item).value];
        if (this.isGone(ledgerId, ledger)) yield { ledgerId, ledger };
      }
    }
  }

  /** The ids below `floor` of the ledgers that bookies have, and that are neither named nor being deleted. */
  async unknown(floor = Infinity): Promise<number[]> {
    const unknown = new Set(this.holders.held().filter((ledgerId) => ledgerId < floor));
    // In the order in which a deletion passes through them.
    for (const { prefix } of [ledgerRecords, tombstones, arrears]) {
      for await (const page of pagesOf(this.metadata, prefix, KEYS_PER_PAGE)) {
        const known =
          prefix === arrears.prefix
            ? page.flatMap((item) => arrears.decode(item).value.ledgerIds)
            : page.map(idOf);
        for (const ledgerId of known) unknown.delete(ledgerId);
      }
    }
    return [...unknown];
  }

  async inspect(ledgerId: number): Promise<UnknownLedger> {
    const copies = await this.holders.copiesOf(ledgerId);
    const lastEntryId = reachOf(copies);
    return {
      ledgerId,
      entryCount: lastEntryId + 1,
      lastEntry: await this.readEntry(ledgerId, lastEntryId, copies),
      creation(spec) {
        const ledger = { ...spec, stripeEntries: STRIPE_ENTRIES, fragments: [], lastEntryId };
        const record = onto({ ...ledger, state: 'closed' }, copies, lastEntryId);
        const undeleted = { conditions: [tombstones.at(ledgerKey(ledgerId), 0)], operations: [] };
        return together(replaceLedgerRecord(ledgerId, 0, record), markForRepair(ledgerId), undeleted);
      },
    };
  }

  /** Has the bookies delete those of these ledgers that no record names. */
  async delete(ledgerIds: readonly number[]): Promise<void> {
    for (let at = 0; at < ledgerIds.length; at += LEDGERS_AT_ONCE) {
      const keys = ledgerIds.slice(at, at + LEDGERS_AT_ONCE).map(ledgerKey);
      await Promise.all(
        keys.map((key) => this.metadata.transact([ledgerRecords.at(key, 0)], [tombstones.put(key, {})])),
      );
    }
  }

  private isGone(ledgerId: number, { state, lastEntryId }: LedgerRecord): boolean {
    if (this.holders.isDeleted(ledgerId)) return true;
    // An open one that is nowhere may just be empty, unless a bookie has not been heard.
    const mayHaveEntries = state === 'closed' ? lastEntryId >= 0 : this.holders.away.length > 0;
    return mayHaveEntries && this.holders.of(ledgerId).length === 0;
  }

  /** Undefined if it is gone. */
  private async copiesNow(ledgerId: number, ledger: LedgerRecord): Promise<Copies | undefined> {
    const { holders } = this;
    if (holders.isDeleted(ledgerId)) return undefined;
    const isOpen = ledger.state !== 'closed';
    if (isOpen) await holders.fence(ledgerId);
    // A broker that was late to hear of the restore may have written and closed it since the census.
    const likely = new Set([...holders.of(ledgerId), ...ledger.fragments.flatMap(({ bookies }) => bookies)]);
    const asked = holders.answered.filter((id) => isOpen || likely.has(id));
    const copies = await holders.copiesOf(ledgerId, asked);
    return copies.size === 0 && this.isGone(ledgerId, ledger) ? undefined : copies;
  }

  private async reconcileOne(item: Item, force: boolean): Promise<void> {
    const { holders, metadata } = this;
    const [ledgerId, { value: ledger, revision }] = [idOf(item), ledgerRecords.decode(item)];
    let change = forgetLedger(ledgerId);
    const copies = await this.copiesNow(ledgerId, ledger);
    if (copies) {
      const next = relocated(ledger, copies);
      if (isDeepStrictEqual(next, ledger)) return;
      const isNewEnd = ledger.state !== 'closed' || next.lastEntryId < ledger.lastEntryId;
      if (isNewEnd && !force) await holders.checkAbsent(ledgerId, next.lastEntryId + 1);
      change = together(replaceLedgerRecord(ledgerId, revision, next), markForRepair(ledgerId));
    }
    const { applied } = await metadata.transact(change.conditions, change.operations);
    if (!applied) throw new GemingaError('Unavailable', `the record of ledger ${ledgerId} is being changed`);
  }

  private async readEntry(ledgerId: number, entryId: number, copies: Copies): Promise<EntryRun | undefined> {
    const [bookieId] = [...copies].find(([, ranges]) => rangeHolding(ranges, entryId)) ?? [];
    if (bookieId === undefined) return undefined;
    const request = { ledgerId, firstEntryId: entryId, lastEntryId: entryId, bytesMax: 1, fence: false };
    const run = await this.bookies.connect(bookieId).read(request);
    return run === 'absent' ? undefined : run;
  }
}

/** Removes a ledger's record and leaves no tombstone, so the bookies keep what they have of it. */
export function forgetLedger(ledgerId: number): MetadataChange {
  return { conditions: [], operations: [ledgerRecords.delete(ledgerKey(ledgerId))] };
}

function idOf({ key }: Item): number {
  return Number(key.slice(key.lastIndexOf('/') + 1));
}
