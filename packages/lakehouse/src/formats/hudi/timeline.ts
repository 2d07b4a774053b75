/* What engines read. It is all derived from the log, and writing any of it again, however late, does no harm. */
import { GemingaError } from '@geminga/protocol';
import type { ObjectStore } from '../../stores/api.ts';
import type { TableOptions } from '../api.ts';
import { readIfPresent } from '../objects.ts';
import { toAvroSchema } from './avro-schema.ts';
import {
  type BaseFile,
  fileIdOf,
  type Instant,
  instantAt,
  parseTimelinePath,
  partitionOf,
  pathIn,
  publishedPathOf,
  timelinePath,
} from './layout.ts';
import { type Entry, oldestKeptInstant, type TableState } from './state.ts';

/**
 * Engines count a file as committed if it is older than the whole timeline, and a writer that has slept can leave
 * such a file at any time. So an empty commit stays at the start for ever. A file then shows only while its own
 * instant is on the timeline.
 */
export const FIRST_INSTANT = instantAt(0);

/** Hudi's Java reader takes only a directory that has this for a partition. */
const PARTITION_MARKER = '.hoodie_partition_metadata';
/** Hudi's own writers announce each action with such a file, and we never do. */
const ANNOUNCED_INSTANT = /^\.hoodie\/(?:timeline\/)?\d+\.(?:[a-z]+\.)?(?:requested|inflight)$/;

/** `previous` is an entry that is known to be on the timeline, which saves marking its partitions again. */
export async function publish({ store, name }: TableOptions, entry: Entry, previous?: Entry): Promise<void> {
  if (entry.version === 1) {
    await store.create(timelinePath(FIRST_INSTANT, 'commit'), commitMetadata({ ...entry, added: [] }, name));
  }
  const days = new Set(entry.added.map(({ day }) => day));
  for (const { day } of previous?.added ?? []) days.delete(day);
  for (const day of days) {
    const marker = `commitTime=${entry.instant}\npartitionDepth=${day === undefined ? 0 : 1}\n`;
    await store.create(pathIn(partitionOf(day), PARTITION_MARKER), Buffer.from(marker));
  }
  const action = entry.removed.length > 0 ? 'replacecommit' : 'commit';
  await store.create(timelinePath(entry.instant, action), commitMetadata(entry, name));
}

/** Every query reads every replacecommit. One whose replaced files are gone can give way to a plain commit. */
export async function restateAsCommit(store: ObjectStore, instant: Instant): Promise<void> {
  const path = timelinePath(instant, 'replacecommit');
  const bytes = await readIfPresent(store, path);
  if (bytes === undefined) return;
  let metadata: object;
  try {
    metadata = JSON.parse(bytes.toString()) as object;
  } catch (cause) {
    throw new GemingaError('DataDamaged', `${store.url}/${path} is not JSON`, { cause });
  }
  const restated = JSON.stringify({ ...metadata, partitionToReplaceFileIds: undefined });
  await store.create(timelinePath(instant, 'commit'), Buffer.from(restated));
}

/** A timeline file that another program wrote, if any. `state` was loaded after `paths` were listed. */
export function findForeignInstant(paths: readonly string[], state: TableState): string | undefined {
  const ours = new Set(state.kept.map(({ instant }) => instant));
  return paths.find((path) => {
    const instant = parseTimelinePath(path)?.instant;
    return instant === undefined
      ? ANNOUNCED_INSTANT.test(path)
      : instant > oldestKeptInstant(state) && !ours.has(instant);
  });
}

function commitMetadata({ added, removed, instant, operation, schema }: Entry, tableName: string): Buffer {
  const written = added.map((file) => ({ file, instant }));
  const metadata = {
    operationType: operation,
    compacted: false,
    partitionToWriteStats: byPartition(written, writeStatOf),
    ...(removed.length > 0 && {
      partitionToReplaceFileIds: byPartition(removed, ({ file }) => fileIdOf(file)),
    }),
    extraMetadata: { schema: toAvroSchema(schema, tableName) },
  };
  return Buffer.from(JSON.stringify(metadata));
}

function writeStatOf(written: BaseFile): object {
  const { day, rowCount, byteCount } = written.file;
  return {
    fileId: fileIdOf(written.file),
    path: publishedPathOf(written),
    partitionPath: partitionOf(day),
    // Hudi's word for a new file group.
    prevCommit: 'null',
    numWrites: rowCount,
    numInserts: rowCount,
    numUpdateWrites: 0,
    numDeletes: 0,
    totalWriteBytes: byteCount,
    totalWriteErrors: 0,
    fileSizeInBytes: byteCount,
  };
}

function byPartition<T>(files: readonly BaseFile[], describe: (file: BaseFile) => T): Record<string, T[]> {
  const groups: Record<string, T[]> = {};
  for (const each of files) (groups[partitionOf(each.file.day)] ??= []).push(describe(each));
  return groups;
}
