import { counter, gauge, histogram, type Report } from '@geminga/runtime';
import type { Parts } from './parts.ts';

const STATUS = gauge('bookie_SERVER_STATUS', '1 while it takes messages, and 0 while it is full or draining');
const LEDGERS = gauge('bookie_ledgers_count', 'Ledgers that it has entries of');

const WRITTEN_BYTES = counter('bookie_WRITE_BYTES', 'Bytes of the entries that it has stored');
const WRITTEN_ENTRIES = counter('geminga_bookie_written_entries_total', 'Entries that it has stored');
const ADDS = histogram('geminga_bookie_add_duration_seconds', 'From taking a run of entries to its sync');
const READ_BYTES = counter('bookie_READ_BYTES', 'Bytes of the entries that were read from it');
const READ_ENTRIES = counter('geminga_bookie_read_entries_total', 'Entries that were read from it');
const READS = histogram('geminga_bookie_read_duration_seconds', 'From taking a read to having its answer');
const FAILURES = counter('geminga_bookie_failed_requests_total', 'Adds and reads that failed, by error code');

const SYNCS = histogram('geminga_bookie_journal_sync_duration_seconds', 'The synced write of one group');
const BUSY = counter('geminga_bookie_journal_busy_seconds_total', 'Time that the journal has had work');
const QUEUE = gauge('bookie_journal_JOURNAL_QUEUE_SIZE', 'Requests that wait for their turn in the journal');
const QUEUED = gauge('geminga_bookie_journal_queued_bytes', 'Bytes that wait for the journal or their sync');
const JOURNAL = gauge('geminga_bookie_journal_size_bytes', "The journal's segments, at their full size");
const BUDGET = gauge('geminga_bookie_journal_budget_bytes', 'The size above which the oldest are moved');

const USED = gauge('geminga_bookie_disk_used_bytes', "The bookie's files of entries in the directory");
const LIVE = gauge('geminga_bookie_disk_live_bytes', 'Of those, the entries whose ledgers are not deleted');
const FREE = gauge('geminga_bookie_disk_free_bytes', "Free space in the directory's file system");
const CAPACITY = gauge('geminga_bookie_disk_capacity_bytes', "The size of the directory's file system");
const RESERVE = gauge('geminga_bookie_disk_reserve_bytes', 'The free space at which messages are refused');
const FULL = gauge('geminga_bookie_disk_full', '1 while messages are refused for lack of space');

const MOVED = counter('geminga_bookie_moved_bytes_total', 'Bytes that the mover has written');
const SCRUBBED = counter('geminga_bookie_scrubbed_bytes_total', 'Bytes that the scrubber has read');
const LAST_SCRUB = gauge('geminga_bookie_last_scrub_timestamp_seconds', 'When the last pass finished');
const DAMAGE = counter('geminga_bookie_damage_total', 'Flaws that it has ever found in its files');
const DAMAGED_FILES = gauge('geminga_bookie_damaged_files', 'Damaged files that it still has');

/** From memory, so that it answers when the disk does not. */
export async function reportBookie(report: Report, parts: Parts, isWritable: boolean): Promise<void> {
  report.add(STATUS, Number(isWritable));
  reportRequests(report, parts);
  reportJournal(report, parts);
  reportDisks(report, parts);
  reportUpkeep(report, parts);
  report.add(LEDGERS, await parts.ledgerCount.take());
}

function reportRequests(report: Report, { meters: { adds, reads } }: Parts): void {
  report.add(WRITTEN_BYTES, adds.bytes);
  report.add(WRITTEN_ENTRIES, adds.entries);
  report.addHistogram(ADDS, adds.durations);
  report.add(READ_BYTES, reads.bytes);
  report.add(READ_ENTRIES, reads.entries);
  report.addHistogram(READS, reads.durations);
  for (const [code, count] of adds.failures) report.add(FAILURES, count, { operation: 'add', code });
  for (const [code, count] of reads.failures) report.add(FAILURES, count, { operation: 'read', code });
}

function reportJournal(report: Report, { settings, meters, journal, catalog }: Parts): void {
  let sizeBytes = 0;
  for (const file of catalog.files) if (file.kind === 'segment') sizeBytes += file.sizeBytes;
  report.addHistogram(SYNCS, meters.syncs);
  report.add(BUSY, journal.busyMs / 1000);
  report.add(QUEUE, journal.waitingCount);
  report.add(QUEUED, journal.queuedBytes);
  report.add(JOURNAL, sizeBytes);
  report.add(BUDGET, settings.journalBytesMax);
}

function reportDisks(report: Report, { settings, space, catalog }: Parts): void {
  for (const directory of ['data', 'journal'] as const) {
    const kind = directory === 'data' ? 'archive' : 'segment';
    let [usedBytes, liveBytes] = [0, 0];
    for (const file of catalog.files) {
      if (file.kind !== kind) continue;
      usedBytes += file.usedBytes;
      liveBytes += file.liveBytes;
    }
    report.add(USED, usedBytes, { directory });
    report.add(LIVE, liveBytes, { directory });
    report.add(FREE, space.measured[directory].freeBytes, { directory });
    report.add(CAPACITY, space.measured[directory].totalBytes, { directory });
    report.add(RESERVE, settings.reserveBytes, { directory });
  }
  report.add(FULL, Number(!space.writable));
}

function reportUpkeep(report: Report, { meters, catalog }: Parts): void {
  const { finishedAtMs } = catalog.scrub;
  report.add(MOVED, meters.movedBytes);
  report.add(SCRUBBED, meters.scrubbedBytes);
  if (finishedAtMs === undefined) report.declare(LAST_SCRUB);
  else report.add(LAST_SCRUB, finishedAtMs / 1000);
  report.add(DAMAGE, catalog.damageCount);
  report.add(DAMAGED_FILES, catalog.damagedFileCount);
}
