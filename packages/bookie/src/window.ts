import type { Readable } from './io.ts';

/** Reads a file forwards through one buffer. What it gives is good until the next `read`. */
export class Window {
  /** Nothing is read from here on. */
  limit = Infinity;
  private buffer: Buffer;
  private start = 0;
  private end = 0;

  constructor(
    private readonly source: Readable,
    bytes: number,
  ) {
    this.buffer = Buffer.allocUnsafeSlow(bytes);
  }

  peek(position: number, bytes: number): Buffer | undefined {
    if (position < this.start || position + bytes > this.end) return undefined;
    return this.buffer.subarray(position - this.start, position - this.start + bytes);
  }

  /** Gives fewer bytes at the end of the file. */
  async read(position: number, bytes: number): Promise<Buffer> {
    const held = this.peek(position, bytes);
    if (held) return held;
    const kept = this.peek(position, Math.max(0, this.end - position));
    if (bytes > this.buffer.length) this.buffer = Buffer.allocUnsafeSlow(2 * bytes);
    const keptBytes = kept?.copy(this.buffer) ?? 0;
    const rest = this.buffer.subarray(keptBytes, Math.max(0, this.limit - position));
    const filled = keptBytes + (await this.source.read(rest, position + keptBytes));
    this.start = position;
    this.end = position + filled;
    return this.buffer.subarray(0, Math.min(bytes, filled));
  }
}
