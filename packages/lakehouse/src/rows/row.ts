import type { StoredMessage } from '@geminga/protocol/messages';
import type { Cell, TableSchema } from '../schema.ts';

/** Why a row has no typed values. Its `_value` then has the payload. */
export type Undecoded =
  | 'no_schema'
  | 'null_value'
  /** Its version is not registered, or cannot be made into columns. */
  | 'unusable_schema'
  | 'misfit'
  | 'encrypted'
  /** The entry cannot be decompressed, or its batch taken apart. */
  | 'unreadable'
  /** Chunks that make no message: its beginning or its end is missing, or it is too large. */
  | 'chunks';

export interface EntryPlace {
  readonly offset: number;
  readonly ledgerId: number;
  readonly entryId: number;
  readonly storedAtMs: number;
}

/** One message on its way into a table. It is valid only during the call that is given it. */
export interface Row {
  place: EntryPlace;
  message: StoredMessage;
  batchIndex: number | undefined;
  batchSize: number | undefined;
  schemaVersion: number | undefined;
  undecoded: Undecoded | undefined;
  /** Where each of `cells` goes. */
  columns: readonly number[];
  cells: readonly Cell[];
  raw: Buffer | null;
}

export interface RowSink {
  /** Comes before the first row, and before any that needs more of the schema. */
  useSchema(schema: TableSchema): void;
  add(row: Row): void;
}
