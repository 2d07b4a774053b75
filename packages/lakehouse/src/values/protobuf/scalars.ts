import type { Cell } from '../../schema.ts';
import type { Budget } from '../budget.ts';
import type { ByteReader } from '../byte-reader.ts';
import type { ScalarShape } from '../shape.ts';
import type { ProtoEnum, ProtoScalar } from './model.ts';

export const WIRE = { varint: 0, fixed64: 1, sized: 2, groupStart: 3, groupEnd: 4, fixed32: 5 } as const;

export interface ScalarDecoder {
  readonly shape: ScalarShape;
  readonly wireType: number;
  readonly zero: Cell;
  readonly read: (input: ByteReader) => Cell;
}

type Column = Pick<ScalarDecoder, 'shape' | 'zero'>;

const BOOLEAN: Column = { shape: { kind: 'boolean' }, zero: false };
const INT: Column = { shape: { kind: 'int' }, zero: 0 };
const LONG: Column = { shape: { kind: 'long' }, zero: 0 };
const UNSIGNED_LONG: Column = { shape: { kind: 'decimal', precision: 20, scale: 0 }, zero: 0n };
const FLOAT: Column = { shape: { kind: 'float' }, zero: 0 };
const DOUBLE: Column = { shape: { kind: 'double' }, zero: 0 };
const STRING: Column = { shape: { kind: 'string' }, zero: '' };
const BINARY: Column = { shape: { kind: 'binary' }, zero: Buffer.alloc(0) };

function decoder({ shape, zero }: Column, wireType: number, read: ScalarDecoder['read']): ScalarDecoder {
  return { shape, wireType, zero, read };
}

export const SCALARS: Readonly<Record<ProtoScalar, ScalarDecoder>> = {
  BOOL: decoder(BOOLEAN, WIRE.varint, (input) => input.varint().number() !== 0),
  INT32: decoder(INT, WIRE.varint, (input) => input.varint().int32()),
  SINT32: decoder(INT, WIRE.varint, (input) => input.zigzag().int32()),
  SFIXED32: decoder(INT, WIRE.fixed32, (input) => input.fixed32().int32()),
  UINT32: decoder(LONG, WIRE.varint, (input) => input.varint().int32() >>> 0),
  FIXED32: decoder(LONG, WIRE.fixed32, (input) => input.fixed32().int32() >>> 0),
  INT64: decoder(LONG, WIRE.varint, (input) => input.varint().int64()),
  SINT64: decoder(LONG, WIRE.varint, (input) => input.zigzag().int64()),
  SFIXED64: decoder(LONG, WIRE.fixed64, (input) => input.fixed64().int64()),
  UINT64: decoder(UNSIGNED_LONG, WIRE.varint, (input) => input.varint().uint64()),
  FIXED64: decoder(UNSIGNED_LONG, WIRE.fixed64, (input) => input.fixed64().uint64()),
  FLOAT: decoder(FLOAT, WIRE.fixed32, (input) => input.float()),
  DOUBLE: decoder(DOUBLE, WIRE.fixed64, (input) => input.double()),
  STRING: decoder(STRING, WIRE.sized, (input) => input.text(input.varint().number())),
  BYTES: decoder(BINARY, WIRE.sized, (input) => input.view(input.varint().number())),
};

/** A number that has no name is given in digits. */
export function enumDecoder({ symbols }: ProtoEnum, budget: Budget): ScalarDecoder {
  const nameOf = (number: number): string => symbols.get(number) ?? String(number);
  const column = { shape: STRING.shape, zero: nameOf(0) };
  return decoder(column, WIRE.varint, (input) => budget.spendOn(nameOf(input.varint().int32())));
}
