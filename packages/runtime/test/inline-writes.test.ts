import { InlineWrites } from '../src/inline-writes.ts';

test('only one block may hold the event loop', () => {
  expect([4096, 4097].map((bytes) => new InlineWrites().suits(bytes, 0))).toEqual([true, false]);
});

test('after a slow small write, none may for twenty times as long', () => {
  const inline = new InlineWrites();
  inline.note(4096, 0, 0.5);
  inline.note(2 ** 20, 1, 90);
  expect(inline.suits(4096, 90)).toBe(true);
  inline.note(4096, 100, 150);
  inline.note(4096, 200, 202);
  expect([1149, 1150].map((nowMs) => inline.suits(4096, nowMs))).toEqual([false, true]);
});
