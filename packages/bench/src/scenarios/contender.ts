import type { Lab } from '../lab.ts';
import { openGrpcPublisher } from '../load/grpc-publisher.ts';
import type { Publisher, Workload } from '../load/publisher.ts';
import { openPulsarPublisher } from '../load/pulsar-clients.ts';
import { pulsarRing } from '../load/pulsar-frames.ts';
import type { Cost, Row } from '../report/row.ts';
import { startGeminga } from '../servers/geminga.ts';
import type { ProcessUsage } from '../servers/process-usage.ts';
import { median, summarize } from '../statistics.ts';
import type { Plan } from './scenario.ts';

/** A server of its own, with a publisher connected. It stays up through all rounds, so it is warm. */
export interface Contender {
  readonly server: Pick<ProcessUsage, 'cpuUs'>;
  readonly publisher: Publisher;
}

/** One contender's result in one round. */
export interface Turn {
  readonly figure: number;
  readonly cost?: Cost;
}

export async function pulsarDoor(lab: Lab, plan: Plan, workload: Workload): Promise<Contender> {
  const { process: server, pulsarPort } = await startGeminga(lab, plan.script);
  return { server, publisher: lab.own(await openPulsarPublisher(pulsarPort, pulsarRing(workload))) };
}

export async function grpcDoor(lab: Lab, plan: Plan, workload: Workload): Promise<Contender> {
  const { process: server, grpcAddress } = await startGeminga(lab, plan.script);
  return { server, publisher: lab.own(await openGrpcPublisher(grpcAddress, workload)) };
}

/** Runs work on some messages. The figure is how many that was a second. */
export async function measure(
  server: Contender['server'],
  messageCount: number,
  work: () => Promise<void>,
): Promise<Turn> {
  const serverBeforeUs = server.cpuUs;
  const generatorBefore = process.cpuUsage();
  const startMs = performance.now();
  await work();
  const seconds = (performance.now() - startMs) / 1000;
  const { user, system } = process.cpuUsage(generatorBefore);
  return {
    figure: messageCount / seconds,
    cost: {
      serverUs: (server.cpuUs - serverBeforeUs) / messageCount,
      generatorUs: (user + system) / messageCount,
    },
  };
}

export function publishRate(
  { server, publisher }: Contender,
  messageCount: number,
  window: number,
): Promise<Turn> {
  return measure(server, messageCount, () => publisher.publish(messageCount, window));
}

/** Publishes one message at a time. The figure is the median wait, in milliseconds. */
export async function timeConfirmations({ server, publisher }: Contender, count: number): Promise<Turn> {
  const timesMs: number[] = [];
  const turn = await measure(server, count, async () => {
    while (timesMs.length < count) {
      const startMs = performance.now();
      await publisher.publish(1, 1);
      timesMs.push(performance.now() - startMs);
    }
  });
  return { ...turn, figure: median(timesMs) };
}

/** A row's figures, from its turns. `factor` converts them to the row's unit. */
export function figuresOf(turns: readonly Turn[], factor = 1): Pick<Row, 'figure' | 'cost'> {
  const figure = summarize(turns.map((turn) => turn.figure * factor));
  const costs = turns.flatMap(({ cost }) => cost ?? []);
  if (costs.length === 0) return { figure };
  const serverUs = median(costs.map((cost) => cost.serverUs));
  return { figure, cost: { serverUs, generatorUs: median(costs.map((cost) => cost.generatorUs)) } };
}
