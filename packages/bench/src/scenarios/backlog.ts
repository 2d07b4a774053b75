import { setTimeout as sleep } from 'node:timers/promises';
import { openPulsarConsumer, openPulsarPublisher } from '../load/pulsar-clients.ts';
import { pulsarRing } from '../load/pulsar-frames.ts';
import { formatNumber } from '../report/markdown.ts';
import { allocatedBytes } from '../servers/disk-space.ts';
import { startGeminga } from '../servers/geminga.ts';
import { figuresOf, measure, publishRate } from './contender.ts';
import {
  BACKLOG_BYTES,
  BATCHED,
  BATCHED_WINDOW,
  batchedCount,
  IDLE_TARGET,
  inMb,
  MB,
  type Scenario,
} from './scenario.ts';

/** One process writes a backlog, rests, delivers all of it, and rests again. */
export const backlog: Scenario = async (lab, plan) => {
  const messageCount = batchedCount(BACKLOG_BYTES * plan.scale);
  const ring = pulsarRing(BATCHED);
  const { process: server, pulsarPort, directory } = await startGeminga(lab, plan.script);
  const consumer = lab.own(await openPulsarConsumer(pulsarPort, ring));
  const publisher = lab.own(await openPulsarPublisher(pulsarPort, ring));
  const rest = async (): Promise<{ residentBytes: number; diskBytes: number }> => {
    await sleep(plan.idleMs);
    return { residentBytes: server.residentBytes, diskBytes: await allocatedBytes(directory) };
  };

  await lab.settle();
  const writing = await publishRate({ server, publisher }, messageCount, BATCHED_WINDOW);
  const written = await rest();
  const draining = await measure(server, messageCount, () => consumer.drain(messageCount, BATCHED_WINDOW));
  const drained = await rest();

  const size = `${formatNumber((BACKLOG_BYTES * plan.scale) / 1e9)} GB`;
  const messageMb = BATCHED.messageBytes / MB;
  return {
    rows: [
      { name: `Writing ${size}`, unit: 'MB/s', ...figuresOf([writing], messageMb) },
      { name: `Draining ${size}`, unit: 'MB/s', ...figuresOf([draining], messageMb) },
      {
        name: `Peak resident, writing and draining ${size}`,
        ...inMb(server.peakResidentBytes),
        target: { bound: 'at most', limit: 400 },
      },
      { name: `Idle resident, after writing ${size}`, ...inMb(written.residentBytes), target: IDLE_TARGET },
      { name: 'Idle resident, after the drain', ...inMb(drained.residentBytes), target: IDLE_TARGET },
      {
        name: 'Disk space, after the drain',
        ...inMb(drained.diskBytes),
        baseline: { name: 'before it', figure: inMb(written.diskBytes).figure },
        target: { bound: 'at most', limit: 0.2, relative: true },
      },
    ],
    notes: [
      `Backlog: one run, in which all ${messageCount.toLocaleString('en-US')} messages arrived in order. Idle is ${plan.idleMs / 1000} s after the last message.`,
    ],
  };
};
