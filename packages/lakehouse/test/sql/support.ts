import { mkdtemp, readdir, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GemingaError, parseTopicName, partitionOf } from '@geminga/protocol';
import { Members, Numeral, runQuery } from '../../src/sql/index.ts';
import { faulty } from '../support/stores.ts';

const PAGE_ENTRIES = 50;

export const jsonSchema = (...fields) => ({
  type: 'JSON',
  properties: {},
  definition: Buffer.from(JSON.stringify({ type: 'record', name: 'R', fields })),
});

/** Whatever a query names is the world's one topic. `seen` gets those names. */
function brokerOf(world, { hook, seen = [], deletedVersions = 0 }): any {
  const schemaAt = (version) => {
    const { definition, ...schema } = world.schemas[version];
    return { ...schema, version, definition: String(definition) };
  };
  const indexOf = (topic) => partitionOf(parseTopicName(topic))?.index;
  const calls = {
    getTopic({ topic }) {
      (seen as string[]).push(topic);
      return {
        partitions: world.table.isPartitioned && indexOf(topic) === undefined ? world.logs.length : 0,
      };
    },
    getOffloadStatus: ({ topic }) => ({
      table: world.table,
      partitions: world.logs
        .map((log, partition) => ({
          partition,
          end: log.length,
          position: world.recorded.positions[partition],
        }))
        .filter(({ partition }) => partition === (indexOf(topic) ?? partition)),
    }),
    readLog({ topic, offset }) {
      const page = world.logs[indexOf(topic) ?? 0].slice(offset, offset + PAGE_ENTRIES);
      const place = { firstOffset: offset, ledgerId: 7, firstEntryId: offset, tableId: world.table.id };
      return { ...place, count: page.length, bytes: Buffer.concat(page) };
    },
    listSchemas: () => ({ schemas: [...world.schemas.keys()].slice(deletedVersions).map(schemaAt) }),
    getSchema({ version }) {
      if (!world.schemas[version]) throw new GemingaError('NotFound', 'no such schema');
      return schemaAt(version);
    },
  };
  const hooked = (operation, call) => async (request) => {
    await hook({ operation, path: '', when: 'before' });
    return call(request);
  };
  return Object.fromEntries(Object.entries(calls).map(([name, call]) => [name, hooked(name, call)]));
}

export function plain(value) {
  if (value instanceof Numeral) return Number(value.text);
  if (value instanceof Members) return Object.fromEntries(value.entries.map((entry) => entry.map(plain)));
  return Array.isArray(value) ? value.map(plain) : value;
}

/** `hook` comes before each call to the broker, and around each to the store. */
export async function query(
  world,
  sql,
  { hook = () => undefined, isFromBroker = false, ...options }: any = {},
) {
  // With what SQL and file patterns give a meaning.
  const directory = await mkdtemp(join(await realpath(tmpdir()), "geminga-it's [a=1]*"));
  const broker = brokerOf(world, { hook, ...options });
  const openStore = () => Promise.resolve(faulty(world.store, hook));
  const rows: any[][] = [];
  let columns: readonly string[] = [];
  try {
    const stats = await runQuery(
      sql,
      { broker, directory, isFromBroker, clock: world.clock, openStore },
      async (result) => {
        ({ columns } = result);
        for await (const batch of result.batches) rows.push(...plain(batch));
      },
    );
    return { columns, rows, stats };
  } finally {
    const left = await readdir(directory);
    await rm(directory, { recursive: true });
    expect(left).toEqual([]);
  }
}
