import type { LakehouseSettings, SchemaInfo, TableFormat } from '@geminga/protocol';
import type { LogPage, StoredEntries, TableContents, WantedSpan } from '@geminga/topic';

/* What a broker or an offloader asks of this package, and gives it. All of it can cross between threads. */

/** All that it takes to open a topic's table. */
export interface TablePlace {
  readonly id: string;
  /** The full name of the topic as a whole. */
  readonly topic: string;
  readonly isPartitioned: boolean;
  readonly format: TableFormat;
  /** The table's own directory. */
  readonly location: string;
  /** Empty for none. */
  readonly catalog: string;
  /** Only on what `upsertPlaceOf` returns. Calls take the place of the first table, also for the upsert table. */
  readonly isUpsert?: true;
}

export interface Lakehouse {
  offloads(cluster: Cluster): Offloads;
  replays(): Replays;
}

export interface Offloads {
  /** Commits what is due, and then tidies. One table has one round at a time. */
  run(round: Round): Promise<RoundOutcome>;
  /** The same for its upsert table, which has rounds of its own. */
  upsert(round: UpsertRound): Promise<RoundOutcome>;
  /** Deletes both tables and all their files. */
  drop(table: TablePlace): Promise<void>;
  /** What is under way may be cut off, as by a crash. */
  close(): Promise<void>;
}

export interface Replays {
  read(table: TablePlace, partition: number, span: WantedSpan): Promise<StoredEntries>;
  /** From the upsert table. `Tables` says how. */
  readKept(table: TablePlace, partition: number, from: number, horizon: number): Promise<StoredEntries>;
  /** By partition, read afresh from the store. Undefined if there is no table. */
  contents(table: TablePlace): Promise<TableContents[] | undefined>;
  close(): Promise<void>;
}

export interface Round {
  readonly table: TablePlace;
  readonly settings: LakehouseSettings;
  /** Those that want something of the table. */
  readonly partitions: readonly PartitionDemand[];
}

export interface UpsertRound {
  readonly table: TablePlace;
  readonly settings: LakehouseSettings;
  /** By partition, how far it must get. It goes on to where the logs end. */
  readonly ends: readonly number[];
}

export interface PartitionDemand {
  /** 0 for a topic without partitions. */
  readonly partition: number;
  readonly end: number;
  /** The table may drop what lies below it. */
  readonly floor: number;
}

export interface RoundOutcome {
  /** The commit was full, or there is more to merge. */
  readonly hasMore: boolean;
  /** When it needs a round even if no partition does. Infinity for never. */
  readonly tidyInMs: number;
}

/** By partition, with 0 for those that are left out. */
export interface Progress {
  readonly positions: readonly number[];
  readonly floors: readonly number[];
}

/** The positions of a topic's two tables. */
export interface Recorded {
  readonly positions: readonly number[];
  readonly upserted: readonly number[];
}

/** A topic's messages, as they are stored. */
export interface TopicSource {
  /** From the first entry that is held at or after `offset`. */
  readLog(partition: number, offset: number): Promise<LogPage>;
  schemaOf(version: number): Promise<SchemaInfo | undefined>;
}

/** The cluster, as a table's committer sees it. */
export interface Cluster {
  readLog(table: TablePlace, partition: number, offset: number): Promise<LogPage>;
  schemaOf(table: TablePlace, version: number): Promise<SchemaInfo | undefined>;
  /** Rejects with `Fenced` unless this process is the table's committer. Returns what has been recorded. */
  checkClaim(table: TablePlace): Promise<Recorded>;
  /** The same, and lets the partitions act on it. From the first time, the table stays where it is. */
  record(table: TablePlace, progress: Progress): Promise<void>;
  recordUpserted(table: TablePlace, positions: readonly number[]): Promise<void>;
  readRegister(key: string): Promise<{ readonly value: string | undefined; readonly revision: number }>;
  writeRegister(key: string, value: string, revision: number): Promise<boolean>;
}

export interface LakehouseOptions {
  /** JSON or YAML, with the credentials for each catalog by its URL. It is read each time that they are needed. */
  readonly catalogCredentialsFile?: string | undefined;
}
