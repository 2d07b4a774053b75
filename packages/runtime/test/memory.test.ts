import { silentLogger, tendMemory } from '../src/index.ts';
import { ManualClock } from '../src/testing/index.ts';

const MIB = 1024 * 1024;

function start() {
  const clock = new ManualClock();
  const state = {
    resident: 80 * MIB,
    needed: 80 * MIB,
    heap: 12 * MIB,
    busyMs: 0,
    growth: 0,
    returns: 0,
    isYoung: false,
  };
  const memory = {
    residentBytes: () => state.resident,
    heapBytes: () => state.heap,
    busyMs: () => state.busyMs,
    setHeapGrowth: (percent) => (state.growth = percent),
    allocateYoung: () => (state.isYoung = true),
    returnFreeMemory() {
      state.returns++;
      state.resident = state.needed;
      return Promise.resolve();
    },
  };
  tendMemory(memory, clock, silentLogger);
  const pass = async (seconds, busyShare = 0) => {
    for (let second = 0; second < seconds; second++) {
      state.busyMs += busyShare * 1000;
      clock.advance(1000);
      await new Promise((resolve) => setImmediate(resolve));
    }
  };
  return { state, pass };
}

test('objects start young from the first moment', () => {
  expect(start().state.isYoung).toBe(true);
});

test('memory is returned once after a burst, and never during it', async () => {
  const { state, pass } = start();
  await pass(60);
  Object.assign(state, { resident: 200 * MIB, needed: 120 * MIB });
  await pass(60, 0.1);
  expect(state.returns).toBe(0);
  await pass(8);
  // V8's own collection after a burst is no reason to wait longer.
  state.busyMs += 60;
  await pass(8);
  expect(state.returns).toBe(1);
  await pass(120);
  expect(state.returns).toBe(1);
});

test('a large heap may grow less, and is not collected at rest, which would stall the process', async () => {
  const { state, pass } = start();
  expect(state.growth).toBe(400);
  Object.assign(state, { resident: 900 * MIB, heap: 700 * MIB });
  await pass(60);
  expect(state).toMatchObject({ growth: 40, returns: 0 });
});
