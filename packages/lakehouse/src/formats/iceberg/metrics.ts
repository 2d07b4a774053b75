import { GemingaError } from '@geminga/protocol';
import type { Cell, ColumnStats, ColumnType } from '../../schema.ts';
import type { Metrics } from './manifest-formats.ts';

/** A file's statistics as a manifest has them. `types` are those of the table's fields, by id. */
export function metricsOf(stats: readonly ColumnStats[], types: ReadonlyMap<number, ColumnType>): Metrics {
  const bounded = stats.flatMap(({ fieldId, bounds }) => {
    const type = types.get(fieldId);
    if (type === undefined) {
      throw new GemingaError(
        'InvalidArgument',
        `A file has field ${fieldId}, which the table's schema lacks`,
      );
    }
    return bounds ? [{ key: fieldId, type, ...bounds }] : [];
  });
  return {
    column_sizes: stats.map(({ fieldId, byteCount }) => ({ key: fieldId, value: byteCount })),
    value_counts: stats.map(({ fieldId, valueCount }) => ({ key: fieldId, value: valueCount })),
    null_value_counts: stats.map(({ fieldId, nullCount }) => ({ key: fieldId, value: nullCount })),
    // A column has bounds only if it has no NaN.
    nan_value_counts: bounded
      .filter(({ type }) => type.kind === 'float' || type.kind === 'double')
      .map(({ key }) => ({ key, value: 0 })),
    // Iceberg puts -0 before 0, and a bound of zero may stand for either.
    lower_bounds: bounded.map(({ key, type, lower }) => ({
      key,
      value: encodeBound(type, lower === 0 ? -0 : lower),
    })),
    upper_bounds: bounded.map(({ key, type, upper }) => ({
      key,
      value: encodeBound(type, upper === 0 ? 0 : upper),
    })),
  };
}

/** In Iceberg's binary form for single values. */
export function encodeBound(type: ColumnType, value: Cell): Buffer {
  switch (type.kind) {
    case 'boolean':
      return Buffer.of(value ? 1 : 0);
    case 'int':
    case 'date':
      return filled(4, (bytes) => bytes.writeInt32LE(value as number));
    case 'long':
    case 'time':
    case 'timestamp':
    case 'local_timestamp':
      return filled(8, (bytes) => bytes.writeBigInt64LE(BigInt(value as bigint | number)));
    case 'float':
      return filled(4, (bytes) => bytes.writeFloatLE(value as number));
    case 'double':
      return filled(8, (bytes) => bytes.writeDoubleLE(value as number));
    case 'string':
      return Buffer.from(value as string);
    case 'decimal':
      return shortestTwosComplement(value as bigint);
    default:
      throw new GemingaError('InvalidArgument', `A column of kind ${type.kind} has no bounds`);
  }
}

function filled(byteCount: number, fill: (bytes: Buffer) => void): Buffer {
  const bytes = Buffer.allocUnsafe(byteCount);
  fill(bytes);
  return bytes;
}

function shortestTwosComplement(value: bigint): Buffer {
  let bitCount = 8;
  while (BigInt.asIntN(bitCount, value) !== value) bitCount += 8;
  const digits = BigInt.asUintN(bitCount, value).toString(16);
  return Buffer.from(digits.padStart(bitCount / 4, '0'), 'hex');
}
