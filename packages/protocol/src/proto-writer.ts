import type { Uint64 } from './proto-reader.ts';

export const VARINT_BYTES_MAX = 10;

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
