import { join } from 'node:path';
import type { Disk, DiskFile, Logger } from '@geminga/runtime';
import type { Change, Item } from '../store.ts';
import {
  damaged,
  decodeHeader,
  decodeRecords,
  encodeHeader,
  encodeRecord,
  HEADER_BYTES,
} from './log-format.ts';

const LOG_FILE = 'metadata.log';
const NEXT_LOG_FILE = 'metadata.log.next';
/** Tells a lost log from a store that was never created. */
const CREATED_FILE = 'CREATED';

export interface LogPlace {
  readonly disk: Disk;
  readonly directory: string;
}

export interface Recovery {
  readonly log: Log;
  readonly revision: number;
  readonly changes: readonly Change[];
}

/**
 * The embedded store's file. A commit syncs its records, and then a header that says where they end. That
 * second sync is what tells a torn tail, which lies past that point, from damage, which lies before it.
 *
 * Calls must not overlap. After `noRoom` the log is unchanged; after a failure it must not be used again.
 */
export class Log {
  private constructor(
    private readonly place: LogPlace,
    private file: DiskFile,
    private committedBytes: number,
  ) {}

  static async open(place: LogPlace, logger: Logger): Promise<Recovery> {
    const { disk, directory } = place;
    const path = join(directory, LOG_FILE);
    const names = await disk.list(directory);
    if (names.includes(NEXT_LOG_FILE)) await disk.remove(join(directory, NEXT_LOG_FILE));
    if (!names.includes(LOG_FILE)) {
      if (names.includes(CREATED_FILE)) throw damaged(path, 'it is missing');
      await writeNextLog(place, [], 0);
      await disk.rename(join(directory, NEXT_LOG_FILE), path);
    }
    // A killed process can leave a rename, like the header below, visible but not yet durable.
    await disk.syncDirectory(directory);
    if (!names.includes(CREATED_FILE)) {
      await (await disk.open(join(directory, CREATED_FILE), { create: true })).close();
      await disk.syncDirectory(directory);
    }

    // The page cache may show a header whose sync failed, and on a full disk that may not be written again.
    const file = await disk.open(path, { syncWrites: true, uncached: true });
    try {
      const buffer = Buffer.allocUnsafe(await file.size());
      const bytes = buffer.subarray(0, await file.read(buffer, 0));
      const { committedBytes, revision } = decodeHeader(bytes, path);
      if (bytes.length < committedBytes) {
        throw damaged(path, `it holds ${bytes.length} of the ${committedBytes} bytes that were synced`);
      }
      const changes = [...decodeRecords(bytes.subarray(0, committedBytes), path)];
      if (bytes.length > committedBytes) {
        logger.info({ path, bytes: bytes.length - committedBytes }, 'cutting off an unfinished write');
        await file.truncate(committedBytes);
      }
      // Where reads cannot pass the page cache, only writing that header again makes it durable.
      await file.write([bytes.subarray(0, HEADER_BYTES)], 0).catch((error: unknown) => {
        if (!isDiskFull(error)) throw error;
      });
      await file.sync();
      return { log: new Log(place, file, committedBytes), revision, changes };
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  get path(): string {
    return join(this.place.directory, LOG_FILE);
  }

  get sizeBytes(): number {
    return this.committedBytes;
  }

  /** Makes all of `changes` durable, or none. With no changes, it records only the revision, and takes no room. */
  async append(changes: readonly Change[], revision: number): Promise<'done' | 'noRoom'> {
    const records = Buffer.concat(changes.map(encodeRecord));
    const header = encodeHeader({ committedBytes: this.committedBytes + records.length, revision });
    try {
      // A file system that copies on write can lack room even for the header.
      await (records.length > 0
        ? this.file.write([records], this.committedBytes)
        : this.file.write([header], 0));
    } catch (error) {
      if (isDiskFull(error)) return 'noRoom';
      throw error;
    }
    this.committedBytes += records.length;
    if (records.length > 0) await this.file.write([header], 0);
    return 'done';
  }

  /** Replaces the log with a snapshot: one record for each item. */
  async compact(items: readonly Item[], revision: number): Promise<'done' | 'noRoom'> {
    const { disk, directory } = this.place;
    const nextPath = join(directory, NEXT_LOG_FILE);
    let committedBytes: number;
    try {
      committedBytes = await writeNextLog(this.place, items, revision);
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      if ((await disk.list(directory)).includes(NEXT_LOG_FILE)) await disk.remove(nextPath);
      return 'noRoom';
    }
    await disk.rename(nextPath, this.path);
    await disk.syncDirectory(directory);
    const replaced = this.file;
    this.file = await disk.open(this.path, { syncWrites: true });
    this.committedBytes = committedBytes;
    await replaced.close();
    return 'done';
  }

  close(): Promise<void> {
    return this.file.close();
  }
}

async function writeNextLog(
  { disk, directory }: LogPlace,
  items: readonly Item[],
  revision: number,
): Promise<number> {
  const records = Buffer.concat(items.map((item) => encodeRecord({ kind: 'put', item })));
  const committedBytes = HEADER_BYTES + records.length;
  const file = await disk.open(join(directory, NEXT_LOG_FILE), { create: true });
  try {
    await file.write([encodeHeader({ committedBytes, revision }), records], 0);
    await file.sync();
  } finally {
    await file.close();
  }
  return committedBytes;
}

function isDiskFull(error: unknown): boolean {
  const { code } = error as { code?: string };
  return code === 'ENOSPC' || code === 'EDQUOT';
}
