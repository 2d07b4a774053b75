import { firstIndex } from '@geminga/runtime';
import { crc32c } from '@node-rs/crc32';
import { unwrap, wrap } from './envelope.ts';
import { IdSet, type EncodedIds } from './id-set.ts';
import { readAt, type Readable } from './io.ts';
import { ROW_BYTES, Rows, type Row } from './rows.ts';

/** What one file holds of one ledger. */
export interface Holding {
  readonly ledgerId: number;
  readonly firstEntryId: number;
  readonly lastEntryId: number;
  readonly lastAddConfirmed: number;
  readonly bytes: number;
  /** The rows, or where in the file to find them. */
  readonly rows: Rows | { readonly position: number; readonly bytes: number; readonly checksum: number };
}

export interface FileIndex {
  holding(ledgerId: number): Holding | undefined;
  holdings(): Iterable<Holding>;
}

/** What the manifest keeps of a finished index. */
export interface Seal {
  readonly summaryPosition: number;
  readonly summaryBytes: number;
  /** The file's ledgers and perhaps some more: who is affected if it is lost. */
  readonly ledgers: EncodedIds;
}

const SEAL_RANGES_MAX = 256;
const GENERATION_BYTES = 8;
const HOLDING_BYTES = 48;
const AT = {
  ledgerId: 0,
  firstEntryId: 8,
  lastEntryId: 16,
  lastAddConfirmed: 24,
  bytes: 32,
  rowsPosition: 36,
  rowsBytes: 40,
  rowsChecksum: 44,
} as const;

type GrowingHolding = { -readonly [Key in keyof Holding]: Holding[Key] } & { rows: Rows };

/** The index of a file that is being written. */
export class OpenIndex implements FileIndex {
  rowCount = 0;
  private readonly byLedger = new Map<number, GrowingHolding>();

  holding(ledgerId: number): Holding | undefined {
    return this.byLedger.get(ledgerId);
  }

  holdings(): Iterable<Holding> {
    return this.byLedger.values();
  }

  add(ledgerId: number, lastAddConfirmed: number, row: Row): void {
    const { firstEntryId } = row;
    const lastEntryId = firstEntryId + (row.count - 1);
    let holding = this.byLedger.get(ledgerId);
    if (!holding) {
      holding = { ledgerId, firstEntryId, lastEntryId, lastAddConfirmed, bytes: 0, rows: new Rows() };
      this.byLedger.set(ledgerId, holding);
    }
    holding.firstEntryId = Math.min(holding.firstEntryId, firstEntryId);
    holding.lastEntryId = Math.max(holding.lastEntryId, lastEntryId);
    holding.lastAddConfirmed = Math.max(holding.lastAddConfirmed, lastAddConfirmed);
    holding.bytes += row.bytes;
    holding.rows.insert(row);
    this.rowCount++;
  }

  /** Lays the index out for writing at `position`: each ledger's rows, then the summary. */
  encode(generation: number, position: number): { bytes: Buffer; summary: Summary; seal: Seal } {
    const holdings = [...this.byLedger.values()].sort((a, b) => a.ledgerId - b.ledgerId);
    const body = Buffer.alloc(GENERATION_BYTES + holdings.length * HOLDING_BYTES);
    const parts: Buffer[] = [];
    const ledgers = new IdSet();
    let at = body.writeDoubleLE(generation);
    for (const holding of holdings) {
      const rows = holding.rows.encoded;
      body.writeDoubleLE(holding.ledgerId, at + AT.ledgerId);
      body.writeDoubleLE(holding.firstEntryId, at + AT.firstEntryId);
      body.writeDoubleLE(holding.lastEntryId, at + AT.lastEntryId);
      body.writeDoubleLE(holding.lastAddConfirmed, at + AT.lastAddConfirmed);
      body.writeUInt32LE(holding.bytes, at + AT.bytes);
      body.writeUInt32LE(position, at + AT.rowsPosition);
      body.writeUInt32LE(rows.length, at + AT.rowsBytes);
      body.writeUInt32LE(crc32c(rows), at + AT.rowsChecksum);
      parts.push(rows);
      ledgers.add(holding.ledgerId);
      at += HOLDING_BYTES;
      position += rows.length;
    }
    ledgers.coarsen(SEAL_RANGES_MAX);
    const envelope = wrap('GMIX', body);
    return {
      bytes: Buffer.concat([...parts, envelope]),
      summary: new Summary(body.subarray(GENERATION_BYTES)),
      seal: { summaryPosition: position, summaryBytes: envelope.length, ledgers: ledgers.encode() },
    };
  }
}

/** The part of a sealed file's index that stays in memory: a table of holdings, by ledger. */
export class Summary implements FileIndex {
  constructor(private readonly table: Buffer) {}

  /** Gives `undefined` if it is damaged. */
  static async read(
    source: Readable,
    { generation, path }: { readonly generation: number; readonly path: string },
    seal: Seal,
  ): Promise<Summary | undefined> {
    const body = unwrap('GMIX', await readAt(source, seal.summaryPosition, seal.summaryBytes), path);
    if (!body || body.length % HOLDING_BYTES !== GENERATION_BYTES || body.readDoubleLE() !== generation)
      return undefined;
    const summary = new Summary(body.subarray(GENERATION_BYTES));
    return summary.hasRowsBefore(seal.summaryPosition) ? summary : undefined;
  }

  holding(ledgerId: number): Holding | undefined {
    const count = this.table.length / HOLDING_BYTES;
    const place = firstIndex(count, (other) => this.ledgerIdAt(other) >= ledgerId);
    return place < count && this.ledgerIdAt(place) === ledgerId ? this.holdingAt(place) : undefined;
  }

  *holdings(): Iterable<Holding> {
    for (let place = 0; place * HOLDING_BYTES < this.table.length; place++) yield this.holdingAt(place);
  }

  /** Memory is set aside for rows on the table's word. */
  private hasRowsBefore(end: number): boolean {
    const { table } = this;
    for (let at = 0; at < table.length; at += HOLDING_BYTES) {
      const bytes = table.readUInt32LE(at + AT.rowsBytes);
      if (bytes % ROW_BYTES !== 0 || table.readUInt32LE(at + AT.rowsPosition) + bytes > end) return false;
    }
    return true;
  }

  private ledgerIdAt(place: number): number {
    return this.table.readDoubleLE(place * HOLDING_BYTES + AT.ledgerId);
  }

  private holdingAt(place: number): Holding {
    const { table } = this;
    const at = place * HOLDING_BYTES;
    return {
      ledgerId: this.ledgerIdAt(place),
      firstEntryId: table.readDoubleLE(at + AT.firstEntryId),
      lastEntryId: table.readDoubleLE(at + AT.lastEntryId),
      lastAddConfirmed: table.readDoubleLE(at + AT.lastAddConfirmed),
      bytes: table.readUInt32LE(at + AT.bytes),
      rows: {
        position: table.readUInt32LE(at + AT.rowsPosition),
        bytes: table.readUInt32LE(at + AT.rowsBytes),
        checksum: table.readUInt32LE(at + AT.rowsChecksum),
      },
    };
  }
}
