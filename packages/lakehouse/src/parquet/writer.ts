import { GemingaError } from '@geminga/protocol';
import type { ColumnStats, TableSchema } from '../schema.ts';
import type { Columns, RowGroupInfo, WrittenParquet } from './api.ts';
import { unionOf } from './bounds.ts';
import { ChunkWriter } from './chunk-writer.ts';
import type { FetchedLeaf, ParquetFile } from './file.ts';
import { type Chunk, encodeFooter, MAGIC, type RowGroup, sumOf } from './footer.ts';
import { Output } from './output.ts';
import { shred } from './shred.ts';
import { type Leaf, leavesOf, type Node, nullStripe, treeOf } from './tree.ts';

/** Builds one Parquet file in memory, a row group at a time. A call that fails adds nothing. */
export class ParquetWriter {
  readonly #columns: readonly Node[];
  readonly #output = new Output();
  readonly #chunks = new ChunkWriter(this.#output);
  readonly #rowGroups: RowGroup[] = [];
  #isFinished = false;

  constructor(schema: TableSchema) {
    this.#columns = treeOf(schema.fields);
    this.#output.append(MAGIC);
  }

  get byteCount(): number {
    return this.#output.byteCount;
  }

  get rowCount(): number {
    return sumOf(this.#rowGroups, 'rowCount');
  }

  /**
   * Adds a row group, unless it is empty. Columns go by their position in the schema, and what they leave out is
   * null. A lone surrogate is stored as U+FFFD.
   */
  add(rowCount: number, columns: Columns): void {
    if (!Number.isSafeInteger(rowCount) || rowCount < 0) {
      throw new GemingaError('InvalidArgument', `A row group cannot have ${rowCount} rows`);
    }
    if (columns.length > this.#columns.length || columns.some((cells) => cells && cells.length > rowCount)) {
      const room = `${this.#columns.length} columns and ${rowCount} rows`;
      throw new GemingaError('InvalidArgument', `A row group of ${room} was given more`);
    }
    this.#addRowGroup(rowCount, () =>
      this.#columns.flatMap(({ leaves }, at) => {
        const cells = columns[at];
        return leaves.map((leaf) =>
          this.#chunks.write(leaf, cells ? shred(leaf, cells, rowCount) : nullStripe(leaf, rowCount)),
        );
      }),
    );
  }

  /**
   * Adds a row group of a file whose schema has evolved into this one, once it is fetched. Only the leaves that are
   * new or wider are encoded. The bytes of the others are checked and copied.
   */
  async copy(file: ParquetFile, rowGroup: number): Promise<void> {
    const fetched = await file.fetch(rowGroup, leavesOf(this.#columns));
    const { rowCount } = file.rowGroups[rowGroup] as RowGroupInfo;
    this.#addRowGroup(rowCount, () => fetched.map((part) => this.#copyChunk(part)));
  }

  /** The properties become the footer's keys and values. */
  finish(properties: Record<string, string>): WrittenParquet {
    this.#expectOpen();
    const rowGroups = this.#rowGroups;
    this.#output.append(encodeFooter({ columns: this.#columns, rowGroups, properties }));
    this.#isFinished = true;
    const chunksAt = (index: number): Chunk[] => rowGroups.map(({ chunks }) => chunks[index] as Chunk);
    const stats = leavesOf(this.#columns).map((leaf, index) => statsOf(leaf, chunksAt(index)));
    return { bytes: this.#output.take(), rowCount: this.rowCount, stats };
  }

  #addRowGroup(rowCount: number, writeChunks: () => Chunk[]): void {
    this.#expectOpen();
    if (rowCount === 0) return;
    const start = this.#output.byteCount;
    try {
      this.#rowGroups.push({ rowCount, chunks: writeChunks() });
    } catch (error) {
      this.#output.truncate(start);
      throw error;
    }
  }

  #copyChunk(part: FetchedLeaf): Chunk {
    if (!part.verbatim) return this.#chunks.write(part.leaf, part.decode());
    const start = this.#output.byteCount;
    this.#output.append(part.verbatim.bytes);
    return { ...part.verbatim.chunk, start };
  }

  #expectOpen(): void {
    if (this.#isFinished) throw new GemingaError('Closed', 'The Parquet file is already finished');
  }
}

function statsOf(leaf: Leaf, chunks: readonly Chunk[]): ColumnStats {
  const counts = {
    fieldId: leaf.field.id,
    byteCount: sumOf(chunks, 'byteCount'),
    valueCount: sumOf(chunks, 'entryCount'),
    nullCount: sumOf(chunks, 'nullCount'),
  };
  const bounds = chunks.filter((chunk) => chunk.nullCount < chunk.entryCount).map((chunk) => chunk.bounds);
  const isBounded = leaf.repetition === 0 && bounds.length > 0;
  return isBounded && bounds.every((each) => each !== undefined)
    ? { ...counts, bounds: unionOf(leaf, bounds) }
    : counts;
}
