import type { Readable } from 'node:stream';

/**
 * Stops and restarts the messages of a gRPC stream. Pausing alone would let the stream read 16 more,
 * of any size; this also holds back its reads, so HTTP/2 flow control reaches the sender at once.
 */
export class Valve {
  private isShut = false;
  private isReadHeldBack = false;

  constructor(private readonly stream: Readable) {
    const read = stream._read.bind(stream);
    stream._read = (size) => {
      if (this.isShut) this.isReadHeldBack = true;
      else read(size);
    };
  }

  shut(): void {
    this.isShut = true;
    this.stream.pause();
  }

  /** No message is emitted before this returns. */
  open(): void {
    if (!this.isShut) return;
    this.isShut = false;
    this.stream.resume();
    if (!this.isReadHeldBack) return;
    this.isReadHeldBack = false;
    process.nextTick(() => this.stream._read(1));
  }
}
