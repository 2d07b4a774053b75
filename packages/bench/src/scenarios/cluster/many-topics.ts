import type { Producer } from '@geminga/client';
import pLimit from 'p-limit';
import { openClient } from '../../load/client.ts';
import { numbered, readBack } from '../../load/numbered.ts';
import { formatNumber } from '../../report/markdown.ts';
import type { Row } from '../../report/row.ts';
import { checkOwnsAll, nodeAt, startCluster, withAdmin } from '../../servers/cluster.ts';
import type { LocalBroker } from '../../servers/local-cluster.ts';
import { usageOf } from '../../servers/process-usage.ts';
import { median, summarize } from '../../statistics.ts';
import { MB, type Scenario } from '../scenario.ts';

const TOPIC_COUNT = 10_000;
const ROUNDS_MAX = 3;
const NAMESPACE = 'public/default';
const SET_UPS_AT_ONCE = 200;
const READ_BACK_COUNT = 200;
/** Long enough that a slow failover is a figure, and no failure. */
const PATIENCE_MS = 180_000;

interface Round {
  /** From the kill to each topic's confirmation. */
  readonly waitsMs: readonly number[];
  readonly heirBytes: number;
  /** What the failover took of each part's CPU. */
  readonly cpuUs: Readonly<Record<string, number>>;
}

/** One broker has every topic and is killed. Its heir then has them all, and is killed in the next round. */
export const manyTopics: Scenario = async (lab, plan) => {
  const topicCount = Math.max(1, Math.round(TOPIC_COUNT * plan.scale));
  const topics = Array.from({ length: topicCount }, (_, index) => `${NAMESPACE}/topic-${index}`);
  const cluster = await startCluster(lab, {
    script: plan.script,
    brokers: 1,
    brokerArgs: ['--auto-balance=off'],
  });
  const first = nodeAt(cluster.brokers, 0);
  const limit = pLimit(SET_UPS_AT_ONCE);
  const client = openClient(lab, { url: first.grpcAddress });
  const open = (topic: string): Promise<Producer> =>
    client.createProducer({ topic, sendTimeoutMs: PATIENCE_MS });

  const producers = await withAdmin(first, (admin) =>
    limit.map(topics, async (topic) => {
      const producer = await open(topic);
      await admin.createSubscription({ topic, subscription: 'bench' });
      await producer.send({ value: numbered(0) });
      return producer;
    }),
  );

  const rounds: Round[] = [];
  while (rounds.length < Math.min(plan.roundCount, ROUNDS_MAX)) {
    await lab.settle();
    if (rounds.length === 0) await cluster.addBroker();
    else await nodeAt(cluster.brokers, rounds.length + 1).start();
    const [owner, heir] = [
      nodeAt(cluster.brokers, rounds.length),
      nodeAt(cluster.brokers, rounds.length + 1),
    ];
    // A lookup is how the client hears of the broker that has joined.
    await (await open(nodeAt(topics, 0))).close();
    await withAdmin(heir, (admin) => checkOwnsAll(admin, owner, NAMESPACE));
    const cpuSince = watchCpu({
      broker: [heir],
      bookies: cluster.bookies,
      etcd: cluster.etcd.members,
      client: [process],
    });
    const waitsMs = await killAndPublish(owner, producers, numbered(rounds.length + 1));
    rounds.push({ waitsMs, cpuUs: cpuSince(), heirBytes: usageOf(heir).peakResidentBytes });
  }

  const sample = topics.filter((_, index) => index % Math.ceil(topicCount / READ_BACK_COUNT) === 0);
  await limit.map(sample, (topic) => readBack(client, topic, rounds.length + 1));

  const name = `${formatNumber(topicCount)} topics, owner killed`;
  const rowOf = (which: string, pick: (waitsMs: readonly number[]) => number): Row => ({
    name: `${name}: ${which} served`,
    unit: 'ms',
    figure: summarize(rounds.map(({ waitsMs }) => pick(waitsMs))),
  });
  const costs = Object.keys(rounds[0]?.cpuUs ?? {}).map(
    (part) => `${part} ${formatNumber(median(rounds.map(({ cpuUs }) => cpuUs[part] ?? NaN)) / topicCount)}`,
  );
  return {
    rows: [
      rowOf('first', (waitsMs) => Math.min(...waitsMs)),
      rowOf('half', median),
      { ...rowOf('all', (waitsMs) => Math.max(...waitsMs)), target: { bound: 'at most', limit: 10_000 } },
      {
        name: `${name}: new owner's peak resident`,
        unit: 'MB',
        figure: summarize(rounds.map(({ heirBytes }) => heirBytes / MB)),
      },
    ],
    notes: [
      `Many topics: rounds: ${rounds.length}, with no warm-up. ${sample.length} of the topics were read back. µs of CPU for each topic: ${costs.join(', ')}.`,
    ],
  };
};

/** Returns what tells the CPU time that each group of processes has used since this call. */
function watchCpu(groups: Record<string, readonly { readonly pid: number }[]>): () => Record<string, number> {
  const sumOf = (name: string): number =>
    (groups[name] ?? []).reduce((sum, each) => sum + usageOf(each).cpuUs, 0);
  const before = Object.keys(groups).map((name) => [name, sumOf(name)] as const);
  return () => Object.fromEntries(before.map(([name, cpuUs]) => [name, sumOf(name) - cpuUs]));
}

async function killAndPublish(
  owner: LocalBroker,
  producers: readonly Producer[],
  value: string,
): Promise<number[]> {
  const killedAtMs = performance.now();
  // Only once it is dead, or it might still confirm some.
  await owner.kill();
  return Promise.all(
    producers.map(async (producer) => {
      await producer.send({ value });
      return performance.now() - killedAtMs;
    }),
  );
}
