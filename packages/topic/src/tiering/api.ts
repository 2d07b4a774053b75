import type { TopicName } from '@geminga/protocol';

/** The lakehouse as a topic sees it. All the partitions of a topic share one table. */
export interface Tables {
  /** Those whose table may have work to do. Whoever asks one for its demand removes it if there is none. */
  readonly waiting: Set<Demanding>;
  /** Gives the topic a table, where its policy says, unless it has one. Returns the table's id. */
  bind(topic: TopicName): Promise<string>;
  /** As it was last heard. Undefined until this broker has heard of that table. */
  progressOf(topic: TopicName, tableId: string): TableProgress | undefined;
  /** Consecutive entries, at least the first, exactly as their ledger had them. */
  read(topic: TopicName, tableId: string, span: WantedSpan): Promise<StoredEntries>;
  /** Some of the upsert table's items, from the first at or after `from`, as of the horizon or later. */
  readKept(topic: TopicName, tableId: string, from: number, horizon: number): Promise<Buffer>;
}

export interface Demanding {
  readonly name: TopicName;
  demand(): OffloadDemand | undefined;
  /** Undefined if there is none. It reads nothing, so the age is an estimate. */
  uncommitted(): Uncommitted | undefined;
}

export interface Uncommitted {
  readonly entries: number;
  readonly bytes: number;
  /** How long the oldest of them has been stored. */
  readonly ageMs: number;
}

/** How far a table has come with one partition. */
export interface TableProgress {
  /** All that the partition holds below this offset is in a commit that has been verified. */
  readonly position: number;
  /** It has dropped what it can below this one. */
  readonly floor: number;
  /** The position of the upsert table. */
  readonly upserted: number;
}

/** What a table has of one partition, by its own word. */
export interface TableContents {
  /** The offsets that its files cover, in order and with a gap between any two. */
  readonly spans: readonly { readonly from: number; readonly to: number; readonly byteCount: number }[];
  /** It, or the upsert table, would take an entry below this offset for one that it has. */
  readonly end: number;
  /** When its last entry was stored. */
  readonly storedAtMs: number;
}

export interface WantedSpan {
  readonly from: number;
  readonly to: number;
  readonly bytesMax: number;
}

/** In the layout of an `EntryRun`. */
export interface StoredEntries {
  readonly count: number;
  readonly bytes: Buffer;
}

/** What a partition wants of its table. */
export interface OffloadDemand {
  readonly tableId: string;
  /** 0 for a topic that has none. */
  readonly partition: number;
  /** As this broker has heard it. */
  readonly position: number;
  readonly end: number;
  readonly floor: number;
  /** From the position up to the end. */
  readonly pendingBytes: number;
  /** When an administrator asked for a commit that is still outstanding, and otherwise 0. */
  readonly hurriedAtMs: number;
}

export interface OffloadLag extends Uncommitted {
  readonly position: number;
  readonly end: number;
  readonly isHurried: boolean;
  /** Of the entries that it holds, by where they are read from. */
  readonly bytesOnBookies: number;
  readonly bytesOnlyInTable: number;
}

/** A piece of a partition's log. It is empty only at the end. */
export interface LogPage extends StoredEntries {
  readonly firstOffset: number;
  readonly ledgerId: number;
  readonly firstEntryId: number;
  /** The offset that the partition's next entry will have. */
  readonly end: number;
  /** Empty if it has none. */
  readonly tableId: string;
}
