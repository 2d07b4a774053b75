import { randomBytes } from 'node:crypto';

/** Far more than the window of any compressor that a disk or a server might use. */
export const POOL_BYTES = 16 * 1024 * 1024;

let pool: Buffer | undefined;

/** Incompressible bytes, made once. They repeat after `POOL_BYTES`. */
export function payloadAt(index: number, bytes: number): Buffer {
  pool ??= randomBytes(POOL_BYTES);
  const start = (index % Math.floor(POOL_BYTES / bytes)) * bytes;
  return pool.subarray(start, start + bytes);
}
