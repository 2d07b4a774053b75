import { setImmediate as turn } from 'node:timers/promises';
import { silentLogger as logger } from '@geminga/runtime';
import { ManualClock } from '@geminga/runtime/testing';
import { type Next, WorkQueue } from '../src/kube/work-queue.ts';

function rig(concurrency = 2) {
  const clock = new ManualClock();
  const begun: string[] = [];
  const running = new Map<string, (outcome: Next | Error) => void>();
  const work = (key: string) =>
    new Promise<Next>((resolve, reject) => {
      begun.push(key);
      running.set(key, (outcome) => (outcome instanceof Error ? reject(outcome) : resolve(outcome)));
    });
  const finish = async (key: string, outcome: Next | Error = 'never') => {
    running.get(key)!(outcome);
    await turn();
  };
  return { clock, begun, finish, queue: new WorkQueue({ concurrency, work, clock, logger }) };
}

test('nothing is done before the start, and then a few keys at once, each once', async () => {
  const { queue, begun, finish } = rig();
  for (const key of 'abacb') queue.add(key);
  expect(begun).toEqual([]);
  queue.start();
  expect(begun).toEqual(['a', 'b']);
  await finish('b');
  await finish('a');
  expect(begun).toEqual(['a', 'b', 'c']);
});

test('a key that is added while it is worked on is done again afterwards, and holds up no other', async () => {
  const { queue, begun, finish } = rig();
  queue.start();
  for (const key of 'aaab') queue.add(key);
  expect(begun).toEqual(['a', 'b']);
  await finish('a');
  await finish('a');
  expect(begun).toEqual(['a', 'b', 'a']);
});

test('failures back off up to a limit, and a success starts that over', async () => {
  const { queue, clock, begun, finish } = rig();
  const delayAfter = async (outcome: Next | Error) => {
    await finish('a', outcome);
    const [count, startMs] = [begun.length, clock.monotonic()];
    while (begun.length === count) clock.advance(100);
    return clock.monotonic() - startMs;
  };
  queue.start();
  queue.add('a');
  const delays: number[] = [];
  for (let round = 0; round < 11; round++)
    delays.push(await delayAfter(round % 2 ? 'back off' : new Error('no')));
  expect(delays).toEqual([100, 200, 400, 800, 1600, 3200, 6400, 12_800, 25_600, 30_000, 30_000]);
  expect(await delayAfter({ afterMs: 5000 })).toBe(5000);
  expect(await delayAfter('back off')).toBe(100);
});

test('closing waits for what has begun, begins no more, and leaves no timer', async () => {
  const { queue, clock, begun, finish } = rig(1);
  queue.start();
  for (const key of 'ab') queue.add(key);
  let isClosed = false;
  void queue.close().then(() => (isClosed = true));
  await turn();
  expect(isClosed).toBe(false);
  await finish('a', { afterMs: 1000 });
  expect({ isClosed, begun, timers: clock.pendingTimers }).toEqual({
    isClosed: true,
    begun: ['a'],
    timers: 0,
  });
});
