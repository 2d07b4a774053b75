import { POOL_BYTES } from './payloads.ts';
import type { Workload } from './publisher.ts';

/** Bounds the time that preparing takes for small messages. */
const FRAMES_MAX = 32 * 1024;

/** Frames that are encoded ahead and sent round and round, so that sending many is one write of one slice. */
export class FrameRing {
  readonly batchSize: number;
  private readonly bytes: Buffer;
  private readonly offsets = [0];

  constructor(
    { messageBytes, batchSize }: Workload,
    encode: (index: number) => Buffer,
    readonly frameCount = Math.min(FRAMES_MAX, Math.floor(POOL_BYTES / (messageBytes * batchSize))),
  ) {
    this.batchSize = batchSize;
    const frames = Array.from({ length: this.frameCount }, (_, index) => encode(index));
    let offset = 0;
    for (const frame of frames) this.offsets.push((offset += frame.length));
    this.bytes = Buffer.concat(frames);
  }

  /** The bytes of the frames from `start` up to `end`, which count on through every lap. */
  *slices(start: number, end: number): Generator<Buffer> {
    for (let next = start; next < end;) {
      const first = next % this.frameCount;
      const count = Math.min(end - next, this.frameCount - first);
      yield this.bytes.subarray(this.offsets[first], this.offsets[first + count]);
      next += count;
    }
  }
}
