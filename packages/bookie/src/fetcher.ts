import { GemingaError } from '@geminga/protocol';
import { sharedBuffers } from '@geminga/runtime';
import { crc32c } from '@node-rs/crc32';
import { LRUCache } from 'lru-cache';
import type { Catalog } from './catalog.ts';
import type { Holding } from './file-index.ts';
import { Handles } from './handles.ts';
import type { Health } from './health.ts';
import { IdSet } from './id-set.ts';
import { ignoreMissing, isUnreadable, type Readable } from './io.ts';
import { Rows, type Row } from './rows.ts';
import { KIB, MIB, type Settings } from './settings.ts';
import type { StoredFile } from './stored-file.ts';

const ROWS_CACHE_BYTES = 16 * MIB;
const CACHE_ENTRY_BYTES = 400;
/** Runs this close together come in one read, which costs less than another trip to the thread pool. */
const GAP_BYTES_MAX = 64 * KIB;
const SPAN_BYTES_MAX = MIB;

/** A run to fetch, and where in the caller's buffer it goes. */
export interface Piece {
  readonly file: StoredFile;
  readonly ledgerId: number;
  readonly row: Row;
  readonly offset: number;
}

interface Span {
  readonly first: Piece;
  readonly pieces: Piece[];
  bytes: number;
}

/** A read that failed for a reason other than the disk, such as a lack of handles or permission. */
export class ReadError extends GemingaError {
  constructor(
    readonly file: StoredFile,
    cause: unknown,
  ) {
    super('Unavailable', `could not read ${file.path}: ${GemingaError.from(cause).message}`, { cause });
  }
}

/** Gets rows and runs out of files, and reports whatever fails its checksum or keeps failing to be read. */
export class Fetcher {
  readonly handles: Handles;
  private readonly cache = new LRUCache<string, Rows>({
    maxSize: ROWS_CACHE_BYTES,
    sizeCalculation: (rows) => CACHE_ENTRY_BYTES + rows.encoded.length,
  });

  /** With a `source`, it is for that one file. */
  constructor(
    settings: Settings,
    private readonly health: Health,
    private readonly catalog: Catalog,
    private readonly source?: Readable,
  ) {
    this.handles = new Handles(settings.disk);
  }

  /** Gives `undefined` if they are damaged. */
  async rows(file: StoredFile, { ledgerId, rows: stored }: Holding): Promise<Rows | undefined> {
    if (stored instanceof Rows) return stored;
    const key = `${file.generation}/${ledgerId}`;
    let rows = this.cache.get(key);
    if (rows) return rows;
    const into = Buffer.allocUnsafeSlow(stored.bytes);
    const bytes =
      (await this.tryRead(file, into, stored.position)) ?? (await this.tryRead(file, into, stored.position));
    if (!bytes || bytes.length < stored.bytes || crc32c(bytes) !== stored.checksum) {
      if (this.report(file, ledgerId, stored.position, bytes && 'a damaged index')) await this.saveDamage();
      return undefined;
    }
    rows = new Rows(bytes);
    this.cache.set(key, rows);
    return rows;
  }

  /** Reads `pieces` into their places, in few reads. Gives the first of them that is damaged. */
  async runs(pieces: readonly Piece[], into: Buffer): Promise<Piece | undefined> {
    let firstDamaged: Piece | undefined;
    let isNews = false;
    for (const span of spansOf(pieces)) {
      const { file, row: start, offset } = span.first;
      const inPlace = span.pieces.every(
        (piece) => piece.offset - offset === piece.row.position - start.position,
      );
      const direct = inPlace && span.bytes === span.pieces.reduce((sum, { row }) => sum + row.bytes, 0);
      const target = direct ? into.subarray(offset, offset + span.bytes) : sharedBuffers.take(span.bytes);
      const bytes = await this.tryRead(file, target, start.position);

      for (const piece of span.pieces) {
        const { row } = piece;
        const at = row.position - start.position;
        // A bad sector costs only the runs that lie on it.
        const run =
          bytes?.subarray(at, at + row.bytes) ??
          (await this.tryRead(file, target.subarray(at, at + row.bytes), row.position));
        if (!run || run.length < row.bytes || crc32c(run) !== row.checksum) {
          if (this.report(file, piece.ledgerId, row.position, run && 'a damaged or missing run'))
            isNews = true;
          if (!firstDamaged || piece.offset < firstDamaged.offset) firstDamaged = piece;
        } else if (!direct) into.set(run, piece.offset);
      }
      if (!direct) sharedBuffers.give(target);
    }
    if (isNews) await this.saveDamage();
    return firstDamaged;
  }

  /** Reads runs only to see whether all are intact. */
  async check(file: StoredFile, ledgerId: number, rows: readonly Row[]): Promise<boolean> {
    let isIntact = true;
    let pieces: Piece[] = [];
    let offset = 0;
    for (const row of rows) {
      pieces.push({ file, ledgerId, row, offset });
      offset += row.bytes;
      if (offset < SPAN_BYTES_MAX && row !== rows.at(-1)) continue;
      if (await this.runs(pieces, Buffer.allocUnsafe(offset))) isIntact = false;
      pieces = [];
      offset = 0;
    }
    return isIntact;
  }

  /** The part of `into` that the file could fill, or `undefined` if the disk cannot read it. */
  async tryRead(file: StoredFile, into: Buffer, position: number): Promise<Buffer | undefined> {
    try {
      const reading = this.source?.read(into, position) ?? this.handles.read(file.path, into, position);
      return into.subarray(0, (await reading.catch(ignoreMissing)) ?? 0);
    } catch (error) {
      if (isUnreadable(error)) return undefined;
      throw new ReadError(file, error);
    }
  }

  dropCache(): void {
    this.cache.clear();
  }

  /**
   * Returns whether it is news. `damage` is undefined for what could not be read. That causes no limbo: it may
   * pass, and on all bookies at once, and until then its entries are known to be unknown.
   */
  private report(file: StoredFile, ledgerId: number, position: number, damage: string | undefined): boolean {
    const ledgers = damage === undefined ? new IdSet() : IdSet.of(ledgerId);
    if (
      file.flaws.has(position) &&
      (this.catalog.limbo.hasAll(ledgers) || this.catalog.deleted.has(ledgerId))
    )
      return false;
    file.flaws.set(position, ledgerId);
    this.catalog.reportDamage(
      file,
      ledgers,
      `${damage ? `has ${damage}` : 'cannot be read'} at byte ${position}`,
    );
    return true;
  }

  /** If the save fails, the file is still there to be found damaged again. */
  private saveDamage(): Promise<void> {
    return this.catalog.save().catch(this.health.absorb);
  }
}

function spansOf(pieces: readonly Piece[]): Span[] {
  const spans: Span[] = [];
  let span: Span | undefined;
  const inFileOrder = pieces.toSorted(
    (a, b) => a.file.generation - b.file.generation || a.row.position - b.row.position,
  );
  for (const piece of inFileOrder) {
    const at = piece.row.position - (span?.first.row.position ?? 0);
    const end = at + piece.row.bytes;
    if (span?.first.file === piece.file && at - span.bytes <= GAP_BYTES_MAX && end <= SPAN_BYTES_MAX) {
      span.pieces.push(piece);
      span.bytes = end;
    } else {
      span = { first: piece, pieces: [piece], bytes: piece.row.bytes };
      spans.push(span);
    }
  }
  return spans;
}
