import type { DiskFile } from '@geminga/runtime';
import { crc32c } from '@node-rs/crc32';
import { IdSet } from './id-set.ts';
import {
  BLOCK_BYTES,
  GROUP_BYTES_MAX,
  GROUP_HEADER_BYTES,
  type Group,
  type SegmentFormat,
} from './segment-format.ts';
import { MIB } from './settings.ts';
import type { StoredFile } from './stored-file.ts';
import { Window } from './window.ts';

export interface Scan {
  /** Where the last group that counts ends. */
  end: number;
  /** How far the header says that the segment was synced, unless the header is torn or damaged. */
  readonly syncedBytes: number | undefined;
  /** The file is not as long as it was made. */
  readonly short: boolean;
  /** Ledgers with a synced run that fails its checksum. */
  readonly damagedLedgers: IdSet;
  /** Synced groups may be gone whole, and nobody knows what was in them. */
  groupsLost: boolean;
}

/**
 * Gives `accept` each group of a segment, but not a torn tail.
 *
 * A group is written only once the one before it is synced. So any later group, like the header's mark,
 * proves that a flaw is damage. A flaw with no such proof is a write that the crash interrupted.
 */
export async function scanSegment(
  file: StoredFile,
  handle: DiskFile,
  format: SegmentFormat,
  accept: (group: Group) => void,
): Promise<Scan> {
  const sizeBytes = await handle.size();
  const window = new Window(handle, Math.min(sizeBytes, 2 * MIB));
  const scan: Scan = {
    end: BLOCK_BYTES,
    syncedBytes: format.decodeSyncedBytes(await window.read(0, BLOCK_BYTES), file.path),
    short: sizeBytes < file.sizeBytes,
    damagedLedgers: new IdSet(),
    groupsLost: false,
  };
  let last: { group: Group; flawed: IdSet } | undefined;
  const acceptLast = (): void => {
    if (!last) return;
    accept(last.group);
    scan.damagedLedgers.addAll(last.flawed);
  };

  const syncedBytes = scan.syncedBytes ?? 0;
  const isHeaderLost = scan.syncedBytes === undefined;
  // Far enough to find the group that follows the largest damaged one. A cut under the writer leaves any gap.
  const reachBytes = scan.short || isHeaderLost ? Infinity : GROUP_BYTES_MAX + BLOCK_BYTES;
  for (let position = BLOCK_BYTES; position < sizeBytes;) {
    if (position > Math.max(scan.end, syncedBytes) + reachBytes) break;
    const header =
      window.peek(position, GROUP_HEADER_BYTES) ?? (await window.read(position, GROUP_HEADER_BYTES));
    const directoryBytes = format.directoryBytes(header, position);
    const group = directoryBytes && format.decodeGroup(await window.read(position, directoryBytes), position);
    if (!group) {
      position += BLOCK_BYTES;
      continue;
    }
    acceptLast();
    if (position > scan.end) scan.groupsLost = true;
    last = { group, flawed: await flawedLedgers(group, window) };
    position = scan.end = group.end;
  }

  const isCutWithin = scan.short && (isHeaderLost || scan.end + BLOCK_BYTES > sizeBytes);
  if (scan.end < syncedBytes || isCutWithin) scan.groupsLost = true;
  if (last && !last.flawed.isEmpty && last.group.position >= syncedBytes) scan.end = last.group.position;
  else acceptLast();
  return scan;
}

async function flawedLedgers(group: Group, window: Window): Promise<IdSet> {
  const flawed = new IdSet();
  for (const { ledgerId, position, bytes, checksum } of group.records) {
    if (bytes === 0) continue;
    const run = window.peek(position, bytes) ?? (await window.read(position, bytes));
    if (run.length < bytes || crc32c(run) !== checksum) flawed.add(ledgerId);
  }
  return flawed;
}
