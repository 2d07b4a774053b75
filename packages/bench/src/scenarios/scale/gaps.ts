import type { Lab } from '../../lab.ts';
import { Crowd } from '../../load/crowd/crowd.ts';
import { keyedRing } from '../../load/crowd/frames.ts';
import { Arrivals, Receiver } from '../../load/crowd/receiver.ts';
import { Sender } from '../../load/crowd/sender.ts';
import type { FrameRing } from '../../load/frame-ring.ts';
import { TOPIC } from '../../load/publisher.ts';
import type { Position } from '../../load/pulsar-frames.ts';
import { type Geminga, startGeminga } from '../../servers/geminga.ts';
import { summarize } from '../../statistics.ts';
import { measure } from '../contender.ts';
import { type Plan, type Scenario, UNBATCHED } from '../scenario.ts';
import { compareCosts, compareMemory, openPair, type Sized } from './tenfold.ts';

const GAPS = 1_000_000;
/** Enough that even the larger cursor is written out whole during the rounds. */
const ROUND_MESSAGES = 500_000;
const WINDOW = 4000;
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;
const TERMS = {
  topic: TOPIC,
  subscription: 'bench',
  mode: 'shared',
  queueSize: 20_000,
  batchSize: 1,
} as const;

/** Traffic through a cursor that has a constant number of gaps, and then a kill and a restart. */
export const gaps: Scenario = async (lab, plan) => {
  const ring = keyedRing(UNBATCHED);
  const pair = await openPair(plan, { size: GAPS, step: 1 }, (size) => leaveGaps(lab, plan, ring, size));
  const costs = await compareCosts(lab, plan, 'gaps', pair);
  const restarted = {
    tenth: await restart(lab, plan, pair.tenth),
    full: await restart(lab, plan, pair.full),
  };
  const { rows, notes } = await compareMemory(plan, 'gaps', restarted);
  await restarted.tenth.expectOnly(ring);
  await restarted.full.expectOnly(ring);
  return {
    rows: [
      ...costs,
      ...rows,
      {
        name: `${pair.full.size.toLocaleString('en-US')} gaps: loading the topic after a kill`,
        unit: 'ms',
        figure: summarize([restarted.full.loadMs]),
      },
    ],
    notes: [...notes, 'Gaps: after the kill, exactly the unacknowledged messages came again.'],
  };
};

/** Leaves every second entry unacknowledged. Once it has enough, it closes an old gap for each new one. */
class GapKeeper {
  readonly unacked: Position[] = [];
  private count = 0;

  constructor(private readonly size: number) {}

  readonly choose = (id: Position): Position | undefined => {
    const { unacked, size } = this;
    if (this.count++ % 2 === 1) return id;
    // The gaps that it closes are all over the cursor.
    const index =
      unacked.length < size ? unacked.length : Math.floor(((this.count * GOLDEN_RATIO) % 1) * size);
    const closed = unacked[index];
    unacked[index] = id;
    return closed;
  };
}

interface Gapped extends Sized {
  readonly geminga: Geminga;
  readonly unacked: readonly Position[];
}

async function leaveGaps(lab: Lab, plan: Plan, ring: FrameRing, size: number): Promise<Gapped> {
  const geminga = await startGeminga(lab, plan.script);
  const crowd = lab.own(new Crowd(geminga.pulsarPort));
  const arrivals = new Arrivals();
  const { choose, unacked } = new GapKeeper(size);
  const receiver = await Receiver.open(crowd, { ...TERMS, arrivals, choose });
  receiver.start();
  const sender = await Sender.open(crowd, TOPIC, ring, WINDOW);
  const exchange = async (count: number): Promise<void> => {
    const wantedCount = arrivals.count + count;
    sender.send(count);
    await crowd.until(() => arrivals.count === wantedCount && sender.isDone);
    await receiver.flush();
  };
  await exchange(2 * size);

  const server = geminga.process;
  const messageCount = Math.ceil(ROUND_MESSAGES * plan.scale);
  const round: Sized['round'] = () => measure(server, messageCount, () => exchange(messageCount));
  return { size, server, geminga, unacked, round };
}

interface Restarted extends Omit<Sized, 'round'> {
  readonly loadMs: number;
  /** Throws unless the subscription delivers what was left unacknowledged, and nothing else. */
  expectOnly(ring: FrameRing): Promise<void>;
}

async function restart(lab: Lab, plan: Plan, { size, geminga, unacked }: Gapped): Promise<Restarted> {
  await geminga.process.close();
  const { process: server, pulsarPort } = await startGeminga(lab, plan.script, geminga.directory);
  const crowd = lab.own(new Crowd(pulsarPort));
  const arrivals = new Arrivals();
  const startMs = performance.now();
  const receiver = await Receiver.open(crowd, { ...TERMS, arrivals });
  const loadMs = performance.now() - startMs;

  async function expectOnly(ring: FrameRing): Promise<void> {
    receiver.start();
    await crowd.until(() => arrivals.count >= size);
    await receiver.flush();
    const missing = unacked.find((id) => !arrivals.has(id));
    if (missing) throw new Error(`entry ${missing.ledgerId}:${missing.entryId} did not come again`);
    // Entries come in order, so whatever else is left would come before a new one.
    const sender = await Sender.open(crowd, TOPIC, ring, 1);
    sender.send(1);
    await crowd.until(() => sender.isDone && arrivals.count > size);
    await receiver.flush();
    if (arrivals.count > size + 1) throw new Error('an acknowledged entry came again');
  }
  return { size, server, loadMs, expectOnly };
}
