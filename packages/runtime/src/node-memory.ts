import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import type { ProcessMemory } from './memory.ts';

let trimAllocator: ((padBytes: number) => unknown) | undefined;

export const nodeMemory: ProcessMemory = {
  residentBytes: () => process.memoryUsage.rss(),
  heapBytes: () => getHeapStatistics().used_heap_size,
  busyMs: () => performance.eventLoopUtilization().active,

  setHeapGrowth(percent) {
    setFlagsFromString(`--heap-growing-percent=${percent}`);
  },

  allocateYoung() {
    setFlagsFromString('--no-allocation-site-pretenuring');
  },

  async returnFreeMemory() {
    // Unlike `gc()`, this collection also shrinks the young generation. The session opens no port.
    const session = new (await import('node:inspector/promises')).Session();
    session.connect();
    try {
      await session.post('HeapProfiler.collectGarbage');
    } finally {
      session.disconnect();
    }
    if (process.platform !== 'linux') return;
    // Buffers come from malloc, and Node has no way to ask glibc for its free pages. musl needs no asking.
    trimAllocator ??= (await import('koffi')).default.load('libc.so.6').func('int malloc_trim(size_t)');
    trimAllocator(0);
  },
};
