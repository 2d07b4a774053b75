import { crc32c } from '@node-rs/crc32';
import { checksumOf } from '../src/index.ts';

test('a range of any length has the checksum that the native code gives it', () => {
  const bytes = Uint8Array.from({ length: 420 }, (_, index) => index * 151 + 7);
  const lengths = Array.from({ length: 400 }, (_, length) => length);
  expect(lengths.map((length) => checksumOf(bytes, 3, 3 + length))).toEqual(
    lengths.map((length) => crc32c(bytes.subarray(3, 3 + length))),
  );
});
