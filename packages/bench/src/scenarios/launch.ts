import { setTimeout as sleep } from 'node:timers/promises';
import { openPulsarPublisher } from '../load/pulsar-clients.ts';
import { pulsarRing } from '../load/pulsar-frames.ts';
import { formatNumber } from '../report/markdown.ts';
import type { Row } from '../report/row.ts';
import { interleave } from '../rounds.ts';
import { BARE_NODE, startBareNode } from '../servers/bare-node.ts';
import { type Geminga, startGeminga } from '../servers/geminga.ts';
import { summarize } from '../statistics.ts';
import {
  BACKLOG_BYTES,
  BATCHED,
  BATCHED_WINDOW,
  batchedCount,
  IDLE_TARGET,
  MB,
  type Scenario,
  UNBATCHED,
} from './scenario.ts';

/** Written just before each stop, so that every launch finds an open ledger and a fresh tail to recover. */
const TAIL_BYTES = 50 * MB;

interface Launch {
  readonly readyMs: number;
  readonly publishedMs: number;
}

export const launch: Scenario = async (lab, plan) => {
  const batches = pulsarRing(BATCHED);
  const singles = pulsarRing(UNBATCHED);
  const fill = async ({ pulsarPort }: Geminga, bytes: number): Promise<void> => {
    const publisher = lab.own(await openPulsarPublisher(pulsarPort, batches));
    await publisher.publish(batchedCount(bytes * plan.scale), BATCHED_WINDOW);
  };
  const firstPublish = async ({ process: server, pulsarPort, readyMs }: Geminga): Promise<Launch> => {
    await lab.own(await openPulsarPublisher(pulsarPort, singles)).publish(1, 1);
    return { readyMs, publishedMs: performance.now() - server.launchedAtMs };
  };

  let full = await startGeminga(lab, plan.script);
  await fill(full, BACKLOG_BYTES);
  const relaunch = async (end: 'stop' | 'close'): Promise<Launch> => {
    await fill(full, TAIL_BYTES);
    await full.process[end]();
    full = await startGeminga(lab, plan.script, full.directory);
    return firstPublish(full);
  };
  const launches = await interleave(lab, plan.roundCount, {
    async bare() {
      const { process: server, readyMs } = await startBareNode(lab);
      await server.close();
      return { readyMs, publishedMs: readyMs };
    },
    async empty() {
      const geminga = await startGeminga(lab, plan.script);
      const times = await firstPublish(geminga);
      await geminga.process.close();
      return times;
    },
    stopped: () => relaunch('stop'),
    killed: () => relaunch('close'),
  });

  const bare = await startBareNode(lab);
  const fresh = await startGeminga(lab, plan.script);
  await sleep(plan.idleMs);

  const holding = `holding ${formatNumber((BACKLOG_BYTES * plan.scale) / 1e9)} GB`;
  const baseline = { name: BARE_NODE, figure: summarize(launches.bare.map(({ readyMs }) => readyMs)) };
  const launchRows = (state: string, times: readonly Launch[]): Row[] => [
    {
      name: `Ready, ${state}`,
      unit: 'ms',
      figure: summarize(times.map(({ readyMs }) => readyMs)),
      baseline,
      target: { bound: 'at most', limit: 1000 },
    },
    {
      name: `First confirmation, ${state}`,
      unit: 'ms',
      figure: summarize(times.map(({ publishedMs }) => publishedMs)),
    },
  ];
  const idleRow = (state: string, { process: server }: Geminga): Row => ({
    name: `Idle resident, ${state}`,
    unit: 'MB',
    figure: summarize([server.residentBytes / MB]),
    baseline: { name: BARE_NODE, figure: summarize([bare.process.residentBytes / MB]) },
    target: IDLE_TARGET,
  });
  return {
    rows: [
      ...launchRows('empty', launches.empty),
      ...launchRows(`${holding}, after SIGTERM`, launches.stopped),
      ...launchRows(`${holding}, after SIGKILL`, launches.killed),
      idleRow('empty', fresh),
      idleRow(`relaunched ${holding}`, full),
    ],
    notes: [
      `Launch: times count from the spawn, with a warm page cache. Idle is ${plan.idleMs / 1000} s after it.`,
    ],
  };
};
