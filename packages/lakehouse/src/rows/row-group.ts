import type { Uint64 } from '@geminga/protocol';
import type { Columns } from '../parquet/api.ts';
import type { Cell, Field } from '../schema.ts';
import { SYSTEM, SYSTEM_SCHEMA } from '../system-columns.ts';
import type { Row } from './row.ts';

/** Replay fetches a row group's entries at once, and the thread encodes one without a break. */
const BYTES_MAX = 4 * 1024 * 1024;
const CELLS_MAX = 500_000;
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
  private readonly idSuffix: string;

  /** `partition` is undefined for a topic that has none. */
  constructor(private readonly partition: number | undefined) {
    this.idSuffix = partition === undefined ? '' : `@${partition}`;
  }

  get isFull(): boolean {
    return this.byteCount >= BYTES_MAX || this.rowCount * this.columns.length >= CELLS_MAX;
  }

  add(row: Row, day: number): void {
    const { place, message, batchIndex, undecoded, columns, cells, raw } = row;
    const inBatch = batchIndex === undefined ? '' : `:${batchIndex}/${row.batchSize ?? 0}`;
    this.set(AT.messageId, `${place.ledgerId}:${place.entryId}${inBatch}${this.idSuffix}`);
    this.set(AT.partition, this.partition ?? 0);
    this.set(AT.offset, place.offset);
    this.set(AT.batchIndex, batchIndex);
    this.set(AT.key, message.key);
    this.set(AT.binaryKey, message.binaryKey);
    this.set(AT.orderingKey, message.orderingKey);
    this.set(AT.properties, pairsOf(message.properties));
    this.set(AT.publishTime, microsOf(message.publishTimeMs) ?? microsOf(TIME_MS_MAX));
    this.set(AT.publishDay, day);
    if (message.eventTimeMs) this.set(AT.eventTime, microsOf(message.eventTimeMs));
    this.set(AT.storedTime, microsOf(place.storedAtMs));
    if (message.deliverAtMs) this.set(AT.deliverTime, microsOf(message.deliverAtMs));
    this.set(AT.producer, message.producerName);
    this.set(AT.sequenceId, signed(message.sequenceId));
    this.set(AT.schemaVersion, row.schemaVersion);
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
    for (const column of this.columns) while (column && column.length < this.rowCount) column.push(null);
    return Array.from(this.columns);
  }

  /** Nulls are filled in late, so a column that has nothing else costs nothing. */
  private set(index: number, cell: Cell | undefined): void {
    if (cell === undefined || cell === null) return;
    const column = (this.columns[index] ??= []);
    while (column.length < this.rowCount) column.push(null);
    column.push(cell);
  }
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
