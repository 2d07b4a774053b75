import { GemingaError, quote, topicIdOf } from '@geminga/protocol';
import { type Engine, identifier, pathLiteral } from './engine.ts';
import type { Reference } from './syntax.ts';

/** No topic and no namespace has a name like these. */
const HOME = 'memory."/topics"';

/**
 * One topic in DuckDB's catalog. It starts as an empty table, over which the query can be planned, and is given
 * its rows once the plan has said which are needed. The query's own text is never changed.
 */
export class Relation {
  /** Of the empty table. */
  readonly name: string;
  private readonly table: string;
  private readonly view: string;

  constructor(
    private readonly engine: Engine,
    index: number,
  ) {
    this.name = `/columns ${index}`;
    this.table = `${HOME}.${identifier(this.name)}`;
    this.view = `${HOME}.${identifier(`/rows ${index}`)}`;
  }

  /** With the columns of this file. */
  async create(emptyFile: string): Promise<void> {
    const { engine, table, view } = this;
    await engine.run(`create schema if not exists ${HOME}`);
    await engine.run(`create table ${table} as from ${parquet([emptyFile])}`);
    await engine.run(`create view ${view} as from ${table}`);
  }

  async goBy({ path, topic }: Reference): Promise<void> {
    const { engine, view } = this;
    const names = path.map(identifier);
    try {
      if (names.length === 3) {
        await engine.run(`attach if not exists ':memory:' as ${names[0] ?? ''}`);
        await engine.run(`create schema if not exists ${names.slice(0, 2).join('.')}`);
      }
      await engine.run(`create view ${names.join('.')} as from ${view}`);
    } catch (cause) {
      throw new GemingaError(
        'InvalidArgument',
        `${path.map(quote).join('.')} is a name that SQL reserves, or differs from another only in case: ` +
          `spell it in another way, such as ${identifier(path[0] === topicIdOf(topic) ? topic.full : topicIdOf(topic))}`,
        { cause },
      );
    }
  }

  /** The columns that the files lack are null. */
  async fill(files: readonly string[]): Promise<void> {
    const { engine, table, view } = this;
    if (files.length === 0) return;
    await engine.run(
      `create or replace view ${view} as from ${table} union all by name from ${parquet(files)}`,
    );
  }
}

function parquet(files: readonly string[]): string {
  return `read_parquet([${files.map(pathLiteral).join()}], hive_partitioning = false)`;
}
