import { GemingaError } from '@geminga/protocol';
import { CoalescedTask } from '@geminga/runtime';
import type { StoredEntries } from '@geminga/topic';
import { LRUCache } from 'lru-cache';
import type { DataFile, Table } from '../formats/api.ts';
import { stateOf } from '../offload/state.ts';
import { offsetAt, type RawColumn } from '../raw-column.ts';
import type { ReplayCache } from '../replay/cache.ts';
import { FileIndex } from '../replay/file-index.ts';
import type { ObjectStore } from '../stores/api.ts';

const READ_BYTES = 1024 * 1024;
const PINNED_MAX = 64;
const ATTEMPTS = 3;

interface Version {
  readonly index: FileIndex;
  readonly positions: readonly number[];
  readonly columnCount: number;
}

interface Group {
  readonly file: DataFile;
  readonly column: RawColumn;
  readonly rowGroup: number;
  readonly from: number;
}

/** Serves compacted reads from an upsert table. */
export class KeptReplay {
  private newest: Version = { index: new FileIndex([]), positions: [], columnCount: 0 };
  /** A reader stays with one version while that lasts. A newer one lacks the keys that have been written since. */
  private readonly pinned = new LRUCache<string, Version>({ max: PINNED_MAX });
  private readonly reloading = new CoalescedTask(() => this.reload());

  constructor(
    private readonly store: ObjectStore,
    private readonly table: Table,
    private readonly cache: ReplayCache,
  ) {}

  /** Some items in order, from the first at or after `from`. It uses a version that has reached the horizon. */
  async read(partition: number, from: number, horizon: number): Promise<StoredEntries> {
    const pin = `${partition}@${horizon}`;
    const reaches = ({ positions }: Version): boolean => (positions[partition] ?? 0) >= horizon;
    for (let attempt = 1; ; attempt++) {
      try {
        if (attempt > 1 || !reaches(this.newest)) await this.reloading.run();
        const version = this.pinned.get(pin) ?? this.newest;
        if (!reaches(version))
          throw new GemingaError('DataDamaged', `${this.store.url} has lost its latest commits`);
        this.pinned.set(pin, version);
        return await this.readIn(version, partition, from);
      } catch (error) {
        const reason = GemingaError.from(error);
        if (reason.code !== 'NotFound' || attempt === ATTEMPTS) throw reason;
        this.pinned.delete(pin);
      }
    }
  }

  private async reload(): Promise<void> {
    const snapshot = await this.table.load();
    if (!snapshot) return;
    const { positions } = stateOf(snapshot);
    this.newest = {
      index: new FileIndex(snapshot.files),
      positions,
      columnCount: snapshot.schema.fields.length,
    };
  }

  /** Row groups can overlap. Up to the end of the one that ends first, those that have begun have every item. */
  private async readIn(version: Version, partition: number, from: number): Promise<StoredEntries> {
    const { store, cache } = this;
    const groups: Group[] = [];
    let to = Infinity;
    for (const { file, from: fileFrom } of version.index.from(partition, from)) {
      if (fileFrom >= to) break;
      const column = await cache.footerOf(store, file, version.columnCount);
      for (const [rowGroup, span] of column.spans.entries()) {
        if (span.to <= from) continue;
        groups.push({ file, column, rowGroup, from: span.from });
        to = Math.min(to, span.to);
      }
    }
    const begun = groups.filter((group) => group.from < to);
    const fetched = await Promise.all(
      begun.map(({ file, column, rowGroup }) => cache.groupOf(store, file, column, rowGroup)),
    );
    const items = fetched
      .flatMap((group) => group.itemsBetween(from, to, READ_BYTES))
      .sort((one, other) => offsetAt(one, 0) - offsetAt(other, 0));
    let [count, byteCount] = [0, 0];
    for (let item; byteCount < READ_BYTES && (item = items[count]); count++) byteCount += item.length;
    return { count, bytes: Buffer.concat(items.slice(0, count)) };
  }
}
