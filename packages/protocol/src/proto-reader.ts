import { GemingaError } from './errors.ts';

/** A 64-bit value that a client chose and we only echo. It is a number whenever that is exact. */
export type Uint64 = number | bigint;

export const VARINT = 0;
export const LENGTH_DELIMITED = 2;
const FIXED64 = 1;
const FIXED32 = 5;

export const tag = (field: number, wireType: number): number => (field << 3) | wireType;

/**
 * Walks protobuf fields in place, for the few messages that are parsed once per published message.
 * Unlike a generated decoder it allocates nothing for the fields that it passes over.
 */
export class ProtoReader {
  constructor(
    private readonly bytes: Uint8Array,
    public position: number,
    private readonly end: number,
  ) {}

  get done(): boolean {
    return this.position >= this.end;
  }

  /** A varint as a number: exact up to 2^53, and rounded beyond. */
  uint(): number {
    const first = this.bytes[this.position] ?? 0x80;
    if (first >= 0x80 || this.position >= this.end) return this.longUint();
    this.position++;
    return first;
  }

  uint64(): Uint64 {
    const start = this.position;
    const rounded = this.uint();
    return rounded <= Number.MAX_SAFE_INTEGER ? rounded : exactly(this.bytes.subarray(start, this.position));
  }

  /** Reads the length of a length-delimited field, and returns where the field ends. */
  fieldEnd(): number {
    return this.ahead(this.uint());
  }

  /** A reader over an embedded message. This reader moves past it. */
  embedded(): ProtoReader {
    const end = this.fieldEnd();
    const reader = new ProtoReader(this.bytes, this.position, end);
    this.position = end;
    return reader;
  }

  /** A view of a bytes or string field. */
  view(): Uint8Array {
    const end = this.fieldEnd();
    const view = this.bytes.subarray(this.position, end);
    this.position = end;
    return view;
  }

  skip(fieldTag: number): void {
    switch (fieldTag & 7) {
      case VARINT:
        this.uint();
        return;
      case LENGTH_DELIMITED:
        this.position = this.fieldEnd();
        return;
      case FIXED64:
        this.position = this.ahead(8);
        return;
      case FIXED32:
        this.position = this.ahead(4);
        return;
      default:
        throw malformed(`wire type ${fieldTag & 7} is unknown`);
    }
  }

  /** Up to 28 bits, it keeps to integer arithmetic. */
  private longUint(): number {
    const { bytes, end } = this;
    let at = this.position;
    let low = 0;
    for (let shift = 0; shift < 28 && at < end; shift += 7) {
      const byte = bytes[at++] ?? 0x80;
      low |= (byte & 0x7f) << shift;
      if (byte >= 0x80) continue;
      this.position = at;
      return low;
    }
    for (let value = low, scale = 2 ** 28; scale <= 2 ** 63 && at < end; scale *= 128) {
      const byte = bytes[at++] ?? 0x80;
      value += (byte & 0x7f) * scale;
      if (byte >= 0x80) continue;
      this.position = at;
      return value;
    }
    throw malformed('a varint does not end');
  }

  protected ahead(length: number): number {
    if (this.position + length > this.end) throw malformed('a field is longer than its message');
    return this.position + length;
  }
}

function exactly(varint: Uint8Array): bigint {
  return BigInt.asUintN(
    64,
    varint.reduceRight((value, byte) => (value << 7n) | BigInt(byte & 0x7f), 0n),
  );
}

function malformed(reason: string): GemingaError {
  return new GemingaError('Malformed', `malformed protobuf: ${reason}`);
}
