import {
  bundleHashOf,
  effectivePolicy,
  evenBoundaries,
  formatRange,
  HASH_MAX,
  parseRange,
  parseTopicName,
  partitionName,
  partitionOf,
  partitionOfKey,
  rangeHolding,
  rangesOf,
} from '../src/index.ts';

test('a topic hashes as the CRC32 of its full name', () => {
  expect(bundleHashOf({ full: '123456789' })).toBe(0xcbf43926);
});

test('bundles cover every hash once, and only the last includes its end', () => {
  const boundaries = evenBoundaries(4);
  expect(rangesOf(boundaries).map(formatRange)).toEqual([
    '0x00000000_0x40000000',
    '0x40000000_0x80000000',
    '0x80000000_0xc0000000',
    '0xc0000000_0xffffffff',
  ]);
  const starts = [0, 0x3fffffff, 0x40000000, HASH_MAX].map((hash) => rangeHolding(boundaries, hash).from);
  expect(starts).toEqual([0, 0, 0x40000000, 0xc0000000]);
  expect(rangeHolding(evenBoundaries(1), HASH_MAX)).toEqual({ from: 0, to: HASH_MAX });
  for (const count of [0, 1.5, 4097]) expect(() => evenBoundaries(count)).toThrow('1 to 4096 bundles');
});

test('a range is read with either separator', () => {
  for (const text of ['0x00000000_0x4000000a', ' 0x0-0X4000000A']) {
    expect(parseRange(text)).toEqual({ from: 0, to: 0x4000000a });
  }
  for (const text of ['', '0x5_0x5', '0x9_0x1', '0_1', '0x0_0x100000000']) {
    expect(() => parseRange(text)).toThrow('is not a bundle');
  }
});

test('a partition has one name', () => {
  const topic = parseTopicName('a/b/orders');
  expect(partitionName(topic, 12)).toEqual(parseTopicName('a/b/orders-partition-12'));
  expect(partitionOf(partitionName(topic, 12))).toEqual({ parent: topic, index: 12 });
  for (const name of ['orders', 'orders-partition-01', 'orders-partition-', '-partition-1']) {
    expect(partitionOf(parseTopicName(name))).toBeUndefined();
  }
});

test("a key's partition follows Java's String.hashCode", () => {
  expect(partitionOfKey('hello', 1000)).toBe(99162322 % 1000);
  // Its hash code is the lowest 32-bit integer.
  expect(partitionOfKey('polygenelubricants', 7)).toBe(0);
});

test('the narrowest level that sets a policy wins', () => {
  const of = (ensemble) => ({ persistence: { ensemble, writeQuorum: 1, ackQuorum: 1 } });
  expect(effectivePolicy('persistence', [of(4), of(5), {}, undefined]).ensemble).toBe(5);
  expect(effectivePolicy('persistence', [{}])).toEqual({ ensemble: 3, writeQuorum: 3, ackQuorum: 2 });
});
