/** Murmur3, 32 bits, seed 0, with the sign bit cleared: the hash that Pulsar gives a key. */
export function hashKey(bytes: Uint8Array, start = 0, end = bytes.length): number {
  const length = end - start;
  let hash = 0;
  let word = 0;
  for (let at = 0; at < length; at++) {
    word |= (bytes[start + at] ?? 0) << ((at & 3) * 8);
    if ((at & 3) !== 3) continue;
    hash = (Math.imul(rotateLeft(hash ^ scramble(word), 13), 5) + 0xe6546b64) | 0;
    word = 0;
  }
  hash ^= scramble(word) ^ length;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) & 0x7fffffff;
}

function scramble(word: number): number {
  return Math.imul(rotateLeft(Math.imul(word, 0xcc9e2d51), 15), 0x1b873593);
}

function rotateLeft(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}
