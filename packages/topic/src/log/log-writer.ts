import type { LedgerDraft, LedgerReader, LedgerWriter } from '@geminga/ledger';
import { GemingaError } from '@geminga/protocol';
import Denque from 'denque';
import type { TopicContext } from '../context.ts';
import type { Link, TopicRecordStore } from '../topic-record.ts';
import { Block, type NewEntry, storedBytesOf } from './block.ts';
import { closeLink, linkAfter } from './chain.ts';

/** A run grows to this, unless one entry alone is larger. */
const RUN_BYTES = 1024 * 1024;
/** Roughly what a queued entry costs beyond its bytes. */
const ENTRY_OVERHEAD_BYTES = 200;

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

interface QueuedEntry extends NewEntry {
  readonly author: Author;
}

interface OpenLedger {
  readonly writer: LedgerWriter;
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
  private readonly queue = new Denque<QueuedEntry>();
  private state: State = { kind: 'idle' };
  private flushScheduled = false;

  constructor(
    private readonly context: TopicContext,
    private readonly store: TopicRecordStore,
    private readonly events: LogEvents,
  ) {}

  /** How long the open ledger has been open, or 0 if there is none. */
  get ledgerAgeMs(): number {
    return this.state.kind === 'writing' ? this.context.clock.monotonic() - this.state.ledger.openedAtMs : 0;
  }

  append(entry: Buffer, messageCount: number, author: Author): void {
    this.context.publishBudget.take(entry.length + ENTRY_OVERHEAD_BYTES);
    this.queue.push({ entry, messageCount, author });
    if (this.flushScheduled) return;
    this.flushScheduled = true;
    this.context.clock.defer(() => {
      this.flushScheduled = false;
      this.flush();
    });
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

  private flush(): void {
    while (!this.queue.isEmpty() && this.state.kind !== 'switching') {
      if (this.state.kind === 'idle') this.switchLedger(undefined);
      else if (this.state.ledger.sent.byteCount >= this.context.ledgerBytesMax) this.closeLedger();
      else this.sendRun(this.state.ledger);
    }
  }

  private sendRun(ledger: OpenLedger): void {
    const entries = this.takeRun(Math.min(RUN_BYTES, this.context.ledgerBytesMax - ledger.sent.byteCount));
    const { block, after } = Block.pack(ledger.sent, entries, this.context.clock.now());
    const shares = sharesOf(entries);
    const budgetBytes = after.byteCount - ledger.sent.byteCount + entries.length * ENTRY_OVERHEAD_BYTES;
    ledger.sent = after;
    ledger.settled = ledger.writer.append(block.run).then(
      () => {
        ledger.confirmed = after;
        this.events.confirmed(block, after);
        let entryId = block.run.firstEntryId;
        for (const { author, count } of shares) {
          author.confirmed(after.ledgerId, entryId, count);
          entryId += count;
        }
        this.context.publishBudget.release(budgetBytes);
      },
      (error: unknown) => {
        const reason = GemingaError.from(error);
        for (const { author } of shares) author.failed(reason);
        this.failQueued(reason);
        this.context.publishBudget.release(budgetBytes);
        if (reason.code === 'Fenced') this.events.fenced(reason);
        this.closeLedger();
      },
    );
  }

  private takeRun(bytesMax: number): QueuedEntry[] {
    const entries: QueuedEntry[] = [];
    let bytes = 0;
    for (let next = this.queue.peekFront(); next; next = this.queue.peekFront()) {
      bytes += storedBytesOf(next.entry);
      if (bytes > bytesMax && entries.length > 0) break;
      entries.push(next);
      this.queue.shift();
    }
    return entries;
  }

  /** What is queued behind a failed entry fails too, or its author's messages would be stored with a gap. */
  private failQueued(reason: GemingaError): void {
    let budgetBytes = 0;
    for (let next = this.queue.shift(); next; next = this.queue.shift()) {
      next.author.failed(reason);
      budgetBytes += next.entry.length + ENTRY_OVERHEAD_BYTES;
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
    const draft = this.queue.isEmpty() ? undefined : await this.draftAfter(previous);
    if (!old && !draft) return undefined;

    const revision = await this.store.update(
      (record) => ({ ...(old && closeLink(record, previous)), openLedgerId: draft?.ledgerId ?? null }),
      [old?.writer.closure(), draft?.change].filter((change) => change !== undefined),
    );
    if (!draft) return undefined;
    const link = linkAfter(previous, draft.ledgerId);
    const openedAtMs = this.context.clock.monotonic();
    return {
      writer: draft.open(revision),
      openedAtMs,
      sent: link,
      confirmed: link,
      settled: Promise.resolve(),
    };
  }

  private async draftAfter(previous: Link): Promise<LedgerDraft | undefined> {
    try {
      return await this.context.ledgers.draft(this.context.quorums, 'data', previous.ledgerId);
    } catch (error) {
      // The old ledger is closed all the same: on a full disk, that is what lets it be trimmed.
      this.failQueued(GemingaError.from(error));
      return undefined;
    }
  }
}

/** Groups a run's entries into stretches by one author. */
function sharesOf(entries: readonly QueuedEntry[]): { author: Author; count: number }[] {
  const shares: { author: Author; count: number }[] = [];
  for (const { author } of entries) {
    const last = shares[shares.length - 1];
    if (last?.author === author) last.count++;
    else shares.push({ author, count: 1 });
  }
  return shares;
}
