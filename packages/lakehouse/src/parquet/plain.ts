/// <reference lib="es2024.string" />
import type { ParquetType } from 'hyparquet';
import type { Cell, ColumnType } from '../schema.ts';
import { type ByteSink, viewOf } from './byte-sink.ts';

export type Value = boolean | number | bigint | string | Uint8Array;

/** The PLAIN encoding of one type. */
export interface Plain<T extends Value = Value> {
  readonly physicalType: ParquetType;
  /** Of a value, unless that varies. */
  readonly byteCount?: number;
  /** The one form in which equal cells are stored and read back, or undefined for a cell of another type. */
  accept(cell: Cell): T | undefined;
  /** True only if `accept` would leave each as it is. Each type has a loop of its own, for V8 to specialise. */
  areAccepted?(cells: readonly Cell[]): boolean;
  write(sink: ByteSink, values: readonly T[]): void;
  /** Throws unless the bytes are just that many values. */
  read(bytes: Buffer, count: number): T[];
}

const HIGH_WORD = 2 ** 32;

const BOOLEAN: Plain<boolean> = {
  physicalType: 'BOOLEAN',
  byteCount: 1,
  accept: (cell) => (typeof cell === 'boolean' ? cell : undefined),
  write(sink, values) {
    for (let first = 0; first < values.length; first += 8) {
      let byte = 0;
      for (let bit = 0; bit < 8; bit++) if (values[first + bit]) byte |= 1 << bit;
      sink.appendUint8(byte);
    }
  },
  read(bytes, count) {
    expectEnd(bytes, Math.ceil(count / 8));
    return Array.from({ length: count }, (_, at) => ((bytes.readUint8(at >> 3) >> (at & 7)) & 1) === 1);
  },
};

const INT: Plain<number> = {
  physicalType: 'INT32',
  byteCount: 4,
  accept: (cell) => (typeof cell === 'number' && (cell | 0) === cell ? cell | 0 : undefined),
  areAccepted(cells) {
    for (let at = 0; at < cells.length; at++) {
      const cell = cells[at];
      if (typeof cell !== 'number' || !Object.is(cell | 0, cell)) return false;
    }
    return true;
  },
  write(sink, values) {
    const start = sink.reserve(4 * values.length);
    const { view } = sink;
    for (let at = 0; at < values.length; at++) view.setInt32(start + 4 * at, values[at] as number, true);
  },
  read: fixedWidth(4, (view, at) => view.getInt32(at, true)),
};

/** A number where that is safe, and else a bigint. */
const LONG: Plain<number | bigint> = {
  physicalType: 'INT64',
  byteCount: 8,
  accept(cell) {
    if (typeof cell === 'number') return Number.isSafeInteger(cell) ? cell + 0 : undefined;
    if (typeof cell !== 'bigint' || BigInt.asIntN(64, cell) !== cell) return undefined;
    const rounded = Number(cell);
    return Number.isSafeInteger(rounded) ? rounded : cell;
  },
  areAccepted(cells) {
    for (let at = 0; at < cells.length; at++) {
      const cell = cells[at];
      if (!Number.isSafeInteger(cell) || Object.is(cell, -0)) return false;
    }
    return true;
  },
  write(sink, values) {
    const start = sink.reserve(8 * values.length);
    const { view } = sink;
    for (let at = 0; at < values.length; at++) {
      const value = values[at] as number | bigint;
      if (typeof value === 'bigint') {
        view.setBigInt64(start + 8 * at, value, true);
      } else {
        view.setInt32(start + 8 * at, value | 0, true);
        view.setInt32(start + 8 * at + 4, Math.floor(value / HIGH_WORD), true);
      }
    }
  },
  read: fixedWidth(8, (view, at) => {
    const rounded = view.getInt32(at + 4, true) * HIGH_WORD + view.getUint32(at, true);
    return Number.isSafeInteger(rounded) ? rounded : view.getBigInt64(at, true);
  }),
};

const FLOAT: Plain<number> = {
  physicalType: 'FLOAT',
  byteCount: 4,
  accept: (cell) => (typeof cell === 'number' ? Math.fround(cell) : undefined),
  write(sink, values) {
    for (const value of values) sink.appendFloat32(value);
  },
  read: fixedWidth(4, (view, at) => view.getFloat32(at, true)),
};

const DOUBLE: Plain<number> = {
  physicalType: 'DOUBLE',
  byteCount: 8,
  accept: (cell) => (typeof cell === 'number' ? cell : undefined),
  write(sink, values) {
    for (const value of values) sink.appendFloat64(value);
  },
  read: fixedWidth(8, (view, at) => view.getFloat64(at, true)),
};

const STRING: Plain<string> = {
  physicalType: 'BYTE_ARRAY',
  accept: (cell) => (typeof cell === 'string' ? cell.toWellFormed() : undefined),
  areAccepted(cells) {
    for (let at = 0; at < cells.length; at++) {
      const cell = cells[at];
      if (typeof cell !== 'string' || !cell.isWellFormed()) return false;
    }
    return true;
  },
  write(sink, values) {
    for (let at = 0; at < values.length; at++) sink.appendString(values[at] as string);
  },
  read: lengthPrefixed((bytes, start, end) => bytes.toString('utf8', start, end)),
};

const BINARY: Plain<Uint8Array> = {
  physicalType: 'BYTE_ARRAY',
  accept: (cell) => (ArrayBuffer.isView(cell) ? cell : undefined),
  write(sink, values) {
    for (const value of values) {
      sink.appendUint32(value.length);
      sink.appendBytes(value);
    }
  },
  read: lengthPrefixed((bytes, start, end) => bytes.subarray(start, end)),
};

const SCALARS: Partial<Record<ColumnType['kind'], Plain>> = {
  boolean: BOOLEAN,
  int: INT,
  date: INT,
  long: LONG,
  time: LONG,
  timestamp: LONG,
  local_timestamp: LONG,
  float: FLOAT,
  double: DOUBLE,
  string: STRING,
  binary: BINARY,
};

/** Undefined for a nested type. */
export function plainOf(type: ColumnType): Plain | undefined {
  return type.kind === 'decimal' ? decimal(type.precision) : SCALARS[type.kind];
}

/** In the physical types that Iceberg prescribes. */
function decimal(precision: number): Plain<bigint> {
  const limit = 10n ** BigInt(precision);
  const accept = (cell: Cell): bigint | undefined =>
    typeof cell === 'bigint' && -limit < cell && cell < limit ? cell : undefined;
  if (precision <= 18) {
    const integer: Plain<number | bigint> = precision <= 9 ? INT : LONG;
    return {
      ...integer,
      accept,
      areAccepted: () => false,
      write: (sink, values) => integer.write(sink, integer === INT ? values.map(Number) : values),
      read: (bytes, count) => integer.read(bytes, count).map(BigInt),
    };
  }
  const byteCount = Math.ceil((limit.toString(2).length + 1) / 8);
  // A value is the end of a big-endian integer of 128 bits.
  const wide = Buffer.alloc(16);
  const [wideView, stored] = [viewOf(wide), wide.subarray(16 - byteCount)];
  return {
    physicalType: 'FIXED_LEN_BYTE_ARRAY',
    byteCount,
    accept,
    write(sink, values) {
      for (const value of values) {
        wideView.setBigInt64(0, value >> 64n);
        wideView.setBigUint64(8, value);
        sink.appendBytes(stored);
      }
    },
    read: fixedWidth(byteCount, (view, at) => {
      const high = view.getBigInt64(at) >> BigInt(8 * (16 - byteCount));
      return (high << 64n) | view.getBigUint64(at + byteCount - 8);
    }),
  };
}

function fixedWidth<T extends Value>(
  width: number,
  get: (view: DataView, at: number) => T,
): Plain<T>['read'] {
  return (bytes, count) => {
    expectEnd(bytes, count * width);
    const view = viewOf(bytes);
    const values: T[] = [];
    for (let at = 0; at < bytes.length; at += width) values.push(get(view, at));
    return values;
  };
}

function lengthPrefixed<T extends Value>(
  get: (bytes: Buffer, start: number, end: number) => T,
): Plain<T>['read'] {
  return (bytes, count) => {
    const view = viewOf(bytes);
    const values: T[] = [];
    let end = 0;
    while (values.length < count) {
      const start = end + 4;
      end = start + view.getUint32(end, true);
      values.push(get(bytes, start, end));
    }
    expectEnd(bytes, end);
    return values;
  };
}

function expectEnd(bytes: Buffer, end: number): void {
  if (end !== bytes.length) throw new Error(`a page has ${bytes.length} bytes for values that take ${end}`);
}
