import { type EntryRun, runChecksumOf } from '@geminga/protocol';
import { invariant } from '@geminga/runtime';
import { crc32c } from '@node-rs/crc32';
import { unwrap, wrap } from './envelope.ts';
import { roundUp } from './io.ts';
import { MIB } from './settings.ts';

/** A write never shares a block with synced data, so tearing it cannot harm any. */
export const BLOCK_BYTES = 4096;
export const GROUP_BYTES_MAX = 8 * MIB;
export const GROUP_RECORDS_MAX = 4096;
export const GROUP_HEADER_BYTES = 28;
const RECORD_BYTES = 40;

export type JournalRecord =
  | {
      readonly kind: 'append';
      readonly ledgerId: number;
      readonly lastAddConfirmed: number;
      readonly run: EntryRun;
      readonly checksum?: number | undefined;
    }
  | { readonly kind: 'fence' | 'delete'; readonly ledgerId: number };

/** A record as its group's directory gives it. A fence or a deletion has no bytes. */
export interface PlacedRecord {
  readonly kind: JournalRecord['kind'];
  readonly ledgerId: number;
  readonly lastAddConfirmed: number;
  readonly firstEntryId: number;
  readonly count: number;
  readonly position: number;
  readonly bytes: number;
  readonly checksum: number;
}

/** The records of one write. */
export interface Group {
  readonly position: number;
  readonly end: number;
  readonly records: readonly PlacedRecord[];
}

const KINDS = ['append', 'fence', 'delete'] as const;
const GROUP = { checksum: 0, identity: 4, position: 20, records: 24 } as const;
const RECORD = {
  kind: 0,
  count: 4,
  ledgerId: 8,
  firstEntryId: 16,
  lastAddConfirmed: 24,
  bytes: 32,
  checksum: 36,
} as const;
const IDENTITY_BYTES = 16;
const ZEROS = Buffer.alloc(BLOCK_BYTES);

export function bytesOf(record: JournalRecord): number {
  return RECORD_BYTES + (record.kind === 'append' ? record.run.bytes.length : 0);
}

/**
 * The bytes of one generation of one segment. What an earlier generation left in the file has another
 * identity, and a payload cannot imitate a group because clients never see the bookie's random stamp.
 */
export class SegmentFormat {
  private readonly identity = Buffer.alloc(IDENTITY_BYTES);

  constructor(stamp: string, generation: number) {
    this.identity.writeDoubleLE(generation, this.identity.write(stamp, 'hex'));
  }

  /** The first block, which says how far the segment is known to be synced. */
  encodeHeader(syncedBytes: number): Buffer {
    const body = Buffer.concat([this.identity], IDENTITY_BYTES + 4);
    body.writeUInt32LE(syncedBytes, IDENTITY_BYTES);
    return Buffer.concat([wrap('GMSG', body)], BLOCK_BYTES);
  }

  decodeSyncedBytes(block: Buffer, path: string): number | undefined {
    const body = unwrap('GMSG', block, path);
    return body?.length === IDENTITY_BYTES + 4 && body.subarray(0, IDENTITY_BYTES).equals(this.identity)
      ? body.readUInt32LE(IDENTITY_BYTES)
      : undefined;
  }

  /**
   * A directory of the records, then their runs as they are. One checksum covers the directory, which holds
   * the checksums of the runs, so the remains of two attempts to write here cannot pass for a group.
   */
  encodeGroup(records: readonly JournalRecord[], position: number): { group: Group; buffers: Buffer[] } {
    const directory = Buffer.allocUnsafe(GROUP_HEADER_BYTES + records.length * RECORD_BYTES).fill(0);
    const buffers: Buffer[] = [directory];
    let end = position + directory.length;
    records.forEach((record, number) => {
      const at = GROUP_HEADER_BYTES + number * RECORD_BYTES;
      directory.writeUInt32LE(KINDS.indexOf(record.kind), at + RECORD.kind);
      directory.writeDoubleLE(record.ledgerId, at + RECORD.ledgerId);
      if (record.kind !== 'append') return;
      const { firstEntryId, count, bytes } = record.run;
      directory.writeUInt32LE(count, at + RECORD.count);
      directory.writeDoubleLE(firstEntryId, at + RECORD.firstEntryId);
      directory.writeDoubleLE(record.lastAddConfirmed, at + RECORD.lastAddConfirmed);
      directory.writeUInt32LE(bytes.length, at + RECORD.bytes);
      directory.writeUInt32LE(record.checksum ?? runChecksumOf(record.run), at + RECORD.checksum);
      buffers.push(bytes);
      end += bytes.length;
    });
    this.identity.copy(directory, GROUP.identity);
    directory.writeUInt32LE(position, GROUP.position);
    directory.writeUInt32LE(records.length, GROUP.records);
    directory.writeUInt32LE(crc32c(directory.subarray(GROUP.identity)), GROUP.checksum);
    if (end % BLOCK_BYTES !== 0) buffers.push(ZEROS.subarray(end % BLOCK_BYTES));
    const group = groupOf(directory, position);
    invariant(group, 'a group is written with the kinds of its format version');
    return { group, buffers };
  }

  /** The length of the directory, if `header` looks like the start of a group written at `position`. */
  directoryBytes(header: Buffer, position: number): number | undefined {
    if (header.length < GROUP_HEADER_BYTES || header.readUInt32LE(GROUP.position) !== position)
      return undefined;
    if (!header.subarray(GROUP.identity, GROUP.position).equals(this.identity)) return undefined;
    const records = header.readUInt32LE(GROUP.records);
    return records <= GROUP_RECORDS_MAX ? GROUP_HEADER_BYTES + records * RECORD_BYTES : undefined;
  }

  decodeGroup(directory: Buffer, position: number): Group | undefined {
    const intact =
      directory.length === this.directoryBytes(directory, position) &&
      crc32c(directory.subarray(GROUP.identity)) === directory.readUInt32LE(GROUP.checksum);
    const group = intact ? groupOf(directory, position) : undefined;
    return group?.records.every(isSound) ? group : undefined;
  }
}

/** Whatever its checksum says, a record that could not have been written is damage. */
function isSound({ ledgerId, firstEntryId, lastAddConfirmed, bytes }: PlacedRecord): boolean {
  return (
    bytes <= GROUP_BYTES_MAX &&
    Number.isSafeInteger(ledgerId) &&
    Number.isSafeInteger(firstEntryId) &&
    Number.isSafeInteger(lastAddConfirmed)
  );
}

function groupOf(directory: Buffer, position: number): Group | undefined {
  const records: PlacedRecord[] = [];
  let end = position + directory.length;
  for (let at = GROUP_HEADER_BYTES; at < directory.length; at += RECORD_BYTES) {
    const kind = KINDS[directory.readUInt32LE(at + RECORD.kind)];
    if (!kind) return undefined;
    const bytes = directory.readUInt32LE(at + RECORD.bytes);
    records.push({
      kind,
      ledgerId: directory.readDoubleLE(at + RECORD.ledgerId),
      lastAddConfirmed: directory.readDoubleLE(at + RECORD.lastAddConfirmed),
      firstEntryId: directory.readDoubleLE(at + RECORD.firstEntryId),
      count: directory.readUInt32LE(at + RECORD.count),
      position: end,
      bytes,
      checksum: directory.readUInt32LE(at + RECORD.checksum),
    });
    end += bytes;
  }
  return { position, end: roundUp(end, BLOCK_BYTES), records };
}
