import { setTimeout as sleep } from 'node:timers/promises';
import type { Lab } from '../../lab.ts';
import { openPulsarPublisher } from '../../load/pulsar-clients.ts';
import { orderRows, type TypedRows } from '../../load/typed-rows.ts';
import { formatNumber } from '../../report/markdown.ts';
import type { Row } from '../../report/row.ts';
import { median, summarize } from '../../statistics.ts';
import type { Plan, Scenario } from '../scenario.ts';
import { formatOf, scaledRows, TypedTopic } from './typed-topic.ts';

/** A short one, for many commits, and the default. */
const INTERVALS_MS = [1000, 10_000];
const INTERVAL_MS_MIN = 100;
const ALLOWANCE_MS = 2000;
/** Too slow to fill a commit, so each waits for its interval. */
const RATE = 10_000;
const ROW_COUNT = 60 * RATE;
const BATCH_SIZE = 100;
/** So that the servers do not both start their threads and compile their code at once. */
const STAGGER_MS = 5000;

/** The intervals run side by side, each with a server of its own. */
export const visibility: Scenario = async (lab, plan) => {
  const rowCount = scaledRows(ROW_COUNT, plan, BATCH_SIZE);
  const orders = orderRows('AVRO', BATCH_SIZE, rowCount);
  const runs = await Promise.all(
    INTERVALS_MS.map(async (fullMs, index) => {
      await sleep(index * STAGGER_MS * plan.scale);
      const intervalMs = Math.max(INTERVAL_MS_MIN, Math.round(fullMs * plan.scale));
      const waitsMs = await timeCommits(lab, plan, orders, rowCount, intervalMs);
      return { intervalMs, waitsMs, every: `every ${intervalMs / 1000} s` };
    }),
  );
  const rows = runs.map(({ intervalMs, waitsMs, every }): Row => ({
    name: `Longest wait to be in the table, committing ${every}`,
    unit: 's',
    figure: summarize([Math.max(...waitsMs) / 1000]),
    target: { bound: 'at most', limit: (intervalMs + ALLOWANCE_MS) / 1000 },
  }));
  const typical = runs.map(
    ({ waitsMs, every }) =>
      `${formatNumber(median(waitsMs) / 1000)} s over ${waitsMs.length} commits ${every}`,
  );
  const load = `${formatNumber(rowCount)} rows at ${formatNumber(RATE)} a second, to ${formatOf(plan)}`;
  return {
    rows,
    notes: [`Visibility: ${load}. A commit's oldest row waited a median of ${typical.join(', and ')}.`],
  };
};

/** For each commit, how long its oldest row took from being confirmed to being seen. */
async function timeCommits(
  lab: Lab,
  plan: Plan,
  orders: TypedRows,
  rowCount: number,
  commitIntervalMs: number,
): Promise<number[]> {
  const topic = await TypedTopic.start(lab, plan, orders);
  await topic.setLakehouse({ commitIntervalMs });
  const publisher = lab.own(await openPulsarPublisher(topic.server.pulsarPort, orders.ring));
  const reader = await topic.openTable();
  const confirmedAtMs: number[] = [];
  const publish = async (): Promise<void> => {
    const startMs = performance.now();
    while (topic.rowCount < rowCount) {
      await sleep(Math.max(0, startMs + (1000 * topic.rowCount) / RATE - performance.now()));
      // After a slow confirmation, all that has come due goes at once.
      const dueBatches = Math.ceil(((performance.now() - startMs) * RATE) / 1000 / BATCH_SIZE);
      const count = Math.max(BATCH_SIZE, Math.min(rowCount, dueBatches * BATCH_SIZE) - topic.rowCount);
      await publisher.publish(count, count);
      topic.rowCount += count;
      while (confirmedAtMs.length < topic.rowCount / BATCH_SIZE) confirmedAtMs.push(performance.now());
    }
  };
  const [sightings] = await Promise.all([reader.watch(rowCount), publish()]);
  await topic.checkTable();
  return sightings.map(({ firstRow, atMs }) => atMs - (confirmedAtMs[firstRow / BATCH_SIZE] as number));
}
