import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@geminga/client';
import { openClient } from '../../load/client.ts';
import { payloadAt } from '../../load/payloads.ts';
import { formatNumber } from '../../report/markdown.ts';
import { startCluster, withAdmin } from '../../servers/cluster.ts';
import { allocatedBytes } from '../../servers/disk-space.ts';
import type { LocalBookie } from '../../servers/local-cluster.ts';
import { usageOf } from '../../servers/process-usage.ts';
import { inMb, MB, type Scenario } from '../scenario.ts';

const BACKLOG_BYTES = 500 * MB;
const TOPIC_COUNT = 16;
const MESSAGE_BYTES = 32 * 1024;
const NAMESPACE = 'public/default';
const COPIES = 3;
const QUIET_MS = 2000;

interface Footprint {
  readonly writtenBytes: number;
  readonly storedBytes: number;
}

/** A bookie and a broker join a cluster that holds a backlog, and the new broker takes all of it over. */
export const scaleOut: Scenario = async (lab, plan) => {
  const cluster = await startCluster(lab, { script: plan.script, brokers: 1 });
  const holders = [...cluster.bookies];
  const empty = await footprintOf(holders.slice(0, 1));
  const client = openClient(lab, { url: cluster.grpcUrl });
  const topics = Array.from({ length: TOPIC_COUNT }, (_, index) => `${NAMESPACE}/topic-${index}`);
  const messageCount = Math.ceil((BACKLOG_BYTES * plan.scale) / TOPIC_COUNT / MESSAGE_BYTES);
  for (const topic of topics) await writeBacklog(client, topic, messageCount);
  const before = await onceQuiet(holders, QUIET_MS * plan.scale);

  await lab.settle();
  const [bookie, broker] = await Promise.all([cluster.addBookie(), cluster.addBroker()]);
  await withAdmin(broker, (admin) =>
    admin.unloadNamespace({ namespace: NAMESPACE, destinationBroker: broker.id }),
  );
  // This loads each topic on its new owner.
  for (const topic of topics) {
    if (!(await client.getLastMessageId(topic))) throw new Error(`${topic} has lost its backlog`);
  }
  await sleep(plan.idleMs);
  const [after, joined] = await Promise.all([footprintOf(holders), footprintOf([bookie])]);

  const backlogBytes = TOPIC_COUNT * messageCount * MESSAGE_BYTES;
  const common = {
    baseline: { name: 'the backlog', figure: inMb(backlogBytes).figure },
    target: { bound: 'at most', limit: 0.01, relative: true },
  } as const;
  const growth = (bytes: keyof Footprint): number =>
    Math.max(0, after[bytes] - before[bytes]) + Math.max(0, joined[bytes] - empty[bytes]);
  return {
    rows: [
      {
        name: 'Adding a broker and a bookie: written by bookies',
        ...inMb(growth('writtenBytes')),
        ...common,
      },
      { name: 'Adding a broker and a bookie: more disk space', ...inMb(growth('storedBytes')), ...common },
    ],
    notes: [
      `Scale-out: one run, until ${plan.idleMs / 1000} s after the new broker had every topic. The ${COPIES} copies of the backlog had taken ${formatNumber(before.writtenBytes / MB)} MB of writes. The new bookie wrote ${formatNumber(joined.writtenBytes / MB)} MB in all; the ${formatNumber(empty.writtenBytes / MB)} MB that one writes on starting in an empty cluster are not counted.`,
    ],
  };
};

async function writeBacklog(client: Client, topic: string, messageCount: number): Promise<void> {
  await (await client.subscribe({ topic, subscription: 'bench' })).close();
  const producer = await client.createProducer({ topic });
  await Promise.all(
    Array.from({ length: messageCount }, (_, index) =>
      producer.send({ value: payloadAt(index, MESSAGE_BYTES) }),
    ),
  );
  await producer.close();
}

async function footprintOf(bookies: readonly LocalBookie[]): Promise<Footprint> {
  let writtenBytes = 0;
  let storedBytes = 0;
  for (const bookie of bookies) {
    writtenBytes += usageOf(bookie).writtenBytes;
    storedBytes += await allocatedBytes(bookie.dataDir);
  }
  return { writtenBytes, storedBytes };
}

/** The slowest replica, and a bookie's own housekeeping, go on after the last confirmation. */
async function onceQuiet(bookies: readonly LocalBookie[], quietMs: number): Promise<Footprint> {
  for (let before = await footprintOf(bookies); ;) {
    await sleep(quietMs);
    const now = await footprintOf(bookies);
    if (now.writtenBytes === before.writtenBytes) return now;
    before = now;
  }
}
