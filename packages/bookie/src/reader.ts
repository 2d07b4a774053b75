import { GemingaError, lastEntryIdOf, skipEntries, sliceRun, type EntryRun } from '@geminga/protocol';
import { SerialQueue } from '@geminga/runtime';
import type { ReadRequest } from './api.ts';
import type { Catalog } from './catalog.ts';
import type { Fetcher, Piece } from './fetcher.ts';
import type { Rows } from './rows.ts';
import { MIB } from './settings.ts';
import type { StoredFile } from './stored-file.ts';

const READ_ROWS_MAX = 4096;
const READ_BYTES_MAX = 16 * MIB;

/** Answers reads, each from one file. */
export class Reader {
  /** Two at a time, which leaves the journal and the mover their share of Node's four I/O threads. */
  private lanes: readonly [SerialQueue, SerialQueue] = [new SerialQueue(), new SerialQueue()];

  constructor(
    private readonly catalog: Catalog,
    private readonly fetcher: Fetcher,
  ) {}

  read(request: ReadRequest): Promise<EntryRun | 'absent'> {
    return this.inTurn(() => this.find(request));
  }

  /** The files that `task` finds in the catalog stay on disk until it ends. */
  inTurn<T>(task: () => Promise<T>): Promise<T> {
    const [lane, other] = this.lanes;
    this.lanes = [other, lane];
    return lane.run(task);
  }

  /** Resolves when no read can still be using a file that has left the catalog. */
  async drained(): Promise<void> {
    await Promise.all(this.lanes.map((lane) => lane.idle()));
  }

  private async find(request: ReadRequest): Promise<EntryRun | 'absent'> {
    const { catalog } = this;
    const { ledgerId, firstEntryId } = request;
    if (catalog.deleted.has(ledgerId)) return 'absent';
    const holders = catalog.holdersOf(ledgerId).reverse();
    let failed: StoredFile | undefined;
    // A repaired copy comes first: a disk can take seconds to give up on a sector.
    for (const [file, holding] of holders.sort(([a], [b]) => Number(a.damaged) - Number(b.damaged))) {
      if (firstEntryId < holding.firstEntryId || firstEntryId > holding.lastEntryId) continue;
      const rows = await this.fetcher.rows(file, holding);
      const run = rows && (await this.readFrom(file, rows, request));
      if (run) return trim(sliceRun(run, firstEntryId, request.lastEntryId), request.bytesMax);
      if (!rows || rows.findLast(firstEntryId) >= 0) failed = file;
    }
    // Damage that this read met has put the ledger in limbo.
    if (!catalog.limbo.has(ledgerId)) {
      if (!failed) return 'absent';
      throw new GemingaError(
        'Unavailable',
        `the disk cannot read entry ${firstEntryId} of ledger ${ledgerId} in ${failed.path}`,
      );
    }
    throw new GemingaError(
      'DataDamaged',
      `entry ${firstEntryId} of ledger ${ledgerId} is unknown: this bookie has lost or damaged data of that ledger`,
    );
  }

  /** Tries each copy of the first entry that the file has. */
  private async readFrom(file: StoredFile, rows: Rows, request: ReadRequest): Promise<EntryRun | undefined> {
    for (
      let place = rows.findLast(request.firstEntryId);
      place >= 0;
      place = rows.findLast(request.firstEntryId, place)
    ) {
      const { firstEntryId } = rows.at(place);
      const { pieces, bytes, count } = chooseRuns(file, rows, place, request);
      const buffer = Buffer.allocUnsafe(bytes);
      const damaged = await this.fetcher.runs(pieces, buffer);
      if (!damaged) return { firstEntryId, count, bytes: buffer };
      if (damaged.offset > 0) {
        return {
          firstEntryId,
          count: damaged.row.firstEntryId - firstEntryId,
          bytes: buffer.subarray(0, damaged.offset),
        };
      }
    }
    return undefined;
  }
}

/** The row at `place`, and those that follow on from it, as far as the request goes. */
function chooseRuns(
  file: StoredFile,
  rows: Rows,
  place: number,
  { ledgerId, lastEntryId, bytesMax }: ReadRequest,
): { pieces: Piece[]; bytes: number; count: number } {
  const pieces: Piece[] = [];
  const { firstEntryId } = rows.at(place);
  let bytes = 0;
  let count = 0;
  for (; place < rows.length && pieces.length < READ_ROWS_MAX; place++) {
    const row = rows.at(place);
    if (row.firstEntryId < firstEntryId + count) continue;
    if (row.firstEntryId > Math.min(firstEntryId + count, lastEntryId)) break;
    if (bytes > 0 && bytes + row.bytes > Math.min(bytesMax, READ_BYTES_MAX)) break;
    pieces.push({ file, ledgerId, row, offset: bytes });
    bytes += row.bytes;
    count += row.count;
  }
  return { pieces, bytes, count };
}

/** A run is read whole to check it, so one that is only somewhat too large is better given whole than read twice. */
function trim(run: EntryRun, bytesMax: number): EntryRun {
  if (run.bytes.length <= 2 * bytesMax) return run;
  let lastEntryId = run.firstEntryId;
  for (let end = skipEntries(run.bytes, 0, 1); lastEntryId < lastEntryIdOf(run); lastEntryId++) {
    end = skipEntries(run.bytes, end, 1);
    if (end > bytesMax) break;
  }
  return sliceRun(run, run.firstEntryId, lastEntryId);
}
