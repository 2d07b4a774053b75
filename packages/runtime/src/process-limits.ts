import { readFileSync } from 'node:fs';
import { totalmem } from 'node:os';

/** The container's limit, or else the machine's memory. */
export function memoryBytesMax(): number {
  // With no limit, Node answers 0 or a number far above the machine's memory.
  return Math.min(process.constrainedMemory() || Infinity, totalmem());
}

/** For one of a broker's several larger budgets, all of which have to fit at once, with their copies. */
export function fittedToMemory(wantedBytes: number): number {
  return Math.min(wantedBytes, Math.floor(memoryBytesMax() / 32));
}

/** Infinity where the system does not say. */
export function openFilesMax(): number {
  try {
    return Number(/^Max open files +(\d+)/m.exec(readFileSync('/proc/self/limits', 'utf8'))?.[1] ?? Infinity);
  } catch {
    return Infinity;
  }
}

/**
 * For a worker thread that could use `wantedMib`. One that runs out of heap ends alone, whereas a process that runs
 * out of memory is killed. So it gets a third at most: its buffers and the main thread need the rest.
 */
export function threadHeapMib(wantedMib: number, memoryBytes = memoryBytesMax()): number {
  return Math.min(wantedMib, Math.floor(memoryBytes / 3 / 2 ** 20));
}
