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
    let value = 0;
    for (let scale = 1; scale <= 2 ** 63; scale *= 128) {
      const byte = this.position < this.end ? this.bytes[this.position++] : undefined;
      if (byte === undefined) break;
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
    throw malformed('a varint does not end');
  }

  uint64(): Uint64 {
    const start = this.position;
    const rounded = this.uint();
    if (rounded <= Number.MAX_SAFE_INTEGER) return rounded;
    const groups = this.bytes.subarray(start, this.position);
    return BigInt.asUintN(
      64,
      groups.reduceRight((value, byte) => (value << 7n) | BigInt(byte & 0x7f), 0n),
    );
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

  private ahead(length: number): number {
    if (this.position + length > this.end) throw malformed('a field is longer than its message');
    return this.position + length;
  }
}

function malformed(reason: string): GemingaError {
  return new GemingaError('Malformed', `malformed protobuf: ${reason}`);
}
