import { constants } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { ALIGNMENT_BYTES } from './direct-writer.ts';
import { SerialQueue } from './serial-queue.ts';

const BYTES_MAX = 1024 * 1024;

/** Reads what the disk holds. The page cache may show something else, and is neither used nor filled. */
export class DirectReader {
  /** Aligned, since V8 maps it in whole pages. It is empty between reads, which gives those back. */
  private readonly staging = new ArrayBuffer(0, { maxByteLength: BYTES_MAX });
  private readonly turns = new SerialQueue();
  private isRefused = false;

  private constructor(private readonly handle: FileHandle) {}

  /** Undefined where the system or the file system has no direct I/O. */
  static async open(path: string): Promise<DirectReader | undefined> {
    if (!('O_DIRECT' in constants)) return undefined;
    const handle = await open(path, constants.O_RDONLY | constants.O_DIRECT).catch(() => undefined);
    return handle && new DirectReader(handle);
  }

  /** Returns how much it read, or undefined if the file system turns out to refuse. */
  read(into: Buffer, position: number): Promise<number | undefined> {
    return this.turns.run(async () => {
      try {
        return this.isRefused ? undefined : await this.fill(into, position);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EINVAL') throw error;
        this.isRefused = true;
        return undefined;
      } finally {
        this.staging.resize(0);
      }
    });
  }

  close(): Promise<void> {
    return this.handle.close();
  }

  private async fill(into: Buffer, position: number): Promise<number> {
    let filled = 0;
    while (filled < into.length) {
      const lead = (position + filled) % ALIGNMENT_BYTES;
      const blockCount = Math.ceil((lead + into.length - filled) / ALIGNMENT_BYTES);
      const length = Math.min(BYTES_MAX, blockCount * ALIGNMENT_BYTES);
      this.staging.resize(length);
      const blocks = new Uint8Array(this.staging, 0, length);
      const { bytesRead } = await this.handle.read(blocks, 0, length, position + filled - lead);
      const wanted = blocks.subarray(lead, Math.min(bytesRead, lead + into.length - filled));
      if (wanted.length === 0) break;
      into.set(wanted, filled);
      filled += wanted.length;
    }
    return filled;
  }
}
