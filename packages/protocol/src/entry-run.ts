import { crc32c } from '@node-rs/crc32';
import { GemingaError } from './errors.ts';

/** In a run, each entry follows its length as a big-endian u32. */
export const RUN_PREFIX_BYTES = 4;

/** A run, and so any one entry with its prefix, is never larger than this. */
export const RUN_BYTES_MAX = 6 * 1024 * 1024;

/**
 * Consecutive entries of one ledger in one buffer. It is the unit that is cached, replicated, journaled
 * and read back, so that none of those costs anything per entry. Its bytes never change once it is made.
 */
export interface EntryRun {
  readonly firstEntryId: number;
  /** At least 1. */
  readonly count: number;
  readonly bytes: Buffer;
}

export function packRun(firstEntryId: number, entries: readonly Uint8Array[]): EntryRun {
  const bytes = Buffer.allocUnsafe(entries.reduce((sum, entry) => sum + RUN_PREFIX_BYTES + entry.length, 0));
  let at = 0;
  for (const entry of entries) {
    at = bytes.writeUInt32BE(entry.length, at);
    bytes.set(entry, at);
    at += entry.length;
  }
  return { firstEntryId, count: entries.length, bytes };
}

/** Views of the run's entries. */
export function unpackRun(run: EntryRun): Buffer[] {
  const entries: Buffer[] = [];
  for (let at = 0; entries.length < run.count;) {
    const next = skipEntries(run.bytes, at, 1);
    entries.push(run.bytes.subarray(at + RUN_PREFIX_BYTES, next));
    at = next;
  }
  return entries;
}

export function runChecksumOf(run: EntryRun): number {
  return crc32c(run.bytes);
}

export function lastEntryIdOf(run: EntryRun): number {
  return run.firstEntryId + run.count - 1;
}

/** A view of the entries from `firstEntryId` to `lastEntryId`, as far as the run has them. */
export function sliceRun(run: EntryRun, firstEntryId: number, lastEntryId: number): EntryRun {
  const first = Math.max(firstEntryId, run.firstEntryId);
  const count = Math.min(lastEntryId, lastEntryIdOf(run)) - first + 1;
  if (count === run.count) return run;
  if (count < 1) throw new RangeError(`the run has no entry from ${firstEntryId} to ${lastEntryId}`);
  const start = skipEntries(run.bytes, 0, first - run.firstEntryId);
  return {
    firstEntryId: first,
    count,
    bytes: run.bytes.subarray(start, skipEntries(run.bytes, start, count)),
  };
}

/** The position in a run's bytes that lies `count` entries after `at`. */
export function skipEntries(bytes: Buffer, at: number, count: number): number {
  let position = at;
  let left = count;
  for (; left > 0 && position + RUN_PREFIX_BYTES <= bytes.length; left--) {
    position += RUN_PREFIX_BYTES + bytes.readUInt32BE(position);
  }
  if (left > 0 || position > bytes.length) {
    throw new GemingaError('Malformed', 'a run of entries ends in the middle of one');
  }
  return position;
}
