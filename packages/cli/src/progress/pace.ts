const WINDOW_MS = 30_000;
/** A rate over less than this says little. */
const SPAN_MS_MIN = 500;
/** Bounds the samples in the window. */
const SAMPLE_GAP_MS = 250;

/** How fast a count has risen lately. Work that comes in rare steps, such as commits, is averaged over the last. */
export class Pace {
  private samples: { readonly done: number; readonly atMs: number }[] = [];
  private done = 0;

  note(done: number, nowMs: number): void {
    // The work has begun again.
    if (done < this.done) this.samples = [];
    this.done = done;
    const last = this.samples.at(-1);
    if (last && (done === last.done || nowMs - last.atMs < SAMPLE_GAP_MS)) return;
    this.samples = this.samples.filter((each) => each === last || nowMs - each.atMs <= WINDOW_MS);
    this.samples.push({ done, atMs: nowMs });
  }

  /** Undefined until it has been seen to rise. It falls while the work stands still. */
  perSecond(nowMs: number): number | undefined {
    const [first] = this.samples;
    if (!first || this.done === first.done || nowMs - first.atMs < SPAN_MS_MIN) return undefined;
    return ((this.done - first.done) * 1000) / (nowMs - first.atMs);
  }
}
