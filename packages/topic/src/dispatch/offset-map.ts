const PAGE_SIZE = 32;
const ABSENT = -1;

interface Page {
  readonly start: number;
  readonly values: number[];
  count: number;
}

/**
 * A number that is not negative for each of some offsets. Neighbours share a page, and the last page used is at
 * hand, so that most calls hash nothing. An offset costs about 12 bytes among others, and 350 by itself.
 */
export class OffsetMap {
  private readonly pages = new Map<number, Page>();
  private recent: Page | undefined;

  get(offset: number): number | undefined {
    const page = this.pageOf(offset);
    const value = page ? page.values[offset - page.start] : undefined;
    return value === ABSENT ? undefined : value;
  }

  set(offset: number, value: number): void {
    const page = this.pageOf(offset) ?? this.addPage(offset);
    if (page.values[offset - page.start] === ABSENT) page.count++;
    page.values[offset - page.start] = value;
  }

  delete(offset: number): void {
    const page = this.pageOf(offset);
    if (!page || page.values[offset - page.start] === ABSENT) return;
    page.values[offset - page.start] = ABSENT;
    if (--page.count > 0) return;
    this.pages.delete(page.start);
    this.recent = undefined;
  }

  /** Those from `from` up to `to`, in no order, by whichever of the range and the map is shorter to walk. */
  offsetsIn(from: number, to: number): number[] {
    const offsets: number[] = [];
    const gather = (start: number, end: number): void => {
      for (let offset = start; offset < end; offset++)
        if (this.get(offset) !== undefined) offsets.push(offset);
    };
    if (to - from <= this.pages.size * PAGE_SIZE) gather(from, to);
    else
      for (const start of this.pages.keys()) gather(Math.max(from, start), Math.min(to, start + PAGE_SIZE));
    return offsets;
  }

  private pageOf(offset: number): Page | undefined {
    const start = startOf(offset);
    if (this.recent?.start !== start) this.recent = this.pages.get(start);
    return this.recent;
  }

  private addPage(offset: number): Page {
    const page = { start: startOf(offset), values: new Array<number>(PAGE_SIZE).fill(ABSENT), count: 0 };
    this.pages.set(page.start, page);
    return page;
  }
}

/** The low bits survive `&` for any safe integer. */
function startOf(offset: number): number {
  return offset - (offset & (PAGE_SIZE - 1));
}
