import { SerialQueue } from './serial-queue.ts';

/** A task that never overlaps itself. All who ask while it is waiting to start share that one run. */
export class CoalescedTask {
  private readonly runs = new SerialQueue();
  private waiting: Promise<void> | undefined;

  constructor(private readonly task: () => Promise<void>) {}

  /** Settles with a run that starts after this call. */
  run(): Promise<void> {
    this.waiting ??= this.runs.run(() => {
      this.waiting = undefined;
      return this.task();
    });
    return this.waiting;
  }

  idle(): Promise<void> {
    return this.runs.idle();
  }
}
