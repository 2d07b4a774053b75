import { hashSync } from '@node-rs/bcrypt';
import { fileWith, open } from './rig.ts';

const WRONG = 'Unauthenticated: the user or the password is wrong';
/** What `openssl passwd -apr1` makes of "pä:ss". */
const MD5 = '$apr1$8xQ.ab/Z$gD7aqcHy.KOW3.rJg0Y2l.';
const bcrypt = (password) => hashSync(password, { cost: 4, version: '2y' });
const withUsers = (text) => open({ passwordFile: fileWith(text) });

test("bcrypt and Apache's MD5 are checked", async () => {
  const { password, token } = await withUsers(
    `# users\r\nalice:${bcrypt('sésame')}\r\n\r\nbob:${MD5}:a note\n`,
  );
  expect([await password('alice', 'sésame'), await password('bob', 'pä:ss')]).toEqual(['alice', 'bob']);
  for (const [user, text] of [
    ['alice', ''],
    ['alice', 'pä:ss'],
    ['bob', 'pä:s'],
    ['bob', MD5],
    ['bob', 'x'.repeat(300)],
  ])
    expect(await password(user, text)).toBe(WRONG);
  expect(await token('x')).toMatch('takes no tokens: sign in with a password');
});

test("an unknown user waits for a real hash, and is refused even with that hash's password", async () => {
  const { authenticator } = await withUsers(`alice:${bcrypt('one')}`);
  const verdict = authenticator.identify({ secret: { kind: 'password', user: 'nobody', password: 'one' } });
  await expect(verdict).rejects.toThrow('the user or the password is wrong');
});

test('a right password is answered at once the next time, until the file says otherwise', async () => {
  const path = fileWith(`alice:${bcrypt('one')}`);
  const { authenticator, password, rewrite } = await open({ passwordFile: path });
  await password('alice', 'one');
  const again = authenticator.identify({ secret: { kind: 'password', user: 'alice', password: 'one' } });
  expect(again).toEqual({ role: 'alice', expiresAt: Infinity });
  expect(await password('alice', 'two')).toBe(WRONG);
  await rewrite(path, `alice:${bcrypt('two')}`);
  expect([await password('alice', 'one'), await password('alice', 'two')]).toEqual([WRONG, 'alice']);
  await rewrite(path, '');
  expect(await password('alice', 'two')).toBe(WRONG);
});

test('only so many checks wait, and equal ones count once', async () => {
  const { password } = await withUsers(`alice:${bcrypt('one')}`);
  const many = (textOf) =>
    Promise.all(Array.from({ length: 260 }, (_, index) => password('alice', textOf(index))));
  expect(new Set(await many(() => 'one'))).toEqual(new Set(['alice']));
  const verdicts = await many(String);
  expect(verdicts.filter((verdict) => verdict.startsWith('Unavailable'))).toHaveLength(4);
});

test("one host's wrong passwords neither fill the line for another's nor go before it", async () => {
  const { authenticator } = await withUsers(`alice:${bcrypt('one')}`);
  const from = (host, password) =>
    authenticator.identify({ secret: { kind: 'password', user: 'alice', password } }, host);
  let wrongCount = 0;
  const guesses = Array.from({ length: 300 }, (_, index) =>
    from('guesser', String(index)).catch(({ code }) => code === 'Unauthenticated' && wrongCount++),
  );
  expect(await from('other', 'one')).toMatchObject({ role: 'alice' });
  expect(wrongCount).toBeLessThan(4);
  await Promise.all(guesses);
});

test('a host that has filled the line is refused a remembered password like a wrong one', async () => {
  const { authenticator } = await withUsers(`alice:${bcrypt('one')}`);
  const from = (host, password) =>
    authenticator.identify({ secret: { kind: 'password', user: 'alice', password } }, host);
  await from('other', 'one');
  const guesses = Promise.allSettled(
    Array.from({ length: 300 }, (_, index) => Promise.resolve(from('guesser', `${index}`))),
  );
  expect(from('other', 'one')).toMatchObject({ role: 'alice' });
  await expect(from('guesser', 'one')).rejects.toMatchObject({ code: 'Unavailable' });
  await guesses;
});

test.each([
  ['bob:hunter2', 'line 2 is not USER:HASH'],
  ['bob:{SHA}hunter2=', 'line 2 is not USER:HASH'],
  ['hunter2', 'line 2 is not USER:HASH'],
  [`bob:${bcrypt('x').replace('$04$', '$31$')}`, 'line 2 is not USER:HASH'],
  [`system:serviceaccount:a:b:${MD5}`, 'line 2 is not USER:HASH'],
  [`:${MD5}`, 'the user of line 2 is not a role'],
  [`alice:${MD5}`, 'line 2 repeats an earlier user'],
])('a bad line is refused by its number alone (%#)', async (line, words) => {
  const message = await withUsers(`alice:${MD5}\n${line}`).catch(String);
  expect(message).toMatch(words);
  expect(message).not.toMatch('hunter2');
});
