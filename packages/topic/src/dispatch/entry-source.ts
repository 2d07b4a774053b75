import { type BatchMask, GemingaError } from '@geminga/protocol';
import type { Timer } from '@geminga/runtime';
import type { CompactedView, KeptEntry } from '../compaction/api.ts';
import type { Cursor } from '../cursor/cursor.ts';
import type { Block, StoredEntry } from '../log/block.ts';
import { READ_BYTES_MIN } from '../log/cache.ts';
import type { TopicScope } from '../scope.ts';

const RETRY_MS = 1000;

export interface EntrySourceOwner {
  /** A read has ended. What it brought is at hand during this call, even if the cache had no room for it. */
  dispatch(): void;
  /** Acknowledges what compaction has removed: the entries from `from` to `last`, or of the last all but `kept`. */
  settle(from: number, last: number, kept?: BatchMask): void;
}

export interface AwaitedRead {
  readonly offset: number;
  /** On the monotonic clock, when the first attempt began. */
  readonly sinceMs: number;
  error: string | undefined;
}

/** Gets a subscription its entries, with one read at a time when they are not in memory. */
export class EntrySource {
  awaited: AwaitedRead | undefined;
  /** The block last used. It is let go after each pass, so that it cannot outlive the cache's budget. */
  private current: Block | undefined;
  private readonly kept = new Map<number, KeptEntry>();
  private isReading = false;
  private retry: Timer | undefined;
  private isClosed = false;

  constructor(
    private readonly scope: TopicScope,
    private readonly cursor: Cursor,
    private readonly view: CompactedView | undefined,
    /** Entries below it come from the view. */
    private readonly horizon: number,
    private readonly owner: EntrySourceOwner,
  ) {}

  /** Undefined while it is being read. `isAlone` says that what follows it is not wanted soon. */
  entryAt(offset: number, isAlone: boolean): StoredEntry | undefined {
    if (offset < this.horizon) return this.keptAt(offset);
    if (!this.current?.holds(offset)) {
      if (this.horizon > 0) this.kept.clear();
      const { reader } = this.scope;
      const block = reader.cached(offset);
      if (block) this.use(block, isAlone);
      else {
        this.read(offset, isAlone, () => reader.fetch(offset, this, isAlone ? READ_BYTES_MIN : Infinity));
        return undefined;
      }
    }
    return this.current?.entryAt(offset);
  }

  use(block: Block | undefined, isAlone = false): void {
    this.current = block;
    if (!block || isAlone) return;
    const next = this.scope.delays.pending.nextAbsent(this.cursor.nextUnacked(block.endOffset));
    this.scope.reader.prefetch(next, this);
  }

  close(): void {
    this.isClosed = true;
    this.retry?.cancel();
  }

  private forgetUnlessReading(): void {
    if (!this.isReading) this.awaited = undefined;
  }

  private keptAt(offset: number): StoredEntry | undefined {
    const entry = this.kept.get(offset);
    if (!entry) this.read(offset, true, () => this.readKept(offset));
    return entry;
  }

  /** What compaction removed counts as acknowledged, so the cursor leads from each kept entry to the next. */
  private async readKept(offset: number): Promise<undefined> {
    const entries = (await this.view?.read(offset)) ?? [];
    if (this.isClosed) return;
    this.kept.clear();
    let from = offset;
    for (const entry of entries.filter((each) => each.offset < this.horizon)) {
      if (entry.kept) this.owner.settle(from, entry.offset, entry.kept);
      else this.owner.settle(from, entry.offset - 1);
      this.kept.set(entry.offset, entry);
      from = entry.offset + 1;
    }
    if (this.kept.size === 0) this.owner.settle(from, this.horizon - 1);
  }

  private read(offset: number, isAlone: boolean, start: () => Promise<Block | undefined>): void {
    if (this.isReading) return;
    this.isReading = true;
    if (this.awaited?.offset !== offset)
      this.awaited = { offset, sinceMs: this.scope.context.clock.monotonic(), error: undefined };
    const resume = (block?: Block): void => {
      this.isReading = false;
      if (this.isClosed) return;
      this.use(block, isAlone);
      this.owner.dispatch();
      this.forgetUnlessReading();
    };
    start().then(resume, (error: unknown) => {
      // An entry that was acknowledged meanwhile may have been trimmed. Any other is never skipped.
      if (this.isClosed || this.cursor.covers(offset, offset + 1)) return resume();
      const { logger, clock } = this.scope.context;
      if (this.awaited) this.awaited.error = GemingaError.from(error).message;
      logger.error({ err: error, offset }, 'an entry could not be read; delivery waits for it');
      this.retry = clock.after(RETRY_MS, resume);
    });
  }
}
