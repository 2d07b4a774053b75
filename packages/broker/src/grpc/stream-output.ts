import type { ServerHttp2Stream } from 'node:http2';
import { type Frame, writeFrame } from '@geminga/protocol/grpc';
import type { Holder, Share } from '@geminga/runtime';
import type { Capacity } from './capacity.ts';

export interface OutputEvents {
  /** `hasRoom` has said no, and may be asked again. */
  roomMade(): void;
  /** The call has been reset. */
  evicted(): void;
}

/** Writes a streaming call's responses, and counts what is unsent against the budget of all calls. */
export class StreamOutput implements Holder {
  private readonly share: Share;
  private queuedBytes = 0;
  private writingBytes = 0;
  private wasRefused = false;
  private onWritten: (() => void) | undefined;

  constructor(
    private readonly stream: ServerHttp2Stream,
    private readonly capacity: Capacity,
    private readonly events: OutputEvents,
  ) {
    this.share = capacity.budgets.output.open(this);
    stream.once('close', () => this.share.close());
  }

  get hasRoom(): boolean {
    if (this.share.maySend()) return true;
    this.wasRefused = true;
    return false;
  }

  /** An entry has joined the call's queue, which now has `queuedBytes`. */
  queued(entryBytes: number, queuedBytes: number): void {
    this.queuedBytes = queuedBytes;
    this.share.holdWith(entryBytes, queuedBytes + this.writingBytes);
  }

  /** The call has written what it can for now. */
  flushed(queuedBytes: number): void {
    this.queuedBytes = queuedBytes;
    this.share.hold(queuedBytes + this.writingBytes);
    if (this.wasRefused && this.hasRoom) this.roomMade();
  }

  /** One at a time. */
  write(frame: Frame, written: () => void): void {
    this.writingBytes = Buffer.isBuffer(frame)
      ? frame.length
      : frame.reduce((sum, { length }) => sum + length, 0);
    this.onWritten = written;
    writeFrame(this.stream, frame, this.written);
  }

  roomMade(): void {
    this.wasRefused = false;
    this.events.roomMade();
  }

  evicted(): void {
    this.capacity.reset(this.stream);
    this.events.evicted();
  }

  private readonly written = (): void => {
    this.writingBytes = 0;
    this.share.progressed();
    this.share.hold(this.queuedBytes);
    this.onWritten?.();
  };
}
