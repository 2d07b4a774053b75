import { fittedToMemory } from './process-limits.ts';

/** Smaller buffers die young, which costs little. */
const POOLED_BYTES_MIN = 16 * 1024;
const FREE_BYTES_MAX = fittedToMemory(32 * 1024 * 1024);
const IDLE_MS = 5000;

export interface Buffers {
  /** Its contents are whatever was there before. */
  take(bytes: number): Buffer;
  /** Takes back what `take` gave, once. Nothing may use it, or a view of it, afterwards. */
  give(buffer: Buffer): void;
}

/**
 * Reuses large buffers. V8 starts a full collection for every 64 MiB of them that are not freed young, so at
 * hundreds of megabytes a second, allocating them costs more than filling them.
 */
export class BufferPool implements Buffers {
  private readonly freeBySize = new Map<number, ArrayBufferLike[]>();
  private freeBytes = 0;
  private expiry: NodeJS.Timeout | undefined;

  take(bytes: number): Buffer {
    if (bytes < POOLED_BYTES_MIN) return Buffer.allocUnsafe(bytes);
    const size = sizeFor(bytes);
    const free = this.freeBySize.get(size)?.pop();
    if (free) this.freeBytes -= size;
    return Buffer.from(free ?? Buffer.allocUnsafeSlow(size).buffer, 0, bytes);
  }

  give(buffer: Buffer): void {
    if (buffer.length < POOLED_BYTES_MIN) return;
    const size = buffer.buffer.byteLength;
    // It is full of sizes that are no longer asked for.
    if (this.freeBytes + size > FREE_BYTES_MAX) this.clear();
    const free = this.freeBySize.get(size);
    if (free) free.push(buffer.buffer);
    else this.freeBySize.set(size, [buffer.buffer]);
    this.freeBytes += size;
    (this.expiry ??= setTimeout(() => this.clear(), IDLE_MS).unref()).refresh();
  }

  private clear(): void {
    this.freeBySize.clear();
    this.freeBytes = 0;
  }
}

/** The process's own. */
export const sharedBuffers: Buffers = new BufferPool();

/** The next power of two. Finer steps would waste less of each buffer, and leave more of them unused. */
function sizeFor(bytes: number): number {
  return 2 ** (32 - Math.clz32(bytes - 1));
}
