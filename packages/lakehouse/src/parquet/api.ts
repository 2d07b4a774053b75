import type { Cell, ColumnStats } from '../schema.ts';
import type { ByteRange } from '../stores/api.ts';

/** Rows as columns, in the order of some list of fields. All are equally long, and undefined is all nulls. */
export type Columns = readonly (readonly Cell[] | undefined)[];

export interface WrittenParquet {
  readonly bytes: Buffer;
  readonly rowCount: number;
  readonly stats: readonly ColumnStats[];
}

export interface ParquetSource {
  /** For errors. */
  readonly name?: string;
  readonly byteCount: number;
  read(range: ByteRange): Promise<Buffer>;
}

export interface RowGroupInfo {
  readonly rowCount: number;
  /** As it is stored. */
  readonly byteCount: number;
}
