/* What our log says of a table, and how each entry changes that. */
import { isDeepStrictEqual } from 'node:util';
import { GemingaError, type JsonShape } from '@geminga/protocol';
import type { TableSchema } from '../../schema.ts';
import type { Change, DataFile, Snapshot } from '../api.ts';
import type { BaseFile, Instant } from './layout.ts';

/** As Hudi names them. Those who follow a table pass over a `CLUSTER`. */
export type Operation = 'INSERT' | 'INSERT_OVERWRITE' | 'CLUSTER';

/** What is remembered of a version until it expires. */
export interface KeptVersion {
  readonly version: number;
  readonly instant: Instant;
  readonly committedMs: number;
  readonly removed: readonly BaseFile[];
}

/** One commit. It has all that is needed to put it on the timeline. */
export interface Entry extends KeptVersion {
  readonly operation: Operation;
  readonly schema: TableSchema;
  readonly state: string;
  readonly added: readonly DataFile[];
  /** Those before it have expired. */
  readonly oldestKeptVersion: number;
}

export interface TableState {
  readonly last: Entry;
  readonly files: readonly BaseFile[];
  /** From the oldest to `last`. */
  readonly kept: readonly KeptVersion[];
  /** The newest that is no `CLUSTER`. Hudi's Java reader takes the schema from it. */
  readonly schemaInstant: Instant;
}

const FILE_SHAPE = {
  path: 'text',
  label: 'text',
  'day?': 'number',
  rowCount: 'count',
  byteCount: 'count',
} as const;
const BASE_FILES_SHAPE = [{ file: FILE_SHAPE, instant: 'text' }] as const;
const KEPT_SHAPE = {
  version: 'count',
  instant: 'text',
  committedMs: 'number',
  removed: BASE_FILES_SHAPE,
} as const;
export const ENTRY_SHAPE: JsonShape = {
  ...KEPT_SHAPE,
  operation: 'text',
  schema: { fields: [{ id: 'count', name: 'text', type: { kind: 'text' } }] },
  state: 'text',
  added: [FILE_SHAPE],
  oldestKeptVersion: 'count',
};
export const STATE_SHAPE: JsonShape = {
  last: ENTRY_SHAPE,
  files: BASE_FILES_SHAPE,
  kept: [KEPT_SHAPE],
  schemaInstant: 'text',
};

/** All but the instant, which may have to be reserved first. */
export function planEntry(
  base: TableState | undefined,
  change: Change,
  nowMs: number,
): Omit<Entry, 'instant'> {
  const version = (base?.last.version ?? 0) + 1;
  const { schema, state } = change;
  const removed = findFiles(base?.files ?? [], change.removed);
  const isCluster = change.isRewrite && isDeepStrictEqual(schema, base?.last.schema);
  const kept = base?.kept ?? [];
  const oldestKept = kept.find(
    (_, at) => nowMs - (kept[at + 1]?.committedMs ?? nowMs) <= change.keepVersionsMs,
  );
  return {
    version,
    committedMs: nowMs,
    oldestKeptVersion: oldestKept?.version ?? version,
    operation: removed.length === 0 ? 'INSERT' : isCluster ? 'CLUSTER' : 'INSERT_OVERWRITE',
    schema,
    state,
    added: change.added.map(({ path, label, day, rowCount, byteCount }) => {
      return { path, label, day, rowCount, byteCount };
    }),
    removed,
  };
}

/** Passes over the files once, however many entries there are. */
export function advance(base: TableState | undefined, earlier: readonly Entry[], last: Entry): TableState {
  const entries = [...earlier, last];
  const removed = new Set(entries.flatMap((entry) => entry.removed.map(({ file }) => file.path)));
  const added = entries.flatMap(({ added, instant }) => added.map((file) => ({ file, instant })));
  const files = (base?.files ?? []).concat(added);
  const kept = (base?.kept ?? []).concat(
    entries.map(({ version, instant, committedMs, removed }) => ({ version, instant, committedMs, removed })),
  );
  const withSchema = entries.findLast(({ operation }) => operation !== 'CLUSTER');
  return {
    last,
    files: removed.size === 0 ? files : files.filter(({ file }) => !removed.has(file.path)),
    kept: kept.filter(({ version }) => version >= last.oldestKeptVersion),
    schemaInstant: withSchema?.instant ?? base?.schemaInstant ?? last.instant,
  };
}

export function oldestKeptInstant({ kept, last }: TableState): Instant {
  return (kept[0] ?? last).instant;
}

/** The files of every version that has not expired. */
export function keptFiles({ files, kept }: TableState): BaseFile[] {
  return files.concat(kept.slice(1).flatMap(({ removed }) => removed));
}

export function toSnapshot({ last, files, kept }: TableState): Snapshot {
  return {
    version: last.version,
    schema: last.schema,
    state: last.state,
    files: files.map(({ file }) => file),
    holdsRemovedFiles: kept.some(({ removed }, at) => at > 0 && removed.length > 0),
  };
}

function findFiles(files: readonly BaseFile[], wanted: readonly DataFile[]): BaseFile[] {
  if (wanted.length === 0) return [];
  const missing = new Set(wanted.map(({ path }) => path));
  const found = files.filter(({ file }) => missing.delete(file.path));
  for (const path of missing) {
    throw new GemingaError('InvalidArgument', `${path} cannot be removed, as it is not in the table`);
  }
  return found;
}
