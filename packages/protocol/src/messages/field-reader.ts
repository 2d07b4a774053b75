import { isUtf8 } from 'node:buffer';
import { PROPERTY } from '../entry-fields.ts';
import { GemingaError } from '../errors.ts';
import { ProtoReader } from '../proto-reader.ts';
import type { Views } from '../views.ts';

/** Up to this many bytes, a loop over them costs less than a call into native code. */
const SHORT_TEXT_BYTES_MAX = 64;

/** Reads the fields that hold bytes or text, too. */
export class FieldReader extends ProtoReader {
  constructor(
    protected readonly views: Views,
    start: number,
    end: number,
  ) {
    super(views.bytes, start, end);
  }

  slice(): Buffer {
    const end = this.fieldEnd();
    const slice = this.views.of(this.position, end);
    this.position = end;
    return slice;
  }

  /** It is cheaper if `likely` is what it finds. */
  text(likely?: string): string {
    const { bytes } = this.views;
    const end = this.fieldEnd();
    const start = this.position;
    this.position = end;
    return likely !== undefined && spells(bytes, start, end, likely) ? likely : this.decode(start, end);
  }

  /** Adds one name and its value. */
  property(properties: Record<string, string>): void {
    const end = this.fieldEnd();
    let name = '';
    let value = '';
    while (this.position < end) {
      const field = this.uint();
      if (field === PROPERTY.name) name = this.text();
      else if (field === PROPERTY.value) value = this.text();
      else this.skip(field);
    }
    if (this.position > end) throw new GemingaError('Malformed', 'a property is longer than its field');
    if (name !== '__proto__') properties[name] = value;
    else Object.defineProperty(properties, name, { value, enumerable: true, configurable: true });
  }

  protected decode(start: number, end: number): string {
    return this.views.bytes.toString(undefined, start, end);
  }

  protected isUtf8(start: number, end: number): boolean {
    const { views } = this;
    let at = start;
    if (end - start <= SHORT_TEXT_BYTES_MAX) while (at < end && (views.bytes[at] ?? 0) < 0x80) at++;
    return at === end || isUtf8(views.of(start, end));
  }
}

/** False for any text that is not ASCII. */
function spells(bytes: Buffer, start: number, end: number, text: string): boolean {
  if (end - start !== text.length) return false;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (bytes[start + index] !== code || code >= 0x80) return false;
  }
  return true;
}
