import type { Clock, Timer } from './clock.ts';

export interface Service {
  close(): Promise<void>;
}

export interface ServeOptions {
  /** Where SIGTERM and SIGINT arrive: the process. */
  readonly signals: { on(signal: NodeJS.Signals, listener: () => void): unknown };
  readonly clock: Clock;
  /** How long after the first signal the service has to finish starting, and to close. */
  readonly deadlineMs: number;
}

/**
 * Starts a service and closes it when told to stop. Rejects if either fails, at the deadline, or as soon as
 * the service calls `onFatal`: it is then left unclosed, because what it holds can no longer be trusted.
 * A start that is still waiting can give up with an `AbortError` when `stopping` says so.
 * The process should exit when this settles.
 */
export function serveUntilSignal(
  start: (onFatal: (error: Error) => void, stopping: AbortSignal) => Promise<Service>,
  { signals, clock, deadlineMs }: ServeOptions,
): Promise<void> {
  let deadline: Timer | undefined;
  const stopping = new AbortController();
  return new Promise<void>((resolve, reject) => {
    const signalled = new Promise<void>((stop) => {
      // A second signal changes nothing: under npm, one Ctrl-C arrives twice.
      const onSignal = (): void => {
        deadline ??= clock.after(deadlineMs, () => {
          reject(new Error(`gave up on a clean shutdown after ${deadlineMs / 1000} s`));
        });
        stopping.abort();
        stop();
      };
      signals.on('SIGTERM', onSignal);
      signals.on('SIGINT', onSignal);
    });
    Promise.all([start(reject, stopping.signal), signalled])
      .then(([service]) => service.close())
      .then(resolve, (cause: unknown) => {
        const error = cause as Error;
        if (stopping.signal.aborted && error.name === 'AbortError') resolve();
        else reject(error);
      });
  }).finally(() => deadline?.cancel());
}
