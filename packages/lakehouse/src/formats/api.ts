import type { Clock } from '@geminga/runtime';
import type { Abilities, ColumnStats, TableSchema } from '../schema.ts';
import type { ObjectStore } from '../stores/api.ts';

/** Everything that a table stores of ours carries this, and a newer one is refused. */
export const TABLE_FORMAT_VERSION = 1;

export interface TableOptions {
  /** It holds this table and nothing else. */
  readonly store: ObjectStore;
  /** A UUID. A table that has another is not ours, and is neither changed nor dropped. */
  readonly id: string;
  /** For formats and catalogs that name their tables. Each part matches `[a-z_][a-z0-9_]*`. */
  readonly namespace: readonly string[];
  readonly name: string;
  /** By the day of `_publish_time`, which `_publish_day` repeats in every file. */
  readonly isPartitioned: boolean;
  readonly clock: Clock;
}

/**
 * A table as a line of versions, each made from the one before by compare-and-swap. Any number of processes may
 * have it open, and any may stop or pause at any point. Nothing here rests on a clock but how long history is kept.
 * An instance can `load` at any time, and otherwise does one thing at once.
 */
export interface Table {
  readonly abilities: Abilities;
  /**
   * The newest version, as the store or catalog has it now, or undefined before the first commit. It reads only
   * what it has not read before, and never writes. Rejects with `DataDamaged` if another program has changed the
   * table's data.
   */
  load(): Promise<Snapshot | undefined>;
  /** Starts the version after `base`, which came from this instance. */
  draft(base: Snapshot | undefined): Draft;
  /**
   * Deletes the files that no kept version needs and that no commit can name any more: those of expired versions,
   * and those written for a version that another draft has taken. It leaves alone what it does not recognise.
   */
  sweep(): Promise<void>;
  /** Deletes the table and all in its store. It can be repeated, and does not need the table to be sound. */
  drop(): Promise<void>;
}

export interface Snapshot {
  /** From 1, and one more with each commit. */
  readonly version: number;
  readonly schema: TableSchema;
  /** What its commit was given. */
  readonly state: string;
  readonly files: readonly DataFile[];
  /** An older version is still kept that has data files which this one lacks. */
  readonly holdsRemovedFiles: boolean;
}

export interface DataFile {
  /** In the table's store. */
  readonly path: string;
  /** What `pathOf` was given for it. */
  readonly label: string;
  /** Days since 1970. Undefined in a table that is not partitioned. */
  readonly day: number | undefined;
  readonly rowCount: number;
  readonly byteCount: number;
}

export interface NewFile extends DataFile {
  readonly stats: readonly ColumnStats[];
}

/** One attempt at one version. Its files belong to it: no other draft can commit them. */
export interface Draft {
  /** A new path each time, for a Parquet file that the caller writes. A label matches `[a-z0-9-]{1,64}`. */
  pathOf(label: string, day: number | undefined): string;
  /**
   * Called at most once. Resolves when other engines see the change, and all of it at once. Rejects with `Fenced`
   * if another draft took this version, however long ago. After any other failure it may have been made: load.
   */
  commit(change: Change): Promise<Snapshot>;
}

/** It may add and remove nothing, so as to record a state or let versions expire. */
export interface Change {
  readonly schema: TableSchema;
  /** JSON. */
  readonly state: string;
  readonly added: readonly NewFile[];
  readonly removed: readonly DataFile[];
  /** The added files have just the rows of the removed ones, so those who follow the table can pass over it. */
  readonly isRewrite: boolean;
  /** Versions that were replaced longer ago than this expire. */
  readonly keepVersionsMs: number;
}
