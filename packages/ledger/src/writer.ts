import type { Versioned } from '@geminga/metadata';
import { type EntryRun, type ErrorCode, GemingaError, lastEntryIdOf } from '@geminga/protocol';
import { invariant, TransientMap } from '@geminga/runtime';
import Denque from 'denque';
import { damageCountsOf } from './bookies.ts';
import type { LedgerContext } from './context.ts';
import { Ensemble } from './ensemble.ts';
import { closedAt, stripeOf } from './layout.ts';
import { Part } from './part.ts';
import { tooFewBookies } from './placement.ts';
import { LedgerReader } from './reader.ts';
import {
  type LedgerRecord,
  markForRepair,
  type MetadataChange,
  replaceLedgerRecord,
  together,
  VACANCY,
} from './records.ts';
import { TICK_MS, type Watched } from './watchdog.ts';

/** How often a part is sent again at once, to a bookie that failed it over a working link. */
const RESENDS_MAX = 2;
/** How long a writer that lacks its ack quorum waits for a link to mend, and for an ensemble change. */
const LINK_PATIENCE_MS = 3000;
const CHANGE_PATIENCE_MS = 15_000;
/** A resend would meet these again, and they say more than a count of bookies does. */
const REFUSALS: readonly ErrorCode[] = ['StorageFull', 'MessageTooLarge', 'Malformed', 'InvalidArgument'];

interface PendingRun {
  readonly lastEntryId: number;
  readonly parts: readonly Part[];
  confirm(): void;
  fail(error: GemingaError): void;
}

/** The one writer that a ledger ever has. The caller bounds how much it keeps in flight. */
export class LedgerWriter {
  /** Reads what has been confirmed. */
  readonly reader: LedgerReader;
  private readonly ensemble: Ensemble;
  private readonly pending = new Denque<PendingRun>();
  /** By bookie, one part that it has yet to answer. That is enough to see it lag. */
  private samples: TransientMap<string, Part> | undefined;
  /** By bookie, until its next success. */
  private errors: Map<string, GemingaError> | undefined;
  private watched: Watched | undefined;
  private readonly damageAtStart: ReadonlyMap<string, number>;
  private appendedCount = 0;
  private lastAddConfirmed = -1;
  private unansweredCount = 0;
  private hasMissedReplicas = false;
  private reviewedAtMs = -Infinity;
  private stalledSinceMs: number | undefined;
  private failure: GemingaError | undefined;

  constructor(
    readonly ledgerId: number,
    record: Versioned<LedgerRecord>,
    private readonly context: LedgerContext,
  ) {
    this.reader = new LedgerReader(ledgerId, record, context);
    this.ensemble = new Ensemble(ledgerId, record, context);
    this.damageAtStart = damageCountsOf(context.bookies, this.ensemble.bookies);
  }

  get nextEntryId(): number {
    return this.appendedCount;
  }

  /**
   * True if the ledger needs repair, which only a closed one gets, and its successor would not. Also if it may
   * be in limbo on a bookie, since then perhaps only its writer can close it.
   */
  get isWorthClosing(): boolean {
    const { quorums, kind } = this.ledger;
    return (
      this.hasNewDamage || (this.needsRepair && this.context.placement.hasHealthyEnsemble(quorums, kind))
    );
  }

  /**
   * Resolves when this run and all before it are on an ack quorum, so always in order. The first failure
   * rejects every run in flight and every later one. Recovery may still keep those; `closure` does not.
   */
  append(run: EntryRun): Promise<void> {
    if (this.failure) return Promise.reject(this.failure);
    invariant(run.firstEntryId === this.appendedCount, 'runs are appended without gaps');
    this.appendedCount += run.count;

    return new Promise((confirm, fail) => {
      const { isAtEase } = this;
      const parts = Part.split(this.ledger, run);
      this.pending.push({ lastEntryId: lastEntryIdOf(run), parts, confirm, fail });
      for (const part of parts) for (const id of part.writeSet) this.send(part, id);
      const { write, ack } = this.ledger.quorums;
      if (!isAtEase && this.context.clock.monotonic() - this.reviewedAtMs >= TICK_MS) this.review();
      // With no replica to spare, one silent bookie would leave nothing to wake the writer.
      if (write > 1 && (ack === write || this.ensemble.proposal)) this.watch();
    });
  }

  /**
   * Stops the writer, and resolves with the change that closes the ledger at its last confirmed entry. The
   * change does not apply if anyone has begun to recover the ledger, or if an ensemble change that could not
   * be settled lands first. Never rejects.
   */
  async closure(): Promise<MetadataChange> {
    this.stop(new GemingaError('Closed', `ledger ${this.ledgerId} is closed`));
    // The second is for when the first only joined an attempt, which then failed.
    await this.ensemble.commit();
    await this.ensemble.commit();
    const { value, revision } = this.ensemble.record;
    const closing = replaceLedgerRecord(this.ledgerId, revision, closedAt(value, this.lastAddConfirmed));
    const isComplete = !this.needsRepair && (this.unansweredCount === 0 || value.quorums.write === 1);
    return isComplete ? closing : together(closing, markForRepair(this.ledgerId));
  }

  private get ledger(): LedgerRecord {
    return this.ensemble.record.value;
  }

  /** No bookie owes an answer, has failed or is missing, so a review would find nothing. */
  private get isAtEase(): boolean {
    const { ensemble } = this;
    return (
      this.unansweredCount === 0 && !this.errors && !ensemble.proposal && !ensemble.bookies.includes(VACANCY)
    );
  }

  private get needsRepair(): boolean {
    return (
      this.hasMissedReplicas ||
      this.ledger.fragments.length > 1 ||
      !this.context.placement.areInService(this.ensemble.bookies)
    );
  }

  private get hasNewDamage(): boolean {
    const counts = damageCountsOf(this.context.bookies, this.ensemble.bookies);
    return [...counts].some(([id, count]) => count !== this.damageAtStart.get(id));
  }

  private send(part: Part, bookieId: string): void {
    if (bookieId === VACANCY) return;
    part.sentTo.push(bookieId);
    this.unansweredCount++;
    // Lag is measured against peers.
    if (part.writeSet.length > 1 && !this.samples?.get(bookieId))
      (this.samples ??= new TransientMap()).add(bookieId, part);
    const { ledgerId, lastAddConfirmed } = this;
    this.context.bookies
      .connect(bookieId)
      .append({ ledgerId, run: part.run, checksum: part.checksum, lastAddConfirmed, kind: this.ledger.kind })
      .then(
        () => this.synced(part, bookieId),
        (cause: unknown) => this.failed(part, bookieId, GemingaError.from(cause, 'Unavailable')),
      );
  }

  private answered(part: Part, bookieId: string): void {
    if (--this.unansweredCount === 0) this.samples = undefined;
    else if (this.samples?.get(bookieId) === part) this.samples.delete(bookieId);
  }

  private synced(part: Part, bookieId: string): void {
    this.answered(part, bookieId);
    if (this.errors?.delete(bookieId) && this.errors.size === 0) this.errors = undefined;
    if (part.syncedOn.push(bookieId) === 1) part.firstSyncedAtMs = this.context.clock.monotonic();
    this.confirmInOrder();
  }

  private failed(part: Part, bookieId: string, error: GemingaError): void {
    this.answered(part, bookieId);
    part.sentTo.splice(part.sentTo.indexOf(bookieId), 1);
    if (part.isConfirmed) this.hasMissedReplicas = true;
    if (error.code === 'Fenced') this.stop(error);
    if (this.failure) return;

    this.errors ??= new Map();
    const isNews = !this.errors.has(bookieId);
    this.errors.set(bookieId, error);
    this.context.placement.suspect(bookieId);
    const isShort = !part.isConfirmed && !this.isQuorum(part, part.sentTo);
    if (isNews || isShort) this.review();
    if (isShort && !this.ensemble.proposal) this.rescue(part);
    this.watch();
  }

  private confirmInOrder(): void {
    for (let head = this.pending.peekFront(); head; head = this.pending.peekFront()) {
      if (!head.parts.every((part) => this.isQuorum(part, part.syncedOn))) return;
      for (const part of head.parts) {
        part.isConfirmed = true;
        if (this.ensemble.proposal || part.votesOf(part.sentTo, undefined) < part.writeSet.length) {
          this.hasMissedReplicas = true;
        }
      }
      this.pending.shift();
      this.lastAddConfirmed = head.lastEntryId;
      this.stalledSinceMs = undefined;
      head.confirm();
    }
  }

  private isQuorum(part: Part, bookieIds: readonly string[]): boolean {
    return part.votesOf(bookieIds, this.ensemble.proposal) >= this.ledger.quorums.ack;
  }

  /** Starts to replace the bookies that fail or lag, or carries on with that. */
  private review(): void {
    const { ensemble, context } = this;
    const nowMs = (this.reviewedAtMs = context.clock.monotonic());
    if (ensemble.proposal) return void ensemble.commit();
    const oldest = this.pending.peekFront()?.parts ?? [];
    const lags = (id: string): boolean =>
      this.samples?.get(id)?.isOverdueOn(id, nowMs) === true ||
      oldest.some((part) => part.isOverdueOn(id, nowMs));
    const leaving = ensemble.bookies.filter(
      (id) => id === VACANCY || this.errors?.has(id) === true || lags(id),
    );
    if (leaving.length === 0) return;
    for (const id of leaving) if (lags(id)) context.placement.suspect(id);
    ensemble.propose(this.lastAddConfirmed + 1, leaving, {
      changed: () => this.adoptEnsemble(),
      fenced: (reason) => this.stop(reason),
    });
    this.watch();
  }

  /** Newcomers get entries only now, so a bookie that has confirmed anything is named by the record. */
  private adoptEnsemble(): void {
    this.reader.follow(this.ensemble.record);
    this.stalledSinceMs = undefined;
    for (const part of this.pendingParts()) {
      part.writeSet = stripeOf(this.ledger, part.run.firstEntryId).writeSet;
      for (const id of part.unsent) this.send(part, id);
    }
    this.confirmInOrder();
  }

  /** For a part that lacks its ack quorum, with no spare to be had: resends it, waits for a link, or gives up. */
  private rescue(part: Part): void {
    const all = this.context.bookies.all();
    const mayResend = part.resendCount++ < RESENDS_MAX;
    const awaited: string[] = [];
    for (const id of part.unsent) {
      const bookie = all.get(id);
      if (bookie?.state !== 'active' || this.refusalOf(id)) continue;
      if (!bookie.isReachable) awaited.push(id);
      else if (mayResend) this.send(part, id);
    }
    if (!this.isQuorum(part, [...part.sentTo, ...awaited])) this.giveUp(part);
  }

  private watch(): void {
    if (!this.pending.isEmpty()) this.context.watchdog.watch((this.watched ??= { tick: () => this.tick() }));
  }

  private tick(): boolean {
    if (this.pending.isEmpty()) return false;
    this.review();
    const nowMs = this.context.clock.monotonic();
    const parts = this.pendingParts();
    const short = parts.find((part) => !this.isQuorum(part, part.sentTo));
    if (short) this.stalledSinceMs ??= nowMs;
    const patienceMs = this.ensemble.proposal ? CHANGE_PATIENCE_MS : LINK_PATIENCE_MS;
    if (short && nowMs - (this.stalledSinceMs ?? nowMs) >= patienceMs) this.giveUp(short);
    else for (const part of parts) for (const id of part.unsent) this.send(part, id);
    return !this.failure;
  }

  private pendingParts(): Part[] {
    return this.pending.toArray().flatMap((run) => run.parts);
  }

  private refusalOf(bookieId: string): GemingaError | undefined {
    const error = this.errors?.get(bookieId);
    return error && REFUSALS.includes(error.code) ? error : undefined;
  }

  private giveUp(part: Part): void {
    const refusal = part.unsent.map((id) => this.refusalOf(id)).find(Boolean);
    const cause = this.ensemble.proposal
      ? new GemingaError('Unavailable', 'metadata cannot be reached to record a replacement')
      : part.unsent.map((id) => this.errors?.get(id)).find(Boolean);
    const available = part.votesOf(part.sentTo, this.ensemble.proposal);
    this.stop(refusal ?? tooFewBookies(this.ledger.quorums.ack, available, cause));
  }

  private stop(failure: GemingaError): void {
    this.failure ??= failure;
    if (this.watched) this.context.watchdog.forget(this.watched);
    for (let run = this.pending.shift(); run; run = this.pending.shift()) run.fail(this.failure);
  }
}
