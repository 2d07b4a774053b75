/**
 * The file system, as far as storage code may rely on it.
 *
 * A power cut may keep, drop or tear any write that was not synced, sector by sector and in any order.
 * Creating, renaming or removing a file is certain only once its directory has been synced.
 * Failures carry Node's `code`, such as `ENOENT` or `ENOSPC`.
 */
export interface Disk {
  /** Creates the directory and its parents, durably. It may exist already. */
  makeDirectory(path: string): Promise<void>;
  /** The names in a directory, in no order. */
  list(directory: string): Promise<string[]>;
  /** Opens a file for reading and writing. */
  open(path: string, options?: OpenOptions): Promise<DiskFile>;
  /** Replaces `to` atomically. */
  rename(from: string, to: string): Promise<void>;
  remove(path: string): Promise<void>;
  syncDirectory(directory: string): Promise<void>;
  space(directory: string): Promise<DiskSpace>;
  /** Takes a directory for this process until it releases it or dies. Throws `DirectoryLockedError`. */
  lock(directory: string): Promise<DirectoryLock>;
}

export interface OpenOptions {
  /** Creates the file if it is missing. */
  readonly create?: boolean;
  /** Each write is durable when it resolves (`O_DSYNC`): one trip to the thread pool instead of two. */
  readonly syncWrites?: boolean;
  /**
   * Reads go to the disk, where the file system allows it. The page cache hides damage, and after a failed sync
   * it shows bytes that will never be written.
   */
  readonly uncached?: boolean;
}

export interface DiskFile {
  /** Fills `into` and returns its length, or less at the end of the file. */
  read(into: Buffer, position: number): Promise<number>;
  /** Writes all of `buffers`, end to end. They must not change until it settles. */
  write(buffers: readonly Buffer[], position: number): Promise<void>;
  /** Makes finished writes and the size durable. After a failure, nothing unsynced can be trusted. */
  sync(): Promise<void>;
  size(): Promise<number>;
  /** Shortens the file, or lengthens it with zeros. */
  truncate(size: number): Promise<void>;
  close(): Promise<void>;
}

export interface DiskSpace {
  readonly totalBytes: number;
  readonly freeBytes: number;
}

export interface DirectoryLock {
  release(): Promise<void>;
}

export class DirectoryLockedError extends Error {
  override readonly name = 'DirectoryLockedError';

  constructor(readonly directory: string) {
    super(`${directory} is in use by another Geminga process`);
  }
}
