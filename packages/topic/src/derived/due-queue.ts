import { ProtoReader, VARINT_BYTES_MAX, writeVarint } from '@geminga/protocol';
import { OffsetSet } from '../offset-set.ts';

const RUN_ITEMS = 4096;
/** A smaller run is not worth an object of its own. */
const ADOPTED_RUN_BYTES_MIN = 2048;

export interface Due {
  readonly offset: number;
  readonly dueMs: number;
}

/**
 * Items in the order of their times, at three to five bytes each. It is varints: the lowest offset, and then for
 * each item its time less the one before, and its offset less the lowest.
 */
export function packDue(items: Due[]): Uint8Array {
  const base = items.reduce((lowest, { offset }) => Math.min(lowest, offset), Infinity);
  const bytes = new Uint8Array((1 + 2 * items.length) * VARINT_BYTES_MAX);
  let at = writeVarint(bytes, 0, base);
  let previousMs = 0;
  for (const { offset, dueMs } of items.sort((one, other) => one.dueMs - other.dueMs)) {
    at = writeVarint(bytes, writeVarint(bytes, at, dueMs - previousMs), offset - base);
    previousMs = dueMs;
  }
  return bytes.slice(0, at);
}

/** Walks a packed run. Its own fields are the first item that is left. */
class Run implements Due {
  offset = 0;
  /** Infinity at the end. */
  dueMs = 0;
  private readonly reader: ProtoReader;
  private readonly base: number;

  constructor(private readonly bytes: Uint8Array) {
    this.reader = new ProtoReader(bytes, 0, bytes.length);
    this.base = this.reader.uint();
    this.advance();
  }

  get isMostlyUsed(): boolean {
    return this.reader.position > 64 + this.bytes.length / 2;
  }

  /** What is left, packed. */
  get rest(): Uint8Array {
    const head = new Uint8Array(3 * VARINT_BYTES_MAX);
    const at = [this.base, this.dueMs, this.offset - this.base].reduce(
      (to, value) => writeVarint(head, to, value),
      0,
    );
    const tail = this.bytes.subarray(this.reader.position);
    const rest = new Uint8Array(at + tail.length);
    rest.set(head.subarray(0, at));
    rest.set(tail, at);
    return rest;
  }

  /** Passes the items up to that time, each as this same object. */
  takeUntil(timeMs: number, each: (item: Due) => void): void {
    while (this.dueMs <= timeMs) {
      each(this);
      this.advance();
    }
  }

  /** The time of the first item that matches, if that is before `beforeMs`. It takes none. */
  firstMsOf(matches: (offset: number) => boolean, beforeMs: number): number {
    if (this.dueMs >= beforeMs || matches(this.offset)) return Math.min(this.dueMs, beforeMs);
    const copy = new Run(this.rest);
    while (copy.dueMs < beforeMs && !matches(copy.offset)) copy.advance();
    return Math.min(copy.dueMs, beforeMs);
  }

  private advance(): void {
    if (this.reader.done) {
      this.dueMs = Infinity;
    } else {
      this.dueMs += this.reader.uint();
      this.offset = this.base + this.reader.uint();
    }
  }
}

/** Offsets that each have a time, in little memory. */
export class DueQueue {
  /** It can count items that were forgotten. */
  size = 0;
  earliestMs = Infinity;
  private loose: Due[] = [];
  private runs: Run[] = [];

  /** `offsets` starts empty, and is kept up to date. */
  constructor(readonly offsets = new OffsetSet()) {}

  add({ offset, dueMs }: Due): void {
    this.count(offset, dueMs);
    if (this.loose.push({ offset, dueMs }) < RUN_ITEMS) return;
    this.runs.push(new Run(packDue(this.loose)));
    this.loose = [];
  }

  addPacked(bytes: Uint8Array): void {
    const isAdopted = bytes.length >= ADOPTED_RUN_BYTES_MIN;
    new Run(bytes).takeUntil(Number.MAX_VALUE, (item) =>
      isAdopted ? this.count(item.offset, item.dueMs) : this.add(item),
    );
    // A copy, or it would keep the whole record that it came in alive.
    if (isAdopted) this.runs.push(new Run(Uint8Array.from(bytes)));
  }

  /** Removes the items whose time is at most `timeMs`. The item that `each` gets is reused afterwards. */
  takeUntil(timeMs: number, each?: (item: Due) => void): OffsetSet {
    const taken = new OffsetSet();
    if (timeMs < this.earliestMs) return taken;
    const take = (item: Due): void => {
      this.size--;
      if (!this.offsets.has(item.offset)) return;
      taken.add(item.offset);
      each?.(item);
    };
    for (const run of this.runs) run.takeUntil(timeMs, take);
    for (const item of this.loose) if (item.dueMs <= timeMs) take(item);
    for (const [from, to] of taken.ranges()) this.offsets.delete(from, to);

    this.loose = this.loose.filter(({ dueMs }) => dueMs > timeMs);
    this.runs = this.runs
      .filter(({ dueMs }) => dueMs < Infinity)
      .map((run) => (run.isMostlyUsed ? new Run(run.rest) : run));
    this.earliestMs = [...this.runs, ...this.loose].reduce((ms, { dueMs }) => Math.min(ms, dueMs), Infinity);
    return taken;
  }

  earliestMsOf(isWanted: (offset: number) => boolean): number {
    const matches = (offset: number): boolean => this.offsets.has(offset) && isWanted(offset);
    const looseMs = this.loose.reduce(
      (ms, { offset, dueMs }) => (dueMs < ms && matches(offset) ? dueMs : ms),
      Infinity,
    );
    return this.runs.reduce((ms, run) => run.firstMsOf(matches, ms), looseMs);
  }

  forget(from: number, to: number): void {
    if (this.offsets.nextPresent(from) >= to) return;
    this.offsets.delete(from, to);
    if (this.offsets.size > this.size / 2) return;
    const packed = this.pack();
    [this.runs, this.loose, this.size, this.earliestMs] = [[], [], 0, Infinity];
    for (const bytes of packed) {
      new Run(bytes).takeUntil(Number.MAX_VALUE, (item) => {
        if (this.offsets.has(item.offset)) this.add(item);
      });
    }
  }

  pack(): Uint8Array[] {
    return [...this.runs.map((run) => run.rest), ...(this.loose.length > 0 ? [packDue(this.loose)] : [])];
  }

  private count(offset: number, dueMs: number): void {
    this.offsets.add(offset);
    this.size++;
    this.earliestMs = Math.min(this.earliestMs, dueMs);
  }
}
