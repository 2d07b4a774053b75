import { type BookieRecord, bookieRecords, type BookieState, liveBookieRecords } from '@geminga/bookie';
import type { MetadataStore } from '@geminga/metadata';
import { GemingaError, quote } from '@geminga/protocol';
import type { Clock } from '@geminga/runtime';
import {
  auditReports,
  basisOf,
  type Blocker,
  EMPTY_REPORT,
  type Evacuation,
  REPORT_ID,
} from './audit/report.ts';
import type { BookieDirectory, KnownBookie } from './bookies.ts';
import { repairMarks } from './records.ts';

/** The report counts ledgers that name a missing bookie. Those that may just have gaps are counted here. */
const MARKS_COUNTED_MAX = 1000;

export interface BookieAdminOptions {
  readonly metadata: MetadataStore;
  readonly bookies: BookieDirectory;
  readonly clock: Clock;
}

export interface BookieListing {
  /** By address. */
  readonly bookies: readonly BookieReport[];
  /**
   * At least so many ledgers lack a replica, may lack one, or are still on a draining bookie. Undefined until
   * the auditor has taken in the latest change among the bookies, so it is safe to wait for 0.
   */
  readonly underReplicatedLedgers: number | undefined;
}

export interface BookieReport extends BookieRecord {
  readonly id: string;
  /** It is registered. */
  readonly running: boolean;
  /** It runs, and this process has no broken link to it. */
  readonly reachable: boolean;
  /** It runs, is active and has space. */
  readonly writable: boolean;
  /** Both are 0 unless it runs. */
  readonly freeBytes: number;
  readonly usedBytes: number;
  /** How many flaws it has ever found in its files, and how many damaged files it still has. 0 unless it runs. */
  readonly damageCount: number;
  readonly damagedFileCount: number;
  /** When its scrubber last finished a pass, if it runs and ever has. */
  readonly scrubbedAtMs: number | undefined;
  /** For one that is draining, or active and not running, once the auditor has looked at it. */
  readonly progress: EvacuationProgress | undefined;
}

export interface EvacuationProgress {
  /** The ledgers that still name it. */
  readonly ledgersLeft: number;
  /** Those that repair has taken off it. One that is deleted meanwhile counts in neither. */
  readonly ledgersMoved: number;
  readonly bytesCopied: number;
  /** What is left of its grace. 0 once repair has started. */
  readonly repairStartsInMs: number;
  /** The first few ledgers that cannot be moved yet. */
  readonly blockers: readonly Blocker[];
}

/** What an operator can see of the bookies, and do to them. It works on any broker. */
export class BookieAdmin {
  constructor(private readonly options: BookieAdminOptions) {}

  async list(): Promise<BookieListing> {
    const { metadata } = this.options;
    // In this order, since a survey writes its marks before its report.
    const report = (await auditReports.get(metadata, REPORT_ID))?.value ?? EMPTY_REPORT;
    const marks = await metadata.list(repairMarks.prefix, { limit: MARKS_COUNTED_MAX });
    const bookies = await this.readBookies();
    return {
      bookies: [...bookies]
        .map(([id, bookie]) => this.describe(id, bookie, report.evacuations[id]))
        .sort((a, b) => a.address.localeCompare(b.address, 'en', { numeric: true })),
      underReplicatedLedgers:
        report.basis === basisOf(bookies)
          ? Math.max(report.underReplicatedLedgers, marks.items.length)
          : undefined,
    };
  }

  /**
   * Starts to drain a bookie, unless fewer than `neededEnsemble` running ones would remain. It is done when
   * `list` shows it as `decommissioned`. Asking again changes nothing.
   */
  decommission(idOrAddress: string, neededEnsemble: number, neededBy = 'ledgers'): Promise<BookieReport> {
    return this.changeState(idOrAddress, (id, bookies) => {
      if (bookies.get(id)?.state !== 'active') return undefined;
      const others = [...bookies].filter(
        ([other, { state, live }]) => other !== id && state === 'active' && live,
      );
      if (others.length < neededEnsemble) {
        throw new GemingaError(
          'NotAllowed',
          `cannot decommission bookie ${quote(idOrAddress)}: ${neededBy} need ${neededEnsemble} bookies, ` +
            `and ${others.length} would remain; add a bookie first`,
        );
      }
      // Two requests at once must not each count on the other's bookie.
      return { state: 'draining', restsOn: others.slice(0, neededEnsemble).map(([other]) => other) };
    });
  }

  /** Has a draining or decommissioned bookie take ledgers again. */
  recommission(idOrAddress: string): Promise<BookieReport> {
    return this.changeState(idOrAddress, (id, bookies) => {
      const state = bookies.get(id)?.state;
      if (state === 'lost') {
        throw new GemingaError(
          'NotAllowed',
          `bookie ${quote(idOrAddress)} is lost; start it, and it joins as a new bookie`,
        );
      }
      return state === 'active' ? undefined : { state: 'active', restsOn: [] };
    });
  }

  private async changeState(
    idOrAddress: string,
    decide: (
      id: string,
      bookies: ReadonlyMap<string, KnownBookie>,
    ) => { state: BookieState; restsOn: string[] } | undefined,
  ): Promise<BookieReport> {
    const { metadata } = this.options;
    for (;;) {
      const bookies = await this.readBookies();
      const [id, bookie] = find(bookies, idOrAddress);
      const change = decide(id, bookies);
      if (!change) {
        const report = await auditReports.get(metadata, REPORT_ID);
        return this.describe(id, bookie, report?.value.evacuations[id]);
      }
      if (bookie.revision === undefined) {
        throw new GemingaError(
          'NotAllowed',
          `bookie ${quote(id)} is part of this process, and cannot leave it`,
        );
      }
      const { state, restsOn } = change;
      const { applied } = await metadata.transact(
        [id, ...restsOn].map((each) => bookieRecords.at(each, bookies.get(each)?.revision ?? 0)),
        [bookieRecords.put(id, { address: bookie.address, zone: bookie.zone, state })],
      );
      if (applied) return this.describe(id, { ...bookie, state }, undefined);
    }
  }

  /** From metadata, since the directory can lag. Only the directory knows of bookies in this process. */
  private async readBookies(): Promise<Map<string, KnownBookie>> {
    const { metadata, bookies } = this.options;
    const [records, registrations] = await Promise.all([
      bookieRecords.list(metadata),
      liveBookieRecords.list(metadata),
    ]);
    const found = new Map([...bookies.all()].filter(([, { revision }]) => revision === undefined));
    for (const [id, { value, revision }] of records) {
      const live = registrations.get(id);
      found.set(id, {
        ...value,
        revision,
        live: live?.value,
        registration: live?.createRevision,
        isReachable: live !== undefined,
      });
    }
    return found;
  }

  private describe(id: string, bookie: KnownBookie, evacuation: Evacuation | undefined): BookieReport {
    const { address, zone, state, live } = bookie;
    const isLeaving = state === 'draining' || (state === 'active' && !live);
    return {
      id,
      address,
      zone,
      state,
      running: live !== undefined,
      reachable: live !== undefined && this.options.bookies.all().get(id)?.isReachable === true,
      writable: state === 'active' && live?.writable === true,
      freeBytes: live?.freeBytes ?? 0,
      usedBytes: live?.usedBytes ?? 0,
      damageCount: live?.damageCount ?? 0,
      damagedFileCount: live?.damagedFileCount ?? 0,
      scrubbedAtMs: live?.scrubbedAtMs,
      progress:
        evacuation && isLeaving
          ? {
              ledgersLeft: evacuation.ledgersLeft,
              ledgersMoved: evacuation.ledgersMoved ?? 0,
              bytesCopied: evacuation.bytesCopied,
              repairStartsInMs: Math.max(0, (evacuation.repairAtMs ?? 0) - this.options.clock.now()),
              blockers: evacuation.blockers,
            }
          : undefined,
    };
  }
}

/** An address means the bookie that runs there, or else the only one there that is not lost. */
function find(bookies: ReadonlyMap<string, KnownBookie>, idOrAddress: string): [string, KnownBookie] {
  const exact = bookies.get(idOrAddress);
  if (exact) return [idOrAddress, exact];
  const there = [...bookies].filter(([, { address }]) => address === idOrAddress);
  const running = there.filter(([, { live }]) => live);
  const kept = there.filter(([, { state }]) => state !== 'lost');
  const matches = [running, kept, there].find((group) => group.length > 0) ?? [];
  const [match] = matches;
  if (!match) throw new GemingaError('NotFound', `no bookie has the id or address ${quote(idOrAddress)}`);
  if (matches.length > 1) {
    throw new GemingaError(
      'InvalidArgument',
      `several bookies have had the address ${quote(idOrAddress)}; name one of ${matches.map(([id]) => id).join(', ')}`,
    );
  }
  return match;
}
