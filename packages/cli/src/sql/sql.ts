import { AdminClient } from '@geminga/client/admin';
import { type QueryResult, runQuery } from '@geminga/lakehouse/sql';
import { systemClock } from '@geminga/runtime';
import { accessFrom } from '../access-flags.ts';
import type { ClientFlags } from '../client-flags.ts';
import { writeOutput } from '../write-output.ts';
import { FORMATS } from './formats.ts';
import { temporaryDirectory } from './temporary-directory.ts';

export interface SqlFlags extends Omit<ClientFlags, 'output'> {
  readonly output: keyof typeof FORMATS;
  readonly fromBroker: boolean;
  readonly stats: boolean;
  readonly catalogCredentialsFile?: string;
}

export async function sql(query: string, flags: SqlFlags): Promise<void> {
  const startMs = performance.now();
  const broker = new AdminClient(accessFrom(flags));
  const { fromBroker: isFromBroker, catalogCredentialsFile } = flags;
  const options = { broker, isFromBroker, catalogCredentialsFile, clock: systemClock };
  // Each write reports its own failure.
  process.stdout.on('error', () => undefined);
  try {
    const stats = await runQuery(query, { ...options, directory: temporaryDirectory() }, (result) =>
      print(result, flags),
    );
    if (flags.stats) console.error(JSON.stringify({ ...stats, ms: Math.round(performance.now() - startMs) }));
  } finally {
    broker.close();
  }
}

async function print(result: QueryResult, { output }: SqlFlags): Promise<void> {
  for await (const lines of FORMATS[output](result))
    if (!(await writeOutput(lines.map((line) => `${line}\n`).join('')))) return;
}
