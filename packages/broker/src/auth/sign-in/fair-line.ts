interface Waiter {
  readonly start: () => void;
  readonly refuse: () => void;
}

/** Runs one task at a time, taking the callers' hosts in turn, so that one host cannot keep the others waiting. */
export class FairLine {
  /** In the order of their turns. */
  private readonly byHost = new Map<string, Waiter[]>();
  private count = 0;

  /** Beyond `countMax` tasks, the host that has the most waiting loses its latest, which rejects with `crowded`. */
  constructor(
    private readonly countMax: number,
    private readonly crowded: () => Error,
  ) {}

  isWaiting(host: string): boolean {
    return this.byHost.has(host);
  }

  run<T>(host: string, task: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const start = (): void => {
        void task()
          .then(resolve, reject)
          .finally(() => {
            this.count--;
            this.startNext();
          });
      };
      if (this.count++ === 0) return start();
      const waiter = { start, refuse: () => reject(this.crowded()) };
      this.byHost.set(host, [...(this.byHost.get(host) ?? []), waiter]);
      if (this.count > this.countMax) this.refuseOne();
    });
  }

  private startNext(): void {
    const [first] = this.byHost;
    if (!first) return;
    const [host, [waiter, ...rest]] = first;
    this.byHost.delete(host);
    if (rest.length > 0) this.byHost.set(host, rest);
    waiter?.start();
  }

  private refuseOne(): void {
    const [host, waiters] = [...this.byHost].reduce((most, each) =>
      each[1].length >= most[1].length ? each : most,
    );
    waiters.pop()?.refuse();
    if (waiters.length === 0) this.byHost.delete(host);
    this.count--;
  }
}
