import { InlineWrites } from '../src/inline-writes.ts';

test('only one block may hold the event loop', () => {
  const inline = new InlineWrites();
  inline.note(4096, 0, 0.5);
  expect([4096, 4097].map((bytes) => inline.suits(bytes, 1))).toEqual([true, false]);
});

test('a disk that has not shown itself to be quick never holds it', () => {
  const inline = new InlineWrites();
  expect(inline.suits(4096, 0)).toBe(false);
  inline.note(4096, 0, 10);
  expect(inline.suits(4096, 60_000)).toBe(false);
});

test('after a slow small write, none may for twenty times as long', () => {
  const inline = new InlineWrites();
  inline.note(4096, 0, 0.5);
  inline.note(2 ** 20, 1, 90);
  expect(inline.suits(4096, 90)).toBe(true);
  inline.note(4096, 100, 150);
  inline.note(4096, 200, 202);
  inline.note(4096, 300, 300.5);
  expect([1149, 1150].map((nowMs) => inline.suits(4096, nowMs))).toEqual([false, true]);
});
