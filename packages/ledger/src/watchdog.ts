import type { Clock, Timer } from '@geminga/runtime';

export const TICK_MS = 200;

export interface Watched {
  /** Returns whether it still needs watching. */
  tick(): boolean;
}

/** One timer for all the writers that may have to act without hearing from a bookie. */
export class Watchdog {
  private readonly watched = new Set<Watched>();
  private timer: Timer | undefined;

  constructor(private readonly clock: Clock) {}

  watch(writer: Watched): void {
    this.watched.add(writer);
    this.timer ??= this.clock.after(TICK_MS, () => this.tick());
  }

  forget(writer: Watched): void {
    this.watched.delete(writer);
    if (this.watched.size > 0) return;
    this.timer?.cancel();
    this.timer = undefined;
  }

  private tick(): void {
    this.timer = this.clock.after(TICK_MS, () => this.tick());
    for (const writer of this.watched) if (!writer.tick()) this.forget(writer);
  }
}
