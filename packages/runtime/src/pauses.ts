import type { Clock } from './clock.ts';

/** The waits of a background loop. Stopping ends the current one, so that closing never sits out a delay. */
export class Pauses {
  private stopped = false;
  private readonly waking = new Set<() => void>();

  constructor(private readonly clock: Clock) {}

  isStopped(): boolean {
    return this.stopped;
  }

  wait(durationMs: number): Promise<void> {
    if (this.stopped) return Promise.resolve();
    return new Promise((resolve) => {
      const wake = (): void => {
        timer.cancel();
        this.waking.delete(wake);
        resolve();
      };
      const timer = this.clock.after(durationMs, wake);
      this.waking.add(wake);
    });
  }

  stop(): void {
    this.stopped = true;
    for (const wake of this.waking) wake();
  }
}
