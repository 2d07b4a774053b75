import type { LedgerWriter } from '@geminga/ledger';
import { GemingaError } from '@geminga/protocol';
import type { EntryId, LastMessage } from '../api.ts';
import type { TopicContext } from '../context.ts';
import { type Chain, endOffsetOf } from '../log/chain.ts';
import type { LogReader } from '../log/log-reader.ts';
import type { CompactionStats } from '../stats.ts';
import type { TopicRecordStore } from '../topic-record.ts';
import type { CompactedView, KeptEntry } from './api.ts';
import { CompactedLedger } from './compacted-ledger.ts';
import type { Merger } from './merger.ts';
import { writePass } from './pass.ts';
import { entriesBetween, RunProgress } from './run-progress.ts';
import { unlessAborted } from './unless-aborted.ts';

interface Log {
  readonly chain: Chain;
  readonly reader: LogReader;
}

type State =
  | { readonly kind: 'not_run' | 'succeeded' }
  | { readonly kind: 'running'; readonly done: Promise<void>; readonly stop: AbortController }
  | { readonly kind: 'failed'; readonly error: string };

const NOT_RUN: State = { kind: 'not_run' };

/** A topic's compacted ledger, and the runs that replace it. */
export class Compaction implements CompactedView {
  private state: State = NOT_RUN;
  /** The horizon that has been asked for. */
  private goal = 0;
  /** Of the last run. */
  private progress: RunProgress | undefined;
  private isClosed = false;
  /** Settles when the last swap has, and `ledger` is what the record names. */
  private swapped: Promise<unknown> | undefined;

  private constructor(
    private readonly context: TopicContext,
    private readonly store: TopicRecordStore,
    private readonly log: Log,
    private readonly onAdvanced: () => void,
    private ledger: CompactedLedger | undefined,
  ) {}

  /** No I/O unless the record names a compacted or an interrupted ledger. */
  static async open(
    context: TopicContext,
    store: TopicRecordStore,
    log: Log,
    onAdvanced: () => void,
  ): Promise<Compaction> {
    const { compacted } = store.record;
    const ledger = compacted && (await CompactedLedger.open(context, compacted));
    const compaction = new Compaction(context, store, log, onAdvanced, ledger);
    await compaction.discardUnfinished();
    return compaction;
  }

  get horizon(): number {
    return this.ledger?.record.horizon ?? 0;
  }

  get isRunning(): boolean {
    return this.state.kind === 'running';
  }

  get stats(): CompactionStats {
    const { state, progress } = this;
    const record = this.ledger?.record;
    return {
      state: state.kind,
      error: state.kind === 'failed' ? state.error : undefined,
      progress: progress && { readsDone: progress.readsDone, readsTotal: progress.readsTotal },
      ledger: record && { ledgerId: record.ledgerId, entries: record.entryCount, bytes: record.byteCount },
    };
  }

  offsetOf(id: EntryId): number | undefined {
    return this.ledger?.sources.offsetOf(id);
  }

  offsetFrom(id: EntryId): number {
    return this.ledger?.sources.offsetFrom(id) ?? this.horizon;
  }

  idBefore(offset: number): EntryId | undefined {
    return this.ledger?.sources.idBefore(offset);
  }

  lastMessage(): Promise<LastMessage | undefined> {
    return Promise.resolve(this.ledger?.summary.lastMessage);
  }

  async read(offset: number): Promise<readonly KeptEntry[]> {
    for (;;) {
      const { ledger } = this;
      try {
        const entries = (await ledger?.read(offset)) ?? [];
        if (this.ledger === ledger) return entries;
      } catch (error) {
        // Bookies can hear of a swap before we do.
        await this.swapped;
        if (this.ledger === ledger) throw error;
      }
    }
  }

  /** Compacts up to the chain's end as it is now. A run that is under way goes on that far. */
  run(): Promise<void> {
    if (this.isClosed) return Promise.reject(this.unloaded());
    this.goal = this.log.chain.end;
    if (this.state.kind !== 'running') {
      const stop = new AbortController();
      const progress = (this.progress = new RunProgress());
      progress.expect(this.readsAhead());
      // It starts a moment later, so that even a run with nothing to do ends after it has begun.
      const done = Promise.resolve().then(() => this.reachGoal(progress, stop.signal));
      this.state = { kind: 'running', stop, done };
    }
    return this.state.done;
  }

  /** Stops a run promptly. The passes that it has completed stand. */
  async close(): Promise<void> {
    this.isClosed = true;
    if (this.state.kind !== 'running') return;
    const { stop, done } = this.state;
    stop.abort(this.unloaded());
    await done.catch(() => undefined);
  }

  /** If one more pass reaches the goal. */
  private readsAhead(): number {
    const { horizon, goal, ledger } = this;
    if (horizon >= goal) return 0;
    return (ledger?.record.entryCount ?? 0) + 2 * entriesBetween(this.log.chain.all, horizon, goal);
  }

  private async reachGoal(progress: RunProgress, signal: AbortSignal): Promise<void> {
    try {
      while (this.horizon < this.goal) {
        await this.context.compactor.lend(signal, (merger) => this.pass(merger, progress, signal));
        progress.expect(this.readsAhead());
      }
      this.state = { kind: 'succeeded' };
    } catch (error) {
      const reason = GemingaError.from(error);
      this.state = { kind: 'failed', error: reason.message };
      throw reason;
    }
  }

  private async pass(merger: Merger, progress: RunProgress, signal: AbortSignal): Promise<void> {
    const { context, ledger: previous, goal: end } = this;
    const { chain, reader } = this.log;
    // The goal may have moved while it waited for its turn.
    progress.expect(this.readsAhead());
    const writer = await this.createLedger();
    const links = chain.all.filter(
      (link) => link.entryCount > 0 && link.firstOffset < end && endOffsetOf(link) > this.horizon,
    );
    try {
      const scope = { context, reader, merger, writer, previous, links, end, progress, signal };
      await this.swap(await unlessAborted(writePass(scope), signal), writer);
    } catch (error) {
      await writer.closure();
      // If this fails too, the topic is loaded afresh, which tries again.
      await this.discardUnfinished().catch(() => undefined);
      // What was surveyed of a ledger that has been trimmed must replace nothing, so the pass is made anew.
      if (links.every((link) => chain.linkHolding(link.firstOffset))) throw error;
      return;
    }
    this.onAdvanced();
  }

  private async createLedger(): Promise<LedgerWriter> {
    const { context, store } = this;
    await this.discardUnfinished();
    const quorums = context.quorumsOf(store.name);
    const draft = await context.ledgers.draft({ topic: store.name.full, kind: 'data', quorums });
    return draft.open(await store.update({ compactingLedgerId: draft.ledgerId }, [draft.change]));
  }

  /** One transaction closes the new ledger, names it as the compacted one, and deletes the old. */
  private async swap(next: CompactedLedger, writer: LedgerWriter): Promise<void> {
    const changes = [await writer.closure()];
    if (this.ledger) changes.push(this.context.ledgers.deletion(this.ledger.record.ledgerId));
    const committed = this.store.update({ compacted: next.record, compactingLedgerId: null }, changes);
    const adopted = committed.then(() => (this.ledger = next));
    this.swapped = adopted.catch(() => undefined);
    await adopted;
  }

  /** Safe after a swap of unknown outcome: if that was applied, this finds the record changed, and is not. */
  private async discardUnfinished(): Promise<void> {
    const ledgerId = this.store.record.compactingLedgerId ?? null;
    if (ledgerId === null) return;
    await this.store.update({ compactingLedgerId: null }, [this.context.ledgers.deletion(ledgerId)]);
  }

  private unloaded(): GemingaError {
    return new GemingaError('Unavailable', `${this.store.name.full} was unloaded before it was compacted`);
  }
}
