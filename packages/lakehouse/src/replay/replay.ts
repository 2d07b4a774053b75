import { GemingaError } from '@geminga/protocol';
import { type Clock, CoalescedTask } from '@geminga/runtime';
import type { StoredEntries, WantedSpan } from '@geminga/topic';
import type { DataFile, Table } from '../formats/api.ts';
import type { RawColumn } from '../raw-column.ts';
import type { ObjectStore } from '../stores/api.ts';
import type { ReplayCache } from './cache.ts';
import { FileIndex } from './file-index.ts';

/** After these, the topic takes over, and tries every second. */
const RETRY_DELAYS_MS = [0, 50, 200];
const FILES_AHEAD_MAX = 16;

interface Found {
  readonly entries: StoredEntries;
  readonly file: DataFile;
  readonly rowGroup: number;
  /** Of that row group. */
  readonly end: number;
}

/** Gives a topic its entries back from its table. */
export class Replay {
  private index = new FileIndex([]);
  private version = 0;
  private columnCount = 0;
  private readonly reloading = new CoalescedTask(() => this.reload());

  constructor(
    private readonly store: ObjectStore,
    private readonly table: Table,
    private readonly cache: ReplayCache,
    private readonly clock: Clock,
  ) {}

  async read(partition: number, span: WantedSpan): Promise<StoredEntries> {
    for (let attempt = 0; ; attempt++) {
      try {
        // The version that is known may be too old to have the entry, or name a file that has been merged away.
        if (attempt > 0 || this.version === 0) await this.reloading.run();
        const { entries, file, rowGroup, end } = await this.find(partition, span);
        const next = span.from + entries.count;
        const log = `${this.store.url}#${partition}`;
        const aheadBytes = this.cache.follow(log, span.from, next);
        if (aheadBytes > 0 && next >= end) this.cache.release(log, this.store, file, rowGroup, end);
        // A failure shows when that part is really wanted.
        if (aheadBytes > 0) this.readAhead(partition, next, aheadBytes).catch(() => undefined);
        return entries;
      } catch (error) {
        const delayMs = RETRY_DELAYS_MS[attempt];
        if (delayMs === undefined) throw GemingaError.from(error);
        if (delayMs > 0) await new Promise<void>((resolve) => this.clock.after(delayMs, resolve));
      }
    }
  }

  private async reload(): Promise<void> {
    const snapshot = await this.table.load();
    if (!snapshot || snapshot.version === this.version) return;
    this.index = new FileIndex(snapshot.files);
    this.version = snapshot.version;
    this.columnCount = snapshot.schema.fields.length;
  }

  private async find(partition: number, span: WantedSpan): Promise<Found> {
    for (const { file } of this.index.around(partition, span.from)) {
      const column = await this.footerOf(file);
      for (const [rowGroup, { from, to }] of column.spans.entries()) {
        if (from > span.from || to <= span.from) continue;
        const entries = (await this.cache.groupOf(this.store, file, column, rowGroup)).read(span);
        if (entries) return { entries, file, rowGroup, end: to };
      }
    }
    throw new GemingaError(
      'DataDamaged',
      `${this.store.url} lacks entry ${span.from} of partition ${partition}`,
    );
  }

  /** Starts on the row groups that follow, all at once. */
  private async readAhead(partition: number, offset: number, bytesMax: number): Promise<void> {
    const files: DataFile[] = [];
    let laterBytes = 0;
    for (const { file, from } of this.index.from(partition, offset)) {
      files.push(file);
      if (from > offset) laterBytes += file.byteCount;
      if (laterBytes >= bytesMax || files.length >= FILES_AHEAD_MAX) break;
    }
    const columns = await Promise.all(files.map((file) => this.footerOf(file)));
    let bytesLeft = bytesMax;
    for (const [index, column] of columns.entries()) {
      for (const [rowGroup, { to, byteCount }] of column.spans.entries()) {
        if (to <= offset) continue;
        if ((bytesLeft -= byteCount) < 0) return;
        this.cache.groupOf(this.store, files[index] as DataFile, column, rowGroup).catch(() => undefined);
      }
    }
  }

  private footerOf(file: DataFile): Promise<RawColumn> {
    return this.cache.footerOf(this.store, file, this.columnCount);
  }
}
