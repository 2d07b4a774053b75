import { closeSync, fdatasyncSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { payloadAt } from './payloads.ts';

const LARGE_WRITE_BYTES = 1024 * 1024;

/** What the disk itself does: blocking writes, each followed by fdatasync, with nothing in between. */
export class SyncedFile {
  private readonly descriptor: number;
  private position = 0;
  private writeCount = 0;

  constructor(directory: string) {
    this.descriptor = openSync(join(directory, 'baseline'), 'wx');
  }

  write(bytes: number): void {
    const payload = payloadAt(this.writeCount++, bytes);
    const written = writeSync(this.descriptor, payload, 0, bytes, this.position);
    if (written < bytes) throw new Error(`the disk took ${written} of ${bytes} bytes`);
    fdatasyncSync(this.descriptor);
    this.position += bytes;
  }

  /** Writes that much in pieces of 1 MiB, and returns the bytes a second. */
  fill(bytes: number): number {
    const startMs = performance.now();
    for (let left = bytes; left > 0; left -= LARGE_WRITE_BYTES) this.write(Math.min(left, LARGE_WRITE_BYTES));
    return bytes / ((performance.now() - startMs) / 1000);
  }

  /** From here on, writes go over blocks that are written already. */
  rewind(): void {
    this.position = 0;
  }

  close(): void {
    closeSync(this.descriptor);
  }
}
