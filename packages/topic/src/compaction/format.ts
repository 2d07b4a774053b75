import {
  type BatchMask,
  checkFormatVersion,
  GemingaError,
  type JsonShape,
  parseStored,
} from '@geminga/protocol';
import type { LastMessage } from '../api.ts';
import type { UnfinishedMessage } from './chunks.ts';
import type { Source } from './sources.ts';

/*
 * A compacted ledger holds pages, and then its summary in one or more parts. Numbers are big-endian.
 *
 *   page  u8 format version | item...
 *   item  u48 offset | u32 messages | u32 mask bytes | u32 entry bytes | mask | entry
 *   part  u8 format version | u32 pages in the ledger | part of the summary's JSON
 */
const FORMAT_VERSION = 1;
const PAGE_HEADER_BYTES = 1;
const U48 = 6;
const MESSAGE_COUNT_AT = 6;
const MASK_BYTES_AT = 10;
const ENTRY_BYTES_AT = 14;
const ITEM_HEADER_BYTES = 18;
const PAGE_COUNT_AT = 1;
const PART_HEADER_BYTES = 5;
const PART_BYTES_MAX = 1024 * 1024;

export interface Item {
  readonly offset: number;
  readonly messageCount: number;
  /** For a batch that has lost messages: those that are left. */
  readonly kept: BatchMask | undefined;
  readonly entry: Buffer;
}

export interface Summary {
  /** The index: the offset of each page's last item. */
  readonly lastOffsets: readonly number[];
  /** Those that have kept entries. */
  readonly sources: readonly Source[];
  readonly lastMessage: LastMessage | undefined;
  readonly unfinished: readonly UnfinishedMessage[];
}

const SUMMARY_SHAPE: JsonShape = {
  lastOffsets: ['count'],
  sources: [{ ledgerId: 'count', firstOffset: 'count', entryCount: 'count' }],
  'lastMessage?': { ledgerId: 'count', entryId: 'count' },
  unfinished: [{ id: 'text', offsets: ['count'] }],
};

export function itemBytesOf({ kept, entry }: Item): number {
  return ITEM_HEADER_BYTES + (kept?.length ?? 0) + entry.length;
}

export function encodePage(items: readonly Item[]): Buffer {
  // Not from Node's shared pool, all of which would be copied to another thread.
  const page = Buffer.allocUnsafeSlow(
    items.reduce((sum, item) => sum + itemBytesOf(item), PAGE_HEADER_BYTES),
  );
  let at = page.writeUInt8(FORMAT_VERSION);
  for (const { offset, messageCount, kept, entry } of items) {
    at = page.writeUIntBE(offset, at, U48);
    at = page.writeUInt32BE(messageCount, at);
    at = page.writeUInt32BE(kept?.length ?? 0, at);
    at = page.writeUInt32BE(entry.length, at);
    if (kept) page.set(kept, at);
    at += kept?.length ?? 0;
    at += entry.copy(page, at);
  }
  return page;
}

/** The items are views of the page. */
export function decodePage(bytes: Uint8Array): Item[] {
  const page = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  checkHeader(page, PAGE_HEADER_BYTES);
  const items: Item[] = [];
  for (let at = PAGE_HEADER_BYTES; at < page.length;) {
    const maskAt = at + ITEM_HEADER_BYTES;
    if (maskAt > page.length) throw cutShort();
    const entryAt = maskAt + page.readUInt32BE(at + MASK_BYTES_AT);
    const end = entryAt + page.readUInt32BE(at + ENTRY_BYTES_AT);
    if (end > page.length) throw cutShort();
    items.push({
      offset: page.readUIntBE(at, U48),
      messageCount: page.readUInt32BE(at + MESSAGE_COUNT_AT),
      kept: entryAt > maskAt ? new Uint8Array(page.subarray(maskAt, entryAt)) : undefined,
      entry: page.subarray(entryAt, end),
    });
    at = end;
  }
  return items;
}

export function encodeSummary(summary: Summary): Buffer[] {
  const json = Buffer.from(JSON.stringify(summary));
  const header = Buffer.alloc(PART_HEADER_BYTES, FORMAT_VERSION);
  header.writeUInt32BE(summary.lastOffsets.length, PAGE_COUNT_AT);
  const parts: Buffer[] = [];
  for (let at = 0; at < json.length; at += PART_BYTES_MAX) {
    parts.push(Buffer.concat([header, json.subarray(at, at + PART_BYTES_MAX)]));
  }
  return parts;
}

/** Any part says where the first one is. */
export function summaryStartOf(part: Buffer): number {
  checkHeader(part, PART_HEADER_BYTES);
  return part.readUInt32BE(PAGE_COUNT_AT);
}

export function decodeSummary(parts: readonly Buffer[]): Summary {
  const json = Buffer.concat(parts.map((part) => part.subarray(PART_HEADER_BYTES)));
  return parseStored("a compacted ledger's summary", json.toString(), SUMMARY_SHAPE) as Summary;
}

function checkHeader(stored: Buffer, headerBytes: number): void {
  checkFormatVersion('a compacted ledger', stored[0] ?? 0, FORMAT_VERSION);
  if (stored.length < headerBytes) throw cutShort();
}

function cutShort(): GemingaError {
  return new GemingaError('DataDamaged', 'an entry of a compacted ledger is cut short');
}
