import type { AvroType, AvroUnion } from '@geminga/protocol/avro';
import type { Cell } from '../../schema.ts';
import type { Budget } from '../budget.ts';
import { misfit } from '../misfit.ts';
import { decimalText, DIGITS_MAX } from '../numbers.ts';
import type { ScalarShape } from '../shape.ts';
import type { TimeUnit } from '../times.ts';

/* What an Avro definition says, whether the payload is Avro or JSON. */

const PRECISION_MAX = 38;

export interface Decimal {
  readonly kind: 'decimal';
  readonly precision: number;
  readonly scale: number;
}

export type Temporal =
  | { readonly kind: 'date' }
  | { readonly kind: 'time' | 'timestamp' | 'local_timestamp'; readonly unit: TimeUnit };

/** By the underlying type and the logical one. */
const TEMPORALS = new Map<string, Temporal>([
  ['int date', { kind: 'date' }],
  ['int time-millis', { kind: 'time', unit: 'millis' }],
  ['long time-micros', { kind: 'time', unit: 'micros' }],
  ...(['millis', 'micros', 'nanos'] as const).flatMap((unit): [string, Temporal][] => [
    [`long timestamp-${unit}`, { kind: 'timestamp', unit }],
    [`long local-timestamp-${unit}`, { kind: 'local_timestamp', unit }],
  ]),
]);

/** As Avro's specification has it, a logical type that is unknown or not valid is ignored. */
export function logicalTypeOf(type: AvroType): Temporal | Decimal | { readonly kind: 'uuid' } | undefined {
  if (type.kind === 'union') return undefined;
  const { logicalType, precision, scale = 0 } = type.attributes;
  if (logicalType === 'uuid' && type.kind === 'fixed' && type.size === 16) return { kind: 'uuid' };
  if (logicalType === 'decimal' && (type.kind === 'bytes' || type.kind === 'fixed')) {
    const isValid = isWithin(precision, 1, DIGITS_MAX) && isWithin(scale, 0, precision);
    return isValid ? { kind: 'decimal', precision, scale } : undefined;
  }
  return typeof logicalType === 'string' ? TEMPORALS.get(`${type.kind} ${logicalType}`) : undefined;
}

function isWithin(value: unknown, min: number, max: number): value is number {
  return typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max;
}

/** A decimal with more digits than tables have is text. */
export function decimalCells(
  decimal: Decimal,
  budget: Budget,
): { shape: ScalarShape; cellOf: (unscaled: bigint) => Cell } {
  const { precision, scale } = decimal;
  const bound = 10n ** BigInt(precision);
  const isText = precision > PRECISION_MAX;
  return {
    shape: isText ? { kind: 'string' } : decimal,
    cellOf(unscaled) {
      if (unscaled >= bound || -unscaled >= bound) throw misfit(`a decimal has over ${precision} digits`);
      return isText ? budget.spendOn(decimalText(unscaled, scale)) : unscaled;
    },
  };
}

/** The branches but for null, each with the name of its member in the union's struct. */
export function alternativesOf({ branches }: AvroUnion): { name: string; type: AvroType }[] {
  const shortName = (type: AvroType): string => ('name' in type ? type.name : type.kind);
  const counts = new Map<string, number>();
  for (const name of branches.map(shortName)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return branches
    .filter(({ kind }) => kind !== 'null')
    .map((type) => {
      const name = shortName(type);
      if (counts.get(name) === 1 || !('fullName' in type)) return { name, type };
      // The dot keeps a type that is called "map" apart from a map.
      return { name: type.fullName === name ? `.${name}` : type.fullName, type };
    });
}

/** The cell of a union's struct. */
export function oneOf(memberCount: number, index: number, cell: Cell, budget: Budget): Cell {
  budget.spend(memberCount);
  const cells = new Array<Cell>(memberCount).fill(null);
  cells[index] = cell;
  return cells;
}
