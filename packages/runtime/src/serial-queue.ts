const IDLE = Promise.resolve();
const ignore = (): void => undefined;

/** Runs asynchronous tasks one at a time, in the order given. A failure reaches only its own caller. */
export class SerialQueue {
  private tail: Promise<void> = IDLE;

  run<T>(task: () => Promise<T>): Promise<T> {
    const result = this.tail.then(task);
    this.tail = result.then(ignore, ignore);
    return result;
  }

  /** Resolves when every task given so far has settled. */
  async idle(): Promise<void> {
    await this.tail;
  }
}
