import { LRUCache } from 'lru-cache';
import type { DataFile } from '../formats/api.ts';
import { ParquetFile, sourceIn } from '../parquet/file.ts';
import { RawColumn } from '../raw-column.ts';
import type { ObjectStore } from '../stores/api.ts';
import { EntryGroup } from './entry-group.ts';
import { readItems } from './items.ts';

const MiB = 1024 * 1024;
const ENTRY_BYTES_MAX = 64 * MiB;
const FOOTER_BYTES_MAX = 16 * MiB;
/** What a parsed footer takes, for each column chunk that it describes. */
const CHUNK_FOOTER_BYTES = 600;
const READ_AHEAD_BYTES_MAX = 16 * MiB;
const STREAM_IDLE_MS = 10_000;

/** What all the replays of a process share. Loads that are under way are in it too, so nothing is fetched twice. */
export class ReplayCache {
  private readonly footers = new LRUCache<string, Promise<RawColumn>>({ maxSize: FOOTER_BYTES_MAX });
  private readonly groups = new LRUCache<string, Promise<EntryGroup>>({ maxSize: ENTRY_BYTES_MAX });
  /** Where each reader that is going through a table is expected next. */
  private readonly streams = new LRUCache<string, { log: string; offset: number }>({
    max: 1000,
    ttl: STREAM_IDLE_MS,
  });

  /** `columnCount` is the table's. */
  footerOf(store: ObjectStore, { path, byteCount }: DataFile, columnCount: number): Promise<RawColumn> {
    const size = CHUNK_FOOTER_BYTES * columnCount * Math.ceil(byteCount / MiB);
    return cached(this.footers, `${store.url}/${path}`, size, async () => {
      return new RawColumn(await ParquetFile.open(sourceIn(store, path, byteCount)), path);
    });
  }

  groupOf(store: ObjectStore, file: DataFile, column: RawColumn, rowGroup: number): Promise<EntryGroup> {
    const size = column.spans[rowGroup]?.byteCount ?? 0;
    return cached(this.groups, groupKeyOf(store, file, rowGroup), size, async () => {
      return new EntryGroup(await readItems(column, rowGroup));
    });
  }

  /**
   * Notes a read, and says how far to read ahead of it: not at all unless it continues another, as those of a
   * search do not, and otherwise so that all the readers fit in the cache together.
   */
  follow(log: string, from: number, to: number): number {
    const isContinued = this.streams.delete(`${log}@${from}`);
    this.streams.purgeStale();
    this.streams.set(`${log}@${to}`, { log, offset: to });
    return isContinued ? Math.min(READ_AHEAD_BYTES_MAX, ENTRY_BYTES_MAX / (2 * this.streams.size)) : 0;
  }

  /** Lets go of a row group that no reader has still before it. It then dies young, without a full collection. */
  release(log: string, store: ObjectStore, file: DataFile, rowGroup: number, end: number): void {
    for (const stream of this.streams.values()) if (stream.log === log && stream.offset < end) return;
    this.groups.delete(groupKeyOf(store, file, rowGroup));
  }
}

function groupKeyOf(store: ObjectStore, file: DataFile, rowGroup: number): string {
  return `${store.url}/${file.path}#${rowGroup}`;
}

function cached<Value>(
  cache: LRUCache<string, Promise<Value>>,
  key: string,
  size: number,
  load: () => Promise<Value>,
): Promise<Value> {
  const known = cache.get(key);
  if (known) return known;
  const loading = load();
  cache.set(key, loading, { size: Math.max(1, Math.min(size, cache.maxSize)) });
  loading.catch(() => cache.peek(key) === loading && cache.delete(key));
  return loading;
}
