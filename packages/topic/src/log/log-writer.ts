import { isDeepStrictEqual } from 'node:util';
import type { LedgerDraft, LedgerReader, LedgerWriter, Quorums } from '@geminga/ledger';
import { GemingaError } from '@geminga/protocol';
import { oncePerTurn } from '@geminga/runtime';
import Denque from 'denque';
import type { TopicContext } from '../context.ts';
import { idFloor } from '../id-floor.ts';
import type { Link, TopicRecordStore } from '../topic-record.ts';
import { type Block, BlockBuilder, storedBytesOf } from './block.ts';
import { linkAfter } from './chain.ts';

/** A run grows to this, unless one entry alone is larger. */
const RUN_BYTES = 1024 * 1024;
/** A quiet topic's ledger is closed after this long, so that it too can be trimmed. */
const LEDGER_AGE_MAX_MS = 60 * 60 * 1000;
/** Roughly what an unconfirmed entry costs its door. */
const ENTRY_OVERHEAD_BYTES = 100;

/** Hears the fate of its entries, in order. After a failure, none of those still queued is confirmed. */
export interface Author {
  confirmed(ledgerId: number, firstEntryId: number, count: number): void;
  failed(reason: GemingaError): void;
}

export interface LogEvents {
  opened(reader: LedgerReader): void;
  /** `link` is the ledger as it is with `block`. */
  confirmed(block: Block, link: Link): void;
  ledgerClosed(): void;
  /** Another owner has recovered the open ledger. */
  fenced(reason: GemingaError): void;
}

/** Entries that will go to the bookies together. */
interface QueuedRun {
  readonly builder: BlockBuilder;
  /** Its stretches of entries by one author. */
  readonly shares: { readonly author: Author; count: number }[];
  budgetBytes: number;
}

interface OpenLedger {
  readonly writer: LedgerWriter;
  readonly quorums: Quorums;
  readonly openedAtMs: number;
  /** With all that was sent to the bookies, and with what they have confirmed. */
  sent: Link;
  confirmed: Link;
  /** Settles after every run in flight has been confirmed or failed. */
  settled: Promise<void>;
}

type State =
  | { readonly kind: 'idle' }
  | { readonly kind: 'writing'; readonly ledger: OpenLedger }
  | { readonly kind: 'switching'; readonly done: Promise<void> };

/** Appends to a topic: all that arrives in one turn leaves as one run, and full ledgers give way to new ones. */
export class LogWriter {
  private readonly queue = new Denque<QueuedRun>();
  /** The best guess at the size of the next run. */
  private lastRunBytes = 0;
  private state: State = { kind: 'idle' };
  private readonly flushSoon: () => void;

  constructor(
    private readonly context: TopicContext,
    private readonly store: TopicRecordStore,
    private readonly events: LogEvents,
  ) {
    this.flushSoon = oncePerTurn(context.clock, () => this.flush());
  }

  /** Whether the open ledger is old, awaits repair, or was made under another policy. */
  get isWorthClosing(): boolean {
    if (this.state.kind !== 'writing') return false;
    const { writer, quorums, openedAtMs } = this.state.ledger;
    return (
      this.context.clock.monotonic() - openedAtMs >= LEDGER_AGE_MAX_MS ||
      writer.isWorthClosing ||
      !isDeepStrictEqual(quorums, this.context.quorumsOf(this.store.name))
    );
  }

  /** Copies the entry. */
  append(entry: Buffer, messageCount: number, author: Author): void {
    const bytes = storedBytesOf(entry);
    const run = this.runWithRoomFor(bytes);
    run.builder.add(entry, messageCount);
    const share = run.shares.at(-1);
    if (share?.author === author) share.count++;
    else run.shares.push({ author, count: 1 });
    run.budgetBytes += bytes + ENTRY_OVERHEAD_BYTES;
    this.context.publishBudget.take(bytes + ENTRY_OVERHEAD_BYTES);

    this.flushSoon();
  }

  /** Closes the open ledger, so that it can be trimmed. The next append opens another. */
  closeLedger(): void {
    if (this.state.kind === 'writing') this.switchLedger(this.state.ledger);
  }

  /** Settles all that is queued and closes the ledger. The caller has stopped appending. */
  async close(): Promise<void> {
    for (;;) {
      this.flush();
      this.closeLedger();
      if (this.state.kind !== 'switching') return;
      await this.state.done;
    }
  }

  private runWithRoomFor(bytes: number): QueuedRun {
    const bytesMax = Math.min(RUN_BYTES, this.context.ledgerBytesMax);
    const last = this.queue.peekBack();
    if (last && last.builder.length + bytes <= bytesMax) return last;
    // A quarter more than the last run, so that one of about the same size need not grow.
    const expectedBytes = Math.min(bytesMax, last ? bytesMax : Math.ceil(1.25 * this.lastRunBytes));
    const run = { builder: new BlockBuilder(Math.max(bytes, expectedBytes)), shares: [], budgetBytes: 0 };
    this.queue.push(run);
    return run;
  }

  private flush(): void {
    for (
      let run = this.queue.peekFront();
      run && this.state.kind !== 'switching';
      run = this.queue.peekFront()
    ) {
      if (this.state.kind === 'idle') this.switchLedger(undefined);
      else if (this.state.ledger.sent.byteCount >= this.context.ledgerBytesMax) this.closeLedger();
      else this.send(run, this.state.ledger);
    }
  }

  private send(run: QueuedRun, ledger: OpenLedger): void {
    this.queue.shift();
    this.lastRunBytes = run.builder.length;
    const { block, after } = run.builder.finish(ledger.sent, this.context.clock.now());
    ledger.sent = after;
    ledger.settled = ledger.writer.append(block.run).then(
      () => {
        ledger.confirmed = after;
        this.events.confirmed(block, after);
        let entryId = block.run.firstEntryId;
        for (const { author, count } of run.shares) {
          author.confirmed(after.ledgerId, entryId, count);
          entryId += count;
        }
        this.context.publishBudget.release(run.budgetBytes);
      },
      (error: unknown) => {
        const reason = GemingaError.from(error);
        this.queue.unshift(run);
        this.failQueued(reason);
        if (reason.code === 'Fenced') this.events.fenced(reason);
        this.closeLedger();
      },
    );
  }

  /** What is queued behind a failed entry fails too, or its author's messages would be stored with a gap. */
  private failQueued(reason: GemingaError): void {
    let budgetBytes = 0;
    for (let run = this.queue.shift(); run; run = this.queue.shift()) {
      for (const { author } of run.shares) author.failed(reason);
      budgetBytes += run.budgetBytes;
    }
    this.context.publishBudget.release(budgetBytes);
  }

  private switchLedger(old: OpenLedger | undefined): void {
    const done = this.replace(old).then(
      (ledger) => {
        this.state = ledger ? { kind: 'writing', ledger } : { kind: 'idle' };
        if (ledger) this.events.opened(ledger.writer.reader);
        if (old) this.events.ledgerClosed();
        this.flush();
      },
      (error: unknown) => {
        this.state = { kind: 'idle' };
        this.failQueued(GemingaError.from(error));
      },
    );
    this.state = { kind: 'switching', done };
  }

  /** Closes `old` and, if entries are waiting, opens its successor, in one transaction. */
  private async replace(old: OpenLedger | undefined): Promise<OpenLedger | undefined> {
    await old?.settled;
    const previous = old?.confirmed ?? this.store.record.lastClosed;
    const closure = await old?.writer.closure();
    const quorums = this.context.quorumsOf(this.store.name);
    const draft = this.queue.isEmpty() ? undefined : await this.draftAfter(previous, quorums);
    if (!old && !draft) return undefined;

    const revision = await this.store.update(
      { closed: old?.confirmed, openLedgerId: draft?.ledgerId ?? null },
      [closure, draft?.change].filter((change) => change !== undefined),
    );
    if (!draft) return undefined;
    const link = linkAfter(previous, draft.ledgerId);
    const openedAtMs = this.context.clock.monotonic();
    return {
      writer: draft.open(revision),
      quorums,
      openedAtMs,
      sent: link,
      confirmed: link,
      settled: Promise.resolve(),
    };
  }

  private async draftAfter(previous: Link, quorums: Quorums): Promise<LedgerDraft | undefined> {
    try {
      const { ledgers, metadata } = this.context;
      const aboveId = previous.ledgerId < 0 ? await idFloor(metadata) : previous.ledgerId;
      return await ledgers.draft({ topic: this.store.name.full, kind: 'data', quorums }, aboveId);
    } catch (error) {
      // The old ledger is closed all the same: on a full disk, that is what lets it be trimmed.
      this.failQueued(GemingaError.from(error));
      return undefined;
    }
  }
}
