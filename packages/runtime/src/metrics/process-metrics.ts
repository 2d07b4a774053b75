import type { Clock, Timer } from '../clock.ts';
import type { ProcessMemory } from '../memory.ts';
import { memoryBytesMax } from '../process-limits.ts';
import { Histogram, LATENCY_BOUNDS_MS } from './histogram.ts';
import { counter, gauge, histogram, type Metrics } from './metrics.ts';

const SAMPLE_MS = 100;
/** Sampling begins with a scrape and ends this long after the last, so a process that nobody watches sleeps. */
const SAMPLE_FOR_MS = 10 * 60_000;
/** A timer is no finer than a millisecond. */
const DELAY_BOUNDS_MS = LATENCY_BOUNDS_MS.filter((boundMs) => boundMs >= 1 && boundMs <= 10_000);

const BUILD = gauge('geminga_build_info', 'Always 1; its labels say what runs');
const STARTED = gauge('process_start_time_seconds', 'When the process started, since the epoch');
const CPU = counter('process_cpu_seconds_total', 'CPU time of all its threads, user and system');
const RESIDENT = gauge('process_resident_memory_bytes', 'Resident memory');
const MEMORY_MAX = gauge(
  'geminga_memory_limit_bytes',
  "The container's memory limit, or else the machine's memory",
);
const HEAP = gauge('geminga_heap_used_bytes', "What is in use of the main thread's heap");
const BUSY = counter(
  'geminga_event_loop_busy_seconds_total',
  'Time that the event loop has worked; its rate is the utilisation',
);
const DELAY = histogram(
  'geminga_event_loop_delay_seconds',
  'How late a timer fires, sampled ten times a second',
);

export function watchProcess(
  metrics: Metrics,
  build: { readonly version: string; readonly role: string },
  memory: Pick<ProcessMemory, 'residentBytes' | 'heapBytes' | 'busyMs'>,
  clock: Clock,
): Timer {
  const delays = new Histogram(DELAY_BOUNDS_MS);
  let timer: Timer | undefined;
  let scrapedAtMs = 0;
  let bytesMax: number | undefined;

  const sample = (): void => {
    const dueMs = clock.monotonic() + SAMPLE_MS;
    timer = clock.after(SAMPLE_MS, () => {
      // A stall also held up the samples that were due during it. As one sample, it would show in no percentile.
      let lateMs = clock.monotonic() - dueMs;
      do delays.observe(lateMs);
      while ((lateMs -= SAMPLE_MS) > 0);
      timer = undefined;
      if (dueMs - scrapedAtMs < SAMPLE_FOR_MS) sample();
    });
  };

  const registration = metrics.register((report) => {
    scrapedAtMs = clock.monotonic();
    if (!timer) sample();
    const { user, system } = process.cpuUsage();
    report.add(BUILD, 1, { ...build, node_version: process.versions.node });
    report.add(STARTED, Math.round(performance.timeOrigin) / 1000);
    report.add(CPU, (user + system) / 1e6);
    report.add(RESIDENT, memory.residentBytes());
    report.add(MEMORY_MAX, (bytesMax ??= memoryBytesMax()));
    report.add(HEAP, memory.heapBytes());
    report.add(BUSY, memory.busyMs() / 1000);
    report.addHistogram(DELAY, delays);
  });
  return {
    cancel() {
      registration.close();
      timer?.cancel();
    },
  };
}
