import { SyncedFile } from '../load/synced-file.ts';
import { formatNumber } from '../report/markdown.ts';
import { interleave } from '../rounds.ts';
import { figuresOf, grpcDoor, publishRate, pulsarDoor, type Turn } from './contender.ts';
import { BATCHED, BATCHED_WINDOW, batchedCount, MB, type Scenario } from './scenario.ts';

const ROUND_BYTES = 500 * MB;
const WRITE_BYTES = 1024 * 1024;

/** Nothing is consumed or deleted until the end, so all three write to blocks that are new. */
export const batched: Scenario = async (lab, plan) => {
  const messageCount = batchedCount(ROUND_BYTES * plan.scale);
  const bytes = messageCount * BATCHED.messageBytes;
  const file = lab.own(new SyncedFile(lab.newDirectory()));
  const pulsar = await pulsarDoor(lab, plan, BATCHED);
  const grpc = await grpcDoor(lab, plan, BATCHED);

  const turns = await interleave<'disk' | 'pulsar' | 'grpc', Turn>(lab, plan.roundCount, {
    disk() {
      const startMs = performance.now();
      for (let left = bytes; left > 0; left -= WRITE_BYTES) file.write(Math.min(left, WRITE_BYTES));
      return { figure: messageCount / ((performance.now() - startMs) / 1000) };
    },
    pulsar: () => publishRate(pulsar, messageCount, BATCHED_WINDOW),
    grpc: () => publishRate(grpc, messageCount, BATCHED_WINDOW),
  });

  const messageMb = BATCHED.messageBytes / MB;
  const common = {
    unit: 'MB/s',
    baseline: { name: '1 MiB write + fdatasync', ...figuresOf(turns.disk, messageMb) },
  } as const;
  return {
    rows: [
      {
        name: 'Batched 1 KiB',
        ...common,
        ...figuresOf(turns.pulsar, messageMb),
        target: { bound: 'at least', limit: 0.6, relative: true },
      },
      { name: 'Batched 1 KiB, gRPC client', ...common, ...figuresOf(turns.grpc, messageMb) },
    ],
    notes: [
      `Batched: ${formatNumber(bytes / MB)} MB of payload a round, with up to ${formatNumber(BATCHED_WINDOW)} messages unconfirmed.`,
    ],
  };
};
