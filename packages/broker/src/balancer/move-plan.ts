import type { Tally } from './estimates.ts';
import { lowest } from './lowest.ts';
import { namespaceOfBundle } from './rules.ts';
import type { Reason, Step } from './steps.ts';

/** Each of these interrupts clients. */
const BUSY_MOVES_MAX = 4;
/** Idle bundles move in greater numbers where there are many, or a new broker would take hours to fill. */
const IDLE_MOVES_SHARE = 0.02;
const IDLE_MOVES_MAX = 128;
/** Counts that differ by less than this share of their mean are even. */
const COUNT_MARGIN = 0.1;
/** A move for load must shift at least this share of the margin, or it is not worth its interruption. */
const WORTHWHILE_SHARE = 0.01;

export interface Movable {
  readonly bundleId: string;
  readonly load: number;
  /** Set during its cool-down. */
  readonly sentAtRevision: number | undefined;
}

/** Brokers that may take the same bundles. */
export interface Pool {
  readonly brokers: readonly Tally[];
  readonly margin: number;
  /** Handovers that have not finished, which count against this round's moves. */
  readonly movesUnderWay: number;
  movablesOf(brokerId: string): readonly Movable[];
  joinedAtRevision(brokerId: string): number;
}

/** The brokers whose load, both smoothed and as last reported, is a margin above another's. */
export function overloadedIn({ brokers, margin }: Pool): string[] {
  const least = Math.min(...brokers.filter(hasRoom).map(({ load }) => load));
  return brokers
    .filter(({ load, latestLoad }) => Math.min(load, latestLoad) > least + margin)
    .map(({ brokerId }) => brokerId);
}

/** One round's moves: off the brokers that have stayed overloaded, and then to even the counts. Updates the tallies. */
export function planMoves(pool: Pool, overloaded: ReadonlySet<string>): Step[] {
  const plan = new MovePlan(pool);
  while (plan.relieve(overloaded) || plan.evenCounts());
  return plan.steps;
}

class MovePlan {
  readonly steps: Step[] = [];
  private readonly movables = new Map<Tally, { busy: Set<Movable>; idle: Set<Movable> }>();
  private readonly meanCount: number;
  private busyMovesLeft: number;
  private movesLeft: number;

  constructor(private readonly pool: Pool) {
    const count = pool.brokers.reduce((sum, { bundles }) => sum + bundles, 0);
    this.meanCount = count / pool.brokers.length;
    this.busyMovesLeft = BUSY_MOVES_MAX - pool.movesUnderWay;
    const share = Math.min(IDLE_MOVES_MAX, Math.floor(count * IDLE_MOVES_SHARE));
    this.movesLeft = Math.max(BUSY_MOVES_MAX, share) - pool.movesUnderWay;
  }

  /** The target must stay below what the source was, by half the margin. So moving back never pays. */
  relieve(overloaded: ReadonlySet<string>): boolean {
    const { brokers, margin } = this.pool;
    const target = lowest(brokers.filter(hasRoom), ({ load }) => [load]);
    const sources = brokers.filter(({ brokerId }) => overloaded.has(brokerId));
    if (!target || this.movesLeft <= 0) return false;
    for (const source of sources.sort((one, other) => other.load - one.load)) {
      const gap = source.load - target.load;
      const helpful = this.busyBetween(source, target).filter(
        ({ load }) => load >= margin * WORTHWHILE_SHARE && gap - load >= margin / 2,
      );
      const bundle = lowest(helpful, ({ load }) => [Math.abs(load - gap / 2)]);
      if (bundle) return this.move(bundle, source, target, 'load');
    }
    return false;
  }

  /** Only from above the mean to below it, so no broker gives what it would have to get back. */
  evenCounts(): boolean {
    const { brokers } = this.pool;
    if (this.movesLeft <= 0) return false;
    const byCount = brokers.toSorted((one, other) => one.bundles - other.bundles);
    const sources = byCount.filter(({ bundles }) => bundles > this.meanCount).reverse();
    const gapMin = Math.max(2, this.meanCount * COUNT_MARGIN);
    for (const target of byCount.filter((tally) => tally.bundles < this.meanCount && hasRoom(tally))) {
      for (const source of sources.filter(({ bundles }) => bundles - target.bundles >= gapMin)) {
        const bundle = this.spareBundle(source, target);
        if (bundle) return this.move(bundle, source, target, 'count');
      }
    }
    return false;
  }

  /** Real work as long as that evens the traffic too, so that this never undoes a move for load. */
  private spareBundle(source: Tally, target: Tally): Movable | undefined {
    const headroom = source.load + this.pool.margin / 2 - target.load;
    if (headroom < 0) return undefined;
    const loadMax = Math.min(headroom, source.bundleLoad - target.bundleLoad) / 2;
    const fitting = this.busyBetween(source, target).filter(({ load }) => load <= loadMax);
    if (fitting.length > 0) return lowest(fitting, ({ load }) => [-load]);
    for (const bundle of this.movablesOf(source).idle) if (this.mayGo(bundle, target)) return bundle;
    return undefined;
  }

  private busyBetween(source: Tally, target: Tally): Movable[] {
    if (this.busyMovesLeft <= 0) return [];
    return [...this.movablesOf(source).busy].filter((bundle) => this.mayGo(bundle, target));
  }

  /** Going to a broker that was not there at its last move is no flapping. */
  private mayGo({ sentAtRevision }: Movable, target: Tally): boolean {
    return sentAtRevision === undefined || sentAtRevision < this.pool.joinedAtRevision(target.brokerId);
  }

  private movablesOf(source: Tally): { busy: Set<Movable>; idle: Set<Movable> } {
    const known = this.movables.get(source);
    if (known) return known;
    const all = mostCrowdedFirst(this.pool.movablesOf(source.brokerId));
    const movables = {
      busy: new Set(all.filter(({ load }) => load > 0)),
      idle: new Set(all.filter(({ load }) => load === 0)),
    };
    this.movables.set(source, movables);
    return movables;
  }

  private move(bundle: Movable, source: Tally, target: Tally, reason: Reason): true {
    const { busy, idle } = this.movablesOf(source);
    if (busy.delete(bundle)) this.busyMovesLeft--;
    idle.delete(bundle);
    this.movesLeft--;
    shift(source, bundle.load, -1);
    shift(target, bundle.load, 1);
    this.steps.push({
      kind: 'hand-over',
      bundleId: bundle.bundleId,
      handover: { to: target.brokerId },
      reason,
    });
    return true;
  }
}

function hasRoom({ isShortOfMemory }: Tally): boolean {
  return !isShortOfMemory;
}

function shift(tally: Tally, load: number, sign: 1 | -1): void {
  tally.load += sign * load;
  tally.bundleLoad += sign * load;
  tally.bundles += sign;
}

/** Taking them in this order thins out each namespace in turn, which keeps it spread. */
function mostCrowdedFirst(bundles: readonly Movable[]): Movable[] {
  const counts = new Map<string, number>();
  const numbered = bundles.map((bundle) => {
    const namespaceId = namespaceOfBundle(bundle.bundleId);
    const nth = (counts.get(namespaceId) ?? 0) + 1;
    counts.set(namespaceId, nth);
    return { bundle, nth };
  });
  return numbered.sort((one, other) => other.nth - one.nth).map(({ bundle }) => bundle);
}
