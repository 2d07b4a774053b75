import { LRUCache } from 'lru-cache';
import type { TablePlace } from './api.ts';

/** Each has its list of files in memory. One that is let go is read again when it is needed. */
const TABLES_MAX = 2000;

/** What a thread keeps for each of the tables that it has used lately. */
export class OpenTables<Held> {
  private readonly held = new LRUCache<string, Promise<Held>>({ max: TABLES_MAX });

  constructor(private readonly open: (table: TablePlace) => Promise<Held>) {}

  get(table: TablePlace): Promise<Held> {
    const key = keyOf(table);
    const known = this.held.get(key);
    if (known) return known;
    const opening = this.open(table);
    this.held.set(key, opening);
    opening.catch(() => this.held.delete(key));
    return opening;
  }

  forget(table: TablePlace): void {
    this.held.delete(keyOf(table));
  }
}

/** A table can still be moved before its first commit. */
function keyOf({ id, format, location, catalog }: TablePlace): string {
  return JSON.stringify([id, format, location, catalog]);
}
