import type { Clock } from './clock.ts';

export interface Subscription {
  cancel(): void;
}

/** Calls its listeners synchronously, in the order they came. They must not throw. */
export class Signal<Args extends unknown[] = []> {
  private readonly listeners = new Set<{ readonly call: (...args: Args) => void }>();

  subscribe(call: (...args: Args) => void): Subscription {
    const listener = { call };
    this.listeners.add(listener);
    return { cancel: () => this.listeners.delete(listener) };
  }

  emit(...args: Args): void {
    for (const listener of [...this.listeners]) if (this.listeners.has(listener)) listener.call(...args);
  }

  /** Looks now and after each emission, until it finds something. Resolves with undefined at the timeout. */
  until<T>(look: () => T | undefined, clock: Clock, timeoutMs: number): Promise<T | undefined> {
    const found = look();
    if (found !== undefined) return Promise.resolve(found);
    return new Promise((resolve) => {
      const finish = (result: T | undefined): void => {
        subscription.cancel();
        timeout.cancel();
        resolve(result);
      };
      const timeout = clock.after(timeoutMs, () => finish(undefined));
      const subscription = this.subscribe(() => {
        const result = look();
        if (result !== undefined) finish(result);
      });
    });
  }
}
