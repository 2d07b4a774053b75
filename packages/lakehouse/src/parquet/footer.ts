import { checkFormatVersion } from '@geminga/protocol';
import { crc32 } from '@node-rs/crc32';
import { CompressionCodecs, ParquetTypes } from 'hyparquet/src/constants.js';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import type { Bounds } from './bounds.ts';
import { toThrift, viewOf } from './byte-sink.ts';
import { ENCODING } from './pages.ts';
import { elementsOf, fieldsOf, type SchemaElement } from './schema-elements.ts';
import { type Leaf, leavesOf, type Node, treeOf } from './tree.ts';

/*
 * A file ends with these, of which the numbers are little-endian:
 *
 *   u32 CRC-32 of all that follows | u32 format version | FileMetaData | u32 its length | "PAR1"
 *
 * The first two are ours, and lie where other readers do not look. Parquet has no checksum for its footer, where
 * one wrong bit in a field id would turn a column into nulls.
 */
export const MAGIC = Buffer.from('PAR1');
const FORMAT_VERSION = 1;
const PREFIX_BYTES = 8;
const SUFFIX_BYTES = 8;
/** Java's reader ignores the bounds of strings unless it can parse this. */
const CREATED_BY = `geminga version ${FORMAT_VERSION}.0.0 (build lakehouse)`;

export interface Footer {
  readonly columns: readonly Node[];
  readonly rowGroups: readonly RowGroup[];
  readonly properties: Record<string, string>;
}

export interface RowGroup {
  readonly rowCount: number;
  /** One for each leaf. */
  readonly chunks: readonly Chunk[];
}

export interface Chunk {
  readonly start: number;
  readonly byteCount: number;
  readonly uncompressedByteCount: number;
  /** Of the page that it starts with, or 0 if it has none. */
  readonly dictionaryByteCount: number;
  readonly isCompressed: boolean;
  /** With the nulls. */
  readonly entryCount: number;
  readonly nullCount: number;
  readonly bounds: Bounds | undefined;
}

interface FileMetaData {
  readonly field_2: readonly SchemaElement[];
  readonly field_4: readonly { field_1: { field_3: ColumnMetaData }[]; field_3: bigint }[];
  readonly field_5?: readonly { field_1: Uint8Array; field_2: Uint8Array }[];
}

interface ColumnMetaData {
  /** type, encodings, path_in_schema and codec */
  readonly field_1: number;
  readonly field_2: readonly number[];
  readonly field_3: readonly unknown[];
  readonly field_4: number;
  /** num_values, total_uncompressed_size and total_compressed_size */
  readonly field_5: bigint;
  readonly field_6: bigint;
  readonly field_7: bigint;
  /** data_page_offset and dictionary_page_offset */
  readonly field_9: bigint;
  readonly field_11?: bigint;
  /** statistics: null_count, max_value, min_value, and whether each of those is exact */
  readonly field_12: {
    field_3: bigint;
    field_5?: Uint8Array;
    field_6?: Uint8Array;
    field_7?: boolean;
    field_8?: boolean;
  };
}

export function encodeFooter({ columns, rowGroups, properties }: Footer): Buffer {
  const leaves = leavesOf(columns);
  const keyValues = Object.entries(properties).map(([key, value]) => ({ field_1: key, field_2: value }));
  const metadata = toThrift({
    field_1: 1, // version
    field_2: elementsOf(columns),
    field_3: BigInt(sumOf(rowGroups, 'rowCount')),
    field_4: rowGroups.map(({ rowCount, chunks }) => ({
      field_1: chunks.map((chunk, at) => ({
        field_2: BigInt(chunk.start),
        field_3: metaDataOf(leaves[at] as Leaf, chunk),
      })),
      field_2: BigInt(sumOf(chunks, 'uncompressedByteCount')),
      field_3: BigInt(rowCount),
      field_5: BigInt(chunks[0]?.start ?? 0),
      field_6: BigInt(sumOf(chunks, 'byteCount')),
    })),
    field_5: keyValues.length > 0 ? keyValues : undefined,
    field_6: CREATED_BY,
    field_7: leaves.map(() => ({ field_1: {} })), // column_orders: each that of its type
  });
  const footer = Buffer.concat([Buffer.alloc(PREFIX_BYTES), metadata, Buffer.alloc(4), MAGIC]);
  footer.writeUint32LE(FORMAT_VERSION, 4);
  footer.writeUint32LE(metadata.length, footer.length - SUFFIX_BYTES);
  footer.writeUint32LE(crc32(footer.subarray(4)));
  return footer;
}

/** From any end of the file. Throws if that is not the end of a Parquet file. */
export function footerByteCountOf(tail: Buffer, fileByteCount: number): number {
  if (tail.length < SUFFIX_BYTES || !tail.subarray(-MAGIC.length).equals(MAGIC)) {
    throw new Error('it does not end as a Parquet file does');
  }
  const byteCount = PREFIX_BYTES + tail.readUint32LE(tail.length - SUFFIX_BYTES) + SUFFIX_BYTES;
  if (MAGIC.length + byteCount > fileByteCount) throw new Error('its footer is longer than the file');
  return byteCount;
}

export function decodeFooter(footer: Buffer, name = 'A Parquet file'): Footer {
  if (footer.readUint32LE() !== crc32(footer.subarray(4))) {
    throw new Error('its footer fails its checksum, or another program wrote it');
  }
  checkFormatVersion(name, footer.readUint32LE(4), FORMAT_VERSION);
  const thrift: unknown = deserializeTCompactProtocol({ view: viewOf(footer), offset: PREFIX_BYTES });
  const metadata = thrift as FileMetaData;
  const text = (bytes: Uint8Array): string => Buffer.from(bytes).toString();
  const decoded: Footer = {
    columns: treeOf(fieldsOf(metadata.field_2)),
    rowGroups: metadata.field_4.map((group) => ({
      rowCount: Number(group.field_3),
      chunks: group.field_1.map((column) => chunkOf(column.field_3)),
    })),
    properties: Object.fromEntries(
      metadata.field_5?.map((pair) => [text(pair.field_1), text(pair.field_2)]) ?? [],
    ),
  };
  const { length } = leavesOf(decoded.columns);
  if (decoded.rowGroups.every((group) => isSound(group, length))) return decoded;
  throw new Error('its footer does not describe its row groups');
}

/** Readers set memory aside by these numbers. */
function isSound({ rowCount, chunks }: RowGroup, leafCount: number): boolean {
  const areCounts = (...numbers: number[]): boolean =>
    numbers.every((number) => Number.isSafeInteger(number) && number >= 0);
  return (
    chunks.length === leafCount &&
    chunks.every(({ start, byteCount, entryCount }) =>
      areCounts(start, byteCount, rowCount, entryCount - rowCount),
    )
  );
}

export function sumOf<Key extends string>(items: readonly Record<Key, number>[], key: Key): number {
  return items.reduce((sum, item) => sum + item[key], 0);
}

function metaDataOf(leaf: Leaf, chunk: Chunk): ColumnMetaData {
  const { bounds } = chunk;
  const hasDictionary = chunk.dictionaryByteCount > 0;
  return {
    field_1: ParquetTypes.indexOf(leaf.plain.physicalType),
    field_2: [ENCODING.plain, ENCODING.rle, ...(hasDictionary ? [ENCODING.rleDictionary] : [])],
    field_3: leaf.names,
    field_4: CompressionCodecs.indexOf(chunk.isCompressed ? 'SNAPPY' : 'UNCOMPRESSED'),
    field_5: BigInt(chunk.entryCount),
    field_6: BigInt(chunk.uncompressedByteCount),
    field_7: BigInt(chunk.byteCount),
    field_9: BigInt(chunk.start + chunk.dictionaryByteCount),
    field_11: hasDictionary ? BigInt(chunk.start) : undefined,
    field_12: {
      field_3: BigInt(chunk.nullCount),
      field_5: bounds?.upper,
      field_6: bounds?.lower,
      field_7: bounds?.isExact,
      field_8: bounds?.isExact,
    },
  };
}

function chunkOf(metadata: ColumnMetaData): Chunk {
  const { field_3: nullCount, field_5: upper, field_6: lower, field_7: isExact = false } = metadata.field_12;
  const start = Number(metadata.field_11 ?? metadata.field_9);
  return {
    start,
    byteCount: Number(metadata.field_7),
    uncompressedByteCount: Number(metadata.field_6),
    dictionaryByteCount: Number(metadata.field_9) - start,
    isCompressed: CompressionCodecs[metadata.field_4] === 'SNAPPY',
    entryCount: Number(metadata.field_5),
    nullCount: Number(nullCount),
    bounds: lower && upper && { lower, upper, isExact },
  };
}
