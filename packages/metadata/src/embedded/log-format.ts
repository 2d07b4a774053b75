// The bytes of the metadata log. docs/metadata.md describes them.
import { checkFormatVersion, GemingaError } from '@geminga/protocol';
import { crc32c } from '@node-rs/crc32';
import type { Change, Item } from '../store.ts';

const MAGIC = 'GMNGMETA';
const FORMAT_VERSION = 1;
const CHECKSUM_BYTES = 4;

/** One sector, so that a power cut leaves either the old header or the new one. */
export const HEADER_BYTES = 512;
const HEADER = { version: 8, committedBytes: 12, revision: 20, checksum: HEADER_BYTES - CHECKSUM_BYTES };

const RECORD = { kind: 4, keyBytes: 5, valueBytes: 9, revision: 13, createRevision: 21, key: 29 };
const PUT = 1;
const DELETE = 2;

export interface Header {
  /** The length of the file up to its last committed record. All of that has been synced. */
  readonly committedBytes: number;
  readonly revision: number;
}

export function encodeHeader({ committedBytes, revision }: Header): Buffer {
  const bytes = Buffer.alloc(HEADER_BYTES);
  bytes.write(MAGIC);
  bytes.writeUInt32BE(FORMAT_VERSION, HEADER.version);
  bytes.writeBigUInt64BE(BigInt(committedBytes), HEADER.committedBytes);
  bytes.writeBigUInt64BE(BigInt(revision), HEADER.revision);
  bytes.writeUInt32BE(crc32c(bytes.subarray(0, HEADER.checksum)), HEADER.checksum);
  return bytes;
}

export function decodeHeader(bytes: Buffer, path: string): Header {
  if (bytes.length < HEADER_BYTES) throw damaged(path, 'it is shorter than its header');
  if (bytes.toString('latin1', 0, MAGIC.length) !== MAGIC) {
    throw damaged(path, 'it does not begin like a metadata log');
  }
  if (crc32c(bytes.subarray(0, HEADER.checksum)) !== bytes.readUInt32BE(HEADER.checksum)) {
    throw damaged(path, 'its header fails its checksum');
  }
  checkFormatVersion(path, bytes.readUInt32BE(HEADER.version), FORMAT_VERSION);
  return {
    committedBytes: Number(bytes.readBigUInt64BE(HEADER.committedBytes)),
    revision: Number(bytes.readBigUInt64BE(HEADER.revision)),
  };
}

export function recordBytes(key: string, value?: Uint8Array): number {
  return RECORD.key + Buffer.byteLength(key) + (value?.length ?? 0);
}

export function encodeRecord(change: Change): Buffer {
  const { key, revision } = change.kind === 'put' ? change.item : change;
  // Leases end with the process, so to the next one a leased key is a deleted key.
  const kept = change.kind === 'put' && change.item.leaseId === undefined ? change.item : undefined;
  const bytes = Buffer.alloc(recordBytes(key, kept?.value));
  const keyBytes = bytes.write(key, RECORD.key);
  bytes.writeUInt8(kept ? PUT : DELETE, RECORD.kind);
  bytes.writeUInt32BE(keyBytes, RECORD.keyBytes);
  bytes.writeBigUInt64BE(BigInt(revision), RECORD.revision);
  if (kept) {
    bytes.writeUInt32BE(kept.value.length, RECORD.valueBytes);
    bytes.writeBigUInt64BE(BigInt(kept.createRevision), RECORD.createRevision);
    bytes.set(kept.value, RECORD.key + keyBytes);
  }
  bytes.writeUInt32BE(crc32c(bytes.subarray(CHECKSUM_BYTES)), 0);
  return bytes;
}

/** Reads every record of `log`, which runs from the header to the committed length. */
export function* decodeRecords(log: Buffer, path: string): Generator<Change> {
  for (let position = HEADER_BYTES; position < log.length;) {
    const record = checkedRecord(log.subarray(position));
    if (!record) throw damaged(path, `the record at byte ${position} fails its checksum`);
    yield decodeRecord(record);
    position += record.length;
  }
}

function checkedRecord(bytes: Buffer): Buffer | undefined {
  if (bytes.length < RECORD.key) return undefined;
  const length = RECORD.key + bytes.readUInt32BE(RECORD.keyBytes) + bytes.readUInt32BE(RECORD.valueBytes);
  const intact =
    length <= bytes.length && crc32c(bytes.subarray(CHECKSUM_BYTES, length)) === bytes.readUInt32BE(0);
  return intact ? bytes.subarray(0, length) : undefined;
}

function decodeRecord(record: Buffer): Change {
  const keyEnd = RECORD.key + record.readUInt32BE(RECORD.keyBytes);
  const key = record.toString('utf8', RECORD.key, keyEnd);
  const revision = Number(record.readBigUInt64BE(RECORD.revision));
  if (record.readUInt8(RECORD.kind) === DELETE) return { kind: 'delete', key, revision };
  const item: Item = {
    key,
    // A copy, since a view would keep the whole log in memory.
    value: new Uint8Array(record.subarray(keyEnd)),
    createRevision: Number(record.readBigUInt64BE(RECORD.createRevision)),
    revision,
    leaseId: undefined,
  };
  return { kind: 'put', item };
}

export function damaged(path: string, reason: string): GemingaError {
  return new GemingaError(
    'DataDamaged',
    `${path} is damaged: ${reason}. Restore the data directory from a backup`,
  );
}
