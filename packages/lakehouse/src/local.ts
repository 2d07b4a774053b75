import pLimit from 'p-limit';
import type { Cluster, Lakehouse, Offloads, Replays, TablePlace } from './api.ts';
import { type OpeningOptions, openTable, type OpenTable } from './formats/open.ts';
import { Offload } from './offload/offload.ts';
import { OpenTables } from './open-tables.ts';
import { ReplayCache } from './replay/cache.ts';
import { contentsOf } from './replay/contents.ts';
import { Replay } from './replay/replay.ts';
import { KeptReplay } from './upsert/kept-replay.ts';
import { upsertPlaceOf } from './upsert/place.ts';
import { Upsert } from './upsert/upsert.ts';

/** One can encode while the other waits for its store. */
const TABLES_AT_WORK_MAX = 2;

/** Does the work in the thread that it is in. */
export function localLakehouse(options: OpeningOptions): Lakehouse {
  return { offloads: (cluster) => localOffloads(cluster, options), replays: () => localReplays(options) };
}

function localOffloads(cluster: Cluster, options: OpeningOptions): Offloads {
  const context = { cluster, clock: options.clock, limitWork: pLimit(TABLES_AT_WORK_MAX) };
  const open = (table: TablePlace): Promise<OpenTable> =>
    openTable(table, options, {
      register: {
        read: () => cluster.readRegister(table.id),
        write: (value, revision) => cluster.writeRegister(table.id, value, revision),
      },
    });
  const offloads = new OpenTables(async (table) => new Offload(table, await open(table), context));
  const upsertContext = { ...context, limitWork: pLimit(1) };
  const upserts = new OpenTables(
    async (table) => new Upsert(table, await open(upsertPlaceOf(table)), upsertContext),
  );
  return {
    run: async (round) => (await offloads.get(round.table)).run(round),
    upsert: async (round) => (await upserts.get(round.table)).run(round),
    async drop(table) {
      offloads.forget(table);
      upserts.forget(table);
      for (const each of [table, upsertPlaceOf(table)]) await (await open(each)).open().drop();
    },
    close: () => Promise.resolve(),
  };
}

function localReplays(options: OpeningOptions): Replays {
  const cache = new ReplayCache();
  const replays = new OpenTables(async (table) => {
    const opened = await openTable(table, options);
    return new Replay(opened.store, opened.open(), cache, options.clock);
  });
  const keptReplays = new OpenTables(async (table) => {
    const opened = await openTable(upsertPlaceOf(table), options);
    return new KeptReplay(opened.store, opened.open(), cache);
  });
  return {
    read: async (table, partition, span) => (await replays.get(table)).read(partition, span),
    readKept: async (table, ...wanted) => (await keptReplays.get(table)).read(...wanted),
    contents: (table) => contentsOf(table, options),
    close: () => Promise.resolve(),
  };
}
