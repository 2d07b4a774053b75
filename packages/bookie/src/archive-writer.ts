import { RUN_BYTES_MAX } from '@geminga/protocol';
import type { DiskFile } from '@geminga/runtime';
import { crc32c } from '@node-rs/crc32';
import type { Fetcher, Piece } from './fetcher.ts';
import { OpenIndex } from './file-index.ts';
import type { Health } from './health.ts';
import type { IdSet } from './id-set.ts';
import { Rows, type Row } from './rows.ts';
import { KIB } from './settings.ts';
import type { StoredFile } from './stored-file.ts';

/** Consecutive runs are joined up to this size, which is the least that a later read must fetch. */
const JOINED_BYTES_MAX = 64 * KIB;
const WINDOW_PIECES_MAX = 65_536;

/** Runs that will share one row. */
interface Joined {
  readonly ledgerId: number;
  readonly lastAddConfirmed: number;
  readonly firstEntryId: number;
  readonly offset: number;
  count: number;
  bytes: number;
}

/** Copies the live runs of `sources` into one file, by ledger and entry, a window at a time. */
export class ArchiveWriter {
  private readonly index = new OpenIndex();
  private readonly window: Buffer;
  private pieces: Piece[] = [];
  private joined: Joined[] = [];
  private windowBytes = 0;
  private position = 0;

  /** `handle` syncs its writes, so that no pile of dirty pages builds up in front of the journal's. */
  constructor(
    private readonly sources: readonly StoredFile[],
    private readonly handle: DiskFile,
    private readonly fetcher: Fetcher,
    private readonly health: Health,
    private readonly stopped: () => boolean,
  ) {
    const liveBytes = sources.reduce((sum, file) => sum + file.liveBytes, 0);
    this.window = Buffer.allocUnsafeSlow(Math.min(liveBytes, RUN_BYTES_MAX));
  }

  /** Writes and seals `archive`. Gives false, with the file unfinished, on meeting damage or being stopped. */
  async write(archive: StoredFile, deleted: IdSet): Promise<boolean> {
    const ledgerIds = new Set<number>();
    for (const file of this.sources)
      for (const { ledgerId } of file.index.holdings()) ledgerIds.add(ledgerId);
    for (const ledgerId of [...ledgerIds].sort((a, b) => a - b)) {
      if (!deleted.has(ledgerId) && !(await this.copyLedger(ledgerId))) return false;
    }
    if (!(await this.flush())) return false;

    const { bytes, summary, seal } = this.index.encode(archive.generation, this.position);
    await this.health.write(() => this.handle.write([bytes], this.position));
    archive.index = summary;
    archive.sizeBytes = this.position + bytes.length;
    archive.seal = seal;
    return true;
  }

  private async copyLedger(ledgerId: number): Promise<boolean> {
    const runs: { file: StoredFile; row: Row }[] = [];
    let lastAddConfirmed = -1;
    for (const file of this.sources) {
      const holding = file.index.holding(ledgerId);
      if (!holding) continue;
      if (!(holding.rows instanceof Rows) && file.expendable.has(holding.rows.position)) continue;
      const rows = await this.fetcher.rows(file, holding);
      if (!rows) return false;
      for (const row of rows.toArray()) if (!file.expendable.has(row.position)) runs.push({ file, row });
      lastAddConfirmed = Math.max(lastAddConfirmed, holding.lastAddConfirmed);
    }

    let copiedUpTo = 0;
    for (const { file, row } of runs.sort((a, b) => a.row.firstEntryId - b.row.firstEntryId)) {
      const { firstEntryId, count, bytes } = row;
      if (firstEntryId + count <= copiedUpTo) continue;
      const full = this.windowBytes + bytes > this.window.length || this.pieces.length === WINDOW_PIECES_MAX;
      if (full && !(await this.flush())) return false;

      const offset = this.windowBytes;
      const last = this.joined.at(-1);
      if (
        last?.ledgerId === ledgerId &&
        firstEntryId === copiedUpTo &&
        last.bytes + bytes <= JOINED_BYTES_MAX
      ) {
        last.count += count;
        last.bytes += bytes;
      } else this.joined.push({ ledgerId, lastAddConfirmed, firstEntryId, offset, count, bytes });
      this.pieces.push({ file, ledgerId, row, offset });
      this.windowBytes += bytes;
      copiedUpTo = firstEntryId + count;
    }
    return true;
  }

  private async flush(): Promise<boolean> {
    const window = this.window.subarray(0, this.windowBytes);
    if (this.stopped() || (await this.fetcher.runs(this.pieces, window))) return false;
    for (const { ledgerId, lastAddConfirmed, firstEntryId, offset, count, bytes } of this.joined) {
      const checksum = crc32c(window.subarray(offset, offset + bytes));
      this.index.add(ledgerId, lastAddConfirmed, {
        firstEntryId,
        count,
        position: this.position + offset,
        bytes,
        checksum,
      });
    }
    await this.health.write(() => this.handle.write([window], this.position));
    this.position += window.length;
    this.pieces = [];
    this.joined = [];
    this.windowBytes = 0;
    return true;
  }
}
