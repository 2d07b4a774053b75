import { geminga } from '../comparison/systems/geminga.ts';
import { bytesWrittenBy, type Replicas } from '../comparison/systems/system.ts';
import type { Lab } from '../lab.ts';
import { openPulsarConsumer, openPulsarPublisher } from '../load/pulsar-clients.ts';
import { pulsarRing } from '../load/pulsar-frames.ts';
import { formatNumber } from '../report/markdown.ts';
import { summarize } from '../statistics.ts';
import { BATCHED, BATCHED_WINDOW, batchedCount, MB, type Plan, type Scenario } from './scenario.ts';

/** Several ledgers, so that each round has its share of trimming, moving and reused segments. */
const ROUND_BYTES = 1000 * MB;

/** What reaches the disk for each byte of a queue that is consumed as it is published. */
export function diskBytes(replicas: Replicas): Scenario {
  return async (lab, plan) => ({
    rows: [
      {
        name: `Disk bytes for each published byte and replica, of ${replicas}`,
        unit: 'B/B',
        figure: summarize(await bytesPerByte(lab, plan, replicas)),
        target: { bound: 'at most', limit: 1.2 },
      },
    ],
    notes: [
      `Disk bytes: ${formatNumber((ROUND_BYTES * plan.scale) / MB)} MB a round, with no pause between rounds.`,
    ],
  });
}

async function bytesPerByte(lab: Lab, plan: Plan, replicas: Replicas): Promise<number[]> {
  const system = await geminga(lab, replicas, plan);
  const { hostname, port } = new URL(system.addresses.pulsar?.[0] ?? '');
  const ring = pulsarRing(BATCHED);
  const consumer = lab.own(await openPulsarConsumer(Number(port), ring, hostname));
  const publisher = lab.own(await openPulsarPublisher(Number(port), ring, hostname));
  const messageCount = batchedCount(ROUND_BYTES * plan.scale);

  const publish = async (): Promise<number[]> => {
    const samples: number[] = [];
    for (let round = 0; round <= plan.roundCount; round++) {
      const before = bytesWrittenBy(system);
      await publisher.publish(messageCount, BATCHED_WINDOW);
      samples.push((bytesWrittenBy(system) - before) / (messageCount * BATCHED.messageBytes * replicas));
    }
    return samples.slice(1);
  };
  await lab.settle();
  const [samples] = await Promise.all([
    publish(),
    consumer.drain((plan.roundCount + 1) * messageCount, BATCHED_WINDOW),
  ]);
  return samples;
}
