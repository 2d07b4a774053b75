import { Lab } from '../lab.ts';
import type { Row } from '../report/row.ts';
import { type Standing, type Standings, titleOf, type Turn } from '../report/standings.ts';
import { BACKLOG_BYTES, batchedCount, type Plan, type Scenario } from '../scenarios/scenario.ts';
import { evictFromPageCache } from '../servers/page-cache.ts';
import { summarize } from '../statistics.ts';
import type { Outcome } from './driver-protocol.ts';
import { Entrant, entriesOf, type Entry } from './entrants.ts';
import type { Replicas } from './systems/system.ts';
import { throughputRows } from './targets.ts';
import { takeTurn, untilQuiet } from './turn.ts';
import { WORKLOADS } from './workloads.ts';

const WORKLOAD = WORKLOADS.batched;
/** 2 MB/s, which every entrant can keep up. */
const LIVE_RATE = 2000;
const SPELL_MS = 1000;
const QUIET_SPELLS = 8;
/** A system that would need longer to take the backlog drains what it has taken by then. */
const FILL_MS_MAX = 120_000;

/** One entrant at a time, each on a new system: the disk has no room for all their backlogs at once. */
export function coldBacklog(replicas: Replicas): Scenario {
  return async (lab, plan) => {
    const entrants: Standing[] = [];
    const notes: string[] = [];
    const quiet = new Map<string, readonly Outcome[]>();
    const messageCount = batchedCount(BACKLOG_BYTES * plan.scale);
    for (const entry of entriesOf(plan).filter(({ side }) => side !== 'unsynced')) {
      plan.progress?.(entry.name);
      const own = lab.own(new Lab(lab.root));
      const result = await drainBesidePublishing(own, plan, entry, replicas, messageCount);
      await own.close();
      const paced = result.disturbed.map(({ confirmation, receipt }) => ({
        ...result.drain,
        confirmation,
        receipt,
      }));
      entrants.push({ name: entry.name, side: entry.side, peak: [result.drain], paced });
      quiet.set(entry.name, result.quiet);
      if (result.storedCount < messageCount) {
        notes.push(
          `Cold backlog: ${entry.name} had taken only ${result.storedCount} of ${messageCount} messages after ${FILL_MS_MAX / 1000} s, and drained those.`,
        );
      }
    }
    const table: Standings = { workload: 'Cold backlog', replicas, offeredRate: LIVE_RATE, entrants };
    const disturbance = entrants.map(({ name, side, paced }): Row => ({
      name: `${titleOf(table)}, publish p99: ${name}`,
      unit: 'ms',
      figure: summarize(paced.map(confirmationP99Ms)),
      baseline: { name: 'quiet', figure: summarize((quiet.get(name) ?? []).map(confirmationP99Ms)) },
      ...(side === 'ours' && { target: { bound: 'at most', limit: 2, relative: true } }),
    }));
    return { rows: [...throughputRows(table, WORKLOAD), ...disturbance], standings: [table], notes };
  };
}

interface Drained {
  readonly storedCount: number;
  readonly drain: Turn;
  /** The live topic's spells, before the drain and during it. */
  readonly quiet: readonly Outcome[];
  readonly disturbed: readonly Outcome[];
}

async function drainBesidePublishing(
  lab: Lab,
  plan: Plan,
  entry: Entry,
  replicas: Replicas,
  messageCount: number,
): Promise<Drained> {
  const system = await entry.start(lab, replicas, plan);
  // Two processes, so that the live topic's times are not those of a client that is busy draining.
  const backlog = new Entrant(lab, plan, entry, replicas, system);
  const live = new Entrant(lab, plan, entry, replicas, system);
  const spellMs = Math.max(20, SPELL_MS * plan.scale);
  const spell = (): Promise<Outcome> => live.driver.publish({ durationMs: spellMs, rate: LIVE_RATE });

  for (const entrant of [backlog, live]) {
    await entrant.open(WORKLOAD);
    await entrant.driver.consume();
    await entrant.driver.publish({ durationMs: 4 * spellMs, window: 4000 });
  }
  await backlog.close();
  await backlog.open(WORKLOAD);
  const stored = await backlog.driver.publish({
    durationMs: FILL_MS_MAX,
    messageCount,
    window: WORKLOAD.windowMax,
  });
  await untilQuiet(system);
  await lab.settle();

  const quiet: Outcome[] = [];
  await spell();
  while (quiet.length < QUIET_SPELLS) quiet.push(await spell());
  await lab.settle();
  await evictFromPageCache(system.directory);

  const disturbed: Outcome[] = [];
  const drain = await takeTurn(lab, backlog, WORKLOAD.messageBytes, async () => {
    const state = { isDraining: true };
    const publishing = async (): Promise<void> => {
      while (state.isDraining) disturbed.push(await spell());
    };
    const draining = backlog.driver.consume().finally(() => (state.isDraining = false));
    return (await Promise.all([draining, publishing()]))[0];
  });
  return { storedCount: stored.messageCount, drain, quiet, disturbed };
}

function confirmationP99Ms({ confirmation }: Pick<Outcome, 'confirmation'>): number {
  return confirmation?.p99Ms ?? NaN;
}
