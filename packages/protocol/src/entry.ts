import { checksumOf, checksumWithHead } from './checksum.ts';
import { ENTRY } from './entry-fields.ts';
import { GemingaError } from './errors.ts';
import { hashKey } from './murmur3.ts';
import { ProtoReader } from './proto-reader.ts';
import { writeUint32 } from './proto-writer.ts';

/*
 * An entry is one message or one batch, laid out as Pulsar sends it:
 *
 *   u16 0x0e01 | u32 CRC32C of all that follows | u32 metadata length | MessageMetadata | payload
 */
const MAGIC = 0x0e01;
const CHECKSUM_AT = 2;
const METADATA_LENGTH_AT = 6;
export const METADATA_AT = 10;

export const MESSAGE_BYTES_MAX = 5 * 1024 * 1024;
/** Pulsar clients take frames of up to 10 KiB more. That has to cover the metadata and the command around it. */
export const ENTRY_BYTES_MAX = MESSAGE_BYTES_MAX + 9 * 1024;
/** What an entry grows by in another cluster: a name of 255 bytes, three numbers, and their tags and lengths. */
export const STAMP_BYTES_MAX = 300;

/** What admission learnt of an entry, in one small integer: its number of messages, and these flags. */
export type EntryShape = number;
export const SHAPE_DELAYED = 1 << 28;
export const SHAPE_CHUNK = 1 << 29;
/** It came from another cluster. Admission never gives this. */
export const SHAPE_REPLICATED = 1 << 30;

export function messageCountOf(shape: EntryShape): number {
  return shape & (SHAPE_DELAYED - 1);
}

/** For a smaller payload, reading it again costs less than deriving its copy's checksum. */
const DERIVED_CHECKSUM_BYTES_MIN = 8 * 1024;
const NO_KEY = Buffer.from('NONE_KEY');

/** Joins encoded metadata and a payload, which may be in pieces, into a checksummed entry. */
export function buildEntry(metadata: Uint8Array, payload: Uint8Array | Uint8Array[]): Buffer {
  const pieces = Array.isArray(payload) ? payload : [payload];
  let at = METADATA_AT + metadata.length;
  const entry = Buffer.allocUnsafe(pieces.reduce((end, { length }) => end + length, at));
  entry.set(metadata, METADATA_AT);
  for (const piece of pieces) {
    entry.set(piece, at);
    at += piece.length;
  }
  writeEntryHeader(entry, 0, entry.length, metadata.length);
  return entry;
}

/** Completes an entry whose metadata and payload are in place. */
export function writeEntryHeader(bytes: Buffer, start: number, end: number, metadataBytes: number): void {
  bytes[start] = MAGIC >> 8;
  bytes[start + 1] = MAGIC & 0xff;
  writeUint32(bytes, start + METADATA_LENGTH_AT, metadataBytes);
  writeUint32(bytes, start + CHECKSUM_AT, checksumOf(bytes, start + METADATA_LENGTH_AT, end));
}

/** The same for a copy of an entry that has its payload, and other metadata. It starts its buffer. */
export function writeCopyHeader(copy: Buffer, end: number, payloadAt: number, original: Buffer): void {
  const payloadBytes = end - payloadAt;
  const isDerived = payloadBytes >= DERIVED_CHECKSUM_BYTES_MIN;
  writeEntryHeader(copy, 0, isDerived ? payloadAt : end, payloadAt - METADATA_AT);
  if (!isDerived) return;
  const oldHead = checksumOf(original, METADATA_LENGTH_AT, original.length - payloadBytes);
  const [whole, newHead] = [original.readUInt32BE(CHECKSUM_AT), copy.readUInt32BE(CHECKSUM_AT)];
  writeUint32(copy, CHECKSUM_AT, checksumWithHead(whole, oldHead, newHead, payloadBytes));
}

/** Views of an entry's two parts. */
export function splitEntry(entry: Buffer): { metadata: Buffer; payload: Buffer } {
  const payloadAt = metadataEnd(entry);
  return { metadata: entry.subarray(METADATA_AT, payloadAt), payload: entry.subarray(payloadAt) };
}

export function verifyChecksum(entry: Buffer): void {
  if (entry.length < METADATA_AT || entry.readUInt16BE(0) !== MAGIC) {
    throw new GemingaError('Malformed', 'the message does not start with a checksum');
  }
  if (checksumOf(entry, METADATA_LENGTH_AT, entry.length) !== entry.readUInt32BE(CHECKSUM_AT)) {
    throw new GemingaError('ChecksumMismatch', 'the message does not match its CRC32C checksum');
  }
}

/** How many messages the entry's batch holds, or undefined if it is no batch. A batch of one is a batch. */
export function batchSizeOf(entry: Buffer): number | undefined {
  let size: number | undefined;
  for (const reader = metadataReader(entry); !reader.done;) {
    const field = reader.uint();
    if (field === ENTRY.batchSize) size = reader.uint();
    else reader.skip(field);
  }
  return size;
}

/** The key that Key_Shared routes the whole entry by: its ordering key, else its key, else a constant. */
export function routingKeyOf(entry: Buffer): Uint8Array {
  return withRoutingKey(entry, (bytes, start, end) => bytes.subarray(start, end));
}

/** The hash of that key, which is read in place. */
export function routingHashOf(entry: Buffer): number {
  return withRoutingKey(entry, hashKey);
}

function withRoutingKey<Result>(
  entry: Buffer,
  use: (bytes: Buffer, start: number, end: number) => Result,
): Result {
  let start = -1;
  let end = -1;
  let isBase64 = false;
  for (const reader = metadataReader(entry); !reader.done;) {
    const field = reader.uint();
    if (field === ENTRY.orderingKey || field === ENTRY.key) {
      end = reader.fieldEnd();
      start = reader.position;
      if (field === ENTRY.orderingKey) return use(entry, start, end);
      reader.position = end;
    } else if (field === ENTRY.keyIsBase64) isBase64 = reader.uint() !== 0;
    else reader.skip(field);
  }
  if (start >= 0 && !isBase64) return use(entry, start, end);
  const key = start < 0 ? NO_KEY : Buffer.from(entry.toString('latin1', start, end), 'base64');
  return use(key, 0, key.length);
}

/** The key that picks the entry's partition, as it is stored: a binary one in base64. */
export function partitionKeyOf(entry: Buffer): string | undefined {
  for (const reader = metadataReader(entry); !reader.done;) {
    const field = reader.uint();
    if (field === ENTRY.key) return Buffer.from(reader.view()).toString();
    reader.skip(field);
  }
  return undefined;
}

export function metadataReader(entry: Buffer): ProtoReader {
  return new ProtoReader(entry, METADATA_AT, metadataEnd(entry));
}

export function metadataEnd(entry: Buffer): number {
  const end = entry.length < METADATA_AT ? Infinity : METADATA_AT + entry.readUInt32BE(METADATA_LENGTH_AT);
  if (end > entry.length) throw new GemingaError('Malformed', 'the metadata is longer than its message');
  return end;
}
