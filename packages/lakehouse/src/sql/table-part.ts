import { GemingaError } from '@geminga/protocol';
import type { TablePlace } from '../api.ts';
import type { DataFile, Snapshot } from '../formats/api.ts';
import { openTable } from '../formats/open.ts';
import { locate } from '../labels.ts';
import { stateOf } from '../offload/state.ts';
import type { ParquetSource } from '../parquet/api.ts';
import { ParquetFile, sourceIn } from '../parquet/file.ts';
import type { Abilities, Field, TableSchema } from '../schema.ts';
import type { ObjectStore } from '../stores/api.ts';
import { SYSTEM_SCHEMA } from '../system-columns.ts';
import type { QueryOptions, QueryStats } from './api.ts';
import type { BrokerLog } from './broker-log.ts';
import { inParallel } from './parallel.ts';
import type { Scratch } from './scratch.ts';

const FILES_AT_ONCE = 8;
/** A file's end is fetched before its footer's length is known. What is too much counts as read. */
const FOOTER_GUESS_SHARE = 1 / 200;
const FOOTER_GUESS_BYTES_MIN = 8;

const WITHOUT_FORMAT: Abilities = { hasTime: true, hasLocalTimestamp: true, widens: true };

/** A file of the snapshot is gone. A newer snapshot has its rows in another. */
export class SweptAway extends GemingaError {}

/** The part of a topic that one snapshot of its table has. */
export interface TablePart {
  readonly abilities: Abilities;
  readonly schema: TableSchema;
  /** Where the tail begins, by partition. */
  readonly positions: readonly number[];
  /** By partition, and then oldest first. */
  readonly files: readonly DataFile[];
  /** Gives the copies' paths, in the order of the files. */
  copy(files: readonly DataFile[], fields: readonly Field[], rowsMax: number): Promise<string[]>;
}

export async function openTablePart(
  log: BrokerLog,
  scratch: Scratch,
  options: QueryOptions,
  stats: QueryStats,
): Promise<TablePart> {
  const place = log.table;
  if (!place) return nothing(WITHOUT_FORMAT);
  if (options.isFromBroker) {
    // The format decides the columns' types, and can say so without its store.
    const unread = await openTable({ ...place, location: options.directory, catalog: '' }, options);
    return nothing(unread.open().abilities);
  }

  const { store, abilities, snapshot } = await load(place, options).catch((error: unknown) => {
    throw unreadable(place, error);
  });
  if (!snapshot && log.isCommitted)
    throw unreadable(place, new GemingaError('NotFound', `there is none at ${place.location}`));
  if (!snapshot) return nothing(abilities);

  const files = snapshot.files
    .map(locate)
    .filter(({ partition }) => log.includes(partition))
    .sort((one, other) => one.partition - other.partition || one.from - other.from)
    .map(({ file }) => file);
  stats.tableFiles += files.length;
  stats.tableBytes += files.reduce((sum, { byteCount }) => sum + byteCount, 0);

  return {
    abilities,
    schema: snapshot.schema,
    positions: stateOf(snapshot).positions,
    files,
    async copy(wanted, fields, rowsMax) {
      const copies = new Map<DataFile, string[]>();
      // The small ones come first, since merges replace those.
      await inParallel(
        wanted.toSorted((one, other) => one.byteCount - other.byteCount),
        FILES_AT_ONCE,
        async (file) => {
          const guess = Math.max(FOOTER_GUESS_BYTES_MIN, Math.floor(file.byteCount * FOOTER_GUESS_SHARE));
          const parquet = await ParquetFile.open(countedSource(place, store, file, stats), guess);
          stats.filesRead++;
          copies.set(file, await scratch.copy(parquet, fields, rowsMax));
        },
      );
      return wanted.flatMap((file) => copies.get(file) ?? []);
    },
  };
}

function nothing(abilities: Abilities): TablePart {
  return { abilities, schema: SYSTEM_SCHEMA, positions: [], files: [], copy: () => Promise.resolve([]) };
}

async function load(
  place: TablePlace,
  options: QueryOptions,
): Promise<{ store: ObjectStore; abilities: Abilities; snapshot: Snapshot | undefined }> {
  const opened = await openTable(place, options);
  const table = opened.open();
  return { store: opened.store, abilities: table.abilities, snapshot: await table.load() };
}

function countedSource(
  place: TablePlace,
  store: ObjectStore,
  { path, byteCount }: DataFile,
  stats: QueryStats,
): ParquetSource {
  const source = sourceIn(store, path, byteCount);
  return {
    ...source,
    async read(range) {
      const bytes = await source.read(range).catch((error: unknown) => {
        const { code, message } = unreadable(place, error);
        throw new (code === 'NotFound' ? SweptAway : GemingaError)(code, message, { cause: error });
      });
      stats.bytesRead += bytes.length;
      return bytes;
    },
  };
}

function unreadable({ topic }: TablePlace, cause: unknown): GemingaError {
  const { code, message } = GemingaError.from(cause);
  const advice = 'If only the brokers can reach it, use --from-broker';
  return new GemingaError(
    code,
    `cannot read the table of ${topic}: ${message.replace(/\.$/, '')}. ${advice}`,
    {
      cause,
    },
  );
}
