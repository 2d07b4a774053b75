import { SerialQueue, type DiskFile } from '@geminga/runtime';
import type { Catalog } from './catalog.ts';
import { OpenIndex } from './file-index.ts';
import type { Health } from './health.ts';
import {
  BLOCK_BYTES,
  GROUP_HEADER_BYTES,
  SegmentFormat,
  type Group,
  type JournalRecord,
} from './segment-format.ts';
import { scanSegment, type Scan } from './segment-scan.ts';
import { KIB } from './settings.ts';
import type { StoredFile } from './stored-file.ts';

/** Bounds the index in memory and the work of recovery, however small the runs are. */
const ROWS_MAX = 500_000;
const ZEROS_AHEAD = Buffer.alloc(512 * KIB);

/** A segment whose index is still in memory only. */
export class OpenSegment {
  /** Everything before this is synced. */
  end = BLOCK_BYTES;
  private markedBytes = BLOCK_BYTES;
  /** How far the file is thought to have blocks on disk. */
  private allocatedBytes = 0;
  private markCount = 0;
  private readonly marks = new SerialQueue();
  private readonly index = new OpenIndex();
  private readonly format: SegmentFormat;

  /** `handle` syncs its writes. */
  constructor(
    readonly file: StoredFile,
    private readonly handle: DiskFile,
    private readonly catalog: Catalog,
    private readonly health: Health,
  ) {
    this.format = new SegmentFormat(catalog.stamp, file.generation);
    file.setIndex(this.index, catalog.deleted);
  }

  get isEmpty(): boolean {
    return this.end === BLOCK_BYTES;
  }

  /** How many bytes of records one more group can hold. */
  get roomBytes(): number {
    if (this.index.rowCount >= ROWS_MAX) return 0;
    return this.file.sizeBytes - (this.file.sizeBytes % BLOCK_BYTES) - this.end - GROUP_HEADER_BYTES;
  }

  /** Makes a new or reused file into this segment. */
  initialize(): Promise<void> {
    return this.health.write(async () => {
      this.allocatedBytes = await this.handle.size();
      await this.handle.truncate(this.file.sizeBytes);
      await this.handle.write([this.format.encodeHeader(this.end)], 0);
      await this.handle.sync();
    });
  }

  /** Takes in what an earlier process wrote. */
  async replay(): Promise<Scan> {
    // A killed process may have left a whole group unsynced, and we are about to vouch for it.
    await this.health.write(() => this.handle.sync());
    const scan = await scanSegment(this.file, this.handle, this.format, (group) => this.apply(group));
    this.end = scan.end;
    this.markedBytes = scan.syncedBytes ?? 0;
    return scan;
  }

  /** One at a time. Gives the bytes written. After a failure, the next group goes over what is left of this one. */
  async write(records: readonly JournalRecord[]): Promise<number> {
    const { group, buffers } = this.format.encodeGroup(records, this.end);
    if (group.end > this.allocatedBytes && group.end - group.position === BLOCK_BYTES) {
      // Allocating a block doubles the cost of a small sync, so one write allocates for the next hundred.
      const zeros = ZEROS_AHEAD.subarray(0, Math.max(0, this.file.sizeBytes - group.end));
      buffers.push(zeros);
      this.allocatedBytes = group.end + zeros.length;
    }
    await this.health.write(() => this.writeOrErase(buffers, group.position));
    this.apply(group);
    this.end = group.end;
    return group.end - group.position;
  }

  /** Records in the header how far the segment is synced. It may run beside a write. */
  mark(): Promise<void> {
    return this.marks.run(async () => {
      const { end } = this;
      if (end <= this.markedBytes) return;
      this.markCount++;
      await this.health.write(() => this.handle.write([this.format.encodeHeader(end)], 0));
      this.markedBytes = end;
    });
  }

  /** Resolves between two marks, with how many there have been. */
  marksSettled(): Promise<number> {
    return this.marks.run(() => Promise.resolve(this.markCount));
  }

  /** Writes the index behind the last group. The manifest must be saved afterwards. */
  async seal(): Promise<void> {
    const { file } = this;
    const { bytes, summary, seal } = this.index.encode(file.generation, this.end);
    await this.health.write(() => this.handle.write([bytes], this.end));
    file.setIndex(summary, this.catalog.deleted);
    file.sizeBytes = Math.max(file.sizeBytes, this.end + bytes.length);
    file.seal = seal;
  }

  async close(): Promise<void> {
    await this.marks.idle();
    await this.handle.close();
  }

  /**
   * After a failed sync, Linux keeps showing bytes that it will never write. The next process would take them
   * for a group and write behind it, leaving a hole. Erasing them works even if its own sync fails too.
   */
  private async writeOrErase(buffers: readonly Buffer[], position: number): Promise<void> {
    try {
      await this.handle.write(buffers, position);
    } catch (error) {
      await this.handle.write([ZEROS_AHEAD.subarray(0, BLOCK_BYTES)], position).catch(() => undefined);
      throw error;
    }
  }

  private apply(group: Group): void {
    const { catalog, file } = this;
    for (const record of group.records) {
      const { kind, ledgerId } = record;
      catalog.noteLedger(ledgerId);
      if (kind === 'fence') catalog.fence(ledgerId);
      else if (kind === 'delete') catalog.delete(ledgerId);
      else {
        this.index.add(ledgerId, record.lastAddConfirmed, record);
        file.runBytes += record.bytes;
        if (!catalog.deleted.has(ledgerId)) file.liveBytes += record.bytes;
      }
    }
  }
}
