import { SEND_INTERVAL_MS } from '../../load/steady/steady-publisher.ts';
import type { Row } from '../../report/row.ts';
import { summarize } from '../../statistics.ts';
import type { Scenario } from '../scenario.ts';
import { FailoverRig, type Sighting } from './failover-rig.ts';
import { type Fault, FAULTS } from './faults.ts';

/** The longest gap between confirmations that each kind of client sees, for each kind of fault. */
export const failover: Scenario = async (lab, plan) => {
  const rig = await FailoverRig.start(lab, plan);
  const rows: Row[] = [];
  const all: Sighting[] = [];
  for (const fault of FAULTS) {
    const sightings: Sighting[] = [];
    for (let round = 0; round < plan.roundCount; round++) {
      const seen = await rig.run(fault, round).catch((cause: unknown) => {
        throw new Error(`${fault.name}, round ${round + 1}: ${(cause as Error).message}`, { cause });
      });
      sightings.push(...seen);
    }
    rows.push(...rowsOf(fault, sightings));
    all.push(...sightings);
  }

  const total = (count: 'confirmedCount' | 'repeatCount'): string =>
    all.reduce((sum, sighting) => sum + sighting[count], 0).toLocaleString('en-US');
  const notes = [
    `Gaps: each client sends every ${SEND_INTERVAL_MS} ms, and no round is left out as a warm-up. All ${total('confirmedCount')} confirmed messages were read back in order, with ${total('repeatCount')} repeats from resends.`,
  ];
  if (all.some(({ wasRescued }) => wasRescued)) {
    notes.push(
      '**Cut short:** the Python client did not notice the frozen broker, and was served again only after the benchmark had continued that process. Left alone, its gap is longer than shown.',
    );
  }
  if (!plan.pythonSender) notes.push("There was no Python with Pulsar's client, so its gaps are missing.");
  return { rows, notes };
};

function rowsOf({ name, gapMsMax }: Fault, sightings: readonly Sighting[]): Row[] {
  return [...new Set(sightings.map(({ client }) => client))].map((client) => {
    const own = sightings.filter((sighting) => sighting.client === client);
    const figure = summarize(own.map(({ longestGapMs }) => longestGapMs));
    const isCutShort = own.some(({ wasRescued }) => wasRescued);
    // A gap that was cut short can show that a target is missed, but never that it is met.
    const isJudged = gapMsMax !== undefined && (!isCutShort || figure.max > gapMsMax);
    return {
      name: `Gap, ${name}, ${client}${isCutShort ? ', cut short' : ''}`,
      unit: 'ms',
      figure,
      ...(isJudged && { target: { bound: 'at most', limit: gapMsMax, everyRound: true } }),
    };
  });
}
