import type { Clock, Timer } from './clock.ts';
import type { Logger } from './logger.ts';
import type { ProcessMemory } from './memory.ts';

const WATCHED_SHARE = 0.4;
const CROWDED_SHARE = 0.65;
/** What is left after a collection is in use, so the next one waits until there is this much more. */
const GROWTH_SHARE = 0.05;
const LOOK_MS = { watched: 100, otherwise: 1000 } as const;
/** Collecting a larger heap at once would stop the process for too long. */
const HEAP_BYTES_MAX = 256 * 1024 * 1024;

/**
 * Collects garbage and hands free memory back when the process nears its limit. V8 goes by its heap alone, and
 * lets dead buffers pile up by the hundred megabytes, which the allocator then keeps.
 */
export function guardMemory(memory: ProcessMemory, bytesMax: number, clock: Clock, logger: Logger): Timer {
  let leftBytes = 0;
  let isReturning = false;
  const look = (): void => {
    const bytes = memory.residentBytes();
    timer = clock.after(bytes >= WATCHED_SHARE * bytesMax ? LOOK_MS.watched : LOOK_MS.otherwise, look);
    leftBytes = Math.min(leftBytes, bytes);
    if (isReturning || bytes < Math.max(CROWDED_SHARE * bytesMax, leftBytes + GROWTH_SHARE * bytesMax))
      return;
    if (memory.heapBytes() > HEAP_BYTES_MAX) return;
    isReturning = true;
    void memory
      .returnFreeMemory()
      .catch((error: unknown) => logger.debug({ err: error }, 'free memory could not be returned'))
      .then(() => {
        leftBytes = memory.residentBytes();
        isReturning = false;
      });
  };
  let timer = clock.after(LOOK_MS.otherwise, look);
  return { cancel: () => timer.cancel() };
}
