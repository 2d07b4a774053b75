import type { Workload } from '../../load/publisher.ts';
import { openPulsarPublisher } from '../../load/pulsar-clients.ts';
import { pulsarRing } from '../../load/pulsar-frames.ts';
import { SyncedFile } from '../../load/synced-file.ts';
import { formatNumber } from '../../report/markdown.ts';
import { interleave } from '../../rounds.ts';
import { nodeAt, startCluster } from '../../servers/cluster.ts';
import { usageOf } from '../../servers/process-usage.ts';
import { type Contender, figuresOf, publishRate, timeConfirmations, type Turn } from '../contender.ts';
import { BATCHED, BATCHED_WINDOW, batchedCount, inMb, MB, type Scenario, UNBATCHED } from '../scenario.ts';

const ROUND_BYTES = 200 * MB;
const ROUND_MESSAGES = 1000;
/** Outlasts the frozen bookie's lease, so both the time before the cluster knows and the time after are in it. */
const FROZEN_MS = 8000;

/** One broker writes to three bookies, and then to two and a frozen one. */
export const replicated: Scenario = async (lab, plan) => {
  const { brokers, bookies } = await startCluster(lab, { script: plan.script, brokers: 1 });
  const broker = nodeAt(brokers, 0);
  const usages = [broker, ...bookies].map(usageOf);
  const server = {
    get cpuUs() {
      return usages.reduce((sum, { cpuUs }) => sum + cpuUs, 0);
    },
  };
  const { hostname, port } = new URL(broker.pulsarUrl);
  const connect = async (workload: Workload): Promise<Contender> => ({
    server,
    publisher: lab.own(await openPulsarPublisher(Number(port), pulsarRing(workload), hostname)),
  });
  const batched = await connect(BATCHED);
  const single = await connect(UNBATCHED);
  const messageCount = batchedCount(ROUND_BYTES * plan.scale);

  const file = lab.own(new SyncedFile(lab.newDirectory()));
  const messageBytes = bookies.length * BATCHED.messageBytes;

  const turns = await interleave<'disk' | 'batched' | 'single', Turn>(lab, plan.roundCount, {
    disk: () => ({ figure: file.fill(messageCount * messageBytes) / messageBytes }),
    batched: () => publishRate(batched, messageCount, BATCHED_WINDOW),
    single: () => timeConfirmations(single, Math.ceil(ROUND_MESSAGES * plan.scale)),
  });
  const healthyBytes = usageOf(broker).peakResidentBytes;

  nodeAt(bookies, 0).pause();
  const frozenAtMs = performance.now();
  let frozenCount = 0;
  do {
    await batched.publisher.publish(messageCount, BATCHED_WINDOW);
    frozenCount += messageCount;
  } while (performance.now() - frozenAtMs < FROZEN_MS * plan.scale);
  const frozenSeconds = (performance.now() - frozenAtMs) / 1000;

  const messageMb = BATCHED.messageBytes / MB;
  return {
    rows: [
      {
        name: 'Replicated 3/3/2, batched 1 KiB',
        unit: 'MB/s',
        ...figuresOf(turns.batched, messageMb),
        baseline: { name: 'a third of 1 MiB write + fdatasync', ...figuresOf(turns.disk, messageMb) },
        target: { bound: 'at least', limit: 0.8, relative: true },
      },
      { name: 'Replicated 3/3/2, one at a time', unit: 'ms', ...figuresOf(turns.single) },
      {
        name: "Broker's peak resident, a bookie frozen",
        ...inMb(usageOf(broker).peakResidentBytes),
        baseline: { name: 'before it froze', figure: inMb(healthyBytes).figure },
      },
    ],
    notes: [
      `Replicated: ${formatNumber(messageCount * messageMb)} MB a round. Server CPU is that of the broker and the bookies together. While one was frozen, ${formatNumber(frozenCount * messageMb)} MB were confirmed in ${formatNumber(frozenSeconds)} s.`,
    ],
  };
};
