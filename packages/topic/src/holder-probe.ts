import type { Holder } from './api.ts';

/** Asks the client behind a producer or a consumer for a sign of life. */
export class HolderProbe {
  private asking: Promise<void> | undefined;
  private finish: (() => void) | undefined;

  constructor(private readonly holder: Holder) {}

  /** Resolves once it has answered or left. A connection that has ended already would never answer. */
  ask(): Promise<void> {
    return (this.asking ??= new Promise<void>((resolve, reject) => {
      this.finish = resolve;
      Promise.resolve(this.holder.probe?.()).then(resolve, reject);
    }).finally(() => (this.asking = undefined)));
  }

  holderLeft(): void {
    this.finish?.();
  }
}
