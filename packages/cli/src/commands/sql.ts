import { type Command, Option } from 'commander';
import { addClientFlags } from '../client-flags.ts';
import type { SqlFlags } from '../sql/sql.ts';

export function register(program: Command): void {
  const command = program
    .command('sql')
    .description("Query topics with DuckDB's SQL: their tables, and the newer messages too")
    .argument('<query>', 'Such as "select count(*) from orders"')
    .option('--from-broker', 'Read everything through the brokers, and nothing from the store', false)
    .option('--stats', 'Print what was read to stderr, as a line of JSON', false)
    .addOption(
      new Option(
        '--catalog-credentials-file <file>',
        'A YAML file with the credentials for each Iceberg REST catalog',
      ).env('GEMINGA_CATALOG_CREDENTIALS_FILE'),
    );
  addClientFlags(command, ['table', 'csv', 'json']).action(async (query: string, flags: SqlFlags) => {
    const { sql } = await import('../sql/sql.ts');
    await sql(query, flags);
  });
}
