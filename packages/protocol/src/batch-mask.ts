/**
 * Which messages of a batch are still unacknowledged: bit `i % 8` of byte `i / 8` is set for message `i`.
 * Bits past the end count as clear. Pulsar's ack sets are these same bytes, as little-endian words.
 */
export type BatchMask = Uint8Array;

const BIT_COUNTS = Uint8Array.from({ length: 256 }, (_, byte) => byte.toString(2).replaceAll('0', '').length);

/** The mask that acknowledges messages `first` to `last` of a batch of `batchSize`, and no others. */
export function maskWithout(first: number, last: number, batchSize: number): BatchMask {
  const mask = new Uint8Array(Math.ceil(batchSize / 8)).fill(0xff);
  if (batchSize % 8 !== 0) mask[mask.length - 1] = (1 << (batchSize % 8)) - 1;
  for (let index = first; index <= last; index++) markAcked(mask, index);
  return mask;
}

export function markAcked(mask: BatchMask, index: number): void {
  mask[index >> 3] = (mask[index >> 3] ?? 0) & ~(1 << (index & 7));
}

export function isUnacked(mask: BatchMask, index: number): boolean {
  return ((mask[index >> 3] ?? 0) & (1 << (index & 7))) !== 0;
}

/** A new mask of what both leave unacknowledged. */
export function intersectMasks(a: BatchMask, b: BatchMask): BatchMask {
  const both = new Uint8Array(Math.min(a.length, b.length));
  for (let at = 0; at < both.length; at++) both[at] = (a[at] ?? 0) & (b[at] ?? 0);
  return both;
}

export function countUnacked(mask: BatchMask): number {
  let count = 0;
  for (let at = 0; at < mask.length; at++) count += BIT_COUNTS[mask[at] ?? 0] ?? 0;
  return count;
}

/** What a delivery costs its consumer: of a batch that is partly acknowledged, only the rest. */
export function permitsFor(delivery: { messageCount: number; unacked: BatchMask | undefined }): number {
  return delivery.unacked ? countUnacked(delivery.unacked) : delivery.messageCount;
}
