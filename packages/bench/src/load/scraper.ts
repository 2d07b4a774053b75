import { setTimeout as sleep } from 'node:timers/promises';

export interface Scrape {
  readonly durationMs: number;
  readonly bytes: number;
}

export async function scrape(httpUrl: string): Promise<Scrape> {
  const startMs = performance.now();
  const response = await fetch(`${httpUrl}/metrics`);
  const { byteLength: bytes } = await response.arrayBuffer();
  if (!response.ok) throw new Error(`/metrics answered ${response.status}`);
  return { durationMs: performance.now() - startMs, bytes };
}

/** Scrapes at once, and then every `intervalMs` until `work` is done. */
export async function whileScraping<Result>(
  httpUrl: string,
  intervalMs: number,
  work: () => Promise<Result>,
): Promise<{ result: Result; scrapes: Scrape[] }> {
  const done = new AbortController();
  const scrapes: Scrape[] = [];
  const keepScraping = async (): Promise<void> => {
    while (!done.signal.aborted) {
      const pause = sleep(intervalMs, undefined, { signal: done.signal }).catch(() => undefined);
      scrapes.push(await scrape(httpUrl));
      await pause;
    }
  };
  const [, result] = await Promise.all([keepScraping(), work().finally(() => done.abort())]);
  return { result, scrapes };
}
