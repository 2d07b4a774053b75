import { setTimeout as sleep } from 'node:timers/promises';
import type { TablePlace } from '@geminga/lakehouse';
import { openTable, type OpenTable } from '@geminga/lakehouse/formats';
import { ParquetFile, sourceIn } from '@geminga/lakehouse/parquet';
import { systemClock } from '@geminga/runtime';
import type { Lab } from '../../lab.ts';

const LOOK_MS = 20;
const PATIENCE_MS = 60_000;

/** When a commit was first seen, and how many rows came before it. */
export interface Sighting {
  readonly firstRow: number;
  readonly atMs: number;
}

/** Looks at a table as an engine would: through its files, and without asking the server. */
export class TableReader {
  private readonly table: ReturnType<OpenTable['open']>;

  private constructor(
    private readonly lab: Lab,
    private readonly opened: OpenTable,
  ) {
    this.table = opened.open();
  }

  static async open(lab: Lab, place: TablePlace): Promise<TableReader> {
    return new TableReader(lab, await openTable(place, { clock: systemClock }));
  }

  /** Of the newest version, by its list of files. */
  async rowCount(): Promise<number> {
    const { files = [] } = (await this.table.load()) ?? {};
    return files.reduce((sum, { rowCount }) => sum + rowCount, 0);
  }

  /** Resolves when the table has that many rows. */
  async watch(rowCount: number): Promise<Sighting[]> {
    const sightings: Sighting[] = [];
    const startMs = performance.now();
    for (let seenCount = 0; ;) {
      this.lab.checkOpen();
      const count = await this.rowCount();
      const atMs = performance.now();
      if (count < seenCount) throw new Error(`the table went from ${seenCount} rows to ${count}`);
      if (count > seenCount) sightings.push({ firstRow: seenCount, atMs });
      if (count >= rowCount) return sightings;
      seenCount = count;
      if (atMs - (sightings.at(-1)?.atMs ?? startMs) > PATIENCE_MS)
        throw new Error(`the table has stayed at ${count} of ${rowCount} rows for ${PATIENCE_MS} ms`);
      await sleep(LOOK_MS);
    }
  }

  /** How many rows have a value in a column, by reading it from every file. */
  async valueCount(column: string): Promise<number> {
    const snapshot = await this.table.load();
    const field = snapshot?.schema.fields.find(({ name }) => name === column);
    if (!snapshot || !field) throw new Error(`the table has no column ${column}`);
    let count = 0;
    for (const { path, byteCount } of snapshot.files) {
      const file = await ParquetFile.open(sourceIn(this.opened.store, path, byteCount));
      for (const rowGroup of file.rowGroups.keys()) {
        const [cells = []] = await file.read(rowGroup, [field]);
        for (const cell of cells) if (cell !== null) count++;
      }
    }
    return count;
  }
}
