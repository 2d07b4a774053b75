import pLimit from 'p-limit';
import type { Cluster, Lakehouse, Offloads, Replays, TablePlace } from './api.ts';
import { type OpeningOptions, openTable, type OpenTable } from './formats/open.ts';
import { Offload } from './offload/offload.ts';
import { OpenTables } from './open-tables.ts';
import { ReplayCache } from './replay/cache.ts';
import { Replay } from './replay/replay.ts';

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
  return {
    run: async (round) => (await offloads.get(round.table)).run(round),
    async drop(table) {
      offloads.forget(table);
      await (await open(table)).open().drop();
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
  return {
    read: async (table, partition, span) => (await replays.get(table)).read(partition, span),
    close: () => Promise.resolve(),
  };
}
