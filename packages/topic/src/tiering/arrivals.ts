const MARK_INTERVAL_MS = 1000;
const MARKS_MAX = 32;

/** The entries from its offset up to the next mark's were confirmed no sooner than its time. */
interface Mark {
  readonly offset: number;
  readonly atMs: number;
}

/** About when a partition's uncommitted entries came, so that their age can be told without reading them. */
export class Arrivals {
  private marks: Mark[] = [];
  private markedAtMs = -Infinity;

  constructor(
    private end: number,
    private readonly table: { readonly position: number },
  ) {}

  grewTo(end: number, nowMs: number): void {
    const offset = this.end;
    this.end = end;
    if (end <= offset || Math.abs(nowMs - this.markedAtMs) < MARK_INTERVAL_MS) return;
    this.markedAtMs = nowMs;
    const committed = Math.max(0, this.indexAt(this.table.position));
    this.marks = this.marks.slice(committed).concat({ offset, atMs: nowMs });
    if (this.marks.length > MARKS_MAX) this.dropClosest();
  }

  /** `latestMs` stands in for an entry from before the first mark, as after a load. */
  timeOf(offset: number, latestMs: number): number {
    return this.marks[this.indexAt(offset)]?.atMs ?? Math.min(latestMs, this.marks[0]?.atMs ?? Infinity);
  }

  private indexAt(offset: number): number {
    return this.marks.findLastIndex((mark) => mark.offset <= offset);
  }

  /** The one whose neighbours are closest, since its entries then count as old as those before them. */
  private dropClosest(): void {
    const { marks } = this;
    const gapsMs = marks.map(
      (_, at) => (marks[at + 1]?.atMs ?? Infinity) - (marks[at - 1]?.atMs ?? -Infinity),
    );
    marks.splice(gapsMs.lastIndexOf(Math.min(...gapsMs)), 1);
  }
}
