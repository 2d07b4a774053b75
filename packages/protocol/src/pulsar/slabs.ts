/** Enough for a few receipts or small messages, which is all that most connections are sent in a turn. */
const SMALL_BYTES = 1024;
const LARGE_BYTES = 16 * 1024;
const SPARE_BYTES_MAX = 2 * 1024 * 1024;

/*
 * Buffers for outgoing frames, which all the connections of a process share. A fresh one costs an allocation,
 * page faults and a collection, and one that a quiet connection keeps is wasted.
 */
const spareSmall: Buffer[] = [];
const spareLarge: Buffer[] = [];

/** Its contents are arbitrary. */
export function takeSlab(bytesMin: number): Buffer {
  if (bytesMin <= SMALL_BYTES) return spareSmall.pop() ?? Buffer.allocUnsafeSlow(SMALL_BYTES);
  if (bytesMin <= LARGE_BYTES) return spareLarge.pop() ?? Buffer.allocUnsafeSlow(LARGE_BYTES);
  return Buffer.allocUnsafeSlow(bytesMin);
}

/** Nothing may refer to it any more. */
export function returnSlab(slab: Buffer): void {
  const spare = slab.length === SMALL_BYTES ? spareSmall : spareLarge;
  if (slab.length <= LARGE_BYTES && spare.length * slab.length < SPARE_BYTES_MAX) spare.push(slab);
}
