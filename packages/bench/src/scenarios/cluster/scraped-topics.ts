import type { AdminClient } from '@geminga/client/admin';
import { type Scrape, whileScraping } from '../../load/scraper.ts';
import { SpreadConnection } from '../../load/spread-connection.ts';
import { formatNumber } from '../../report/markdown.ts';
import type { Row } from '../../report/row.ts';
import { interleave } from '../../rounds.ts';
import { nodeAt, startCluster, withAdmin } from '../../servers/cluster.ts';
import { usageOf } from '../../servers/process-usage.ts';
import { summarize } from '../../statistics.ts';
import { MB, type Scenario, UNBATCHED } from '../scenario.ts';
import { createIdleTopics } from './idle-topics.ts';

const ROUNDS_MAX = 3;

interface Turn {
  readonly longestMs: number;
  readonly p99Ms: number;
  readonly scrapes?: readonly Scrape[];
}

/** One broker has many topics, each with a backlog. A client publishes one message at a time, with and without scrapes. */
export const scrapedTopics: Scenario = async (lab, plan) => {
  const cluster = await startCluster(lab, { script: plan.script, brokers: 1 });
  const broker = nodeAt(cluster.brokers, 0);
  const topics = await createIdleTopics(lab, plan, broker);
  const { hostname, port } = new URL(broker.pulsarUrl);
  const connection = lab.own(await SpreadConnection.open(Number(port), ['busy'], hostname));
  const publisher = await connection.publisher(UNBATCHED);

  const publish = async (): Promise<Turn> => {
    const timesMs: number[] = [];
    const endMs = performance.now() + plan.idleMs;
    do {
      const startMs = performance.now();
      await publisher.publish(1, 1);
      timesMs.push(performance.now() - startMs);
    } while (performance.now() < endMs);
    timesMs.sort((one, other) => one - other);
    return { longestMs: timesMs.at(-1) ?? NaN, p99Ms: timesMs[Math.floor(0.99 * timesMs.length)] ?? NaN };
  };
  const { alone, scraped } = await interleave(lab, Math.min(plan.roundCount, ROUNDS_MAX), {
    alone: publish,
    async scraped(): Promise<Turn> {
      const { result, scrapes } = await whileScraping(broker.httpUrl, 1000, publish);
      return { ...result, scrapes };
    },
  });

  const searchMs = await withAdmin(broker, async (admin) => {
    const timesMs: number[] = [];
    while (timesMs.length < ROUNDS_MAX) timesMs.push(await timeSearch(admin));
    return timesMs;
  });

  const name = `${formatNumber(topics.length)} topics, scraped`;
  const publishRow = (which: string, pick: (turn: Turn) => number): Row => ({
    name: `${name}: ${which} publish`,
    unit: 'ms',
    figure: summarize(scraped.map(pick)),
    baseline: { name: 'not scraped', figure: summarize(alone.map(pick)) },
  });
  const most = (pick: (scrape: Scrape) => number): Row['figure'] =>
    summarize(scraped.map(({ scrapes = [] }) => Math.max(...scrapes.map(pick))));
  return {
    rows: [
      publishRow('longest', ({ longestMs }) => longestMs),
      publishRow('99th percentile of a', ({ p99Ms }) => p99Ms),
      { name: `${name}: longest scrape`, unit: 'ms', figure: most(({ durationMs }) => durationMs) },
      { name: `${name}: largest scrape`, unit: 'MB', figure: most(({ bytes }) => bytes / MB) },
      {
        name: `${name}: broker's peak resident`,
        unit: 'MB',
        figure: summarize([usageOf(broker).peakResidentBytes / MB]),
      },
      {
        name: `${formatNumber(topics.length)} topics: a search that finds none`,
        unit: 'ms',
        figure: summarize(searchMs),
      },
    ],
    notes: [
      `Scraped topics: each turn lasts ${formatNumber(plan.idleMs / 1000)} s, with a scrape every second or none.`,
    ],
  };
};

/** As the console does it. Finding nothing is the worst case, since every name is read. */
async function timeSearch(admin: AdminClient): Promise<number> {
  const startMs = performance.now();
  for await (const { names } of admin.pages('search', { kind: 'topic', text: 'absent' })) {
    if (names.length > 0) throw new Error('the search found a topic that does not exist');
  }
  return performance.now() - startMs;
}
