import type { Timer } from '@geminga/runtime';
import type { TopicContext } from '../context.ts';
import type { Cursor } from '../cursor/cursor.ts';
import type { Block, StoredEntry } from '../log/block.ts';
import type { Chain } from '../log/chain.ts';
import type { LogReader } from '../log/log-reader.ts';
import type { Backlog } from './dispatcher.ts';

const RETRY_MS = 1000;

export interface LogView {
  readonly chain: Pick<Chain, 'end'>;
  readonly reader: Pick<LogReader, 'cached' | 'fetch' | 'prefetch'>;
}

/** Feeds a dispatcher from the log, with one read at a time when it misses the cache. */
export class CursorBacklog implements Backlog {
  /** The block last used. It is let go after each pass, so that it cannot outlive the cache's budget. */
  private current: Block | undefined;
  private fetching = false;
  private retry: Timer | undefined;
  private closed = false;

  constructor(
    private readonly context: Pick<TopicContext, 'clock' | 'logger'>,
    private readonly log: LogView,
    private readonly cursor: Cursor,
    private readonly dispatch: () => void,
  ) {}

  next(from: number): number | undefined {
    const offset = this.cursor.nextUnacked(from);
    return offset < this.log.chain.end ? offset : undefined;
  }

  entryAt(offset: number): StoredEntry | undefined {
    if (!this.current?.holds(offset)) {
      const block = this.log.reader.cached(offset);
      if (!block) {
        this.fetch(offset);
        return undefined;
      }
      this.use(block);
    }
    return this.current?.entryAt(offset);
  }

  /** Runs the dispatcher. A block that is passed in is served even if the cache had no room for it. */
  pass(block?: Block): void {
    if (this.closed) return;
    if (block) this.use(block);
    this.dispatch();
    this.current = undefined;
  }

  close(): void {
    this.closed = true;
    this.retry?.cancel();
  }

  private use(block: Block): void {
    this.current = block;
    this.log.reader.prefetch(this.cursor.nextUnacked(block.endOffset), this);
  }

  private fetch(offset: number): void {
    if (this.fetching) return;
    this.fetching = true;
    const resume = (block?: Block): void => {
      this.fetching = false;
      this.pass(block);
    };
    this.log.reader.fetch(offset, this).then(resume, (error: unknown) => {
      // An entry that was acknowledged meanwhile may have been trimmed. Any other is never skipped.
      if (this.closed || this.cursor.covers(offset, offset + 1)) return resume();
      this.context.logger.error({ err: error, offset }, 'an entry could not be read; delivery waits for it');
      this.retry = this.context.clock.after(RETRY_MS, resume);
    });
  }
}
