import { isUtf8 } from 'node:buffer';
import { misfit } from './misfit.ts';

/** A number wherever that is exact. */
export type Long = number | bigint;

const WORD = 2 ** 32;
const EMPTY = Buffer.alloc(0);

/**
 * The numbers and strings of Avro and Protobuf. Unlike the client's readers it refuses text that is not UTF-8,
 * and reads timestamps in microseconds and negative numbers without a BigInt.
 */
export class ByteReader {
  position = 0;
  /** Nothing is read beyond it. */
  end = 0;
  private bytes: Buffer = EMPTY;
  /** The halves of the last 64-bit integer, both signed. */
  private low = 0;
  private high = 0;

  /** Reads all of `bytes` with `read`, and does not hold on to them. */
  whole<T>(bytes: Buffer, read: () => T): T {
    this.bytes = bytes;
    this.position = 0;
    this.end = bytes.length;
    try {
      const value = read();
      if (this.position < this.end) throw misfit(`${this.end - this.position} bytes follow its value`);
      return value;
    } finally {
      this.bytes = EMPTY;
    }
  }

  byte(): number {
    return this.bytes[this.pass(1)] ?? 0;
  }

  float(): number {
    return this.bytes.readFloatLE(this.pass(4));
  }

  double(): number {
    return this.bytes.readDoubleLE(this.pass(8));
  }

  view(size: number): Buffer {
    return this.bytes.subarray(this.pass(size), this.position);
  }

  text(size: number): string {
    return utf8Text(this.bytes, this.pass(size), this.position);
  }

  /** Moves past `size` bytes, and returns where they start. */
  pass(size: number): number {
    const start = this.position;
    if (size < 0 || size > this.end - start) throw misfit('it ends in the middle of a value');
    this.position = start + size;
    return start;
  }

  /* An integer is read by one of the next four, and then taken by one of the four after them. */

  varint(): this {
    let byte = this.byte();
    let low = byte & 0x7f;
    let high = 0;
    for (let shift = 7; byte >= 0x80; shift += 7) {
      byte = this.byte();
      if (shift === 63 && byte > 1) throw misfit('a number has more than 64 bits');
      if (shift < 32) low |= (byte & 0x7f) << shift;
      if (shift === 28) high = (byte & 0x7f) >> 4;
      else if (shift > 28) high |= (byte & 0x7f) << (shift - 32);
    }
    this.low = low;
    this.high = high;
    return this;
  }

  zigzag(): this {
    const { low, high } = this.varint();
    const sign = -(low & 1);
    this.low = ((low >>> 1) | (high << 31)) ^ sign;
    this.high = (high >>> 1) ^ sign;
    return this;
  }

  fixed32(): this {
    this.low = this.bytes.readInt32LE(this.pass(4));
    this.high = 0;
    return this;
  }

  fixed64(): this {
    this.low = this.bytes.readInt32LE(this.pass(8));
    this.high = this.bytes.readInt32LE(this.position - 4);
    return this;
  }

  /** The lower half, whatever the upper one is. */
  int32(): number {
    return this.low;
  }

  /** Signed, and rounded beyond 2^53: for sizes and indexes, which are refused long before that. */
  number(): number {
    const { low, high } = this;
    return high === low >> 31 ? low : high * WORD + (low >>> 0);
  }

  int64(): Long {
    const rounded = this.number();
    return Number.isSafeInteger(rounded) ? rounded : (BigInt(this.high) << 32n) | BigInt(this.low >>> 0);
  }

  uint64(): bigint {
    return BigInt.asUintN(64, BigInt(this.int64()));
  }
}

export function utf8Text(bytes: Buffer, start = 0, end = bytes.length): string {
  const text = bytes.toString('utf8', start, end);
  // Whatever is not UTF-8 has become this character, which is faster to look for than the bytes are to check.
  if (text.includes('\ufffd') && !isUtf8(bytes.subarray(start, end))) throw misfit('its text is not UTF-8');
  return text;
}
