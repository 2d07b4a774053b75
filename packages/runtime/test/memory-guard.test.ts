import { guardMemory, silentLogger } from '../src/index.ts';
import { ManualClock } from '../src/testing/index.ts';

test('memory is returned near the limit, and again only once it has grown', async () => {
  const clock = new ManualClock();
  const state = { resident: 0, inUse: 700, returns: 0 };
  const memory = {
    residentBytes: () => state.resident,
    heapBytes: () => 0,
    returnFreeMemory() {
      state.returns++;
      state.resident = state.inUse;
      return Promise.resolve();
    },
  };
  guardMemory(memory as never, 1000, clock, silentLogger);
  const returnsAt: number[] = [];
  for (state.resident of [600, 720, 740, 760]) {
    clock.advance(1000);
    await new Promise(setImmediate);
    returnsAt.push(state.returns);
  }
  expect(returnsAt).toEqual([0, 1, 1, 2]);
});
