import { readFileSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { type Collector, counter } from '@geminga/runtime';
import type { BookieOptions } from './settings.ts';

const IO_TIME = counter(
  'geminga_bookie_disk_io_time_seconds_total',
  "Time that the directory's block device has had a request in flight; its rate is the utilisation",
);
/** Among the fields that follow a device's name in /proc/diskstats. */
const IO_TIME_FIELD = 9;

/** Reports nothing of a file system for which Linux names no device, such as tmpfs, overlayfs, Btrfs or NFS. */
export async function deviceMetrics({
  dataDirectory,
  journalDirectory,
}: Pick<BookieOptions, 'dataDirectory' | 'journalDirectory'>): Promise<Collector> {
  const numberOf = async (path: string): Promise<bigint> => (await stat(path, { bigint: true })).dev;
  const numbers = { data: await numberOf(dataDirectory), journal: await numberOf(journalDirectory) };
  return (report) => {
    report.declare(IO_TIME);
    const diskStats = readDiskStats();
    for (const [directory, number] of Object.entries(numbers)) {
      const found = findDevice(diskStats, number);
      if (found) report.add(IO_TIME, found.ioTimeMs / 1000, { directory, device: found.device });
    }
  };
}

export function findDevice(
  diskStats: string,
  number: bigint,
): { device: string; ioTimeMs: number } | undefined {
  // Both parts were widened after their first bits had been given out, so each is in two pieces.
  const major = String(((number >> 8n) & 0xfffn) | ((number >> 32n) & 0xffff_f000n));
  const minor = String((number & 0xffn) | ((number >> 12n) & 0xffff_ff00n));
  for (const line of diskStats.split('\n')) {
    const [itsMajor, itsMinor, device, ...fields] = line.trim().split(/\s+/);
    if (itsMajor !== major || itsMinor !== minor) continue;
    const ioTimeMs = Number(fields[IO_TIME_FIELD]);
    return device !== undefined && Number.isFinite(ioTimeMs) ? { device, ioTimeMs } : undefined;
  }
  return undefined;
}

/** Not through the thread pool, which a hanging disk can fill. The file is made in memory. */
function readDiskStats(): string {
  try {
    return readFileSync('/proc/diskstats', 'utf8');
  } catch {
    return '';
  }
}
