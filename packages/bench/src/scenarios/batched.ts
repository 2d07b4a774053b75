import { SyncedFile } from '../load/synced-file.ts';
import { formatNumber } from '../report/markdown.ts';
import { interleave } from '../rounds.ts';
import { figuresOf, grpcDoor, publishRate, pulsarDoor, type Turn } from './contender.ts';
import { BATCHED, BATCHED_WINDOW, batchedCount, MB, type Scenario } from './scenario.ts';

const ROUND_BYTES = 500 * MB;

/** Nothing is consumed or deleted until the end, so all three write to blocks that are new. */
export const batched: Scenario = async (lab, plan) => {
  const messageCount = batchedCount(ROUND_BYTES * plan.scale);
  const bytes = messageCount * BATCHED.messageBytes;
  const file = lab.own(new SyncedFile(lab.newDirectory()));
  const pulsar = await pulsarDoor(lab, plan, BATCHED);
  const grpc = await grpcDoor(lab, plan, BATCHED);

  const turns = await interleave<'disk' | 'pulsar' | 'grpc', Turn>(lab, plan.roundCount, {
    disk: () => ({ figure: file.fill(bytes) / BATCHED.messageBytes }),
    pulsar: () => publishRate(pulsar, messageCount, BATCHED_WINDOW),
    grpc: () => publishRate(grpc, messageCount, BATCHED_WINDOW),
  });

  const messageMb = BATCHED.messageBytes / MB;
  return {
    rows: [
      {
        name: 'Batched 1 KiB',
        unit: 'MB/s',
        baseline: { name: '1 MiB write + fdatasync', ...figuresOf(turns.disk, messageMb) },
        ...figuresOf(turns.pulsar, messageMb),
        target: { bound: 'at least', limit: 0.8, relative: true },
      },
      {
        name: 'Batched 1 KiB, gRPC client',
        unit: 'MB/s',
        baseline: { name: 'the Pulsar door', ...figuresOf(turns.pulsar, messageMb) },
        ...figuresOf(turns.grpc, messageMb),
        target: { bound: 'at least', limit: 0.6, relative: true },
      },
    ],
    notes: [
      `Batched: ${formatNumber(bytes / MB)} MB of payload a round, with up to ${formatNumber(BATCHED_WINDOW)} messages unconfirmed.`,
    ],
  };
};
