import { firstIndex } from '@geminga/runtime';
import type { Change, Item, Page } from '../store.ts';
import { recordBytes } from './log-format.ts';

/** The items that are durable, in key order. */
export class Keyspace {
  /** What a snapshot of the items would take. */
  liveBytes = 0;
  private readonly items = new Map<string, Item>();
  private readonly sorted: Item[];

  constructor(
    public revision: number,
    history: readonly Change[],
  ) {
    for (const change of history) this.updateItems(change);
    this.sorted = [...this.items.values()].sort((a, b) => compareKeys(a.key, b.key));
  }

  get all(): readonly Item[] {
    return this.sorted;
  }

  get(key: string): Item | undefined {
    return this.items.get(key);
  }

  list(prefix: string, { afterKey, limit = Infinity }: Page): Item[] {
    const start = this.indexOfFirst(
      (key) => compareKeys(key, prefix) >= 0 && (afterKey === undefined || compareKeys(key, afterKey) > 0),
    );
    const end = this.indexOfFirst((key) => compareKeys(key, prefix) > 0 && !key.startsWith(prefix));
    return this.sorted.slice(start, Math.min(end, start + limit));
  }

  apply(changes: readonly Change[], revision: number): void {
    for (const change of changes) {
      const index = this.indexOfFirst((key) => compareKeys(key, keyOf(change)) >= 0);
      const replaced = this.items.has(keyOf(change)) ? 1 : 0;
      if (change.kind === 'put') this.sorted.splice(index, replaced, change.item);
      else this.sorted.splice(index, replaced);
      this.updateItems(change);
    }
    this.revision = revision;
  }

  private updateItems(change: Change): void {
    const key = keyOf(change);
    const old = this.items.get(key);
    if (old) this.liveBytes -= recordBytes(key, old.value);
    if (change.kind === 'delete') this.items.delete(key);
    else {
      this.items.set(key, change.item);
      this.liveBytes += recordBytes(key, change.item.value);
    }
  }

  /** A binary search, so `reached` must hold for every key after the first that it holds for. */
  private indexOfFirst(reached: (key: string) => boolean): number {
    return firstIndex(this.sorted.length, (index) => reached((this.sorted[index] as Item).key));
  }
}

export function keyOf(change: Change): string {
  return change.kind === 'put' ? change.item.key : change.key;
}

/** Orders by code point, as UTF-8 bytes do. JavaScript's `<` puts emoji before U+E000 to U+FFFF. */
function compareKeys(a: string, b: string): number {
  let index = 0;
  while (index < a.length && a.charCodeAt(index) === b.charCodeAt(index)) index++;
  return (a.codePointAt(index) ?? -1) - (b.codePointAt(index) ?? -1);
}
