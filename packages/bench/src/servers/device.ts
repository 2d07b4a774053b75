import { existsSync, readFileSync, statSync } from 'node:fs';

const SECTOR_BYTES = 512;

export interface DeviceUsage {
  readonly writtenBytes: number;
  /** The time in which it had any request under way. */
  readonly busyMs: number;
}

/** What the disk under a directory has done for anybody, the file system's own journal included. */
export function deviceUsage(directory: string): DeviceUsage | undefined {
  const { dev } = statSync(directory);
  const path = `/sys/dev/block/${(dev >>> 8) & 0xfff}:${(dev & 0xff) | ((dev >>> 12) & 0xfff00)}/stat`;
  return existsSync(path) ? deviceUsageIn(readFileSync(path, 'utf8')) : undefined;
}

export function deviceUsageIn(stat: string): DeviceUsage {
  const fields = stat.trim().split(/\s+/);
  return { writtenBytes: Number(fields[6]) * SECTOR_BYTES, busyMs: Number(fields[9]) };
}
