import { type EntryShape, GemingaError, SHAPE_DELAYED } from '@geminga/protocol';
import { oncePerTurn } from '@geminga/runtime';
import type { TopicContext } from '../context.ts';
import type { Intake } from '../publishing/intake.ts';
import type { Link, TopicRecordStore } from '../topic-record.ts';
import { type Block, storedBytesOf } from './block.ts';
import { linkAfter } from './chain.ts';
import { type Author, QueuedRun } from './queued-run.ts';

/** A non-persistent topic's log: each turn's entries are offered to the consumers once, and are then gone. */
export class PassingLog implements Intake {
  private run: QueuedRun | undefined;
  private link: Link;
  private readonly flushSoon: () => void;

  constructor(
    private readonly context: TopicContext,
    store: TopicRecordStore,
    private readonly offer: (block: Block, link: Link) => void,
  ) {
    // No ledger has this id. It only makes message ids rise from one owner to the next.
    this.link = linkAfter(store.record.lastClosed, store.revision);
    this.flushSoon = oncePerTurn(context.clock, () => this.flush());
  }

  check(shape: EntryShape): void {
    if (shape & SHAPE_DELAYED)
      throw new GemingaError('NotAllowed', 'a non-persistent topic cannot keep a message until it is due');
  }

  append(entry: Buffer, shape: EntryShape, author: Author, arrivedAtMs?: number): void {
    this.run ??= new QueuedRun(storedBytesOf(entry), arrivedAtMs ?? this.context.clock.monotonic());
    this.run.add(entry, shape, author);
    this.flushSoon();
  }

  checkWritable(): void {
    // It needs no bookie.
  }

  settling(): undefined {
    return undefined;
  }

  lastSequenceIdOf(): undefined {
    return undefined;
  }

  close(): Promise<void> {
    this.flush();
    return Promise.resolve();
  }

  private flush(): void {
    const { run } = this;
    if (!run) return;
    this.run = undefined;
    const { clock, totals } = this.context;
    const { block, after } = run.builder.finish(this.link, clock.now());
    totals.publishLatency.observe(clock.monotonic() - run.arrivedAtMs, block.run.count);
    this.link = after;
    this.offer(block, after);
    run.confirm(after.ledgerId, block.run.firstEntryId);
  }
}
