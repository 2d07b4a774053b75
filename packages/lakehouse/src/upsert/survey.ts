import { contentsOf, type Keyed } from '@geminga/topic/keeping';
import type { TopicSource } from '../api.ts';
import type { TableState } from '../offload/state.ts';
import { Chunks } from '../rows/chunks.ts';
import { entriesOf, type PagedEntry } from '../rows/pages.ts';
import { Keys, textOf } from './keys.ts';

const MiB = 1024 * 1024;
/** A commit may rewrite the whole table, so it takes as many keys as there is room for. */
export const SURVEY_LIMITS = { keyBytesMax: 64 * MiB, logBytesMax: 256 * MiB };
const CHUNK_OVERHEAD_BYTES = 100;

/** The part of one partition's log that a commit covers. */
export interface Stretch {
  readonly partition: number;
  readonly from: number;
  readonly to: number;
  /** Of its last entry. */
  readonly storedAtMs: number;
  /** The offsets of each whole message's chunks, by that of the last. The first may lie before `from`. */
  readonly joined: ReadonlyMap<number, readonly number[]>;
  /** All of those. */
  readonly joinedOffsets: ReadonlySet<number>;
}

export interface Survey {
  readonly keys: Keys;
  /** None is empty. */
  readonly stretches: readonly Stretch[];
}

type Log = Pick<TopicSource, 'readLog'>;

/** Finds each key's newest message beyond the table's positions, up to `ends` or until there is no more room. */
export async function survey(
  log: Log,
  state: TableState,
  ends: readonly number[],
  limits = SURVEY_LIMITS,
): Promise<Survey> {
  const walk = async (tos: readonly number[], untilMs: number): Promise<[Survey, Walker[]]> => {
    const keys = new Keys();
    const walkers = tos.map((end, partition) => new Walker(log, keys, state, partition, end, untilMs));
    const unfinished = (): Walker[] => walkers.filter(({ isDone }) => !isDone);
    const hasRoom = (): boolean => keys.byteCount < limits.keyBytesMax;
    for (let logBytes = 0; logBytes < limits.logBytesMax && hasRoom() && unfinished().length > 0;) {
      const oldest = unfinished().reduce((one, other) => (other.storedAtMs < one.storedAtMs ? other : one));
      logBytes += await oldest.takePage(hasRoom);
    }
    return [{ keys, stretches: walkers.filter(({ from, to }) => to > from) }, walkers];
  };

  const [first, walkers] = await walk(ends, Infinity);
  // A tombstone leaves no trace, so it must not be committed before an older value in another partition.
  const evenMs = Math.min(...walkers.filter(({ isDone }) => !isDone).map(({ storedAtMs }) => storedAtMs));
  if (first.stretches.every(({ storedAtMs }) => storedAtMs <= evenMs)) return first;
  const [even] = await walk(
    walkers.map(({ to }) => to),
    evenMs,
  );
  return even.stretches.length > 0 ? even : first;
}

class Walker implements Stretch {
  readonly from: number;
  to: number;
  storedAtMs: number;
  readonly joined = new Map<number, readonly number[]>();
  readonly joinedOffsets = new Set<number>();
  private readonly chunks: Chunks;

  constructor(
    private readonly log: Log,
    private readonly keys: Keys,
    state: TableState,
    readonly partition: number,
    private end: number,
    private readonly untilMs: number,
  ) {
    this.from = this.to = state.positions[partition] ?? 0;
    this.storedAtMs = state.storedAtMs[partition] ?? 0;
    this.chunks = new Chunks(log, partition, this.from);
  }

  get isDone(): boolean {
    return this.to >= this.end;
  }

  /** Returns the page's size. */
  async takePage(hasRoom: () => boolean): Promise<number> {
    const page = await this.log.readLog(this.partition, this.to);
    // What it skips has been trimmed.
    this.to = Math.max(this.to, Math.min(this.end, page.firstOffset));
    if (page.count === 0) this.end = this.to;
    for (const paged of entriesOf(page, this.end)) {
      if (paged.storedAtMs > this.untilMs) this.end = this.to;
      if (this.isDone || !hasRoom()) break;
      await this.take(paged);
      this.to = paged.offset + 1;
      this.storedAtMs = paged.storedAtMs;
    }
    return page.bytes.length;
  }

  private async take(paged: PagedEntry): Promise<void> {
    const { offset, storedAtMs } = paged;
    const note = ({ key, isTombstone }: Keyed, index: number): void => {
      if (key !== undefined)
        this.keys.note(textOf(key), { partition: this.partition, offset, index, storedAtMs }, isTombstone);
    };
    const contents = await contentsOf({ entry: paged.entry, kept: undefined });
    if (contents.kind === 'single') note(contents, 0);
    else if (contents.kind === 'batch') {
      for (const [index, message] of contents.messages.entries())
        if (!message.isRemoved) note(message, index);
    } else if (contents.kind === 'chunk') {
      const whole = await this.chunks.add(paged);
      if (typeof whole !== 'object') return;
      const offsets = whole.chunks.map((chunk) => chunk.offset);
      this.joined.set(offset, offsets);
      for (const each of offsets) this.joinedOffsets.add(each);
      this.keys.byteCount += offsets.length * CHUNK_OVERHEAD_BYTES;
      note({ key: contents.key, isTombstone: false }, 0);
    }
  }
}
