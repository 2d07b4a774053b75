import { localBookies } from '@geminga/ledger';
import { GemingaError } from '@geminga/protocol';
import { checkBookies } from '../../src/admin/bookie-check.ts';
import { openBookie } from '../test-broker.ts';

let bookie;
beforeAll(async () => (bookie = await openBookie()));
afterAll(() => bookie.close());

/** Two sound bookies, and one that is registered as writable and gives this answer. */
function beside(holdings) {
  const odd = { status: () => bookie.status(), holdings };
  return localBookies(new Map(Object.entries({ odd, first: bookie, second: bookie })));
}

test('a bookie that has never been called counts only if it answers, and the error says why it did not', async () => {
  const bookies = beside(() => Promise.reject(new GemingaError('Unavailable', 'self-signed certificate')));
  expect(bookies.all().get('odd')?.isReachable).toBe(true);
  await expect(checkBookies(bookies, 3)).rejects.toMatchObject({
    code: 'Unavailable',
    message: 'writes need 3 writable bookies, and there are 2: self-signed certificate',
  });
});

test('a silent bookie is not waited for once enough others have answered', async () => {
  const bookies = beside(() => new Promise(() => undefined));
  await expect(checkBookies(bookies, 2)).resolves.toBeUndefined();
});

test('the error counts the bookies that are full', async () => {
  const full: any = { status: () => ({ ...bookie.status(), writable: false }) };
  const bookies = localBookies(new Map(Object.entries({ full, bookie })));
  await expect(checkBookies(bookies, 2)).rejects.toThrow('and there is 1: the disk is full on 1 of 2');
});
