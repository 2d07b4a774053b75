import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { DuckDBResult } from '@duckdb/node-api';
import { SYSTEM } from '../system-columns.ts';
import type { QueryOptions, QueryResult, QueryStats, Value } from './api.ts';
import { Engine, explained } from './engine.ts';
import { fullScan, scansOf } from './plan.ts';
import { Relation } from './relations.ts';
import { Scratch } from './scratch.ts';
import { syntaxOf } from './syntax.ts';
import { SweptAway } from './table-part.ts';
import { TopicRows } from './topic-rows.ts';
import { converterOf } from './values.ts';

const ATTEMPTS_MAX = 10;

const NO_STATS: QueryStats = {
  rows: 0,
  bytesRead: 0,
  tableBytes: 0,
  filesRead: 0,
  tableFiles: 0,
  tailEntries: 0,
  tailBytes: 0,
};

/** Runs one query over topics, and hands its result to `use`. */
export async function runQuery(
  query: string,
  options: QueryOptions,
  use: (result: QueryResult) => Promise<void>,
): Promise<QueryStats> {
  const stats = { ...NO_STATS };
  for (let attempt = 1; ; attempt++) {
    const directory = await mkdtemp(join(options.directory, 'attempt-'));
    const engine = await Engine.open(directory);
    try {
      await provideTopics(engine, query, { ...options, directory }, stats);
      await execute(engine, query, stats, use);
      return stats;
    } catch (error) {
      if (!(error instanceof SweptAway) || attempt === ATTEMPTS_MAX) throw error;
      stats.tableBytes = stats.tableFiles = 0;
    } finally {
      engine.close();
      await rm(directory, { recursive: true, force: true });
    }
  }
}

/** When it is done, all that the query needs is in local files. */
async function provideTopics(
  engine: Engine,
  query: string,
  options: QueryOptions,
  stats: QueryStats,
): Promise<void> {
  const { references, columnNames } = await syntaxOf(engine, query);
  const scratch = new Scratch(options.directory);
  const topics = new Map<string, { rows: TopicRows; relation: Relation; shown: string[] }>();
  for (const reference of references) {
    let topic = topics.get(reference.topic.full);
    if (!topic) {
      const rows = await TopicRows.open(reference.topic, scratch, options, stats);
      // It repeats all the other columns, so only a query that names it has it.
      const fields = rows.fields.filter(({ name }) => name !== SYSTEM.raw.name || columnNames.has(name));
      topic = { rows, relation: new Relation(engine, topics.size), shown: fields.map(({ name }) => name) };
      await topic.relation.create(await scratch.empty(fields));
      topics.set(reference.topic.full, topic);
    }
    await topic.relation.goBy(reference);
  }

  // Within a transaction, now() is the same when the query runs as when its files were chosen.
  await engine.run('begin');
  const scans = await scansOf(engine, query);
  for (const { rows, relation, shown } of topics.values()) {
    const own = scans ? (scans.get(relation.name) ?? []) : [fullScan(shown)];
    await relation.fill(await rows.fetch(own));
  }
  await engine.run('set lock_configuration = true');
}

async function execute(
  engine: Engine,
  query: string,
  stats: QueryStats,
  use: (result: QueryResult) => Promise<void>,
): Promise<void> {
  const result = await engine.stream(query);
  try {
    await use({ columns: result.deduplicatedColumnNames(), batches: batchesOf(engine, result, stats) });
  } finally {
    result.closeSync();
  }
}

async function* batchesOf(
  engine: Engine,
  result: DuckDBResult,
  stats: QueryStats,
): AsyncGenerator<Value[][]> {
  const convert = converterOf(engine.duckdb);
  for (;;) {
    const chunk = await explained(result.fetchChunk());
    if (!chunk || chunk.rowCount === 0) return;
    stats.rows += chunk.rowCount;
    yield chunk.convertRows(convert);
  }
}
