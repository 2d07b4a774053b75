import { GemingaError } from '@geminga/protocol';
import { parse } from 'lossless-json';
import type { Cell } from '../../schema.ts';
import type { Budget } from '../budget.ts';
import { utf8Text } from '../byte-reader.ts';
import { misfit } from '../misfit.ts';

/** A number as it was written. */
export class Digits {
  constructor(readonly text: string) {}
}

/** Made once, since a stack trace would cost more than the message does. */
const DIGITS_NEEDED = new Error('the payload must be parsed without loss');
const SAFE_INTEGER = /^-?\d{1,15}$/;
/** A double keeps 15 digits. This also matches inside strings, which only costs time. */
const LONG_NUMBER = /\d[\d.]{15,}(?:[eE][+-]?\d+)?/g;

const LOSSLESS = {
  parseNumber: (text: string): unknown => (SAFE_INTEGER.test(text) ? Number(text) : new Digits(text)),
  onDuplicateKey: ({ newValue }: { newValue: unknown }): unknown => newValue,
};

/** The message that is being read. `JSON.parse` is several times faster, so it is used until digits matter. */
export class Payload {
  private text = '';
  private isLossless = false;
  private hasWholeSeconds: boolean | undefined;
  private longMagnitudes: Set<number> | undefined;

  constructor(private readonly budget: Budget) {}

  read(bytes: Buffer, convert: (json: unknown) => Cell): Cell {
    this.text = utf8Text(bytes);
    this.hasWholeSeconds = this.longMagnitudes = undefined;
    const rewind = this.budget.mark();
    try {
      return convert(this.parse(false));
    } catch (error) {
      if (error !== DIGITS_NEEDED) throw error;
      rewind();
      return convert(this.parse(true));
    } finally {
      this.text = '';
    }
  }

  /** Text that has the number's exact value, though maybe not its spelling. */
  exactTextOf(number: number | Digits): string {
    if (typeof number !== 'number' || this.isLossless) return this.digitsOf(number);
    this.longMagnitudes ??= new Set(this.text.match(LONG_NUMBER)?.map(Number));
    return this.longMagnitudes.has(Math.abs(number)) ? this.digitsOf(number) : String(number);
  }

  digitsOf(number: number | Digits): string {
    if (!this.isLossless) throw DIGITS_NEEDED;
    return typeof number === 'number' ? String(number) : number.text;
  }

  /** Jackson writes an instant as seconds with nine decimals, which `JSON.parse` may make an integer of. */
  get mayHideSeconds(): boolean {
    return !this.isLossless && (this.hasWholeSeconds ??= /\.(?:000|999)\d{6}\b/.test(this.text));
  }

  /** The Python client indents by one space, which no other does. */
  get isFromPython(): boolean {
    return this.text.startsWith('{\n "');
  }

  private parse(isLossless: boolean): unknown {
    this.isLossless = isLossless;
    try {
      return isLossless ? parse(this.text, null, LOSSLESS) : JSON.parse(this.text);
    } catch (error) {
      throw misfit(`it is not JSON: ${GemingaError.from(error).message}`);
    }
  }
}

export function isNumber(json: unknown): json is number | Digits {
  return typeof json === 'number' || json instanceof Digits;
}

export function isObject(json: unknown): json is Readonly<Record<string, unknown>> {
  return typeof json === 'object' && json !== null && !Array.isArray(json) && !(json instanceof Digits);
}

export function rounded(number: number | Digits): number {
  return typeof number === 'number' ? number : Number(number.text);
}

export function wrongType(expected: string, json: unknown): GemingaError {
  const found = isNumber(json)
    ? 'number'
    : Array.isArray(json)
      ? 'array'
      : json === null
        ? 'null'
        : typeof json;
  return misfit(`it has a JSON ${found} in place of ${expected}`);
}
