import blocking, { constants } from 'node:fs';
import * as fs from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { DirectReader } from './direct-reader.ts';
import { DirectWriter } from './direct-writer.ts';
import { DirectoryLockedError, type Disk, type DiskFile } from './disk.ts';
import { InlineWrites } from './inline-writes.ts';
import { SerialQueue } from './serial-queue.ts';

const LOCK_FILE = 'LOCK';

/** The real file system. */
export const nodeDisk: Disk = {
  async makeDirectory(path) {
    const directory = resolve(path);
    const firstCreated = await fs.mkdir(directory, { recursive: true });
    if (firstCreated === undefined) return;
    const created: string[] = [];
    for (let each = directory; each.length >= firstCreated.length; each = dirname(each)) created.push(each);
    try {
      // A new directory is durable once its parent is synced.
      for (const each of created) await nodeDisk.syncDirectory(dirname(each));
    } catch (error) {
      // Or the next call would find them there, and take them for durable.
      for (const each of created) await fs.rmdir(each).catch(() => undefined);
      throw error;
    }
  },

  list: (directory) => fs.readdir(directory),

  async open(path, { create = false, syncWrites = false, uncached = false } = {}) {
    const flags = constants.O_RDWR | (create ? constants.O_CREAT : 0) | (syncWrites ? constants.O_DSYNC : 0);
    const handle = await fs.open(path, flags);
    let second: fs.FileHandle | undefined;
    try {
      if (syncWrites) second = await fs.open(path, constants.O_WRONLY | constants.O_DSYNC);
    } catch (error) {
      await handle.close();
      throw error;
    }
    const reader = uncached ? await DirectReader.open(path) : undefined;
    return syncWrites
      ? new NodeFile(handle, reader, second, await DirectWriter.open(path), new InlineWrites())
      : new NodeFile(handle, reader);
  },

  rename: (from, to) => fs.rename(from, to),

  remove: (path) => fs.unlink(path),

  async syncDirectory(directory) {
    const handle = await fs.open(directory, 'r');
    try {
      await handle.sync();
    } finally {
      await handle.close();
    }
  },

  async space(directory) {
    const { bsize, blocks, bavail } = await fs.statfs(directory);
    return { totalBytes: blocks * bsize, freeBytes: bavail * bsize };
  },

  async lock(directory) {
    // Loaded here so that commands which store nothing never load the native module.
    const { tryLock } = await import('fs-native-extensions');
    // The file is never removed: two processes could then each lock a different file of this name.
    const handle = await fs.open(join(directory, LOCK_FILE), 'a');
    try {
      if (!tryLock(handle.fd)) throw new DirectoryLockedError(directory);
    } catch (error) {
      await handle.close();
      throw error;
    }
    return { release: () => handle.close() };
  },
};

class NodeFile implements DiskFile {
  /** A direct write runs alone: Linux cannot drop stale pages from the cache while another write dirties them. */
  private directWrite: Promise<number> | undefined;
  private writeCount = 0;
  private isHandleWriting = false;
  private readonly secondTurns = new SerialQueue();

  constructor(
    private readonly handle: fs.FileHandle,
    private readonly reader?: DirectReader,
    private readonly second?: fs.FileHandle,
    private readonly direct?: DirectWriter,
    private readonly inline?: InlineWrites,
  ) {}

  async read(into: Buffer, position: number): Promise<number> {
    const direct = this.reader && (await this.reader.read(into, position));
    if (direct !== undefined) return direct;
    let filled = 0;
    while (filled < into.length) {
      const { bytesRead } = await this.handle.read(into, filled, into.length - filled, position + filled);
      if (bytesRead === 0) break;
      filled += bytesRead;
    }
    return filled;
  }

  async write(buffers: readonly Buffer[], position: number): Promise<void> {
    const isAlone = this.writeCount++ === 0;
    const bytes = buffers.reduce((sum, buffer) => sum + buffer.length, 0);
    const startMs = performance.now();
    try {
      let written = 0;
      if (isAlone && this.inline?.suits(bytes, startMs)) {
        written = blocking.writevSync(this.handle.fd, buffers, position);
      } else if (isAlone && this.direct?.suits(bytes, position)) {
        this.directWrite = this.direct.write(buffers, position).finally(() => (this.directWrite = undefined));
        written = await this.directWrite;
      } else if (this.directWrite) {
        await this.directWrite.catch(() => undefined);
      }
      // A nearly full disk takes only part of a write, and gives its reason when offered the rest.
      while (written < bytes) {
        const rest = written === 0 ? buffers : skipBytes(buffers, written);
        written += await this.writeSome(rest, position + written);
      }
    } finally {
      this.writeCount--;
      this.inline?.note(bytes, startMs, performance.now());
    }
  }

  sync(): Promise<void> {
    return this.handle.datasync();
  }

  async size(): Promise<number> {
    return (await this.handle.stat()).size;
  }

  truncate(size: number): Promise<void> {
    return this.handle.truncate(size);
  }

  async close(): Promise<void> {
    await Promise.all(
      [this.handle, this.reader, this.second, this.direct].map(async (each) => each?.close()),
    );
  }

  /**
   * Linux reports a failed sync once to each descriptor. Of two synced writes that shared one, either could
   * take the other's failure, and leave it to succeed.
   */
  private async writeSome(buffers: readonly Buffer[], position: number): Promise<number> {
    const { second } = this;
    if (second && this.isHandleWriting) {
      return (await this.secondTurns.run(() => second.writev(buffers, position))).bytesWritten;
    }
    this.isHandleWriting = true;
    try {
      return (await this.handle.writev(buffers, position)).bytesWritten;
    } finally {
      this.isHandleWriting = false;
    }
  }
}

function skipBytes(buffers: readonly Buffer[], bytes: number): Buffer[] {
  let index = 0;
  for (const buffer of buffers) {
    index++;
    if (bytes < buffer.length) return [buffer.subarray(bytes), ...buffers.slice(index)];
    bytes -= buffer.length;
  }
  return [];
}
