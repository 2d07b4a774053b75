import { ByteSink } from './byte-sink.ts';
import type { Value } from './plain.ts';
import type { Leaf } from './tree.ts';

/** As a footer has them: in the PLAIN encoding, without a length. */
export interface Bounds {
  readonly lower: Uint8Array;
  readonly upper: Uint8Array;
  /** Both are among the values. */
  readonly isExact: boolean;
}

const STRING_BYTES_MAX = 64;
/** Below these, UTF-16 and UTF-8 sort alike. */
const SORTS_DIFFERENTLY = /[\ud800-\uffff]/;

export function boundsOf(leaf: Leaf, values: readonly Value[]): Bounds | undefined {
  const { kind } = leaf.field.type;
  if (kind === 'binary' || values.length === 0) return undefined;
  if (kind === 'string') return stringBounds(values as readonly string[]);
  const isFloating = kind === 'float' || kind === 'double';
  if (isFloating && values.includes(NaN)) return undefined;
  const [lower, upper] = extremesOf(values);
  const encode = (value: Value): Uint8Array => {
    const sink = new ByteSink(16);
    leaf.plain.write(sink, [value]);
    return sink.written;
  };
  // The format wants a bound of zero to cover both zeros.
  return {
    lower: encode(lower === 0 ? -0 : lower),
    upper: encode(upper === 0 ? 0 : upper),
    isExact: !isFloating || (lower !== 0 && upper !== 0),
  };
}

/** The bounds of several chunks together, as cells. */
export function unionOf(leaf: Leaf, all: readonly Bounds[]): { lower: Value; upper: Value } {
  const encoded = all.flatMap(({ lower, upper }) => [Buffer.from(lower), Buffer.from(upper)]);
  const { kind } = leaf.field.type;
  if (kind === 'string') {
    const [lower, upper] = stringExtremesOf(encoded.map((bytes) => bytes.toString()));
    return { lower, upper };
  }
  const [lower, upper] = extremesOf(encoded.flatMap((bytes) => leaf.plain.read(bytes, 1)));
  if (leaf.plain.physicalType === 'INT64')
    return { lower: BigInt(lower as number), upper: BigInt(upper as number) };
  const isFloating = kind === 'float' || kind === 'double';
  return { lower: isFloating && lower === 0 ? -0 : lower, upper: upper === 0 ? 0 : upper };
}

function extremesOf<T extends Value>(values: readonly T[]): [T, T] {
  let lower = values[0] as T;
  let upper = lower;
  for (let at = 1; at < values.length; at++) {
    const value = values[at] as T;
    if (value > upper) upper = value;
    else if (value < lower) lower = value;
  }
  return [lower, upper];
}

function stringExtremesOf(values: readonly string[]): [string, string] {
  // Not `extremesOf`: a comparison that has seen both numbers and strings is slow for either.
  let least = values[0] as string;
  let greatest = least;
  for (let at = 1; at < values.length; at++) {
    const value = values[at] as string;
    if (value > greatest) greatest = value;
    else if (value < least) least = value;
  }
  // Two strings sort differently only if both have such a character.
  if (!SORTS_DIFFERENTLY.test(least + greatest)) return [least, greatest];
  // With a character for each byte. One cut short still shows that it is too long to be a bound.
  const spelled = values.map((value) => Buffer.from(value.slice(0, STRING_BYTES_MAX + 2)).toString('latin1'));
  const [lower, upper] = extremesOf(spelled);
  return [Buffer.from(lower, 'latin1').toString(), Buffer.from(upper, 'latin1').toString()];
}

function stringBounds(values: readonly string[]): Bounds | undefined {
  const [least, greatest] = stringExtremesOf(values);
  const [lower, prefix] = [prefixOf(least), prefixOf(greatest)];
  const upper = prefix === greatest ? greatest : successorOf(prefix);
  if (upper === undefined) return undefined;
  return {
    lower: Buffer.from(lower),
    upper: Buffer.from(upper),
    isExact: lower === least && upper === greatest,
  };
}

function prefixOf(text: string): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(STRING_BYTES_MAX)).read);
}

/** A string above all that start with the prefix, if there is one. */
function successorOf(prefix: string): string | undefined {
  const points = Array.from(prefix, (character) => character.codePointAt(0) ?? 0);
  for (let last = points.pop(); last !== undefined; last = points.pop()) {
    if (last < 0x10ffff) return String.fromCodePoint(...points, last === 0xd7ff ? 0xe000 : last + 1);
  }
  return undefined;
}
