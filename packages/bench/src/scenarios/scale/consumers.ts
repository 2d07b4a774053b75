import type { Lab } from '../../lab.ts';
import { Crowd, openMany } from '../../load/crowd/crowd.ts';
import { keyedRing } from '../../load/crowd/frames.ts';
import { Arrivals, Receiver, type Terms } from '../../load/crowd/receiver.ts';
import { Sender } from '../../load/crowd/sender.ts';
import type { FrameRing } from '../../load/frame-ring.ts';
import { TOPIC } from '../../load/publisher.ts';
import { startGeminga } from '../../servers/geminga.ts';
import { measure } from '../contender.ts';
import { type Plan, type Scenario, UNBATCHED } from '../scenario.ts';
import { compareCosts, compareMemory, openPair, type Sized } from './tenfold.ts';

const CONSUMERS = 1000;
const ROUND_MESSAGES = 300_000;
const WINDOW = 4000;
const QUEUE_SIZE = 1000;

export const sharedConsumers = consumersIn('shared', 'Shared consumers');
export const keySharedConsumers = consumersIn('key_shared', 'Key_Shared consumers');

/** One producer at full speed, and one subscription whose consumers each have a connection of their own. */
function consumersIn(mode: Terms['mode'], things: string): Scenario {
  return async (lab, plan) => {
    const ring = keyedRing(UNBATCHED);
    const pair = await openPair(plan, { size: CONSUMERS, step: 1 }, (size) =>
      subscribe(lab, plan, ring, mode, size),
    );
    const costs = await compareCosts(lab, plan, things, pair);
    const { rows, notes } = await compareMemory(plan, things, pair);
    return { rows: [...costs, ...rows], notes };
  };
}

async function subscribe(
  lab: Lab,
  plan: Plan,
  ring: FrameRing,
  mode: Terms['mode'],
  size: number,
): Promise<Sized> {
  const { process: server, pulsarPort } = await startGeminga(lab, plan.script);
  const crowd = lab.own(new Crowd(pulsarPort));
  const arrivals = new Arrivals();
  const terms = { topic: TOPIC, subscription: 'bench', mode, queueSize: QUEUE_SIZE, batchSize: 1, arrivals };
  const receivers = await openMany(size, () => Receiver.open(crowd, terms));
  for (const receiver of receivers) receiver.start();
  const sender = await Sender.open(crowd, TOPIC, ring, WINDOW);

  const messageCount = Math.ceil(ROUND_MESSAGES * plan.scale);
  const exchange = async (): Promise<void> => {
    const wantedCount = arrivals.count + messageCount;
    sender.send(messageCount);
    await crowd.until(() => arrivals.count === wantedCount && sender.isDone);
    await Promise.all(receivers.map((receiver) => receiver.flush()));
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
