import { crc32c } from '@node-rs/crc32';
import { leavesOf, treeOf } from '../parquet/tree.ts';
import type { RawColumn } from '../raw-column.ts';
import { SYSTEM } from '../system-columns.ts';

/** Smaller cells cost more to keep apart than to copy together. */
const CELL_BYTES_MIN = 4096;
const RAW_LEAVES = leavesOf(treeOf([SYSTEM.raw]));

/** A row group's items, checked, in pieces that each have whole ones. Large cells are not copied. */
export async function readItems(column: RawColumn, rowGroup: number): Promise<Buffer[]> {
  // Most rows of a batch have a null, and this does not spell those out.
  const [raw] = await column.parquet.fetch(rowGroup, RAW_LEAVES);
  const pieces = (raw?.decode().values ?? []) as Buffer[];
  const span = column.spans[rowGroup];
  const mayStayApart =
    span !== undefined &&
    span.byteCount >= pieces.length * CELL_BYTES_MIN &&
    span.crc32c === pieces.reduce((checksum, piece) => crc32c(piece, checksum), 0);
  return mayStayApart ? pieces : [column.checked(rowGroup, pieces)];
}
