import { ManualClock } from '@geminga/runtime/testing';
import { Batcher } from '../src/etcd/batcher.ts';

const turn = () => new Promise((resolve) => setImmediate(resolve));

test('after a large request, the next waits until it is full or 10 ms have passed, and keeps its order', async () => {
  const clock = new ManualClock();
  const requests: (readonly number[])[] = [];
  const batcher = new Batcher<number, number>(
    {
      admission: () => () => true,
      sendAlone: (call) => (requests.push([call]), Promise.resolve(call)),
      sendTogether: (calls) => (requests.push(calls), Promise.resolve([...calls])),
      isRefusal: () => false,
    },
    clock,
  );
  let callCount = 0;
  async function sizesAfter(calls: number, waitMs = 0) {
    for (let left = calls; left > 0; left--) void batcher.submit('lane', callCount++);
    await turn();
    clock.advance(waitMs);
    await turn();
    return requests.map(({ length }) => length);
  }

  expect(await sizesAfter(21)).toEqual([1, 20]);
  expect(await sizesAfter(99)).toEqual([1, 20]);
  expect(await sizesAfter(1)).toEqual([1, 20, 100]);
  expect(await sizesAfter(2, 9)).toEqual([1, 20, 100]);
  expect(await sizesAfter(0, 1)).toEqual([1, 20, 100, 2]);
  expect(await sizesAfter(1)).toEqual([1, 20, 100, 2, 1]);
  expect(requests.flat()).toEqual(Array.from({ length: callCount }, (_, index) => index));
  expect(clock.pendingTimers).toBe(0);
});
