import { rm } from 'node:fs/promises';
import { rotated } from '@geminga/runtime';
import type { Lab } from '../lab.ts';
import { openClient } from '../load/client.ts';
import { payloadAt } from '../load/payloads.ts';
import { TOPIC, type Workload } from '../load/publisher.ts';
import { openPulsarConsumer, openPulsarPublisher } from '../load/pulsar-clients.ts';
import { pulsarRing } from '../load/pulsar-frames.ts';
import { scrape, whileScraping } from '../load/scraper.ts';
import { SpreadConnection } from '../load/spread-connection.ts';
import type { Row } from '../report/row.ts';
import { interleave } from '../rounds.ts';
import { nodeAt, startCluster } from '../servers/cluster.ts';
import { startGeminga } from '../servers/geminga.ts';
import { usageOf } from '../servers/process-usage.ts';
import { summarize } from '../statistics.ts';
import { BATCHED, BATCHED_WINDOW, type Plan, type Scenario, UNBATCHED } from './scenario.ts';

const WINDOW = 4000;
const MESSAGES_PER_TOPIC = 1000;
/** Six times as often as the chart has it. */
const SCRAPE_INTERVAL_MS = 5000;
/** The first scrapes load and compile code, once in a server's life. */
const WARMING_SCRAPES = 20;
/** A shared host's speed changes by half within seconds, so the two runs of a pair take turns this often. */
const SLICE_COUNT = 10;

/** What one run is on, at its defaults. */
interface Servers {
  readonly pulsarPort: number;
  readonly grpcAddress: string;
  readonly httpUrls: readonly string[];
  readonly cpuUs: () => number;
  readonly remove: () => Promise<void>;
}

async function startStandalone(lab: Lab, script: string): Promise<Servers> {
  const { pulsarPort, grpcAddress, httpUrl, process, directory } = await startGeminga(lab, script);
  return {
    pulsarPort,
    grpcAddress,
    httpUrls: [httpUrl],
    cpuUs: () => process.cpuUs,
    remove: () => process.close().then(() => rm(directory, { recursive: true })),
  };
}

async function startReplicated(lab: Lab, script: string): Promise<Servers> {
  const cluster = await startCluster(lab, { script, brokers: 1, host: '127.0.0.1' });
  const { pulsarUrl, grpcAddress } = nodeAt(cluster.brokers, 0);
  const nodes = [...cluster.brokers, ...cluster.bookies];
  return {
    pulsarPort: Number(new URL(pulsarUrl).port),
    grpcAddress,
    httpUrls: nodes.map(({ httpUrl }) => httpUrl),
    cpuUs: () => nodes.reduce((sum, node) => sum + usageOf(node).cpuUs, 0),
    remove: () => cluster.close().then(() => rm(cluster.directory, { recursive: true })),
  };
}

interface Clients {
  /** Publishes and consumes that many more messages. */
  readonly pass: (messageCount: number) => Promise<unknown>;
  /** Sends the acknowledgements that they still hold. */
  readonly finish?: () => Promise<void>;
}

/** Connects the clients for a run of that many messages. */
type Load = (lab: Lab, servers: Servers, messageCount: number) => Promise<Clients>;

const throughPulsarDoor =
  (workload: Workload, window: number): Load =>
  async (lab, { pulsarPort }) => {
    const ring = pulsarRing(workload);
    const consumer = lab.own(await openPulsarConsumer(pulsarPort, ring));
    const publisher = lab.own(await openPulsarPublisher(pulsarPort, ring));
    return {
      pass: (count) => Promise.all([publisher.publish(count, window), consumer.drain(count, window)]),
    };
  };

const withSingleAcks =
  (mode: 'shared' | 'key_shared'): Load =>
  async (lab, { grpcAddress }) => {
    const client = openClient(lab, { url: grpcAddress });
    const consumer = await client.subscribe({ topic: TOPIC, subscription: 'bench', mode });
    const producer = await client.createProducer({ topic: TOPIC, batching: false });
    const publish = async (messageCount: number): Promise<void> => {
      for (let sent = 0; sent < messageCount;) {
        const numbers = Array.from({ length: Math.min(WINDOW, messageCount - sent) }, () => sent++);
        await Promise.all(
          numbers.map((number) =>
            producer.send({ value: payloadAt(number, UNBATCHED.messageBytes), key: String(number % 1000) }),
          ),
        );
      }
    };
    const consume = async (messageCount: number): Promise<void> => {
      for (let left = messageCount; left > 0;) {
        const messages = await consumer.receiveMany(WINDOW);
        for (const message of messages) consumer.acknowledge(message);
        left -= messages.length;
      }
    };
    return { pass: (count) => Promise.all([publish(count), consume(count)]), finish: () => client.close() };
  };

/** More topics than a scrape lists, each with a backlog, so that every scrape is as large as it gets. */
const overManyTopics: Load = async (lab, { pulsarPort }, messageCount) => {
  const topics = Array.from(
    { length: Math.ceil(messageCount / MESSAGES_PER_TOPIC) },
    (_, index) => `topic-${index}`,
  );
  const connection = lab.own(await SpreadConnection.open(pulsarPort, topics));
  await connection.subscribe();
  const publisher = await connection.publisher(UNBATCHED);
  await publisher.publish(topics.length, WINDOW);
  return { pass: (count) => publisher.publish(count, WINDOW) };
};

type NamedLoad = readonly [name: string, load: Load, messageCount: number];

const PULSAR_LOADS: readonly NamedLoad[] = [
  ['Unbatched, Pulsar door, Exclusive', throughPulsarDoor(UNBATCHED, WINDOW), 1_000_000],
  ['Batched, Pulsar door, Exclusive', throughPulsarDoor(BATCHED, BATCHED_WINDOW), 600_000],
];

const LOADS: readonly NamedLoad[] = [
  ...PULSAR_LOADS,
  ['Unbatched, gRPC door, Shared', withSingleAcks('shared'), 1_000_000],
  ['Unbatched, gRPC door, Key_Shared', withSingleAcks('key_shared'), 1_000_000],
];

const METHOD = `server CPU for each message. Each run has a new server, at its defaults, and the two of a pair take turns in ${SLICE_COUNT} slices.`;

/** What a message costs this build beside another, from its publishing to its acknowledgement. */
export const cpuChange: Scenario = async (lab, plan) => ({
  rows: await compare(lab, plan, LOADS, { start: startStandalone, isScraped: false, limitPercent: 110 }),
  notes: [`CPU change: ${METHOD}`],
});

const SCRAPED = { isScraped: true, limitPercent: 105 };

/** The same while this build is scraped, beside one that has no metrics. */
export const metricsCost: Scenario = async (lab, plan) => {
  const loads = [...LOADS, ['Unbatched, Pulsar door, many topics', overManyTopics, 1_000_000] as const];
  return {
    rows: await compare(lab, plan, loads, { start: startStandalone, ...SCRAPED }),
    notes: [
      `Metrics cost: ${METHOD} This build is scraped ${WARMING_SCRAPES} times before its run, at its start, and then every ${SCRAPE_INTERVAL_MS / 1000} s.`,
    ],
  };
};

export const replicatedMetricsCost: Scenario = async (lab, plan) => {
  const loads = PULSAR_LOADS.map(([name, ...rest]) => [`${name}, three replicas`, ...rest] as const);
  return {
    rows: await compare(lab, plan, loads, { start: startReplicated, ...SCRAPED }),
    notes: ['Replicated metrics cost: the CPU of a broker and three bookies together. All four are scraped.'],
  };
};

interface Method {
  readonly start: typeof startStandalone;
  /** Of this build. The other never is. */
  readonly isScraped: boolean;
  readonly limitPercent: number;
}

interface Pair {
  readonly ownUs: number;
  readonly otherUs: number;
}

async function compare(lab: Lab, plan: Plan, loads: readonly NamedLoad[], method: Method): Promise<Row[]> {
  const rows: Row[] = [];
  for (const load of loads) {
    const [name] = load;
    let round = 0;
    const { pairs } = await interleave(lab, plan.roundCount, {
      pairs: () => runPair(lab, plan, load, method, round++),
    });
    rows.push(
      {
        name,
        unit: 'µs',
        figure: summarize(pairs.map(({ ownUs }) => ownUs)),
        baseline: { name: 'the other build', figure: summarize(pairs.map(({ otherUs }) => otherUs)) },
      },
      {
        name: `${name}: of the other build's, pair by pair`,
        unit: '%',
        figure: summarize(pairs.map(({ ownUs, otherUs }) => (100 * ownUs) / otherUs)),
        target: { bound: 'at most', limit: method.limitPercent },
      },
    );
  }
  return rows;
}

async function runPair(
  lab: Lab,
  { script, against, scale }: Plan,
  [, load, fullCount]: NamedLoad,
  { start, isScraped }: Method,
  round: number,
): Promise<Pair> {
  if (against === undefined) throw new Error("--against must name the other build's dist/lib/main.js");
  const sliceMessages = Math.ceil((fullCount * scale) / SLICE_COUNT / BATCHED.batchSize) * BATCHED.batchSize;
  const messageCount = SLICE_COUNT * sliceMessages;
  const own = await start(lab, script);
  const other = await start(lab, against);
  const clients = [await load(lab, own, messageCount), await load(lab, other, messageCount)];
  const scraped = isScraped ? own.httpUrls : [];
  for (let count = 0; count < WARMING_SCRAPES; count++) await Promise.all(scraped.map(scrape));
  await lab.settle();

  const takeTurns = async (): Promise<void> => {
    for (let slice = 0; slice < SLICE_COUNT; slice++)
      for (const { pass } of rotated(clients, round + slice)) await pass(sliceMessages);
    for (const { finish } of clients) await finish?.();
  };
  const before = { ownUs: own.cpuUs(), otherUs: other.cpuUs() };
  const work = takeTurns();
  await Promise.all([work, ...scraped.map((url) => whileScraping(url, SCRAPE_INTERVAL_MS, () => work))]);
  const pair = {
    ownUs: (own.cpuUs() - before.ownUs) / messageCount,
    otherUs: (other.cpuUs() - before.otherUs) / messageCount,
  };
  await Promise.all([own.remove(), other.remove()]);
  return pair;
}
