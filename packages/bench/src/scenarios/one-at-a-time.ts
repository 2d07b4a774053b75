import { SyncedFile } from '../load/synced-file.ts';
import { formatNumber } from '../report/markdown.ts';
import { interleave } from '../rounds.ts';
import { median } from '../statistics.ts';
import { figuresOf, grpcDoor, pulsarDoor, timeConfirmations, type Turn } from './contender.ts';
import { UNBATCHED, type Scenario } from './scenario.ts';

const ROUND_MESSAGES = 2000;
const WRITE_BYTES = 4096;

export const oneAtATime: Scenario = async (lab, plan) => {
  const count = Math.ceil(ROUND_MESSAGES * plan.scale);
  const growing = lab.own(new SyncedFile(lab.newDirectory()));
  const rewritten = lab.own(new SyncedFile(lab.newDirectory()));
  const pulsar = await pulsarDoor(lab, plan, UNBATCHED);
  const grpc = await grpcDoor(lab, plan, UNBATCHED);

  const turns = await interleave<'growing' | 'rewritten' | 'pulsar' | 'grpc', Turn>(lab, plan.roundCount, {
    growing: () => timeWrites(growing, count),
    rewritten() {
      // The warm-up round is what writes these blocks first.
      rewritten.rewind();
      return timeWrites(rewritten, count);
    },
    pulsar: () => timeConfirmations(pulsar, count),
    grpc: () => timeConfirmations(grpc, count),
  });

  const baseline = { name: '4 KiB write + fdatasync', ...figuresOf(turns.growing) };
  const overwriting = { name: 'the same on written blocks', ...figuresOf(turns.rewritten) };
  const viaPulsar = { unit: 'ms', ...figuresOf(turns.pulsar) } as const;
  return {
    rows: [
      {
        name: 'One at a time',
        ...viaPulsar,
        baseline,
        target: { bound: 'at most', limit: 3, relative: true },
      },
      { name: 'One at a time, against overwriting', ...viaPulsar, baseline: overwriting },
      { name: 'One at a time, gRPC client', unit: 'ms', ...figuresOf(turns.grpc), baseline },
    ],
    notes: [`One at a time: a round's figure is the median over ${formatNumber(count)} messages of 100 B.`],
  };
};

function timeWrites(file: SyncedFile, count: number): Turn {
  const timesMs = Array.from({ length: count }, () => {
    const startMs = performance.now();
    file.write(WRITE_BYTES);
    return performance.now() - startMs;
  });
  return { figure: median(timesMs) };
}
