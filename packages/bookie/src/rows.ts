import { firstIndex } from '@geminga/runtime';

/** Where a run of entries lies in a file. */
export interface Row {
  readonly firstEntryId: number;
  readonly count: number;
  readonly position: number;
  readonly bytes: number;
  readonly checksum: number;
}

export const ROW_BYTES = 24;
const AT = { firstEntryId: 0, count: 8, position: 12, bytes: 16, checksum: 20 } as const;

/** One ledger's rows in one file, by first entry, in memory as they are on disk. They may overlap. */
export class Rows {
  length: number;

  constructor(private buffer: Buffer = Buffer.alloc(0)) {
    this.length = buffer.length / ROW_BYTES;
  }

  get encoded(): Buffer {
    return this.buffer.subarray(0, this.length * ROW_BYTES);
  }

  at(place: number): Row {
    const at = place * ROW_BYTES;
    return {
      firstEntryId: this.buffer.readDoubleLE(at + AT.firstEntryId),
      count: this.buffer.readUInt32LE(at + AT.count),
      position: this.buffer.readUInt32LE(at + AT.position),
      bytes: this.buffer.readUInt32LE(at + AT.bytes),
      checksum: this.buffer.readUInt32LE(at + AT.checksum),
    };
  }

  toArray(): Row[] {
    return Array.from({ length: this.length }, (_, place) => this.at(place));
  }

  insert(row: Row): void {
    const end = this.length * ROW_BYTES;
    if (end === this.buffer.length) {
      // Not from Node's pool, where a few rows would keep a whole slab alive.
      const grown = Buffer.alloc(2 * end + ROW_BYTES);
      this.buffer.copy(grown);
      this.buffer = grown;
    }
    const inOrder = this.length === 0 || this.firstEntryIdAt(this.length - 1) <= row.firstEntryId;
    const at = inOrder ? end : this.countUpTo(row.firstEntryId) * ROW_BYTES;
    if (!inOrder) this.buffer.copyWithin(at + ROW_BYTES, at, end);
    this.buffer.writeDoubleLE(row.firstEntryId, at + AT.firstEntryId);
    this.buffer.writeUInt32LE(row.count, at + AT.count);
    this.buffer.writeUInt32LE(row.position, at + AT.position);
    this.buffer.writeUInt32LE(row.bytes, at + AT.bytes);
    this.buffer.writeUInt32LE(row.checksum, at + AT.checksum);
    this.length++;
  }

  /** The last place, before `limit`, of a row that holds `entryId`, or -1. */
  findLast(entryId: number, limit = this.length): number {
    let place = Math.min(limit, this.countUpTo(entryId)) - 1;
    for (; place >= 0; place--) {
      if (entryId - this.firstEntryIdAt(place) < this.buffer.readUInt32LE(place * ROW_BYTES + AT.count))
        break;
    }
    return place;
  }

  private countUpTo(entryId: number): number {
    return firstIndex(this.length, (place) => this.firstEntryIdAt(place) > entryId);
  }

  private firstEntryIdAt(place: number): number {
    return this.buffer.readDoubleLE(place * ROW_BYTES + AT.firstEntryId);
  }
}
