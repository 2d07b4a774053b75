import type { Lab } from '../lab.ts';
import type { Row } from '../report/row.ts';
import { fastestOn, medianOf, type Standing, type Standings, type Turn } from '../report/standings.ts';
import { interleave } from '../rounds.ts';
import type { Plan, Scenario } from '../scenarios/scenario.ts';
import type { Load } from './driver-protocol.ts';
import { type Entrant, entriesOf, startEntrants } from './entrants.ts';
import type { Replicas } from './systems/system.ts';
import { latencyRows, throughputRows } from './targets.ts';
import { takeTurn, untilQuiet } from './turn.ts';
import { type Workload, WORKLOADS } from './workloads.ts';

const TURN_MS = 2500;
const TURN_MIN_MS = 20;
/** On few cores a JVM compiles for a minute, so it warms up until its compilers are nearly idle. */
const WARM_UP_TURNS_MAX = 24;
/** V8's compiler threads have no names to watch them by. */
const WARM_UP_TURNS_MIN = 3;
const COMPILING_CORES_MAX = 0.1;
/** A window is this much of an entrant's own traffic, so that a slow one's turn ends about on time. */
const WINDOW_SECONDS = 1;
const WINDOW_MIN = 2000;
/** An entrant is timed only at a rate that leaves it room. */
const LOAD_SHARE_MAX = 0.8;
/** Pulsar's bookies write their caches out up to a minute late. A turn that this falls into is taken again. */
const OTHERS_BYTES_MAX = 16 * 2 ** 20;
const TRIES_MAX = 3;

/** Every workload on every system: at its peak, and then at a fixed rate. */
export function contest(replicas: Replicas): Scenario {
  return async (lab, plan) => {
    const entrants = await startEntrants(lab, plan, replicas, entriesOf(plan));
    const standings: Standings[] = [];
    const rows: Row[] = [];
    const titles = new Set(entrants.map(({ system }) => system.title));
    const findings = { rows, standings, notes: [`Compared: ${[...titles].join(', ')}.`] };
    for (const [id, workload] of Object.entries<Workload>(WORKLOADS)) {
      if (plan.workloads && !plan.workloads.includes(id)) continue;
      plan.progress?.(workload.title);
      try {
        const results = await new Heat(lab, plan, workload, entrants).run();
        const table = { workload: workload.title, replicas, ...results };
        standings.push(table);
        rows.push(...throughputRows(table, workload), ...latencyRows(table, workload));
      } catch (error) {
        // The workloads before it took minutes, and their figures hold.
        return { ...findings, failure: `${workload.title}: ${(error as Error).message}` };
      }
    }
    return findings;
  };
}

/** One workload. */
class Heat {
  private readonly durationMs: number;
  private readonly lastRates = new Map<Entrant, number>();

  constructor(
    private readonly lab: Lab,
    private readonly plan: Plan,
    private readonly workload: Workload,
    private readonly entrants: readonly Entrant[],
  ) {
    this.durationMs = Math.max(TURN_MIN_MS, TURN_MS * plan.scale);
  }

  async run(): Promise<Pick<Standings, 'entrants' | 'offeredRate'>> {
    for (const entrant of this.entrants) {
      await entrant.open(this.workload);
      await entrant.driver.consume();
      await this.warmUp(entrant);
    }
    const peaks = await this.inRounds(this.entrants, (entrant) =>
      this.turn(entrant, { window: this.windowFor(entrant) }),
    );
    const atPeak = this.entrants.map(({ name, side }): Standing => ({
      name,
      side,
      peak: peaks[name] ?? [],
      paced: [],
    }));

    const offeredRate = offeredRateFor(atPeak);
    const able = this.entrants.filter(
      ({ name, side }) =>
        side !== 'unsynced' && offeredRate <= LOAD_SHARE_MAX * medianOf(peaks[name] ?? [], 'rate'),
    );
    const paced = await this.inRounds(able, (entrant) => this.turn(entrant, { rate: offeredRate }));
    for (const entrant of this.entrants) await entrant.close();
    return {
      offeredRate,
      entrants: atPeak.map((standing) => ({ ...standing, paced: paced[standing.name] ?? [] })),
    };
  }

  private async warmUp(entrant: Entrant): Promise<void> {
    const processes = [...entrant.system.processes, entrant.driver.process];
    const compilingUs = (): number => processes.reduce((sum, each) => sum + each.compilingUs, 0);
    for (let turn = 0; turn < WARM_UP_TURNS_MAX * this.plan.scale; turn++) {
      const beforeUs = compilingUs();
      const { messageCount, seconds } = await entrant.driver.publish({
        durationMs: this.durationMs,
        window: this.windowFor(entrant),
      });
      this.lastRates.set(entrant, messageCount / seconds);
      const isCompiling = compilingUs() - beforeUs >= COMPILING_CORES_MAX * seconds * 1e6;
      if (!isCompiling && turn + 1 >= WARM_UP_TURNS_MIN) break;
    }
    await untilQuiet(entrant.system);
  }

  private inRounds(
    entrants: readonly Entrant[],
    turn: (entrant: Entrant) => Promise<Turn>,
  ): Promise<Record<string, Turn[]>> {
    const turns = entrants.map((entrant) => [entrant.name, () => turn(entrant)] as const);
    return interleave(this.lab, this.plan.roundCount, Object.fromEntries(turns));
  }

  private windowFor(entrant: Entrant): number {
    const suitable = Math.round((this.lastRates.get(entrant) ?? 0) * WINDOW_SECONDS);
    return Math.min(this.workload.windowMax, Math.max(WINDOW_MIN, suitable));
  }

  private turn(entrant: Entrant, load: Partial<Load>): Promise<Turn> {
    const { lab, workload, durationMs } = this;
    const others = new Set(
      this.entrants.flatMap(({ system }) => (system === entrant.system ? [] : system.processes)),
    );
    return undisturbedBy([...others], () =>
      takeTurn(lab, entrant, workload.messageBytes, () => entrant.driver.publish({ durationMs, ...load })),
    );
  }
}

export async function undisturbedBy<Result>(
  others: readonly { readonly writtenBytes: number }[],
  measure: () => Promise<Result>,
): Promise<Result> {
  const othersBytes = (): number => others.reduce((sum, { writtenBytes }) => sum + writtenBytes, 0);
  for (let count = 1; ; count++) {
    const beforeBytes = othersBytes();
    const result = await measure();
    if (othersBytes() - beforeBytes <= OTHERS_BYTES_MAX || count === TRIES_MAX) return result;
  }
}

/** Half the peak of the slower of two: Geminga at its best, and the fastest peer that syncs. */
export function offeredRateFor(standings: readonly Standing[]): number {
  const rivals = [fastestOn('ours', standings), fastestOn('synced', standings)];
  return Math.min(...rivals.map((rival) => (rival ? medianOf(rival.peak, 'rate') : Infinity))) / 2;
}
