import { type Clock, every, type Timer } from './clock.ts';
import type { Logger } from './logger.ts';

const MIB = 1024 * 1024;
const TICK_MS = 2000;
/** Long enough for the caches to have let go of what a burst left in them. */
const IDLE_TICKS = 7;
const IDLE_BUSY_MS_MAX = 40;
/** Below this, a full collection takes milliseconds, and a heap that may grow fivefold is still modest. */
const SMALL_HEAP_BYTES = 48 * MIB;
/** Left to itself, V8 lets a heap grow fourfold between collections, however large it is. */
const LARGE_HEAP_BYTES = 256 * MIB;
const GROWTH_PERCENT = { small: 400, large: 40 } as const;
const GROWTH_WORTH_RETURNING_BYTES = 12 * MIB;

/** This process's memory, and the levers on it. */
export interface ProcessMemory {
  residentBytes(): number;
  heapBytes(): number;
  /** How long the event loop has worked since the process started. */
  busyMs(): number;
  /** By how much the heap may grow before the next full collection. At 0, V8 chooses. */
  setHeapGrowth(percent: number): void;
  /** Has every new object start in the young generation. */
  allocateYoung(): void;
  returnFreeMemory(): Promise<void>;
}

/**
 * Fits V8 and the allocator to a server that has a small heap and moves gigabytes through buffers.
 *
 * V8 counts buffers against the heap's room to grow, so a small heap gets a full collection every few megabytes
 * of traffic. And after a burst, neither V8 nor glibc gives back what it took unless it is asked.
 */
export function tendMemory(memory: ProcessMemory, clock: Clock, logger: Logger): Timer {
  // V8 takes what outlives a collection, as a write that awaits its sync does, for a kind that lives long. It then
  // makes all of that kind in the old generation, where they keep whatever they point to until a full collection.
  memory.allocateYoung();
  let growthPercent = 0;
  let busyMs = memory.busyMs();
  let wasBusy = false;
  let idleTicks = 0;
  let settledBytes = memory.residentBytes();

  const tick = (): void => {
    const heapBytes = memory.heapBytes();
    const isSmall = heapBytes < SMALL_HEAP_BYTES;
    const percent = isSmall ? GROWTH_PERCENT.small : heapBytes < LARGE_HEAP_BYTES ? 0 : GROWTH_PERCENT.large;
    if (percent !== growthPercent) memory.setHeapGrowth((growthPercent = percent));

    const busyBeforeMs = busyMs;
    busyMs = memory.busyMs();
    const isBusy = busyMs - busyBeforeMs > IDLE_BUSY_MS_MAX;
    const hasGrown = memory.residentBytes() >= settledBytes + GROWTH_WORTH_RETURNING_BYTES;
    // One busy tick alone is no burst: V8 starts a collection of its own some seconds after one.
    idleTicks = hasGrown && !(isBusy && wasBusy) ? idleTicks + 1 : 0;
    wasBusy = isBusy;
    if (isBusy || idleTicks < IDLE_TICKS || !isSmall) return;
    idleTicks = 0;
    void memory
      .returnFreeMemory()
      .catch((error: unknown) => logger.debug({ err: error }, 'free memory could not be returned'))
      .then(() => (settledBytes = memory.residentBytes()));
  };
  tick();
  return every(clock, TICK_MS, tick);
}
