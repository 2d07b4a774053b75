import { join } from 'node:path';
import type * as DuckDB from '@duckdb/node-api';
import { GemingaError } from '@geminga/protocol';

/** DuckDB writes numbers that are not finite as words, which JSON does not have. */
const STRING_OR_NOT_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*"|-?(?:nan|inf(?:inity)?)/gi;

export type DuckDBModule = typeof DuckDB;

/** An embedded DuckDB that reaches no network, and no file outside its directory. */
export class Engine {
  private constructor(
    readonly duckdb: DuckDBModule,
    private readonly instance: DuckDB.DuckDBInstance,
    private readonly connection: DuckDB.DuckDBConnection,
  ) {}

  static async open(directory: string): Promise<Engine> {
    const duckdb = await loadDuckDB();
    const instance = await duckdb.DuckDBInstance.create(':memory:', {
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
      allow_persistent_secrets: 'false',
      // The files are local, so the kernel has them cached.
      enable_external_file_cache: 'false',
      temp_directory: join(directory, 'spill'),
    });
    const engine = new Engine(duckdb, instance, await instance.connect());
    await engine.run(
      `set TimeZone = 'UTC'; set allowed_directories = [${literal(directory)}, ${pathLiteral(directory)}]`,
    );
    await engine.run('set enable_external_access = false');
    return engine;
  }

  async run(sql: string): Promise<void> {
    await explained(this.connection.run(sql));
  }

  /** Throws if the query does not fit the relations that it names. */
  async check(query: string): Promise<void> {
    (await explained(this.connection.prepare(query))).destroySync();
  }

  /** Calls one of DuckDB's functions that describe a query as JSON. */
  async describe(call: string, query: string): Promise<unknown> {
    const answer = await explained(this.connection.runAndReadAll(`select ${call}`, [query]));
    const text = answer.value(0, 0) as string;
    return JSON.parse(
      text.replace(STRING_OR_NOT_FINITE, (token) => (token.startsWith('"') ? token : 'null')),
    );
  }

  stream(query: string): Promise<DuckDB.DuckDBResult> {
    return explained(this.connection.stream(query));
  }

  close(): void {
    this.connection.closeSync();
    this.instance.closeSync();
  }
}

/** Leaves out the excerpt of the query that ends DuckDB's messages, which makes no sense on one line. */
export function explained<T>(work: Promise<T>): Promise<T> {
  return work.catch((cause: unknown) => {
    const message = GemingaError.from(cause).message.replace(/\n\nLINE \d+: .*\n *\^+$/, '');
    throw new GemingaError('InvalidArgument', message, { cause });
  });
}

function literal(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** DuckDB takes a path that it is to read for a pattern. */
export function pathLiteral(path: string): string {
  return literal(path.replace(/[*?[]/g, '[$&]'));
}

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

async function loadDuckDB(): Promise<DuckDBModule> {
  const duckdb = await import('@duckdb/node-api').catch((cause: unknown) => {
    const [reason] = GemingaError.from(cause).message.split('\n');
    throw new GemingaError(
      'NotImplemented',
      `SQL needs the optional package @duckdb/node-api, which cannot be loaded: ${reason ?? ''}`,
      { cause },
    );
  });
  // Its own decoder takes a U+FEFF at the start of a string for a byte order mark, and drops it.
  const { default: accessors } = await import('@duckdb/node-api/lib/vectors/dataAccessors.js');
  Object.assign(accessors, { textDecoder: new TextDecoder('utf-8', { ignoreBOM: true }) });
  return duckdb;
}
