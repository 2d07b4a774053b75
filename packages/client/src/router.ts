import { partitionOfKey, PARTITIONS_MAX } from '@geminga/protocol';
import { BATCH_BYTES_MAX, BATCH_SIZE_MAX, type Message } from '@geminga/protocol/messages';
import { oncePerTurn } from './once-per-turn.ts';

/** Bounds the work of a send while many partitions are away. */
const SKIPS_MAX = 32;

/**
 * Picks each message's partition. Messages without a key take turns a batch at a time, and pass over
 * partitions that are away.
 */
export class Router {
  /** Starts anywhere, or producers that send one message each would all pick the same. */
  private current = Math.floor(Math.random() * PARTITIONS_MAX);
  private messagesLeft = 0;
  private bytesLeft = 0;
  private readonly endBatchSoon = oncePerTurn(() => (this.messagesLeft = 0));

  constructor(
    private readonly batching: boolean,
    private readonly isAway: (partition: number) => boolean,
  ) {}

  pick(
    { key, binaryKey }: Pick<Message, 'key' | 'binaryKey'>,
    bytes: number,
    partitionCount: number,
  ): number {
    if (partitionCount <= 1) return 0;
    const text = key ?? (binaryKey && Buffer.from(binaryKey).toString('base64'));
    if (text !== undefined) return partitionOfKey(text, partitionCount);

    if (this.messagesLeft === 0 || bytes > this.bytesLeft) this.startBatch(partitionCount);
    this.messagesLeft--;
    this.bytesLeft -= bytes;
    return this.current;
  }

  private startBatch(partitionCount: number): void {
    let step = 1;
    while (step <= SKIPS_MAX && this.isAway((this.current + step) % partitionCount)) step++;
    this.current = (this.current + (step > SKIPS_MAX ? 1 : step)) % partitionCount;
    this.messagesLeft = this.batching ? BATCH_SIZE_MAX : 1;
    this.bytesLeft = BATCH_BYTES_MAX;
    this.endBatchSoon();
  }
}
