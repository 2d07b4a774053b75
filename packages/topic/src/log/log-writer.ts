import {
  isSameQuorums,
  type LedgerDraft,
  type LedgerReader,
  type LedgerWriter,
  type Quorums,
} from '@geminga/ledger';
import { type EntryShape, GemingaError } from '@geminga/protocol';
import type { TurnTaker } from '@geminga/runtime';
import Denque from 'denque';
import type { TopicContext } from '../context.ts';
import { replicatedIdFloor } from '../geo/ledger-id-range.ts';
import { idFloor } from '../id-floor.ts';
import type { Link, TopicRecordStore } from '../topic-record.ts';
import { type Block, storedBytesOf } from './block.ts';
import { linkAfter } from './chain.ts';
import { type Author, QueuedRun } from './queued-run.ts';

/** A run grows to this, unless one entry alone is larger. */
const RUN_BYTES = 1024 * 1024;
/** Roughly what an unconfirmed entry costs its door. */
const ENTRY_OVERHEAD_BYTES = 100;

export interface LogEvents {
  opened(reader: LedgerReader): void;
  /** `link` is the ledger as it is with `block`. */
  confirmed(block: Block, link: Link): void;
  /** None of the entries that were unconfirmed will be confirmed. */
  failed(): void;
  ledgerClosed(): void;
  /** Another owner has recovered the open ledger. */
  fenced(reason: GemingaError): void;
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
export class LogWriter implements TurnTaker {
  private readonly queue = new Denque<QueuedRun>();
  /** The last run that is queued or in flight. */
  private newest: QueuedRun | undefined;
  /** The last run that is queued. */
  private filling: QueuedRun | undefined;
  /** Nothing is sent while this is pending. */
  private gate: Promise<void> | undefined;
  /** The best guess at the size of the next run. */
  private lastRunBytes = 0;
  private state: State = { kind: 'idle' };
  private isFlushDue = false;

  constructor(
    private readonly context: TopicContext,
    private readonly store: TopicRecordStore,
    private readonly events: LogEvents,
  ) {}

  /** How long the open ledger has been open, if there is one. */
  get ledgerAgeMs(): number | undefined {
    if (this.state.kind !== 'writing') return undefined;
    return this.context.clock.monotonic() - this.state.ledger.openedAtMs;
  }

  /** Whether the open ledger awaits repair, or was made under another policy. */
  get isWorthClosing(): boolean {
    if (this.state.kind !== 'writing') return false;
    const { context, store } = this;
    const { writer, quorums, sent } = this.state.ledger;
    return (
      writer.isWorthClosing ||
      !isSameQuorums(quorums, context.quorumsOf(store.name)) ||
      sent.ledgerId <= replicatedIdFloor(context, store.name)
    );
  }

  /** Copies the entry. `arrivedAtMs` is for one that has waited already. */
  append(entry: Buffer, shape: EntryShape, author: Author, arrivedAtMs?: number): void {
    const bytes = storedBytesOf(entry);
    const run = this.runWithRoomFor(bytes);
    run.add(entry, shape, author);
    if (arrivedAtMs !== undefined) run.arrivedAtMs = Math.min(run.arrivedAtMs, arrivedAtMs);
    this.charge(run, bytes);
    if (!this.isFlushDue) this.context.flushes.add(this);
    this.isFlushDue = true;
  }

  takeTurn(): void {
    this.isFlushDue = false;
    this.flush();
  }

  /** Tells the author `duplicated` once all that was appended so far is durable, and otherwise `failed`. */
  appendDuplicate(author: Author): void {
    if (!this.newest) return this.context.clock.defer(() => author.duplicated());
    this.newest.addDuplicate(author);
    this.charge(this.newest, 0);
  }

  /** Resolves when all that was appended so far has been confirmed or has failed. */
  settled(): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => resolve();
      this.appendDuplicate({ confirmed: done, duplicated: done, failed: done });
    });
  }

  /** Sends nothing more until `condition` resolves. If that rejects, what is queued fails. */
  holdUntil(condition: Promise<void>): void {
    const gate = Promise.all([this.gate, condition])
      .catch(async (error: unknown) => {
        if (this.state.kind !== 'idle')
          await (this.state.kind === 'writing' ? this.state.ledger.settled : this.state.done);
        this.failQueued(GemingaError.from(error));
      })
      .then(() => {
        if (this.gate === gate) this.gate = undefined;
        this.flush();
      });
    this.gate = gate;
  }

  /** Closes the open ledger, so that it can be trimmed. The next append opens another. */
  closeLedger(): void {
    if (this.state.kind === 'writing') this.switchLedger(this.state.ledger);
  }

  /** The same, and resolves when that is done. */
  async rollOver(): Promise<void> {
    this.closeLedger();
    if (this.state.kind === 'switching') await this.state.done;
  }

  /** Settles all that is queued and closes the ledger. The caller has stopped appending. */
  async close(): Promise<void> {
    for (;;) {
      while (this.gate) await this.gate;
      this.flush();
      this.closeLedger();
      if (this.state.kind !== 'switching') return;
      await this.state.done;
    }
  }

  private charge(run: QueuedRun, bytes: number): void {
    run.budgetBytes += bytes + ENTRY_OVERHEAD_BYTES;
    this.context.publishBudget.take(bytes + ENTRY_OVERHEAD_BYTES);
  }

  private runWithRoomFor(bytes: number): QueuedRun {
    const bytesMax = Math.min(RUN_BYTES, this.context.ledgerBytesMax);
    const last = this.filling;
    if (last && last.builder.length + bytes <= bytesMax) return last;
    // A quarter more than the last run, so that one of about the same size need not grow.
    const likelyBytes = this.lastRunBytes > bytes ? Math.ceil(1.25 * this.lastRunBytes) : bytes;
    const expectedBytes = Math.max(bytes, last ? bytesMax : Math.min(bytesMax, likelyBytes));
    this.newest = new QueuedRun(expectedBytes, this.context.totals.clock.monotonic());
    this.queue.push((this.filling = this.newest));
    return this.newest;
  }

  private dequeue(): QueuedRun | undefined {
    const run = this.queue.shift();
    if (this.filling === run) this.filling = undefined;
    return run;
  }

  private flush(): void {
    for (
      let run = this.queue.peekFront();
      run && this.state.kind !== 'switching' && !this.gate;
      run = this.queue.peekFront()
    ) {
      if (this.state.kind === 'idle') this.switchLedger(undefined);
      else if (this.state.ledger.sent.byteCount >= this.context.ledgerBytesMax) this.closeLedger();
      else this.send(run, this.state.ledger);
    }
  }

  private send(run: QueuedRun, ledger: OpenLedger): void {
    this.dequeue();
    this.lastRunBytes = run.builder.length;
    const { block, after } = run.builder.finish(ledger.sent, this.context.clock.now());
    ledger.sent = after;
    ledger.settled = ledger.writer.append(block.run).then(
      () => {
        const { clock, publishLatency } = this.context.totals;
        publishLatency.observe(clock.monotonic() - run.arrivedAtMs, block.run.count);
        block.confirmedAtMs = clock.now();
        ledger.confirmed = after;
        this.events.confirmed(block, after);
        if (this.newest === run) this.newest = undefined;
        run.confirm(after.ledgerId, block.run.firstEntryId);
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
    this.newest = undefined;
    this.events.failed();
    let budgetBytes = 0;
    for (let run = this.dequeue(); run; run = this.dequeue()) {
      run.fail(reason);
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
      const lastId = previous.ledgerId < 0 ? await idFloor(metadata) : previous.ledgerId;
      const aboveId = Math.max(lastId, replicatedIdFloor(this.context, this.store.name));
      return await ledgers.draft({ topic: this.store.name.full, kind: 'data', quorums }, aboveId);
    } catch (error) {
      // The old ledger is closed all the same: on a full disk, that is what lets it be trimmed.
      this.failQueued(GemingaError.from(error));
      return undefined;
    }
  }
}
