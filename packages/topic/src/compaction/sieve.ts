import { BATCH_MESSAGES_MAX } from '@geminga/protocol';
import { Assembler, type UnfinishedMessage } from './chunks.ts';
import { contentsOf, type Keyed, thinBatch } from './contents.ts';
import type { Item } from './format.ts';

/** Roughly what a key costs in the table beyond its bytes, and what a chunk or an opaque entry does. */
const KEY_OVERHEAD_BYTES = 100;
const ENTRY_OVERHEAD_BYTES = 300;
/** Keeps places exact. */
const ENTRIES_MAX = 2 ** 53 / BATCH_MESSAGES_MAX;
const NOWHERE = -1;

/**
 * Decides what is kept. It first surveys the entries from `from` on, and can then sift those and the ones that
 * were kept before. So it remembers only the keys that have changed.
 */
export class Sieve {
  /** By key, the place of its latest message, which for a chunked one is its last chunk. */
  private readonly latest = new Map<string, number>();
  /** Should one of these open at a second try, its keys would not be in the table, and it would be lost. */
  private readonly opaque = new Set<number>();
  private readonly assembler: Assembler;
  private usedBytes = 0;

  constructor(
    private readonly from: number,
    unfinished: readonly UnfinishedMessage[],
    private readonly tableBytesMax: number,
  ) {
    this.assembler = new Assembler(unfinished);
  }

  get unfinished(): UnfinishedMessage[] {
    return this.assembler.unfinished;
  }

  isUnfinished(offset: number): boolean {
    return this.assembler.assemblyAt(offset)?.state === 'unfinished';
  }

  /** False if the table is full, and the item was not taken. */
  async survey(item: Item): Promise<boolean> {
    const { offset } = item;
    if (this.usedBytes >= this.tableBytesMax || offset - this.from >= ENTRIES_MAX) return false;
    const contents = await contentsOf(item);
    if (contents.kind === 'single') this.note(contents, offset, 0);
    else if (contents.kind === 'batch') {
      contents.messages.forEach((message, index) => {
        if (!message.isRemoved) this.note(message, offset, index);
      });
    } else if (contents.kind === 'chunk') {
      this.usedBytes += ENTRY_OVERHEAD_BYTES;
      const isWhole = this.assembler.add(offset, contents.id, contents.chunk);
      if (isWhole) this.note({ key: contents.key, isTombstone: false }, offset, 0);
    } else {
      this.usedBytes += ENTRY_OVERHEAD_BYTES;
      this.opaque.add(offset);
    }
    return true;
  }

  /** What is left of the item. */
  async sift(item: Item): Promise<Item | undefined> {
    if (this.opaque.has(item.offset)) return item;
    const contents = await contentsOf(item);
    switch (contents.kind) {
      case 'opaque':
        return item;
      case 'single':
        return this.isLatest(contents.key, item.offset, 0) ? item : undefined;
      case 'chunk':
        return this.keepsChunk(contents.key, item.offset) ? item : undefined;
      case 'batch':
        return thinBatch(item, contents, (index, key) => this.isLatest(key, item.offset, index));
    }
  }

  private keepsChunk(key: string | undefined, offset: number): boolean {
    const assembly = this.assembler.assemblyAt(offset);
    // An earlier compaction kept it with all the others, or else it belongs to no message.
    if (!assembly) return offset < this.from && this.isLatest(key, offset, 0);
    if (assembly.state !== 'whole') return assembly.state === 'unfinished';
    return this.isLatest(key, assembly.offsets.at(-1) ?? offset, 0);
  }

  private note({ key, isTombstone }: Keyed, offset: number, index: number): void {
    if (key === undefined) return;
    const keyCount = this.latest.size;
    this.latest.set(key, isTombstone ? NOWHERE : this.placeOf(offset, index));
    if (this.latest.size > keyCount) this.usedBytes += KEY_OVERHEAD_BYTES + key.length;
  }

  private isLatest(key: string | undefined, offset: number, index: number): boolean {
    if (key === undefined) return true;
    return offset < this.from ? !this.latest.has(key) : this.latest.get(key) === this.placeOf(offset, index);
  }

  private placeOf(offset: number, index: number): number {
    return (offset - this.from) * BATCH_MESSAGES_MAX + index;
  }
}
