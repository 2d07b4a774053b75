import type { Clock, Timer } from '../clock.ts';

interface Scheduled {
  readonly dueMs: number;
  readonly task: () => void;
}

/** A clock that moves only when told to. */
export class ManualClock implements Clock {
  private elapsedMs = 0;
  /** In the order they will fire. */
  private scheduled: Scheduled[] = [];

  constructor(private startMs = Date.UTC(2026, 0, 1)) {}

  get pendingTimers(): number {
    return this.scheduled.length;
  }

  now(): number {
    return this.startMs + this.elapsedMs;
  }

  monotonic(): number {
    return this.elapsedMs;
  }

  after(delayMs: number, task: () => void): Timer {
    const timer = { dueMs: this.elapsedMs + Math.max(0, delayMs), task };
    const index = this.scheduled.findLastIndex((other) => other.dueMs <= timer.dueMs) + 1;
    this.scheduled.splice(index, 0, timer);
    return {
      cancel: () => {
        this.scheduled = this.scheduled.filter((other) => other !== timer);
      },
    };
  }

  defer(task: () => void): void {
    setImmediate(task);
  }

  /** Sets the wall clock forward or back, while no time passes. */
  jump(byMs: number): void {
    this.startMs += byMs;
  }

  /** Fires each timer that falls due, at its own time, including those set on the way. */
  advance(durationMs: number): void {
    const endMs = this.elapsedMs + durationMs;
    for (let next = this.scheduled[0]; next && next.dueMs <= endMs; next = this.scheduled[0]) {
      this.scheduled.shift();
      this.elapsedMs = next.dueMs;
      next.task();
    }
    this.elapsedMs = endMs;
  }
}
