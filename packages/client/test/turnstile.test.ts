import { Turnstile } from '../src/turnstile.ts';

test('a turnstile admits in order, and a place is given up only once', async () => {
  const turnstile = new Turnstile(2);
  let admitted = '';
  const [a, b, c] = ['a', 'b', 'c', 'd', 'e', 'f'].map((name) => turnstile.enter(() => (admitted += name)));
  const after = async (...leavers) => {
    for (const leave of leavers) leave();
    await new Promise(setImmediate);
    return admitted;
  };
  expect(admitted).toBe('');
  expect(await after()).toBe('ab');
  expect(await after(c)).toBe('ab');
  expect(await after(a, a, c)).toBe('abd');
  expect(await after(b)).toBe('abde');
});
