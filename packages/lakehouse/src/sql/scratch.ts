import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { GemingaError } from '@geminga/protocol';
import type { ParquetFile } from '../parquet/file.ts';
import { ParquetWriter } from '../parquet/writer.ts';
import type { Field } from '../schema.ts';

/** A copy is put together in memory, and ends once it is this large. */
const COPY_BYTES_MAX = 8 * 1024 * 1024;

/** The Parquet files that DuckDB is given to read. */
export class Scratch {
  private fileCount = 0;

  constructor(private readonly directory: string) {}

  /**
   * Copies these fields of a file and fetches no others, up to the row group that has the last of `rowsMax` rows.
   * The copies have just these fields, whichever version of the schema the file has.
   */
  async copy(file: ParquetFile, fields: readonly Field[], rowsMax = Infinity): Promise<string[]> {
    const paths: string[] = [];
    let writer: ParquetWriter | undefined;
    let rowsLeft = rowsMax;
    for (const [rowGroup, { rowCount }] of file.rowGroups.entries()) {
      if (rowsLeft <= 0) break;
      rowsLeft -= rowCount;
      writer ??= new ParquetWriter({ fields });
      await writer.copy(file, rowGroup);
      if (writer.byteCount < COPY_BYTES_MAX) continue;
      paths.push(await this.write(writer.finish({}).bytes));
      writer = undefined;
    }
    if (writer) paths.push(await this.write(writer.finish({}).bytes));
    return paths;
  }

  /** A file that has columns and no rows. */
  empty(fields: readonly Field[]): Promise<string> {
    return this.write(new ParquetWriter({ fields }).finish({}).bytes);
  }

  async write(bytes: Uint8Array): Promise<string> {
    const path = join(this.directory, `${this.fileCount++}.parquet`);
    await writeFile(path, bytes).catch((cause: unknown) => {
      const reason = GemingaError.from(cause).message;
      throw new GemingaError('Unavailable', `cannot write a temporary file (TMPDIR says where): ${reason}`);
    });
    return path;
  }
}
