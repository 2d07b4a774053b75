import { firstIndex } from '@geminga/runtime';
import Denque from 'denque';
import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Block } from './block.ts';

/** Roughly what a block costs beyond its bytes. It is most of the cost of a lone small message. */
const BLOCK_OVERHEAD_BYTES = 600;

/**
 * Blocks that were sent are kept for redeliveries only while a pool holds no more than this. At speed they then
 * die young, and V8 needs no full collection to free them.
 */
const SENT_BYTES_MAX = 4 * 1024 * 1024;

export const READ_BYTES_MIN = 8 * 1024;
const READ_BYTES_MAX = 1024 * 1024;

export interface CacheLimits {
  readonly tailBytesMax: number;
  readonly catchUpBytesMax: number;
  /** How many catch-up reads may be with the bookies at once, so that they cannot crowd out writes. */
  readonly readsMax: number;
}

/** The memory that a broker's topics share. Two pools, so that draining a backlog never evicts the tail. */
export class SharedCache {
  readonly tail: Pool;
  readonly catchUp: Pool;
  readonly limitReads: LimitFunction;

  /** Those who have read from the bookies since the last sweep, and how many did before it. */
  private readers = new Set<object>();
  private earlierReaderCount = 0;

  constructor(limits: CacheLimits) {
    this.tail = new Pool(limits.tailBytesMax);
    this.catchUp = new Pool(limits.catchUpBytesMax);
    this.limitReads = pLimit(limits.readsMax);
  }

  /** How much `reader` should fetch at a time, so that all who are catching up fit in the pool together. */
  readBytesFor(reader: object): number {
    this.readers.add(reader);
    // Each has a block in use and one read ahead, and eviction goes by age rather than by use.
    const share = this.catchUp.maxSize / (4 * Math.max(this.readers.size, this.earlierReaderCount));
    return Math.max(READ_BYTES_MIN, Math.min(READ_BYTES_MAX, Math.floor(share)));
  }

  /** Empties each pool that has taken nothing since the last call, so that an idle broker is small. */
  sweep(): void {
    this.earlierReaderCount = this.readers.size;
    this.readers = new Set();
    for (const pool of [this.tail, this.catchUp]) {
      if (!pool.hasGrown) pool.clear();
      pool.hasGrown = false;
    }
  }
}

interface Shelved {
  readonly key: number;
  readonly block: Block;
  readonly shelf: Shelf;
}

/** Evicts the oldest block first, and tells its shelf. Blocks are not the keys, for the reason of `TransientMap`. */
class Pool extends LRUCache<number, Shelved> {
  hasGrown = false;
  nextKey = 0;

  constructor(bytesMax: number) {
    super({
      maxSize: bytesMax,
      sizeCalculation: ({ block }) => block.run.bytes.buffer.byteLength + BLOCK_OVERHEAD_BYTES,
      dispose: (shelved) => shelved.shelf.evicted(shelved),
    });
  }
}

/** One topic's blocks in one pool, in the order of their offsets. */
export class Shelf {
  private readonly items = new Denque<Shelved>();

  constructor(private readonly pool: Pool) {}

  get isCrowded(): boolean {
    return this.pool.calculatedSize > SENT_BYTES_MAX;
  }

  find(offset: number): Block | undefined {
    const index = this.countStartingBy(offset) - 1;
    const block = index < 0 ? undefined : this.items.peekAt(index)?.block;
    return block?.holds(offset) ? block : undefined;
  }

  add(block: Block): void {
    if (this.find(block.firstOffset)) return;
    const { pool, items } = this;
    const shelved = { key: pool.nextKey++, block, shelf: this };
    pool.set(shelved.key, shelved);
    pool.hasGrown = true;
    // A block that is larger than the whole pool is not taken.
    if (!pool.has(shelved.key)) return;
    const index = this.countStartingBy(block.firstOffset);
    if (index === items.length) items.push(shelved);
    else items.splice(index, 0, shelved);
  }

  releaseBelow(offset: number): void {
    const { pool, items } = this;
    for (let first = items.peekFront(); first && first.block.endOffset <= offset; first = items.peekFront()) {
      pool.delete(first.key);
    }
  }

  evicted(shelved: Shelved): void {
    if (this.items.peekFront() === shelved) this.items.shift();
    else this.items.removeOne(this.countStartingBy(shelved.block.firstOffset) - 1);
  }

  private countStartingBy(offset: number): number {
    return firstIndex(
      this.items.length,
      (index) => (this.items.peekAt(index)?.block.firstOffset ?? 0) > offset,
    );
  }
}
