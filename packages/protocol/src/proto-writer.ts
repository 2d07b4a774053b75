import type { Uint64 } from './proto-reader.ts';

export const VARINT_BYTES_MAX = 10;

/** For a value below 2^32. */
export function varintBytes(value: number): number {
  return value < 0x80 ? 1 : value < 0x4000 ? 2 : Math.ceil((32 - Math.clz32(value)) / 7);
}

/** Writes a non-negative varint, and returns the position after it. The caller has made room. */
export function writeVarint(bytes: Uint8Array, at: number, value: Uint64): number {
  let position = at;
  let rest = value;
  while (typeof rest === 'bigint') {
    if (rest <= Number.MAX_SAFE_INTEGER) {
      rest = Number(rest);
    } else {
      bytes[position++] = Number(rest & 0x7fn) | 0x80;
      rest >>= 7n;
    }
  }
  for (; rest > 0x7fffffff; rest = Math.floor(rest / 128)) bytes[position++] = (rest % 128) | 0x80;
  for (; rest > 0x7f; rest >>>= 7) bytes[position++] = (rest & 0x7f) | 0x80;
  bytes[position++] = rest;
  return position;
}

/** Big-endian, and without the checks of `Buffer`'s own. */
export function writeUint32(bytes: Uint8Array, at: number, value: number): void {
  bytes[at] = value >>> 24;
  bytes[at + 1] = value >>> 16;
  bytes[at + 2] = value >>> 8;
  bytes[at + 3] = value;
}
