import fc from 'fast-check';
import { bytes, dateTime, duration, rate } from '../src/text/format.ts';
import { indentJson } from '../src/text/indent-json.ts';
import { idOf, markOf } from '../src/text/message-ids.ts';

test.each([
  [bytes, 0, '0 B'],
  [bytes, 0.4, '0 B'],
  [bytes, 1023, '1,023 B'],
  [bytes, 1.5 * 2 ** 30, '1.5 GiB'],
  [rate, 0.001, '0/s'],
  [rate, 12_345.6, '12,346/s'],
  [duration, 0.25, '0.25 ms'],
  [duration, 38_500, '38.5 s'],
  [duration, 297_000, '4 min 57 s'],
  [duration, 86_400_000 + 59_000, '1 d'],
  [dateTime, 2 ** 53 - 1, '9007199254740991 ms'],
])('%p of %p is %p', (format, value, text) => {
  expect(format(value).replace(/\s/g, ' ')).toBe(text);
});

test('JSON is laid out as JSON.stringify does it', () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 5 }), (value) => {
      expect(indentJson(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
    }),
    { seed: 1 },
  );
});

test('laying JSON out keeps long numbers, leaves other text alone, and is bounded in depth', () => {
  expect(indentJson('[ 9007199254740993 ]')).toBe('[\n  9007199254740993\n]');
  expect(indentJson('{"cut": [1,')).toBe('{"cut": [1,');
  expect(indentJson('['.repeat(2000) + ']'.repeat(2000)).length).toBeLessThan(200_000);
});

test('an id that is shown can be typed again', () => {
  expect(markOf(idOf({ ledgerId: 7, entryId: 42, batchIndex: 0 }))).toEqual({
    position: '7:42',
    batchIndex: 0,
  });
  expect(markOf(idOf({ ledgerId: 7, entryId: 42 }))).toEqual({ position: '7:42' });
  expect(markOf('2024-05-01 12:00')).toBeUndefined();
});
