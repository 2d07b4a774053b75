import { lakehouseSettingsOf } from '@geminga/protocol';
import { retryDelayMs, Schedule } from '../../src/offload/schedule.ts';

const settings = lakehouseSettingsOf({ format: 'delta', commitIntervalMs: 10_000, commitBytes: 1000 });
const record: any = { positions: [5, 7] };
const NO_MORE = { hasMore: false, tidyInMs: Infinity };

const demand = (fields = {}): any => ({
  partition: 0,
  position: 5,
  pendingBytes: 1,
  hurriedAtMs: 0,
  ...fields,
});
const dueAt = (schedule, nowMs, ...demands) => schedule.dueAtMs(demands, record, settings, nowMs);

function afterRound(lengthMs = 0, outcome = NO_MORE) {
  const schedule = new Schedule();
  schedule.started(1000);
  schedule.succeeded(outcome, 1000 + lengthMs);
  return schedule;
}

test('a table that is new to a process gets a round at once, and then rests until it needs tidying', () => {
  expect(new Schedule().rest(1000)).toBe(false);
  expect(dueAt(new Schedule(), 1000)).toBe(0);
  expect(afterRound().rest(1e12)).toBe(true);
  const untidy = afterRound(0, { hasMore: false, tidyInMs: 500 });
  expect([untidy.rest(1499), untidy.rest(1500)]).toEqual([true, false]);
});

test('the interval runs from when the oldest message may have come, and later ones do not prolong it', () => {
  const schedule = afterRound();
  schedule.rest(50_000);
  expect(dueAt(schedule, 60_000, demand())).toBe(69_600);
  expect(dueAt(schedule, 65_000, demand({ pendingBytes: 2 }))).toBe(69_600);
});

test.each([
  [0, 10_600],
  [3000, 7600],
  [8000, 5600],
])('after a round of %i ms the next starts early by as much, up to half the interval', (lengthMs, atMs) => {
  expect(dueAt(afterRound(lengthMs), 1000 + lengthMs, demand())).toBe(atMs);
});

test('the size of a commit counts all partitions, but not bytes that were committed already', () => {
  const [first, second] = [demand({ pendingBytes: 600 }), { partition: 1, pendingBytes: 400 }];
  expect(dueAt(afterRound(), 1000, first, demand({ ...second, position: 7 }))).toBeLessThan(1000);
  expect(dueAt(afterRound(), 1000, first, demand({ ...second, position: 6 }))).toBe(10_600);
});

test('a full commit is followed by the next at once', () => {
  expect(dueAt(afterRound(0, { hasMore: true, tidyInMs: Infinity }), 1000, demand())).toBe(1000);
});

test('retries slow down to one in 30 s, and a success forgets them', () => {
  const schedule = afterRound();
  const delays = Array.from({ length: 8 }, () => {
    schedule.failed(false, 2000);
    return dueAt(schedule, 2000) - 2000;
  });
  expect(delays).toEqual([500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000]);
  expect(retryDelayMs(5000)).toBe(30_000);
  schedule.succeeded(NO_MORE, 3000);
  expect(schedule.failures).toBe(0);
});

test('each request for a commit cuts one wait for a retry short', () => {
  const schedule = afterRound();
  schedule.failed(false, 2000);
  expect(dueAt(schedule, 2000, demand({ hurriedAtMs: 1 }))).toBe(0);
  schedule.failed(false, 2100);
  expect(dueAt(schedule, 2100, demand({ hurriedAtMs: 1 }))).toBe(3100);
  expect(dueAt(schedule, 2100, demand({ hurriedAtMs: 2 }))).toBe(0);
});

test('a round that fails after its commit leaves the next to the interval', () => {
  const schedule = afterRound();
  schedule.started(20_000);
  schedule.failed(true, 20_100);
  expect(schedule.failures).toBe(0);
  expect(dueAt(schedule, 20_200, demand())).toBe(29_600);
});
