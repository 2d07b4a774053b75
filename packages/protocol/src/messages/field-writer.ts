import type { Uint64 } from '../proto-reader.ts';
import { writeVarint } from '../proto-writer.ts';
import { PROPERTY } from '../entry-fields.ts';

/** Writes protobuf fields into one buffer, whose size the caller has bounded. */
export class FieldWriter {
  readonly buffer: Buffer;
  position = 0;

  constructor(bytesMax: number) {
    this.buffer = Buffer.allocUnsafe(bytesMax);
  }

  get written(): Buffer {
    return this.buffer.subarray(0, this.position);
  }

  uint(tag: number, value: Uint64): void {
    this.position = writeVarint(this.buffer, writeVarint(this.buffer, this.position, tag), value);
  }

  string(tag: number, text: string, textBytes = Buffer.byteLength(text)): void {
    this.uint(tag, textBytes);
    this.position += this.buffer.write(text, this.position, textBytes);
  }

  bytes(tag: number, bytes: Uint8Array): void {
    this.uint(tag, bytes.length);
    this.raw(bytes);
  }

  property(tag: number, name: string, value: string): void {
    const nameBytes = Buffer.byteLength(name);
    const valueBytes = Buffer.byteLength(value);
    this.uint(tag, stringFieldBytes(nameBytes) + stringFieldBytes(valueBytes));
    this.string(PROPERTY.name, name, nameBytes);
    this.string(PROPERTY.value, value, valueBytes);
  }

  raw(bytes: Uint8Array): void {
    this.buffer.set(bytes, this.position);
    this.position += bytes.length;
  }
}

/** With a one-byte tag and the length. */
function stringFieldBytes(textBytes: number): number {
  return 1 + Math.ceil((32 - Math.clz32(textBytes | 1)) / 7) + textBytes;
}
