import type { Item, MetadataStore } from '@geminga/metadata';
import { GemingaError } from '@geminga/protocol';
import { bookiesOf } from '../layout.ts';
import { ledgerKey, type LedgerRecord, ledgerRecords, markForRepair, repairMarks } from '../records.ts';
import type { AuditContext } from './context.ts';
import { Departures } from './departures.ts';
import { horizonOf, Inventory, lackingIn } from './inventory.ts';
import { applyAll, pagesOf } from './paging.ts';
import { namesMissingBookie, planFor } from './plan.ts';
import type { Blocker } from './report.ts';

const LEDGERS_PER_PAGE = 500;
const BLOCKERS_MAX = 10;

export interface Tally {
  ledgerCount: number;
  readonly blockers: Blocker[];
}

/** One pass over all ledger records. It counts, and marks what can be repaired; it copies nothing. */
export class Survey {
  underReplicatedCount = 0;
  /** By bookie, for those that are not in service. */
  readonly tallies = new Map<string, Tally>();
  readonly inventory: Inventory;
  private readonly departures: Departures;

  constructor(
    private readonly context: AuditContext,
    /** Ledgers on these bookies are also checked for missing entries. */
    private readonly doubted: ReadonlySet<string>,
    private readonly reasonFor: (ledgerId: number) => string | undefined,
  ) {
    this.inventory = new Inventory(context.bookies);
    this.departures = new Departures(context);
  }

  async run(): Promise<void> {
    const { metadata, pauses } = this.context;
    await this.departures.begin();
    for await (const page of pagesOf(metadata, ledgerRecords.prefix, LEDGERS_PER_PAGE)) {
      if (pauses.isStopped()) throw new GemingaError('Closed', 'the auditor has stopped');
      await this.examine(page);
    }
    await this.departures.conclude();
  }

  private async examine(page: readonly Item[]): Promise<void> {
    const { context } = this;
    const movable: number[] = [];
    const doubtful = new Map<number, LedgerRecord>();
    for (const item of page) {
      const ledgerId = Number(ledgerRecords.idOf(item.key));
      const ledger = this.decode(item);
      if (!ledger) continue;
      const named = bookiesOf(ledger);
      this.departures.keep(named);
      if (namesMissingBookie(context, ledger) && this.tally(ledgerId, ledger)) movable.push(ledgerId);
      // A single copy has nothing to be compared with, or restored from.
      if (ledger.quorums.write > 1 && named.some((id) => this.doubted.has(id)))
        doubtful.set(ledgerId, ledger);
    }

    // Gaps are marked even if there is a mark: the repairer may be about to drop it, on older news.
    const toMark = new Set(await withoutMarks(context.metadata, movable));
    for (const [ledgerId, holdings] of await this.inventory.take(doubtful)) {
      const ledger = doubtful.get(ledgerId);
      if (ledger && lackingIn(ledger, holdings, horizonOf(ledger, holdings)).length > 0) toMark.add(ledgerId);
    }
    await Promise.all(
      [...doubtful].map(async ([ledgerId, ledger]) => {
        if ((await this.inventory.limboOf(ledgerId, ledger)).length > 0) toMark.add(ledgerId);
      }),
    );
    await applyAll(
      context.metadata,
      [...toMark].flatMap((ledgerId) => markForRepair(ledgerId).operations),
    );
  }

  /** Counts a ledger that names a missing bookie, and returns whether repair can do anything about that. */
  private tally(ledgerId: number, ledger: LedgerRecord): boolean {
    const { placement, roll } = this.context;
    const plan = planFor(this.context, ledgerId, ledger);
    const staying = bookiesOf(plan.target);
    this.underReplicatedCount++;
    for (const id of bookiesOf(ledger)) {
      if (placement.areInService([id])) continue;
      const tally = this.tallies.get(id) ?? { ledgerCount: 0, blockers: [] };
      this.tallies.set(id, tally);
      tally.ledgerCount++;
      if (tally.blockers.length >= BLOCKERS_MAX || !roll.isLeaving(id)) continue;
      const reason = staying.includes(id) ? plan.obstacle : this.reasonFor(ledgerId);
      if (reason !== undefined) tally.blockers.push({ ledgerId, topic: ledger.topic, reason });
    }
    return plan.movesReplicas;
  }

  private decode(item: Item): LedgerRecord | undefined {
    try {
      return ledgerRecords.decode(item).value;
    } catch (err) {
      this.context.logger.error({ err }, 'a ledger record cannot be read, so no bookie is let go');
      this.departures.keepAll();
      this.underReplicatedCount++;
      return undefined;
    }
  }
}

/** Takes ids in order. */
async function withoutMarks(metadata: MetadataStore, ledgerIds: readonly number[]): Promise<number[]> {
  const [first] = ledgerIds;
  const last = ledgerIds.at(-1);
  if (first === undefined || last === undefined) return [];
  const idOf = ({ key }: Item): number => Number(repairMarks.idOf(key));
  const unmarked = new Set(ledgerIds);
  const afterKey = repairMarks.prefix + ledgerKey(first - 1);
  for await (const page of pagesOf(metadata, repairMarks.prefix, LEDGERS_PER_PAGE, afterKey)) {
    for (const mark of page) unmarked.delete(idOf(mark));
    if (page.some((mark) => idOf(mark) >= last)) break;
  }
  return [...unmarked];
}
