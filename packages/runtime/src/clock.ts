export interface Timer {
  cancel(): void;
}

/** Time and scheduling, passed in so that tests and simulations can control them. */
export interface Clock {
  /** Milliseconds since the epoch. It can jump: use it to label things, never to keep them safe. */
  now(): number;
  /** Milliseconds from an arbitrary origin, never going back. */
  monotonic(): number;
  after(delayMs: number, task: () => void): Timer;
  /** Runs `task` once this turn of the event loop has taken in all its input. This is how work is batched. */
  defer(task: () => void): void;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  after(delayMs, task) {
    const timeout = setTimeout(task, delayMs);
    return { cancel: () => clearTimeout(timeout) };
  },
  defer(task) {
    setImmediate(task);
  },
};

/** Runs `task` again and again, `intervalMs` apart. */
export function every(clock: Clock, intervalMs: number, task: () => void): Timer {
  const tick = (): void => {
    next = clock.after(intervalMs, tick);
    task();
  };
  let next = clock.after(intervalMs, tick);
  return { cancel: () => next.cancel() };
}

/** Returns a function that has `task` run at the end of this turn, once however often it is called. */
export function oncePerTurn(clock: Clock, task: () => void): () => void {
  let isDue = false;
  const run = (): void => {
    isDue = false;
    task();
  };
  return () => {
    if (!isDue) clock.defer(run);
    isDue = true;
  };
}
