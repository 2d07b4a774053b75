import { crc32 } from '@node-rs/crc32';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { toThrift, viewOf } from './byte-sink.ts';

/** Their numbers in parquet.thrift. */
export const ENCODING = { plain: 0, rle: 3, rleDictionary: 8 } as const;
const PAGE_TYPE = { data: 0, dictionary: 2 } as const;

const HEADER_BYTES_MAX = 64;

export interface Page {
  /** Data pages, of version 1, hold values or indexes into the dictionary. */
  readonly kind: 'dictionary' | 'values' | 'indexes';
  /** With the nulls. */
  readonly entryCount: number;
  readonly uncompressedByteCount: number;
  /** As it is stored. */
  readonly body: Buffer;
}

interface PageHeader {
  readonly field_1?: number;
  readonly field_2?: number;
  readonly field_3?: number;
  readonly field_4?: number;
  readonly field_5?: { readonly field_1?: number; readonly field_2?: number };
  readonly field_7?: { readonly field_1?: number; readonly field_2?: number };
}

export function headerOf({ kind, entryCount, uncompressedByteCount, body }: Page): Buffer {
  const contents = {
    field_1: entryCount,
    field_2: kind === 'indexes' ? ENCODING.rleDictionary : ENCODING.plain,
  };
  const isDictionary = kind === 'dictionary';
  return toThrift({
    field_1: isDictionary ? PAGE_TYPE.dictionary : PAGE_TYPE.data,
    field_2: uncompressedByteCount,
    field_3: body.length,
    field_4: crc32(body) | 0,
    field_5: isDictionary ? undefined : { ...contents, field_3: ENCODING.rle, field_4: ENCODING.rle },
    field_7: isDictionary ? contents : undefined,
  });
}

/** The pages of a chunk, as views. Throws if they fail their checksums, or do not have that many entries. */
export function pagesOf(chunk: Buffer, entryCount: number): Page[] {
  const pages: Page[] = [];
  let entriesLeft = entryCount;
  for (let rest = chunk; rest.length > 0;) {
    const reader = { view: viewOf(rest.subarray(0, HEADER_BYTES_MAX)), offset: 0 };
    const header: PageHeader = deserializeTCompactProtocol(reader);
    const contents = header.field_5 ?? header.field_7;
    const dataKind = contents?.field_2 === ENCODING.rleDictionary ? 'indexes' : 'values';
    const page: Page = {
      kind: header.field_1 === PAGE_TYPE.dictionary ? 'dictionary' : dataKind,
      entryCount: contents?.field_1 ?? 0,
      uncompressedByteCount: header.field_2 ?? 0,
      body: rest.subarray(reader.offset, reader.offset + (header.field_3 ?? 0)),
    };
    // This compares the checksum, and all else in the header that follows from the rest.
    if (page.entryCount <= 0 || !headerOf(page).equals(rest.subarray(0, reader.offset))) {
      throw new Error('a page fails its checksum');
    }
    if (page.kind !== 'dictionary') entriesLeft -= page.entryCount;
    pages.push(page);
    rest = rest.subarray(reader.offset + page.body.length);
  }
  if (entriesLeft !== 0) throw new Error(`its pages do not add up to ${entryCount} values`);
  return pages;
}
