import type { TablePlace } from '@geminga/lakehouse';
import { openTable, type OpenTable } from '@geminga/lakehouse/formats';
import { ParquetFile, sourceIn } from '@geminga/lakehouse/parquet';
import { systemClock } from '@geminga/runtime';

/** Looks at a table as an engine would: through its files, and without asking the server. */
export class TableReader {
  private readonly table: ReturnType<OpenTable['open']>;

  private constructor(private readonly opened: OpenTable) {
    this.table = opened.open();
  }

  static async open(place: TablePlace): Promise<TableReader> {
    return new TableReader(await openTable(place, { clock: systemClock }));
  }

  /** Of the newest version, by its list of files. */
  async rowCount(): Promise<number> {
    const { files = [] } = (await this.table.load()) ?? {};
    return files.reduce((sum, { rowCount }) => sum + rowCount, 0);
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
