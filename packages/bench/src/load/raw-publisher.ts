import type { FrameRing } from './frame-ring.ts';
import type { Publisher } from './publisher.ts';
import type { Wire } from './wire.ts';

/** Waiting for this much room keeps writes large, however a server spaces out its replies. */
const REFILL_SHARE = 1 / 8;

/** The one sending loop, for every protocol. Only the frames and the parser of the replies differ. */
export class RawPublisher implements Publisher {
  private sentCount = 0;

  constructor(
    private readonly wire: Pick<Wire, 'write' | 'until' | 'close'>,
    private readonly ring: FrameRing,
    private readonly replies: { readonly confirmedCount: number },
  ) {}

  publish(messageCount: number, window: number): Promise<void> {
    const { wire, ring, replies } = this;
    const windowFrames = window / ring.batchSize;
    const end = this.sentCount + messageCount / ring.batchSize;
    return wire.until(() => {
      if (replies.confirmedCount > this.sentCount) throw new Error('more was confirmed than was sent');
      const limit = Math.min(end, replies.confirmedCount + windowFrames);
      if (limit === end || limit - this.sentCount >= windowFrames * REFILL_SHARE) {
        for (const slice of ring.slices(this.sentCount, limit)) wire.write(slice);
        this.sentCount = limit;
      }
      return replies.confirmedCount === end;
    });
  }

  close(): void {
    this.wire.close();
  }
}
