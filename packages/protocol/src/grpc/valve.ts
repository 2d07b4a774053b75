import type { Readable } from 'node:stream';

/**
 * Stops and restarts the messages of a gRPC stream. Pausing alone would let the stream read 16 more,
 * of any size; this also holds back its reads, so HTTP/2 flow control reaches the sender at once.
 */
export class Valve {
  private isShut = false;
  private isReadHeldBack = false;
  private readonly read: () => void;

  constructor(private readonly stream: Readable) {
    this.read = stream._read.bind(stream, 1);
    stream._read = () => {
      if (this.isShut) this.isReadHeldBack = true;
      else this.read();
    };
  }

  shut(): void {
    this.isShut = true;
    this.stream.pause();
  }

  open(): void {
    if (!this.isShut) return;
    this.isShut = false;
    this.stream.resume();
    if (!this.isReadHeldBack) return;
    this.isReadHeldBack = false;
    this.read();
  }
}
