import { FileWriter, RAW_AT, type WrittenFile } from '../file-writer.ts';
import type { DataFile } from '../formats/api.ts';
import type { Columns } from '../parquet/api.ts';
import { ParquetFile, sourceOf } from '../parquet/file.ts';
import { RawColumn } from '../raw-column.ts';
import type { Cell, TableSchema } from '../schema.ts';
import type { ObjectStore } from '../stores/api.ts';

const KiB = 1024;
/** A row group of this size is copied as it is. Smaller ones are decoded, and put together up to it. */
const GROUP_BYTES_MIN = 512 * KiB;
const GROUP_ROWS_MIN = 5000;

export async function fetchWhole(store: ObjectStore, { path }: DataFile): Promise<RawColumn> {
  return new RawColumn(await ParquetFile.open(sourceOf(await store.read(path))), path);
}

/** Makes a file of the row groups of others. It splits none. */
export class Regrouper {
  private readonly writer: FileWriter;
  private pile: Cell[][] = [];
  private rowCount = 0;
  private byteCount = 0;

  constructor(
    private readonly schema: TableSchema,
    partition: number,
    day: number | undefined,
  ) {
    this.writer = new FileWriter(schema, partition, day);
  }

  async take(source: RawColumn, rowGroup: number): Promise<void> {
    const { rowCount = 0, byteCount = 0 } = source.parquet.rowGroups[rowGroup] ?? {};
    // What compresses well is small in the file, and not in memory.
    const plainBytes = Math.max(byteCount, source.spans[rowGroup]?.byteCount ?? 0);
    if (isLarge(rowCount, plainBytes)) {
      this.flush();
      return this.writer.copy(source, rowGroup);
    }
    const columns = await source.parquet.read(rowGroup, this.schema.fields);
    source.checked(rowGroup, columns[RAW_AT]);
    this.add(rowCount, plainBytes, columns);
  }

  add(rowCount: number, byteCount: number, columns: Columns): void {
    for (const [index, cells] of columns.entries()) {
      const column = (this.pile[index] ??= []);
      for (let row = 0; row < rowCount; row++) column.push(cells?.[row] ?? null);
    }
    this.rowCount += rowCount;
    this.byteCount += byteCount;
    if (isLarge(this.rowCount, this.byteCount)) this.flush();
  }

  finish(): WrittenFile {
    this.flush();
    return this.writer.finish();
  }

  private flush(): void {
    this.writer.add(this.rowCount, this.pile);
    this.pile = [];
    this.rowCount = this.byteCount = 0;
  }
}

function isLarge(rowCount: number, byteCount: number): boolean {
  return rowCount >= GROUP_ROWS_MIN || byteCount >= GROUP_BYTES_MIN;
}
