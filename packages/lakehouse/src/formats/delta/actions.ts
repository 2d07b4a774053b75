/* The parts of Delta's transaction protocol that we write. */

/** The first of each: appends, removals, partitions and nested columns need no more, so every engine reads it. */
export const PROTOCOL = { minReaderVersion: 1, minWriterVersion: 1 } as const;

/** Repeats `numRecords`, so that loading a table need not read the statistics, which are most of its log. */
export const ROW_COUNT_TAG = 'geminga.rowCount';

/** One line of a log entry, or one row of a checkpoint. It has one of these. */
export interface Action {
  readonly commitInfo?: { readonly geminga?: Note } & Readonly<Record<string, unknown>>;
  readonly protocol?: { readonly minReaderVersion: number; readonly minWriterVersion: number };
  readonly metaData?: MetaData;
  readonly add?: Add;
  readonly remove?: Remove;
}

/** What each of our commits says about the table, beyond what Delta has a place for. */
export interface Note {
  readonly formatVersion: number;
  readonly tableId: string;
  readonly state: string;
  readonly timeMs: number;
  /** Versions that were replaced before this have expired. */
  readonly horizonMs: number;
  /** Of the live files. It vouches for a checkpoint, which any engine may write again. */
  readonly filesChecksum: number;
}

export interface MetaData {
  readonly id: string;
  readonly name?: string;
  readonly description?: string;
  readonly format: { readonly provider: string; readonly options?: TextMap };
  readonly schemaString: string;
  readonly partitionColumns: readonly string[];
  readonly configuration: TextMap;
  readonly createdTime?: number;
}

export interface Add {
  readonly path: string;
  readonly partitionValues: TextMap;
  readonly size: number;
  readonly modificationTime: number;
  readonly dataChange: boolean;
  readonly stats?: string;
  readonly tags?: TextMap;
}

export interface Remove {
  readonly path: string;
  readonly deletionTimestamp: number;
  readonly dataChange: boolean;
  readonly extendedFileMetadata?: boolean;
  readonly partitionValues?: TextMap;
  readonly size?: number;
}

export type TextMap = Readonly<Record<string, string>>;

export function encodeEntry(actions: readonly Action[]): Buffer {
  return Buffer.from(actions.map((action) => `${JSON.stringify(action)}\n`).join(''));
}

export function decodeEntry(bytes: Buffer): Action[] {
  const lines = bytes.toString().split('\n');
  return lines.filter((line) => line.trim() !== '').map((line) => JSON.parse(line) as Action);
}

/** Undefined if another program wrote the entry. */
export function noteOf(entry: readonly Action[]): Note | undefined {
  return entry[0]?.commitInfo?.geminga;
}
