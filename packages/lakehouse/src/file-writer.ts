import type { Extent } from './labels.ts';
import type { Columns, WrittenParquet } from './parquet/api.ts';
import { ParquetWriter } from './parquet/writer.ts';
import { footerOf, joinItems, type RawColumn, type RawSpan, spanOf } from './raw-column.ts';
import type { TableSchema } from './schema.ts';
import { SYSTEM, SYSTEM_SCHEMA } from './system-columns.ts';

/** A file is put together in memory, and ends once it is this large. */
export const FILE_BYTES_MAX = 64 * 1024 * 1024;
export const RAW_AT = SYSTEM_SCHEMA.fields.indexOf(SYSTEM.raw);

export interface WrittenFile extends WrittenParquet, Extent {
  readonly day: number | undefined;
}

/** One data file: Parquet, with a footer that says which entries each row group has. */
export class FileWriter {
  private readonly parquet: ParquetWriter;
  private readonly spans: RawSpan[] = [];

  constructor(
    schema: TableSchema,
    private readonly partition: number,
    private readonly day: number | undefined,
  ) {
    this.parquet = new ParquetWriter(schema);
  }

  get isFull(): boolean {
    return this.parquet.byteCount >= FILE_BYTES_MAX;
  }

  add(rowCount: number, columns: Columns): void {
    if (rowCount === 0) return;
    this.parquet.add(rowCount, columns);
    this.spans.push(spanOf(joinItems(columns[RAW_AT])));
  }

  async copy(from: RawColumn, rowGroup: number): Promise<void> {
    await this.parquet.copy(from.parquet, rowGroup);
    this.spans.push(from.spans[rowGroup] as RawSpan);
  }

  /** It must have an entry. */
  finish(): WrittenFile {
    const { partition, day } = this;
    const spans = this.spans.filter(({ byteCount }) => byteCount > 0);
    const from = Math.min(...spans.map((span) => span.from));
    const to = Math.max(...spans.map((span) => span.to));
    return { ...this.parquet.finish(footerOf(this.spans)), partition, day, from, to };
  }
}
