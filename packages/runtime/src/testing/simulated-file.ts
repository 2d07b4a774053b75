import type { SeededRandom } from './seeded-random.ts';

export const SECTOR_BYTES = 512;

/** A write, or a change of size when it has no `bytes`. */
export interface FileChange {
  readonly position: number;
  readonly bytes?: Buffer;
  synced: boolean;
}

/** A file's contents twice over: as reads see them, and as a power cut is sure to leave them. */
export class SimulatedFile {
  private visible = new Contents();
  private readonly durable = new Contents();
  /** What turns `durable` into `visible`, oldest first. */
  private changes: FileChange[] = [];
  /** Reads see bytes that are neither on the disk nor on their way there. */
  private isCacheStale = false;
  private readonly badSectors = new Set<number>();

  get size(): number {
    return this.visible.size;
  }

  get bytes(): Buffer {
    return this.visible.bytes;
  }

  /** What a read past the page cache sees. */
  get uncachedBytes(): Buffer {
    if (!this.isCacheStale) return this.bytes;
    const contents = new Contents();
    for (const change of [{ position: 0, bytes: this.durable.bytes }, ...this.changes])
      contents.apply(change);
    return contents.bytes;
  }

  get unsyncedChanges(): FileChange[] {
    return [...this.changes];
  }

  write(bytes: Buffer, position: number): FileChange {
    for (const sector of this.badSectorsIn(position, bytes.length)) this.badSectors.delete(sector);
    return this.record({ position, bytes, synced: false });
  }

  truncate(size: number): FileChange {
    return this.record({ position: size, synced: false });
  }

  sync(changes: readonly FileChange[]): void {
    for (const change of changes) change.synced = true;
    // A synced change behind an unsynced one stays listed, so that overlapping ones keep their order.
    const firstUnsynced = this.changes.findIndex((change) => !change.synced);
    const settled = this.changes.splice(0, firstUnsynced === -1 ? this.changes.length : firstUnsynced);
    for (const change of settled) this.durable.apply(change);
  }

  /** The sector cannot be read until it is written again. */
  spoilSector(position: number): void {
    this.badSectors.add(position - (position % SECTOR_BYTES));
  }

  badSectorsIn(position: number, length: number): number[] {
    return [...this.badSectors].filter((at) => at + SECTOR_BYTES > position && at < position + length);
  }

  /** Changes the disk, and not the page cache. */
  rot(bytes: Buffer, position: number): void {
    this.durable.apply({ position, bytes });
    this.isCacheStale = true;
  }

  losePower(random: SeededRandom): void {
    this.abandonChanges(random);
    if (!this.isCacheStale) return;
    this.isCacheStale = false;
    this.visible = new Contents();
    this.visible.apply({ position: 0, bytes: this.durable.bytes });
  }

  /** Keeps, drops or tears each unsynced change. Reads go on seeing them all. */
  abandonChanges(random: SeededRandom): void {
    if (this.changes.length === 0) return;
    for (const change of this.changes) {
      const fate = change.synced ? 'kept' : random.pick(['kept', 'dropped', 'torn', 'torn'] as const);
      if (fate === 'kept') this.durable.apply(change);
      else if (fate === 'torn' && change.bytes) this.tear(change.bytes, change.position, random);
    }
    this.changes = [];
    this.isCacheStale = true;
  }

  private tear(bytes: Buffer, position: number, random: SeededRandom): void {
    const end = position + bytes.length;
    // The new size can reach the disk without the data.
    if (end > this.durable.size && random.chance(0.5)) this.durable.apply({ position: end });
    for (let from = position; from < end;) {
      const to = Math.min(end, from - (from % SECTOR_BYTES) + SECTOR_BYTES);
      if (random.chance(0.5)) {
        this.durable.apply({ position: from, bytes: bytes.subarray(from - position, to - position) });
      }
      from = to;
    }
  }

  private record(change: FileChange): FileChange {
    this.visible.apply(change);
    this.changes.push(change);
    return change;
  }
}

class Contents {
  size = 0;
  /** All zeros past `size`. */
  private memory = Buffer.alloc(0);

  get bytes(): Buffer {
    return this.memory.subarray(0, this.size);
  }

  apply({ position, bytes }: Omit<FileChange, 'synced'>): void {
    if (!bytes) this.resize(position);
    else if (bytes.length > 0) {
      this.resize(Math.max(this.size, position + bytes.length));
      this.memory.set(bytes, position);
    }
  }

  private resize(size: number): void {
    if (size > this.memory.length) {
      const grown = Buffer.alloc(Math.max(size, 2 * this.memory.length));
      grown.set(this.bytes);
      this.memory = grown;
    }
    if (size < this.size) this.memory.fill(0, size, this.size);
    this.size = size;
  }
}
