import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { serializeTCompactProtocol } from 'hyparquet-writer/src/thrift.js';

/** Up to this many characters, a loop over them costs less than a call into native code. */
const SHORT_TEXT_MAX = 12;

/** The library's growing buffer, made reusable, and able to take a byte array without allocating. */
export class ByteSink extends ByteWriter {
  #bytes = Buffer.from(this.buffer);

  /** A view, which is good until the next write. */
  get written(): Buffer {
    return this.#bytes.subarray(0, this.index);
  }

  override ensure(byteCount: number): void {
    if (this.index + byteCount <= this.#bytes.length) return;
    super.ensure(byteCount);
    this.#bytes = Buffer.from(this.buffer);
  }

  override appendBytes(value: Uint8Array): void {
    this.ensure(value.length);
    this.#bytes.set(value, this.index);
    this.#advance(value.length);
  }

  /** As UTF-8, after its length. */
  appendString(value: string): void {
    this.ensure(4 + 3 * value.length);
    const start = this.index + 4;
    const isWritten = value.length <= SHORT_TEXT_MAX && writeAscii(this.#bytes, start, value);
    const byteCount = isWritten ? value.length : this.#bytes.write(value, start);
    this.view.setUint32(this.index, byteCount, true);
    this.#advance(4 + byteCount);
  }

  /** Moves past bytes that the caller will set through `view`, and returns where they start. */
  reserve(byteCount: number): number {
    this.ensure(byteCount);
    this.#advance(byteCount);
    return this.index - byteCount;
  }

  clear(): this {
    this.#advance(-this.index);
    return this;
  }

  #advance(byteCount: number): void {
    this.index += byteCount;
    this.offset += byteCount;
  }
}

/** False if the text is not ASCII, and then what it has written is of no use. */
function writeAscii(bytes: Buffer, start: number, text: string): boolean {
  let all = 0;
  for (let at = 0; at < text.length; at++) all |= bytes[start + at] = text.charCodeAt(at);
  return all < 0x80;
}

/** A number becomes an i32, and a bigint an i64. */
export function toThrift(struct: Record<`field_${number}`, unknown>): Buffer {
  const sink = new ByteSink(64);
  serializeTCompactProtocol(sink, struct);
  return sink.written;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}
