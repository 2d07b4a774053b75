import { type Frame, FrameReader } from '@geminga/protocol/pulsar';
import {
  type ByteBudget,
  type Holder,
  type ReadLength,
  type Share,
  type SharedBudget,
  sharedBuffers,
  SMALL_SHARE_BYTES,
} from '@geminga/runtime';
import { inputEvicted } from '../door-budgets.ts';
import type { Link } from './link.ts';

/** A whole read of small messages takes milliseconds, in which no other client is served. */
const SHORT_READS_AFTER_PACING = 256;
/** With more, one long read from each would overdraw the publish budget by too much. */
const LONG_READERS_MAX = 48;
/** A smaller request costs little more than the record of it. */
const WEIGHED_REQUEST_BYTES_MIN = 1024;

/** What a link has received and not yet handed on, which counts against the budget of all connections. */
export class LinkInput implements Holder {
  readonly reader: FrameReader;
  /** Once the client has had a producer: a large frame is then likely to be a message, and waits for room here. */
  publishBudget: ByteBudget | undefined;
  /** Published since the link was last read, while there was no room. */
  overdrawnBytes = 0;
  private readonly share: Share;
  private frameBytes = 0;
  private requestBytes = 0;
  private shortReadsLeft = 0;

  constructor(
    private readonly link: Link,
    private readonly budget: SharedBudget,
    onFrame: (frame: Frame) => void,
  ) {
    const share = (this.share = budget.open(this));
    const takeFrame = (frame: Frame): void => {
      this.frameBytes = frame.entryStart - frame.commandStart;
      onFrame(frame);
    };
    this.reader = new FrameReader(takeFrame, sharedBuffers, (bytes) => share.mayReserve(bytes));
  }

  /** Throws what the reader and the handler of frames do. */
  push(chunk: Buffer): void {
    const { link, reader, share, publishBudget } = this;
    this.frameBytes = this.overdrawnBytes = 0;
    reader.push(chunk);
    const { heldBytes } = reader;
    if (this.frameBytes > 0 || heldBytes === 0) share.progressed();
    share.hold(heldBytes + this.requestBytes);
    if (share.bytes < SMALL_SHARE_BYTES) return;
    if (publishBudget?.exhausted && heldBytes >= SMALL_SHARE_BYTES) link.pauseUntilRoom(publishBudget);
    else if (!share.mayReceive()) link.pause('input');
  }

  /** Call it while a frame is handled, to count its command until `releaseRequest` is given the result. */
  holdRequest(): number {
    const bytes = this.frameBytes < WEIGHED_REQUEST_BYTES_MIN ? 0 : this.frameBytes;
    this.requestBytes += bytes;
    return bytes;
  }

  releaseRequest(bytes: number): void {
    if (bytes === 0) return;
    this.requestBytes -= bytes;
    this.share.hold(this.reader.heldBytes + this.requestBytes);
  }

  /** For a client that is ahead of its rate. It will have much to say, and is then read a little at a time. */
  pace(): void {
    this.shortReadsLeft = SHORT_READS_AFTER_PACING;
  }

  /** All that wait for room are woken together, so each then starts with a little. */
  nextReadLength(isPaused: boolean): ReadLength {
    if (isPaused || (this.shortReadsLeft > 0 && this.shortReadsLeft-- > 0)) return 'short';
    return this.budget.shares.size > LONG_READERS_MAX ? 'medium' : 'long';
  }

  close(): void {
    this.share.close();
    this.reader.discard();
  }

  roomMade(): void {
    this.link.resume('input');
  }

  evicted(): void {
    this.link.abort(inputEvicted());
  }

  isExcused(): boolean {
    return this.reader.heldBytes === 0 || this.link.waitsForPublishing;
  }
}
