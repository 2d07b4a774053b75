import { setTimeout as sleep } from 'node:timers/promises';
import { type ErrorCode, GemingaError } from '@geminga/protocol';
import pLimit from 'p-limit';

export const REQUESTS_AT_ONCE = 64;
const RETRY_DELAYS_MS = [50, 250];
/** For what never falls silent and never ends. 256 MiB fit in it at 0.5 MB a second. */
export const DEADLINE_MS = 10 * 60_000;

export interface Diagnosis {
  readonly code: ErrorCode;
  readonly reason: string;
}

/** The requests to one server: so many at once, each with a deadline and a few quick retries. */
export class Requests {
  private readonly limit = pLimit(REQUESTS_AT_ONCE);

  constructor(private readonly diagnose: (error: Error) => Diagnosis) {}

  /** `action` completes "Cannot ...". `attempt` must be safe to repeat. */
  async run<T>(action: string, attempt: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const deadline = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const expired = new Promise<never>((_, reject) => {
      timer = setTimeout(() => {
        reject(new GemingaError('Unavailable', `Cannot ${action}: it took over ${DEADLINE_MS / 1000} s`));
        deadline.abort();
      }, DEADLINE_MS);
    });
    try {
      return await Promise.race([expired, this.limit(() => this.persist(action, attempt, deadline.signal))]);
    } finally {
      clearTimeout(timer);
    }
  }

  private async persist<T>(
    action: string,
    attempt: (signal: AbortSignal) => Promise<T>,
    signal: AbortSignal,
  ): Promise<T> {
    for (let retries = 0; ; retries++) {
      signal.throwIfAborted();
      try {
        return await attempt(signal);
      } catch (error) {
        if (error instanceof GemingaError) throw error;
        // The SDKs' errors are not kept as the cause: they hold whole requests, tokens included.
        const { code, reason } = this.diagnose(error as Error);
        const delayMs = RETRY_DELAYS_MS[retries];
        if (code !== 'Unavailable' || delayMs === undefined) {
          throw new GemingaError(code, `Cannot ${action}: ${reason}`);
        }
        await sleep(delayMs * (0.5 + Math.random()));
      }
    }
  }
}

/** When all of a host's addresses refuse, Node's error has a code and no message. */
export function networkReason(error: NodeJS.ErrnoException): string {
  const detail = error.message || (error.code ?? error.name);
  return detail.includes('ECONNREFUSED') ? `the connection was refused (${detail})` : detail;
}
