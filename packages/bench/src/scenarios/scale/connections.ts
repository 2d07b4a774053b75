import type { Lab } from '../../lab.ts';
import { Crowd, openMany } from '../../load/crowd/crowd.ts';
import { keyedRing } from '../../load/crowd/frames.ts';
import { Arrivals, Receiver } from '../../load/crowd/receiver.ts';
import { Sender } from '../../load/crowd/sender.ts';
import type { FrameRing } from '../../load/frame-ring.ts';
import { startGeminga } from '../../servers/geminga.ts';
import { measure } from '../contender.ts';
import { type Plan, type Scenario, UNBATCHED } from '../scenario.ts';
import { compareCosts, compareMemory, openPair, type Sized } from './tenfold.ts';

const CONNECTIONS = 10_000;
/** Each topic has this many producers, and as many consumers on one subscription. */
const PAIRS_PER_TOPIC = 50;
const ROUND_MESSAGES = 50_000;
const QUEUE_SIZE = 1000;

/** Half of the connections publish one message at a time. The others consume and acknowledge them. */
export const connections: Scenario = async (lab, plan) => {
  const ring = keyedRing(UNBATCHED);
  const pair = await openPair(plan, { size: CONNECTIONS, step: 2 }, (size) => connect(lab, plan, ring, size));
  const costs = await compareCosts(lab, plan, 'connections', pair);
  const { rows, notes } = await compareMemory(plan, 'connections', pair);
  return { rows: [...costs, ...rows], notes };
};

async function connect(lab: Lab, plan: Plan, ring: FrameRing, size: number): Promise<Sized> {
  const { process: server, pulsarPort } = await startGeminga(lab, plan.script);
  const crowd = lab.own(new Crowd(pulsarPort));
  const pairCount = size / 2;
  const topicOf = (index: number): string => `bench-${Math.floor(index / PAIRS_PER_TOPIC)}`;
  // No two topics share a ledger, so one record serves them all.
  const arrivals = new Arrivals();
  const terms = {
    subscription: 'bench',
    mode: 'shared',
    queueSize: QUEUE_SIZE,
    batchSize: 1,
    arrivals,
  } as const;
  const receivers = await openMany(pairCount, (index) =>
    Receiver.open(crowd, { ...terms, topic: topicOf(index) }),
  );
  for (const receiver of receivers) receiver.start();
  const senders = await openMany(pairCount, (index) => Sender.open(crowd, topicOf(index), ring, 1));

  const eachCount = Math.ceil((ROUND_MESSAGES * plan.scale) / pairCount);
  const messageCount = eachCount * pairCount;
  const exchange = async (): Promise<void> => {
    const wantedCount = arrivals.count + messageCount;
    for (const sender of senders) sender.send(eachCount);
    await crowd.until(() => arrivals.count === wantedCount && senders.every(({ isDone }) => isDone));
  };
  return {
    size,
    server,
    async round() {
      const turn = await measure(server, messageCount, exchange);
      if (receivers.some(({ hasReceived }) => !hasReceived)) throw new Error('a consumer got nothing');
      return turn;
    },
  };
}
