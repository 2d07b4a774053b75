import { GemingaError } from '@geminga/protocol';
import { showBookies, untilDrained } from '../src/admin/bookies.ts';

const bookie = (state, progress?): any => ({ id: 'b1', address: 'host:3181', state, progress });
const draining = (ledgersLeft, bytesCopied, ...blockers) =>
  bookie('draining', {
    ledgersLeft,
    ledgersMoved: 4 - ledgersLeft,
    bytesCopied,
    repairStartsInMs: 0,
    blockers,
  });
const BLOCKER = { ledgerId: 4, topic: 'persistent://t/n/one', reason: 'no bookie that has it is running' };

/** Each look finds the next of these: the bookie, an error, or undefined for no such bookie. */
const follow = (...looks) => followOn(false, looks);

async function followOn(isShown, looks) {
  const steps: object[] = [];
  const lines: string[] = [];
  const lookAgain = (): Promise<any> => {
    const look = looks.shift();
    if (look instanceof Error) return Promise.reject(look);
    return Promise.resolve({ bookies: [{ id: 'other', state: 'active' }, ...(look ? [look] : [])] });
  };
  const last = await untilDrained(bookie('draining'), lookAgain, {
    isShown,
    show: (step) => steps.push(step),
    print: (line) => lines.push(line),
  });
  return { last, lines, steps };
}

test('a decommission reports progress as it changes, and a blocker once', async () => {
  const { last, lines } = await follow(
    bookie('draining'),
    draining(3, 0, BLOCKER),
    draining(3, 0, BLOCKER),
    draining(1, 2048, BLOCKER),
    new GemingaError('Unavailable', 'no broker answers'),
    bookie('decommissioned'),
  );
  expect(last.state).toBe('decommissioned');
  expect(lines).toEqual([
    'draining host:3181: starting',
    'draining host:3181: 3 ledgers left, 0 B copied',
    'ledger 4 of persistent://t/n/one cannot leave host:3181 yet: no bookie that has it is running',
    'draining host:3181: 1 ledger left, 2.0 KiB copied',
    'cannot see the progress just now: no broker answers',
  ]);
});

test('on a terminal the counts go to the display, and only blockers are printed', async () => {
  const looks = [draining(3, 0, BLOCKER), draining(1, 2048, BLOCKER), bookie('decommissioned')];
  const { lines, steps } = await followOn(true, looks);
  expect(steps).toEqual([
    { detail: 'starting' },
    { done: 1, total: 4, detail: '0 B copied' },
    { done: 3, total: 4, detail: '2.0 KiB copied' },
  ]);
  expect(lines).toEqual([expect.stringContaining('cannot leave')]);
});

test('a bookie whose record has gone is done, and has no blockers left', async () => {
  expect((await follow(draining(1, 0, BLOCKER), undefined)).last).toEqual(bookie('decommissioned'));
});

test('the wait fails on a recommission, and on an error that will not pass', async () => {
  await expect(follow(bookie('active'))).rejects.toThrow('recommissioned meanwhile');
  await expect(follow(new GemingaError('PermissionDenied', 'not you'))).rejects.toThrow('not you');
});

test('the list names a bookie that is running and cannot be reached', () => {
  const row = (address, running, reachable) => ({
    ...bookie('active'),
    ...{ address, zone: '', running, reachable, usedBytes: 0, freeBytes: 0, damageCount: 0 },
  });
  const lines = showBookies([row('a:1', true, true), row('b:1', true, false), row('c:1', false, false)]);
  expect(lines.slice(4)).toEqual([
    '',
    'b:1 is running, but the broker that answered cannot get through to it',
  ]);
});
