import type { SnapshotId, SnapshotJson, TableMetadata } from './metadata.ts';
import type { SchemaJson } from './schema-json.ts';

/** A table's current metadata, which has passed `checkMetadata`. */
export interface Head {
  readonly metadata: TableMetadata;
  /** Of the file that holds it, if there is one. */
  readonly url: string | undefined;
}

/** What one commit does to the metadata. */
export interface Update {
  readonly version: number;
  readonly snapshot: SnapshotJson;
  /** Only if it is new. */
  readonly schema: SchemaJson | undefined;
  readonly lastColumnId: number;
  readonly expiredIds: readonly SnapshotId[];
}

/** Keeps a table's metadata, and decides between its writers: the store itself, or a catalog. */
export interface Keeper {
  /** Undefined if there is no table. It never writes. */
  read(): Promise<Head | undefined>;
  /** A table without snapshots for the first commit to build on, or what another writer has made meanwhile. */
  start(): Promise<Head>;
  /** Undefined if `base` is not the head any more. */
  swap(base: Head, update: Update): Promise<Head | undefined>;
  /** Deletes the metadata files that `head` has left behind, and mends what a stopped commit left undone. */
  tidy(head: Head): Promise<void>;
  /** Makes the table unknown to engines, so that its store can be emptied. */
  forget(): Promise<void>;
}
