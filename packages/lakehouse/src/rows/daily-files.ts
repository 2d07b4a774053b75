import { FileWriter, type WrittenFile } from '../file-writer.ts';
import type { TableSchema } from '../schema.ts';
import { SYSTEM_SCHEMA } from '../system-columns.ts';
import type { Row, RowSink } from './row.ts';
import { publishDayOf, RowGroup } from './row-group.ts';

/** Only producers with wild clocks need more than two. */
const OPEN_FILES_MAX = 4;

interface OpenFile {
  readonly writer: FileWriter;
  group: RowGroup;
}

/** Sorts one partition's rows into files by their publish day. */
export class DailyFiles implements RowSink {
  /** Whoever feeds it takes these away. */
  readonly finished: WrittenFile[] = [];
  /** Of all the rows so far, as `RowGroup` counts them. */
  byteCount = 0;
  private readonly open = new Map<number, OpenFile>();
  private schema = SYSTEM_SCHEMA;

  /** `partition` is undefined for a topic that has none. */
  constructor(private readonly partition: number | undefined) {}

  useSchema(schema: TableSchema): void {
    if (schema !== this.schema) this.finishAll();
    this.schema = schema;
  }

  add(row: Row): void {
    const day = publishDayOf(row);
    // A file ends only where an entry starts, so that it never has rows without their entry.
    if (row.raw && this.open.get(day)?.writer.isFull) this.finishAll();
    const file = this.open.get(day) ?? this.begin(day);
    const { group } = file;
    this.byteCount -= group.byteCount;
    group.add(row, day);
    this.byteCount += group.byteCount;
    if (group.isFull) this.endGroup(file);
  }

  finishAll(): void {
    for (const file of this.open.values()) {
      this.endGroup(file);
      this.finished.push(file.writer.finish());
    }
    this.open.clear();
  }

  private begin(day: number): OpenFile {
    if (this.open.size >= OPEN_FILES_MAX) this.finishAll();
    const { schema, partition } = this;
    const file = { writer: new FileWriter(schema, partition ?? 0, day), group: new RowGroup(partition) };
    this.open.set(day, file);
    return file;
  }

  private endGroup(file: OpenFile): void {
    file.writer.add(file.group.rowCount, file.group.finish());
    file.group = new RowGroup(this.partition);
  }
}
