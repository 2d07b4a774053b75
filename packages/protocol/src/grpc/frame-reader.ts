import type { Readable } from 'node:stream';
import { FRAME_PREFIX_BYTES } from './frames.ts';

export interface FrameListener {
  /** Gives the buffer for the message that is reported next. By default it is a new one. */
  allocate?(bytes: number): Buffer;
  /** The message shares no memory with the socket's reads, which keeping it would otherwise keep alive. */
  message(bytes: Buffer, isCompressed: boolean): void;
  /** Nothing more is reported. */
  tooLarge(bytes: number): void;
  /** The peer has sent all that it will. That may have stopped within a message. */
  ended(isCutShort: boolean): void;
}

/** Cuts an HTTP/2 stream into gRPC's messages. While it is paused, flow control soon stops the sender. */
export class FrameReader {
  /** The first has been read up to `offset`. */
  private readonly chunks: Buffer[] = [];
  private offset = 0;
  private unreadBytes = 0;
  private readonly prefix = Buffer.allocUnsafe(FRAME_PREFIX_BYTES);
  /** Set once a message's prefix has been read. */
  private messageBytes: number | undefined;
  private isPaused = false;
  private hasStreamEnded = false;
  private isStopped = false;

  constructor(
    private readonly stream: Readable,
    private readonly messageBytesMax: number,
    private readonly listener: FrameListener,
  ) {
    stream.on('data', (chunk: Buffer) => {
      if (this.isStopped) return;
      this.chunks.push(chunk);
      this.unreadBytes += chunk.length;
      this.report();
    });
    stream.on('end', () => {
      this.hasStreamEnded = true;
      this.report();
    });
  }

  /** Taken from the stream, and not yet reported. */
  get heldBytes(): number {
    return this.unreadBytes;
  }

  pause(): void {
    if (this.isPaused || this.isStopped) return;
    this.isPaused = true;
    this.stream.pause();
  }

  /** Nothing is reported before this returns. */
  resume(): void {
    if (!this.isPaused) return;
    this.isPaused = false;
    process.nextTick(() => {
      this.report();
      // Only now, or each resumption would take in another chunk, however many messages the last one still holds.
      if (!this.isPaused) this.stream.resume();
    });
  }

  /** Drops what has come and what will, so that the stream can close. */
  stop(): void {
    this.isStopped = true;
    this.chunks.length = 0;
    this.stream.resume();
  }

  private report(): void {
    while (!this.isPaused && !this.isStopped) {
      const { messageBytes, prefix } = this;
      if (this.unreadBytes < (messageBytes ?? FRAME_PREFIX_BYTES)) {
        if (!this.hasStreamEnded) return;
        this.stop();
        this.listener.ended(this.unreadBytes > 0 || messageBytes !== undefined);
      } else if (messageBytes === undefined) {
        this.readPrefix();
      } else {
        this.messageBytes = undefined;
        const target = this.listener.allocate?.(messageBytes) ?? Buffer.allocUnsafe(messageBytes);
        this.listener.message(this.fill(target), prefix[0] !== 0);
      }
    }
  }

  private readPrefix(): void {
    this.messageBytes = this.fill(this.prefix).readUInt32BE(1);
    if (this.messageBytes <= this.messageBytesMax) return;
    this.stop();
    this.listener.tooLarge(this.messageBytes);
  }

  private fill(target: Buffer): Buffer {
    let usedUpCount = 0;
    for (let filled = 0, chunk; filled < target.length && (chunk = this.chunks[usedUpCount]);) {
      const copied = chunk.copy(target, filled, this.offset);
      filled += copied;
      this.offset += copied;
      if (this.offset < chunk.length) break;
      this.offset = 0;
      usedUpCount++;
    }
    if (usedUpCount > 0) this.chunks.splice(0, usedUpCount);
    this.unreadBytes -= target.length;
    return target;
  }
}
