import { SeededRandom } from '@geminga/runtime/testing';
import { judge, TOLERANCES } from './verdict.ts';

const MINUTE_MS = 60_000;
const TOLERANCE = TOLERANCES.heapBytes;

/** Half an hour in which all went well, with a heap that follows `valueAt(minute)`. */
function run(valueAt: (minute: number) => number | undefined = () => 0, changes = {}) {
  const samples = Array.from({ length: 120 }, (_, index) => {
    const value = valueAt(index / 4);
    const readings = value === undefined ? [] : [{ subject: 'broker', measure: 'heapBytes' as const, value }];
    return { atMs: (index / 4) * MINUTE_MS, readings };
  });
  return judge({
    durationMs: 30 * MINUTE_MS,
    samples,
    plannedCycles: 1000,
    done: { topics: 600, clients: 395 },
    failures: ['a timeout'],
    steady: { sent: 50, received: 51 },
    deadProcesses: [],
    leftovers: [],
    ...changes,
  });
}

const random = new SeededRandom(1);
const saw = (period: number) => (minute: number) => 5 * TOLERANCE * ((minute % period) / period);
/** The windows are 15 minutes apart. */
const leak = (minute: number) => (2 * TOLERANCE * minute) / 15;

test.each<[string, (minute: number) => number]>([
  ['a constant', () => 9 * TOLERANCE],
  ['noise', () => 3 * TOLERANCE * random.next()],
  ['a quick sawtooth', saw(1.3)],
  ['a sawtooth that is nearly as long as a window', saw(6.5)],
  ['growth that ends with the warm-up', (minute) => Math.min(minute, 7) * TOLERANCE],
  ['a burst at the end', (minute) => (minute > 27 ? 20 * TOLERANCE : 0)],
  ['one early dip', (minute) => (minute === 10 ? 0 : 9 * TOLERANCE)],
  ['a fall', (minute) => (30 - minute) * TOLERANCE],
  ['growth within the tolerance', (minute) => leak(minute) / 3],
])('%s is flat', (_, valueAt) => {
  expect(run(valueAt).problems).toEqual([]);
});

test.each<[string, (minute: number) => number | undefined]>([
  ['steady growth', leak],
  ['growth under noise', (minute) => leak(minute) + 3 * TOLERANCE * random.next()],
  ['growth under a sawtooth', (minute) => leak(minute) + saw(2.7)(minute)],
  ['a step that stays', (minute) => (minute > 18 ? 2 * TOLERANCE : 0)],
  ['growth with one late dip', (minute) => (minute === 25 ? 0 : leak(minute))],
  ['a series that begins late', (minute) => (minute > 16 ? 2 * TOLERANCE : undefined)],
])('%s is a leak', (_, valueAt) => {
  expect(run(valueAt).problems).toEqual(['broker heapBytes grew']);
});

test.each([
  [{ deadProcesses: ['bookie-2'] }, 'bookie-2 died'],
  [{ done: { topics: 500, clients: 200 } }, 'only 700 of 1000 cycles were done'],
  [{ done: { topics: 1000, clients: 0 } }, 'never done: clients'],
  [{ failures: Array(11).fill('a timeout') }, '11 cycles or sends failed'],
  [{ steady: { sent: 50, received: 49 } }, 'the steady flow delivered 49 of 50 messages'],
  [{ steady: { sent: 0, received: 0 } }, 'the steady flow delivered 0 of 0 messages'],
  [{ leftovers: ['/topics/a/b/c'] }, '/topics/a/b/c was left behind'],
  [{ samples: [] }, 'a window has fewer than 10 samples'],
])('a flat run fails with %j', (changes, problem) => {
  expect(run(undefined, changes).problems).toEqual([problem]);
});
