import { constants } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';

/** `O_DIRECT` wants positions, lengths and memory aligned to the device's blocks. This covers them all. */
export const ALIGNMENT_BYTES = 4096;
/** Smaller writes stay in the page cache, where a consumer that lags a little finds them for nothing. */
const BYTES_MIN = 512 * 1024;
const BYTES_MAX = 8 * 1024 * 1024 + ALIGNMENT_BYTES;
const STAGING_IDLE_MS = 5000;

/** The aligned memory that one write at a time goes through. It is dropped when it has not been used for a while. */
const staging = {
  isTaken: false,
  bytes: undefined as Uint8Array | undefined,
  expiry: undefined as NodeJS.Timeout | undefined,
};

/**
 * Makes large synced writes past the page cache. They must reach the disk at once anyway, and filling the cache
 * on the way costs more CPU than all else that is done to a message.
 */
export class DirectWriter {
  private isRefused = false;

  private constructor(private readonly handle: FileHandle) {}

  /** Undefined where the system or the file system has no direct I/O. */
  static async open(path: string): Promise<DirectWriter | undefined> {
    if (!('O_DIRECT' in constants)) return undefined;
    const flags = constants.O_WRONLY | constants.O_DSYNC | constants.O_DIRECT;
    const handle = await open(path, flags).catch(() => undefined);
    return handle && new DirectWriter(handle);
  }

  suits(bytes: number, position: number): boolean {
    const isAligned = bytes % ALIGNMENT_BYTES === 0 && position % ALIGNMENT_BYTES === 0;
    return isAligned && bytes >= BYTES_MIN && bytes <= BYTES_MAX && !staging.isTaken && !this.isRefused;
  }

  /** Returns how much it wrote, which is nothing if the file system turns out to refuse. */
  async write(buffers: readonly Buffer[], position: number): Promise<number> {
    staging.isTaken = true;
    try {
      // V8 maps a resizable buffer in whole pages, which is the one way to get aligned memory from it.
      const bytes = (staging.bytes ??= new Uint8Array(
        new ArrayBuffer(BYTES_MAX, { maxByteLength: BYTES_MAX }),
      ));
      let length = 0;
      for (const buffer of buffers) {
        bytes.set(buffer, length);
        length += buffer.length;
      }
      return (await this.handle.write(bytes, 0, length, position)).bytesWritten;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EINVAL') throw error;
      this.isRefused = true;
      return 0;
    } finally {
      staging.isTaken = false;
      staging.expiry ??= setTimeout(() => (staging.bytes = undefined), STAGING_IDLE_MS).unref();
      staging.expiry.refresh();
    }
  }

  close(): Promise<void> {
    return this.handle.close();
  }
}
