import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AdminClient } from '@geminga/client/admin';
import type { Lab } from '../../lab.ts';
import { SpreadConnection } from '../../load/spread-connection.ts';
import { formatNumber } from '../../report/markdown.ts';
import type { Target } from '../../report/row.ts';
import { nodeAt, startCluster, withAdmin } from '../../servers/cluster.ts';
import type { LocalBroker } from '../../servers/local-cluster.ts';
import { usageOf } from '../../servers/process-usage.ts';
import { summarize } from '../../statistics.ts';
import { inMb, type Plan, type Scenario, UNBATCHED } from '../scenario.ts';

const TOPIC_COUNT = 100_000;
const TOPICS_PER_CONNECTION = 5000;
const CHECKED_COUNT = 200;

/** Clients give each topic a subscription and a message, and leave. One broker keeps them all loaded. */
export const idleTopics: Scenario = async (lab, plan) => {
  const cluster = await startCluster(lab, { script: plan.script, brokers: 1 });
  const broker = nodeAt(cluster.brokers, 0);

  const startMs = performance.now();
  const topics = await createIdleTopics(lab, plan, broker);
  const creatingSeconds = (performance.now() - startMs) / 1000;

  await sleep(plan.idleMs);
  const usage = usageOf(broker);
  const [restedAtMs, restedCpuUs] = [performance.now(), usage.cpuUs];
  await sleep(plan.idleMs);
  const idlePercent = (usage.cpuUs - restedCpuUs) / (10 * (performance.now() - restedAtMs));

  const name = `${formatNumber(topics.length)} idle topics`;
  const rows = [
    { name: `${name}: broker resident`, ...inMb(usage.residentBytes), target: atMost(1500) },
    { name: `${name}: broker's peak resident`, ...inMb(usage.peakResidentBytes) },
    { name: `${name}: broker CPU`, unit: '%', figure: summarize([idlePercent]), target: atMost(5) },
    { name: `${name}: a bookie resident`, ...inMb(usageOf(nodeAt(cluster.bookies, 0)).residentBytes) },
    { name: `${name}: etcd resident`, ...inMb(usageOf(nodeAt(cluster.etcd.members, 0)).residentBytes) },
    { name: `${name}: etcd database, uncompacted`, ...inMb(await databaseBytes(cluster.directory)) },
    { name: `${name}: creating them`, unit: 's', figure: summarize([creatingSeconds]) },
  ] as const;
  await withAdmin(broker, (admin) => checkAllHeld(admin, topics));
  return {
    rows,
    notes: [
      `Idle topics: one run. The broker rested for ${formatNumber(plan.idleMs / 1000)} s, and its CPU is a share of one core over as long again.`,
    ],
  };
};

export async function createIdleTopics(lab: Lab, plan: Plan, broker: LocalBroker): Promise<string[]> {
  const topics = Array.from({ length: Math.ceil(TOPIC_COUNT * plan.scale) }, (_, index) => `topic-${index}`);
  for (let at = 0; at < topics.length; at += TOPICS_PER_CONNECTION) {
    lab.checkOpen();
    await create(broker, topics.slice(at, at + TOPICS_PER_CONNECTION));
  }
  return topics;
}

async function create(broker: LocalBroker, topics: readonly string[]): Promise<void> {
  const { hostname, port } = new URL(broker.pulsarUrl);
  const connection = await SpreadConnection.open(Number(port), topics, hostname);
  try {
    await connection.subscribe();
    await (await connection.publisher(UNBATCHED)).publish(topics.length, topics.length);
    await connection.closeProducers();
  } finally {
    connection.close();
  }
}

/** A topic counts what was published since it was loaded, so one that had been unloaded would show none. */
async function checkAllHeld(admin: AdminClient, topics: readonly string[]): Promise<void> {
  const step = Math.ceil(topics.length / CHECKED_COUNT);
  for (const topic of topics.filter((_, index) => index % step === 0)) {
    const { stats } = await admin.getTopicStats({ topic });
    if (stats.published.messages !== 1) throw new Error(`${topic} did not stay loaded`);
    if (stats.subscriptions[0]?.backlogEntries !== 1) throw new Error(`${topic} has not kept its message`);
  }
}

async function databaseBytes(clusterDirectory: string): Promise<number> {
  return (await stat(join(clusterDirectory, 'etcd-1/member/snap/db'))).size;
}

function atMost(limit: number): Target {
  return { bound: 'at most', limit };
}
