import { ManualClock } from '@geminga/runtime/testing';
import { EtcdLease } from '../src/etcd/lease.ts';
import type { Members } from '../src/etcd/members.ts';
import { isPending } from './etcd-support.ts';

/** A lease of 4 s, asked for at time 0, whose renewals the test answers. */
function setUp() {
  const clock = new ManualClock();
  const renewals: { member: number; atMs: number; answer: (ttl: number) => Promise<unknown> }[] = [];
  const all = [0, 1, 2].map((member) => ({
    call: () =>
      new Promise((resolve) => {
        const answer = (ttl: number) => (
          resolve({ TTL: { toNumber: () => ttl } }),
          new Promise(setImmediate)
        );
        renewals.push({ member, atMs: clock.monotonic(), answer });
      }),
  }));
  const lease = new EtcdLease('1', 4000, 0, { all, inUse: all[0] } as unknown as Members, clock);
  return { clock, renewals, lease };
}

test('a renewal counts from when it was sent, however late its answer', async () => {
  const { clock, renewals, lease } = setUp();
  clock.advance(3900);
  await renewals[0]!.answer(4);
  clock.advance(1099);
  expect(await isPending(lease.lost)).toBe(true);
  clock.advance(1);
  expect(await isPending(lease.lost)).toBe(false);
  expect(clock.pendingTimers).toBe(0);
});

test('one member is asked each second, and all of them when it is slow', async () => {
  const { clock, renewals } = setUp();
  clock.advance(1000);
  await renewals[0]!.answer(4);
  clock.advance(1250);
  expect(renewals.map(({ member, atMs }) => `${member}@${atMs}`).join(' ')).toBe(
    '0@1000 0@2000 0@2250 1@2250 2@2250',
  );
});

test('an overtaken answer does not shorten the lease', async () => {
  const { clock, renewals, lease } = setUp();
  clock.advance(2000);
  await renewals.at(-1)!.answer(4);
  await renewals[0]!.answer(4);
  clock.advance(3999);
  expect(await isPending(lease.lost)).toBe(true);
});

test('a lease that etcd says is gone is lost at once, and stays so', async () => {
  const { clock, renewals, lease } = setUp();
  clock.advance(1250);
  await renewals[0]!.answer(0);
  await renewals[1]!.answer(4);
  expect(await isPending(lease.lost)).toBe(false);
  expect(clock.pendingTimers).toBe(0);
});
