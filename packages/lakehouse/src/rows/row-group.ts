import type { Uint64 } from '@geminga/protocol';
import type { Columns } from '../parquet/api.ts';
import type { Cell, Field } from '../schema.ts';
import { SYSTEM, SYSTEM_SCHEMA } from '../system-columns.ts';
import type { Row } from './row.ts';

/** Replay fetches a row group's entries at once, and the thread encodes one without a break. */
const BYTES_MAX = 4 * 1024 * 1024;
const CELLS_MAX = 500_000;
/** The cells of more rows outlive V8's young generation, and collecting them takes a fifth of the time. */
const ROWS_MAX = 8192;
/** What a row costs beyond its payload, roughly. */
const ROW_BYTES = 40;

const DAY_MS = 86_400_000;
/** The end of the year 9999. Engines cannot read a later time. */
const TIME_MS_MAX = 253_402_300_799_999;
const SAFE_TIME_MS_MAX = Math.floor(Number.MAX_SAFE_INTEGER / 1000);
const NO_PROPERTIES: Cell = [];

const AT = Object.fromEntries(
  Object.entries<Field>(SYSTEM).map(([name, field]) => [name, SYSTEM_SCHEMA.fields.indexOf(field)]),
) as Record<keyof typeof SYSTEM, number>;

export function publishDayOf({ message }: Row): number {
  return Math.floor(Math.min(Number(message.publishTimeMs), TIME_MS_MAX) / DAY_MS);
}

/** Rows of one partition, as columns. */
export class RowGroup {
  rowCount = 0;
  /** Of the messages, or of their entries if that is more. */
  byteCount = 0;
  private plainBytes = 0;
  private rawBytes = 0;
  private readonly columns: (Cell[] | undefined)[] = [];
  private readonly runs: Run[] = [];

  /** `partition` is undefined for a topic that has none. */
  constructor(private readonly partition: number | undefined) {}

  get isFull(): boolean {
    const columnCount = Math.max(this.columns.length, SYSTEM_SCHEMA.fields.length);
    const { byteCount, rowCount } = this;
    return byteCount >= BYTES_MAX || rowCount >= ROWS_MAX || rowCount * columnCount >= CELLS_MAX;
  }

  add(row: Row, day: number): void {
    const { message, undecoded, columns, cells, raw } = row;
    if (!this.runs.at(-1)?.takes(row)) this.runs.push(new Run(row, day));
    this.set(AT.key, message.key);
    this.set(AT.binaryKey, message.binaryKey);
    this.set(AT.orderingKey, message.orderingKey);
    this.set(AT.properties, pairsOf(message.properties));
    if (message.eventTimeMs) this.set(AT.eventTime, microsOf(message.eventTimeMs));
    if (message.deliverAtMs) this.set(AT.deliverTime, microsOf(message.deliverAtMs));
    this.set(AT.sequenceId, signed(message.sequenceId));
    this.set(AT.undecoded, undecoded);
    if (undecoded && !message.nullValue) this.set(AT.value, message.value);
    this.set(AT.raw, raw);
    for (let index = 0; index < columns.length; index++) this.set(columns[index] as number, cells[index]);
    this.rowCount++;
    this.plainBytes += ROW_BYTES + message.value.length;
    this.rawBytes += raw?.length ?? 0;
    this.byteCount = Math.max(this.plainBytes, this.rawBytes);
  }

  finish(): Columns {
    const { rowCount, partition } = this;
    for (const column of this.columns) while (column && column.length < rowCount) column.push(null);
    const columns = Array.from(this.columns);
    [columns[AT.messageId], columns[AT.batchIndex]] = this.idsAndIndexes();
    columns[AT.partition] = this.spread(() => partition ?? 0);
    columns[AT.offset] = this.spread((run) => run.offset);
    columns[AT.publishTime] = this.spread((run) => microsOf(run.publishTimeMs) ?? microsOf(TIME_MS_MAX));
    columns[AT.publishDay] = this.spread((run) => run.day);
    columns[AT.storedTime] = this.spread((run) => microsOf(run.storedAtMs));
    columns[AT.producer] = this.spread((run) => run.producerName);
    columns[AT.schemaVersion] = this.spread((run) => run.schemaVersion);
    return columns;
  }

  private idsAndIndexes(): [Cell[], Cell[]] {
    const [ids, indexes] = [nulls(this.rowCount), nulls(this.rowCount)];
    const suffix = this.partition === undefined ? '' : `@${this.partition}`;
    let [row, tailsSize, tails] = [0, 0, [] as string[]];
    for (const { ledgerId, entryId, firstIndex, batchSize, rowCount } of this.runs) {
      const head = `${ledgerId}:${entryId}`;
      if (firstIndex === undefined) {
        ids[row++] = head + suffix;
        continue;
      }
      if (batchSize !== tailsSize) [tailsSize, tails] = [batchSize, []];
      for (let index = firstIndex; index < firstIndex + rowCount; index++) {
        ids[row] = head + (tails[index] ??= `:${index}/${batchSize}${suffix}`);
        indexes[row++] = index;
      }
    }
    return [ids, indexes];
  }

  private spread(cellOf: (run: Run) => Cell | undefined): Cell[] {
    const column = nulls(this.rowCount);
    let row = 0;
    for (const run of this.runs) {
      const cell = cellOf(run) ?? null;
      for (const end = row + run.rowCount; row < end; row++) column[row] = cell;
    }
    return column;
  }

  /** Nulls are filled in late, so a column that has nothing else costs nothing. */
  private set(index: number, cell: Cell | undefined): void {
    if (cell === undefined || cell === null) return;
    const column = (this.columns[index] ??= []);
    while (column.length < this.rowCount) column.push(null);
    column.push(cell);
  }
}

/** Neighbours in one entry. What they share is kept once, which spares the collector most of the system columns. */
class Run {
  rowCount = 1;
  readonly offset: number;
  readonly ledgerId: number;
  readonly entryId: number;
  readonly storedAtMs: number;
  readonly firstIndex: number | undefined;
  readonly batchSize: number;
  readonly publishTimeMs: Uint64;
  readonly producerName: string;
  readonly schemaVersion: number | undefined;

  constructor(
    { place, message, batchIndex, batchSize, schemaVersion }: Row,
    readonly day: number,
  ) {
    this.offset = place.offset;
    this.ledgerId = place.ledgerId;
    this.entryId = place.entryId;
    this.storedAtMs = place.storedAtMs;
    this.firstIndex = batchIndex;
    this.batchSize = batchSize ?? 0;
    this.publishTimeMs = message.publishTimeMs;
    this.producerName = message.producerName;
    this.schemaVersion = schemaVersion;
  }

  /** Counts the row in, if it is the next of the same batch. */
  takes({ place, batchIndex }: Row): boolean {
    const { offset, firstIndex, rowCount } = this;
    const isNext =
      place.offset === offset && firstIndex !== undefined && batchIndex === firstIndex + rowCount;
    if (isNext) this.rowCount++;
    return isNext;
  }
}

function nulls(count: number): Cell[] {
  return new Array<Cell>(count).fill(null);
}

function pairsOf(properties: Readonly<Record<string, string>>): Cell {
  for (const name in properties) if (Object.hasOwn(properties, name)) return Object.entries(properties);
  return NO_PROPERTIES;
}

function microsOf(timeMs: Uint64): number | bigint | undefined {
  if (timeMs <= SAFE_TIME_MS_MAX) return Number(timeMs) * 1000;
  return timeMs <= TIME_MS_MAX ? BigInt(timeMs) * 1000n : undefined;
}

/** As Pulsar's Java client shows it. */
function signed(value: Uint64): number | bigint {
  return typeof value === 'number' ? value : BigInt.asIntN(64, value);
}
