import { FileWriter, RAW_AT, type WrittenFile } from '../file-writer.ts';
import type { DataFile } from '../formats/api.ts';
import type { LocatedFile } from '../labels.ts';
import type { Columns } from '../parquet/api.ts';
import { ParquetFile, sourceOf } from '../parquet/file.ts';
import { RawColumn } from '../raw-column.ts';
import type { Cell, TableSchema } from '../schema.ts';
import type { ObjectStore } from '../stores/api.ts';
import type { Committer } from './committer.ts';

const KiB = 1024;
/** A row group of this size is copied as it is. Smaller ones are decoded, and put together up to it. */
const GROUP_BYTES_MIN = 512 * KiB;
const GROUP_ROWS_MIN = 5000;
const READS_AT_ONCE = 16;

/** Replaces each list of files with one that has the same rows, all in one commit. */
export function merge(committer: Committer, merges: readonly (readonly LocatedFile[])[]): Promise<void> {
  return committer.commit(async (uploads) => {
    for (const members of merges)
      await uploads.add(await merged(committer.opened.store, committer.schema, members));
    return { removed: merges.flat().map(({ file }) => file), isRewrite: true };
  });
}

async function merged(
  store: ObjectStore,
  schema: TableSchema,
  members: readonly LocatedFile[],
): Promise<WrittenFile> {
  const { partition, file } = members[0] as LocatedFile;
  const writer = new FileWriter(schema, partition, file.day);
  let pile = new Pile();
  const flush = (): void => {
    writer.add(pile.rowCount, pile.columns);
    pile = new Pile();
  };
  for (let start = 0; start < members.length; start += READS_AT_ONCE) {
    const some = members.slice(start, start + READS_AT_ONCE).map((member) => fetchWhole(store, member.file));
    for (const source of await Promise.all(some)) {
      for (const [index, { rowCount, byteCount }] of source.parquet.rowGroups.entries()) {
        // What compresses well is small in the file, and not in memory.
        const plainBytes = Math.max(byteCount, source.spans[index]?.byteCount ?? 0);
        if (isLarge(rowCount, plainBytes)) {
          flush();
          await writer.copy(source, index);
          continue;
        }
        const columns = await source.parquet.read(index, schema.fields);
        source.checked(index, columns[RAW_AT]);
        pile.add(rowCount, plainBytes, columns);
        if (isLarge(pile.rowCount, pile.byteCount)) flush();
      }
    }
  }
  flush();
  return writer.finish();
}

function isLarge(rowCount: number, byteCount: number): boolean {
  return rowCount >= GROUP_ROWS_MIN || byteCount >= GROUP_BYTES_MIN;
}

export async function fetchWhole(store: ObjectStore, { path }: DataFile): Promise<RawColumn> {
  return new RawColumn(await ParquetFile.open(sourceOf(await store.read(path))), path);
}

/** Row groups, one after another. */
class Pile {
  rowCount = 0;
  byteCount = 0;
  readonly columns: Cell[][] = [];

  add(rowCount: number, byteCount: number, columns: Columns): void {
    for (const [index, cells] of columns.entries()) {
      const column = (this.columns[index] ??= []);
      for (let row = 0; row < rowCount; row++) column.push(cells?.[row] ?? null);
    }
    this.rowCount += rowCount;
    this.byteCount += byteCount;
  }
}
