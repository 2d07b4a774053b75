import type { Clock } from '@geminga/runtime';

/** How long things have been as they are. It starts again with the operator, which only ever delays a step. */
export class Ages {
  private readonly seen = new Map<string, { readonly value: unknown; readonly sinceMs: number }>();

  constructor(private readonly clock: Clock) {}

  msOf(subject: string, value: string | number): number {
    const nowMs = this.clock.monotonic();
    const before = this.seen.get(subject);
    if (before?.value === value) return nowMs - before.sinceMs;
    this.seen.set(subject, { value, sinceMs: nowMs });
    return 0;
  }
}
