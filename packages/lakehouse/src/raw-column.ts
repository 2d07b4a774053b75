import { checkFormatVersion, GemingaError, parseStored, RUN_PREFIX_BYTES } from '@geminga/protocol';
import { crc32c } from '@node-rs/crc32';
import { TABLE_FORMAT_VERSION } from './formats/api.ts';
import type { ParquetFile } from './parquet/file.ts';
import type { Cell } from './schema.ts';
import { SYSTEM } from './system-columns.ts';

/*
 * A cell of `_raw` is null, or a sequence of big-endian items:
 *
 *   u48 offset | u32 length | the entry as its ledger had it
 *
 * A batch is in the row of its first message. An entry that makes no row, such as an early chunk, is in the next.
 */
export const OFFSET_BYTES = 6;

const FORMAT_PROPERTY = 'geminga.format';
const SPANS_PROPERTY = 'geminga.spans';

/** What the footer says of one row group's items. Without any, all four are 0. */
export interface RawSpan {
  readonly from: number;
  readonly to: number;
  readonly byteCount: number;
  readonly crc32c: number;
}

const SPAN_SHAPE = { from: 'count', to: 'count', byteCount: 'count', crc32c: 'count' } as const;

export function offsetAt(items: Buffer, at: number): number {
  return items.readUIntBE(at, OFFSET_BYTES);
}

export function itemAfter(items: Buffer, at: number): number {
  return at + OFFSET_BYTES + RUN_PREFIX_BYTES + items.readUInt32BE(at + OFFSET_BYTES);
}

export function joinItems(cells: readonly Cell[] = []): Buffer {
  return Buffer.concat(cells.filter((cell) => cell instanceof Uint8Array));
}

export function spanOf(items: Buffer): RawSpan {
  let [from, to] = [Infinity, 0];
  for (let at = 0; at < items.length; at = itemAfter(items, at)) {
    const offset = offsetAt(items, at);
    from = Math.min(from, offset);
    to = Math.max(to, offset + 1);
  }
  return { from: Math.min(from, to), to, byteCount: items.length, crc32c: crc32c(items) };
}

export function footerOf(spans: readonly RawSpan[]): Record<string, string> {
  return { [FORMAT_PROPERTY]: String(TABLE_FORMAT_VERSION), [SPANS_PROPERTY]: JSON.stringify(spans) };
}

/** A data file, by what its footer says of `_raw`. */
export class RawColumn {
  readonly spans: readonly RawSpan[];

  constructor(
    readonly parquet: ParquetFile,
    private readonly path: string,
  ) {
    const { [FORMAT_PROPERTY]: version, [SPANS_PROPERTY]: spans } = parquet.properties;
    // First, since a newer format need not have spans.
    checkFormatVersion(`the data file ${path}`, Number(version ?? 0), TABLE_FORMAT_VERSION);
    if (version === undefined || spans === undefined) throw this.damaged('was not written by Geminga');
    this.spans = parseStored(`the footer of ${path}`, spans, [SPAN_SHAPE]) as RawSpan[];
    if (this.spans.length !== parquet.rowGroups.length) throw this.damaged('has a footer that is unsound');
  }

  /** All the items of a row group. It fetches no other column. */
  async read(rowGroup: number): Promise<Buffer> {
    const [cells] = await this.parquet.read(rowGroup, [SYSTEM.raw]);
    return this.checked(rowGroup, cells);
  }

  checked(rowGroup: number, cells: readonly Cell[] | undefined): Buffer {
    const items = joinItems(cells);
    if (crc32c(items) === this.spans[rowGroup]?.crc32c) return items;
    throw this.damaged(`fails the checksum of row group ${rowGroup}`);
  }

  private damaged(fault: string): GemingaError {
    return new GemingaError('DataDamaged', `the data file ${this.path} ${fault}`);
  }
}
