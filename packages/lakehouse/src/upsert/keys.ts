/** Roughly what a key costs in memory beyond its characters. */
const KEY_OVERHEAD_BYTES = 150;

/** Where a message stands in its topic. */
export interface Stamp {
  readonly partition: number;
  readonly offset: number;
  /** In its batch, or 0. */
  readonly index: number;
  readonly storedAtMs: number;
}

interface Newest extends Stamp {
  /** It is a tombstone, or the table has a later message from another partition. */
  makesNoRow: boolean;
}

/** The newest message of each key that one commit meets. Keys that have not changed take no room. */
export class Keys {
  byteCount = 0;
  private readonly newest = new Map<string, Newest>();

  get isEmpty(): boolean {
    return this.newest.size === 0;
  }

  note(key: string, stamp: Stamp, isTombstone: boolean): void {
    const known = this.newest.get(key);
    if (!known) this.byteCount += KEY_OVERHEAD_BYTES + 2 * key.length;
    if (!known || compare(stamp, known) > 0) this.newest.set(key, { ...stamp, makesNoRow: isTombstone });
  }

  has(key: string): boolean {
    return this.newest.has(key);
  }

  /** Whether a later message has its key. */
  isReplaced(key: string, stamp: Stamp): boolean {
    const known = this.newest.get(key);
    return known !== undefined && compare(known, stamp) > 0;
  }

  /** Of a new message that was noted. */
  makesRow(key: string, stamp: Stamp): boolean {
    const known = this.newest.get(key);
    return known !== undefined && compare(known, stamp) === 0 && !known.makesNoRow;
  }

  /** The table's row is newer than all that were noted. */
  yieldToTable(key: string): void {
    const known = this.newest.get(key);
    if (known) known.makesNoRow = true;
  }
}

/** A key as `_key` has it, from the stored bytes that compaction gives one to a character. */
export function textOf(storedKey: string): string {
  return /[\x80-\xff]/.test(storedKey) ? Buffer.from(storedKey, 'latin1').toString() : storedKey;
}

/** Only the brokers' clocks can order the messages of two partitions. */
function compare(one: Stamp, other: Stamp): number {
  if (one.partition === other.partition) return one.offset - other.offset || one.index - other.index;
  return one.storedAtMs - other.storedAtMs || one.partition - other.partition;
}
