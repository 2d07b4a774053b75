import type { Uint64 } from '../proto-reader.ts';
import { varintBytes, writeVarint } from '../proto-writer.ts';
import { PROPERTY } from '../entry-fields.ts';

/** Up to this length, a loop over the characters costs less than a call into native code. */
const SHORT_TEXT_LENGTH_MAX = 48;

let lastName: { readonly text: string; bytes: Buffer | undefined } = { text: '', bytes: undefined };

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
    this.tag(tag);
    this.position = writeVarint(this.buffer, this.position, value);
  }

  string(tag: number, text: string): void {
    if (text.length <= SHORT_TEXT_LENGTH_MAX && this.tryAscii(tag, text)) return;
    const textBytes = Buffer.byteLength(text);
    this.uint(tag, textBytes);
    this.position += this.buffer.write(text, this.position, textBytes);
  }

  /** For a string that is mostly the same as the last one that any writer was given here. */
  name(tag: number, text: string): void {
    if (text === lastName.text) return this.bytes(tag, (lastName.bytes ??= Buffer.from(text)));
    lastName = { text, bytes: undefined };
    this.string(tag, text);
  }

  bytes(tag: number, bytes: Uint8Array): void {
    this.uint(tag, bytes.length);
    this.raw(bytes);
  }

  /** Each as a field of its own, which is also how protobuf writes a map. */
  properties(tag: number, properties: Readonly<Partial<Record<string, string>>>): void {
    for (const name in properties) {
      if (Object.hasOwn(properties, name)) this.property(tag, name, properties[name] ?? '');
    }
  }

  property(tag: number, name: string, value: string): void {
    const field = this.begin(tag, name.length + value.length);
    this.string(PROPERTY.name, name);
    this.string(PROPERTY.value, value);
    this.end(field);
  }

  raw(bytes: Uint8Array): void {
    this.buffer.set(bytes, this.position);
    this.position += bytes.length;
  }

  /** Starts a field whose length is that of all that is written until `end`. A bad guess costs a move. */
  begin(tag: number, likelyBytes: number): number {
    this.tag(tag);
    const lengthAt = this.position;
    // Until the length is known, its place says how much room there is for it.
    this.position += this.buffer[lengthAt] = varintBytes(likelyBytes);
    return lengthAt;
  }

  /**
   * Takes what `begin` returned, and returns where the field's contents now start. They may go on with bytes that
   * are sent from elsewhere.
   */
  end(lengthAt: number, bytesElsewhere = 0): number {
    const { buffer } = this;
    const writtenAt = lengthAt + (buffer[lengthAt] ?? 0);
    const length = this.position - writtenAt;
    const start = lengthAt + varintBytes(length + bytesElsewhere);
    if (start !== writtenAt) buffer.copyWithin(start, writtenAt, this.position);
    writeVarint(buffer, lengthAt, length + bytesElsewhere);
    this.position = start + length;
    return start;
  }

  private tag(tag: number): void {
    if (tag < 0x80) this.buffer[this.position++] = tag;
    else this.position = writeVarint(this.buffer, this.position, tag);
  }

  private tryAscii(tag: number, text: string): boolean {
    const { buffer, position: fieldAt } = this;
    this.uint(tag, text.length);
    const start = this.position;
    let allBits = 0;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      buffer[start + index] = code;
      allBits |= code;
    }
    this.position = allBits < 0x80 ? start + text.length : fieldAt;
    return allBits < 0x80;
  }
}
