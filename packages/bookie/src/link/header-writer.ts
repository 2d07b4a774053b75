import { LENGTH_DELIMITED, tag, VARINT, VARINT_BYTES_MAX, writeVarint } from '@geminga/protocol';

const FIRST_BYTES = 256;
/** A length is written before it is known, as a varint that is padded to this size. */
const LENGTH_BYTES = 4;

/** Writes protobuf fields into a buffer that grows. */
export class HeaderWriter {
  length = 0;
  private buffer = Buffer.allocUnsafe(FIRST_BYTES);

  get written(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  uint(field: number, value: number): void {
    if (value === 0) return;
    this.varint(tag(field, VARINT));
    this.varint(value);
  }

  packed(field: number, values: readonly number[]): void {
    const start = this.begin(field);
    for (const value of values) this.varint(value);
    this.end(start);
  }

  text(field: number, text: string): void {
    const start = this.begin(field);
    this.makeRoom(Buffer.byteLength(text));
    this.length += this.buffer.write(text, this.length);
    this.end(start);
  }

  /** Opens a length-delimited field. Give the result to `end`. */
  begin(field: number): number {
    this.varint(tag(field, LENGTH_DELIMITED));
    this.makeRoom(LENGTH_BYTES);
    return (this.length += LENGTH_BYTES);
  }

  end(start: number): void {
    let rest = this.length - start;
    for (let at = start - LENGTH_BYTES; at < start; at++, rest >>>= 7) {
      this.buffer[at] = (rest & 0x7f) | (at < start - 1 ? 0x80 : 0);
    }
  }

  private varint(value: number): void {
    this.makeRoom(VARINT_BYTES_MAX);
    this.length = writeVarint(this.buffer, this.length, value);
  }

  private makeRoom(bytes: number): void {
    if (this.length + bytes <= this.buffer.length) return;
    const grown = Buffer.allocUnsafe(2 * (this.length + bytes));
    this.buffer.copy(grown, 0, 0, this.length);
    this.buffer = grown;
  }
}
