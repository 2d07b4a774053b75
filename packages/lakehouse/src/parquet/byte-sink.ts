import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { serializeTCompactProtocol } from 'hyparquet-writer/src/thrift.js';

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
    const byteCount = this.#bytes.write(value, this.index + 4);
    this.view.setUint32(this.index, byteCount, true);
    this.#advance(4 + byteCount);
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

/** A number becomes an i32, and a bigint an i64. */
export function toThrift(struct: Record<`field_${number}`, unknown>): Buffer {
  const sink = new ByteSink(64);
  serializeTCompactProtocol(sink, struct);
  return sink.written;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}
