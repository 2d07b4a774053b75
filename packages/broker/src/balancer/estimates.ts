import type { Holdings } from './holdings.ts';
import { costOf, type LoadRecord } from './records.ts';

/** The weight of the latest report against all earlier ones. */
const SMOOTHING = 0.3;
/** Until clients have come back to a bundle that moved, and its new owner has measured a whole interval. */
const SETTLING_ROUNDS = 3;
/** CPU beyond this many times the least cost of a broker's traffic is not put down to that traffic. */
const COST_FACTOR_MAX = 200;
const NEGLIGIBLE_LOAD = 1e-7;
const MEMORY_SHARE_MAX = 0.85;

/** A broker as plans see it. Loads are shares of a core. A plan adds to these what it gives or takes. */
export interface Tally {
  readonly brokerId: string;
  readonly isShortOfMemory: boolean;
  /** By the latest reports alone, with no smoothing. */
  readonly latestLoad: number;
  load: number;
  /** The part of `load` that would leave with its bundles. */
  bundleLoad: number;
  bundles: number;
}

interface Estimate {
  readonly load: number;
  readonly latest: number;
}

interface BundleEstimate extends Estimate {
  readonly holder: string | undefined;
  readonly settlingRounds: number;
}

/**
 * The load of each busy bundle, smoothed. A broker's load is the sum over what it holds, so a move shows in
 * both brokers' loads at once, whatever their reports still say.
 */
export class Estimates {
  private readonly bundles = new Map<string, BundleEstimate>();
  /** What is not put down to any listed bundle, by broker id. */
  private rests = new Map<string, Estimate>();
  private reports: ReadonlyMap<string, LoadRecord> = new Map();

  constructor(private readonly holdings: Holdings) {}

  loadOf(bundleId: string): number {
    return this.bundles.get(bundleId)?.load ?? 0;
  }

  /** Takes in one round's reports, by broker id. */
  update(reports: ReadonlyMap<string, LoadRecord>): void {
    const samples = new Map<string, number>();
    const rests = new Map<string, Estimate>();
    for (const [brokerId, report] of reports) {
      const cost = costOf(report);
      let rest = Math.max(cost, report.process?.cpu ?? 0);
      const factor = cost > 0 ? Math.min(rest / cost, COST_FACTOR_MAX) : 0;
      for (const [bundleId, bundle] of Object.entries(report.bundles)) {
        const load = costOf(bundle) * factor;
        rest -= load;
        if (this.holdings.holderOf(bundleId) === brokerId) samples.set(bundleId, load);
      }
      rests.set(brokerId, smoothed(this.rests.get(brokerId), Math.max(0, rest)));
    }
    this.rests = rests;
    this.reports = reports;
    for (const bundleId of new Set([...this.bundles.keys(), ...samples.keys()])) {
      this.updateBundle(bundleId, samples.get(bundleId) ?? 0);
    }
  }

  /** Until they have been measured, the parts of a bundle share its load evenly. */
  divide(bundleId: string, partIds: readonly string[]): void {
    const load = this.loadOf(bundleId) / partIds.length;
    if (load === 0) return;
    this.bundles.delete(bundleId);
    for (const partId of partIds) {
      this.bundles.set(partId, { load, latest: load, holder: undefined, settlingRounds: SETTLING_ROUNDS });
    }
  }

  tally(brokerIds: Iterable<string>): Map<string, Tally> {
    const sums = new Map<string | undefined, Estimate>();
    for (const [bundleId, { load, latest }] of this.bundles) {
      const holder = this.holdings.holderOf(bundleId);
      const sum = sums.get(holder);
      sums.set(holder, { load: load + (sum?.load ?? 0), latest: latest + (sum?.latest ?? 0) });
    }
    const tallyOf = (brokerId: string): Tally => {
      const [held, rest] = [sums.get(brokerId), this.rests.get(brokerId)];
      const process = this.reports.get(brokerId)?.process;
      return {
        brokerId,
        isShortOfMemory: !!process && process.memoryBytes > process.memoryBytesMax * MEMORY_SHARE_MAX,
        latestLoad: (held?.latest ?? 0) + (rest?.latest ?? 0),
        load: (held?.load ?? 0) + (rest?.load ?? 0),
        bundleLoad: held?.load ?? 0,
        bundles: this.holdings.of(brokerId).size,
      };
    };
    return new Map([...brokerIds].map((brokerId) => [brokerId, tallyOf(brokerId)]));
  }

  private updateBundle(bundleId: string, sample: number): void {
    const before = this.bundles.get(bundleId);
    const holder = this.holdings.holderOf(bundleId);
    const hasMoved = before !== undefined && before.holder !== holder;
    const settlingRounds = hasMoved ? SETTLING_ROUNDS : Math.max(0, (before?.settlingRounds ?? 0) - 1);
    const estimate = before && settlingRounds > 0 ? before : smoothed(before, sample);
    if (estimate.load < NEGLIGIBLE_LOAD) this.bundles.delete(bundleId);
    else this.bundles.set(bundleId, { ...estimate, holder, settlingRounds });
  }
}

function smoothed(before: Estimate | undefined, latest: number): Estimate {
  return { load: before ? before.load + SMOOTHING * (latest - before.load) : latest, latest };
}
