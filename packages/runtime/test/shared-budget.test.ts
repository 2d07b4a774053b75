import { SharedBudget, SMALL_SHARE_BYTES, STALL_MS } from '../src/index.ts';
import { ManualClock } from '../src/testing/index.ts';

const MiB = 1024 * 1024;
let clock, budget, events;

beforeEach(() => {
  clock = new ManualClock();
  budget = new SharedBudget(64 * MiB, clock);
  events = [];
});

function holder(name, bytes, traits = {}) {
  const share = budget.open({
    roomMade: () => events.push(`${name} woken`),
    evicted: () => events.push(`${name} evicted`),
    ...traits,
  });
  share.hold(bytes);
  return share;
}

async function pass(ms) {
  clock.advance(ms);
  await new Promise(setImmediate);
  clock.advance(0);
}

test('a sender may queue less, the less room is left', () => {
  const sender = holder('sender', MiB);
  expect(sender.maySend()).toBe(true);
  holder('other', 24 * MiB);
  expect(sender.maySend()).toBe(false);
  sender.hold(SMALL_SHARE_BYTES - 1);
  expect(sender.maySend()).toBe(true);
});

test('the stalled are evicted only while someone waits, and only until there is room', async () => {
  holder('large', 20 * MiB);
  holder('small', 13 * MiB);
  await pass(10 * STALL_MS);
  expect(events).toEqual([]);
  expect(holder('waiter', 0).maySend()).toBe(false);
  await pass(STALL_MS);
  expect(events).toEqual(['large evicted', 'waiter woken']);
  expect(budget.heldBytes).toBe(13 * MiB);
});

test('one that makes progress, or that we hold up, is not stalled', async () => {
  const slow = holder('slow', 20 * MiB);
  holder('held up', 20 * MiB, { isExcused: () => true });
  holder('waiter', 0).maySend();
  for (let round = 0; round < 10; round++) {
    await pass(STALL_MS / 2);
    slow.progressed();
  }
  expect(events).toEqual([]);
});

test('one that is sent small entries goes on while those with large ones wait', () => {
  const [light, heavy] = [holder('light', 0), holder('heavy', 0)];
  light.holdWith(100, 0);
  heavy.holdWith(MiB, 0);
  const crowd = holder('crowd', 33 * MiB);
  expect([light.maySend(), heavy.maySend()]).toEqual([true, false]);
  crowd.hold(48 * MiB);
  expect(light.maySend()).toBe(false);
});

test('unfinished frames that fill it are finished one at a time, in turn', async () => {
  const shares = ['a', 'b', 'c'].map((name) => holder(name, 16 * MiB));
  expect(shares.map((share) => share.mayReceive())).toEqual([true, false, false]);
  shares[0].progressed();
  shares[0].hold(0);
  await pass(0);
  expect(events).toEqual(['b woken']);
  expect(shares.map((share) => share.mayReceive())).toEqual([true, true, false]);
});

test('at the very limit the largest go at once, whatever their excuse, unless that frees nothing', async () => {
  holder('pinned', 30 * MiB, { isPinned: () => true });
  holder('large', 20 * MiB, { isExcused: () => true });
  holder('small', 14 * MiB);
  await Promise.resolve();
  expect(events).toEqual(['large evicted']);
});
