import { parseTopicName } from '@geminga/protocol';
import { encodeCommand } from '@geminga/protocol/pulsar';
import type { FrameRing } from '../frame-ring.ts';
import { HANDLE_ID } from '../pulsar-frames.ts';
import type { Crowd, Line, Role } from './crowd.ts';

/** Waiting for this much room keeps writes large, however a server spaces out its replies. */
const REFILL_SHARE = 1 / 8;

/** A producer in a crowd. It counts in entries. */
export class Sender implements Role {
  private confirmedCount = 0;
  private sentCount = 0;
  private wantedCount = 0;

  private constructor(
    private readonly line: Line,
    private readonly ring: FrameRing,
    private readonly window: number,
  ) {}

  /** It will have at most `window` entries unconfirmed. */
  static async open(crowd: Crowd, name: string, ring: FrameRing, window: number): Promise<Sender> {
    const line = await crowd.connect();
    const topic = parseTopicName(name).full;
    await line.request(encodeCommand('producer', { topic, producerId: HANDLE_ID, requestId: 0 }));
    return (line.role = new Sender(line, ring, window));
  }

  get isDone(): boolean {
    return this.confirmedCount === this.wantedCount;
  }

  send(count: number): void {
    this.wantedCount += count;
    this.readEnded();
  }

  receive(): void {
    if (++this.confirmedCount > this.sentCount) throw new Error('more was confirmed than was sent');
  }

  readEnded(): void {
    const limit = Math.min(this.wantedCount, this.confirmedCount + this.window);
    if (limit < this.wantedCount && limit - this.sentCount < this.window * REFILL_SHARE) return;
    for (const slice of this.ring.slices(this.sentCount, limit)) this.line.write(slice);
    this.sentCount = limit;
  }
}
