const PATIENCE_MS = 60_000;

/** One caller's wait for a count to reach a goal. It fails if the count stands still for a minute. */
export class Wait {
  private goal = Infinity;
  private reached: (() => void) | undefined;

  constructor(
    private readonly count: () => number,
    /** What is counted, as in "were confirmed". */
    private readonly what: string,
  ) {}

  /** Call it when the count may have reached `atMost`. */
  check(atMost: number): void {
    if (atMost < this.goal || this.count() < this.goal) return;
    this.goal = Infinity;
    this.reached?.();
  }

  async until(goal: number): Promise<void> {
    let last = this.count();
    if (last >= goal) return;
    this.goal = goal;
    let watchdog: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve, reject) => {
      this.reached = resolve;
      watchdog = setInterval(() => {
        if (last === this.count()) reject(new Error(`of ${goal} messages, only ${last} ${this.what}`));
        last = this.count();
      }, PATIENCE_MS);
    });
    clearInterval(watchdog);
  }
}
