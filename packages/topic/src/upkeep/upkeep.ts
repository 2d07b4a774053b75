import { CoalescedTask } from '@geminga/runtime';
import type { Compaction } from '../compaction/compaction.ts';
import type { CursorStore } from '../cursor/cursor-store.ts';
import type { Replication } from '../geo/replication.ts';
import type { Replicas } from '../geo/subscriptions/replicas.ts';
import type { LogWriter } from '../log/log-writer.ts';
import { compactsByUpsert, type TopicScope } from '../scope.ts';
import type { Subscriptions } from '../subscribing/subscriptions.ts';
import type { TableTier } from '../tiering/table-tier.ts';
import { BacklogLimits } from './backlog-limits.ts';
import { expiredSubscriptions } from './inactivity.ts';
import { Retention } from './retention.ts';
import { trim } from './trimmer.ts';

const COMPACTION_RETRY_MS = 60_000;
const ARRIVAL_WAIT_MS_MAX = 2000;

export interface UpkeepParts {
  readonly writer: LogWriter;
  readonly cursors: CursorStore;
  readonly subscriptions: Subscriptions;
  readonly replication: Replication;
  readonly replicas: Replicas;
  readonly compaction: Compaction;
  readonly tier: TableTier;
  /** `limits.refusal` may have changed. */
  reviewBarrier(): void;
}

/** Runs what policy has a topic do unasked: expire, evict, compact and trim. Whatever fails is tried again. */
export class Upkeep {
  readonly retention: Retention;
  readonly limits: BacklogLimits;
  private trimming: CoalescedTask | undefined;
  private limiting: CoalescedTask | undefined;
  /** Set at first and after a failure. Otherwise only time and events make anything trimmable, and those say so. */
  private isTrimDue = true;
  private mayCompactAtMs = 0;
  private isRunning = false;

  constructor(
    private readonly scope: TopicScope,
    private readonly parts: UpkeepParts,
  ) {
    this.retention = new Retention(scope, parts);
    this.limits = new BacklogLimits(scope, parts.subscriptions, parts.replication);
  }

  policiesChanged(): void {
    this.isTrimDue = true;
    if (this.limits.areSet || this.limits.refusal) void this.applyLimits();
  }

  published(bytes: number): void {
    if ((this.limits.headroomBytes -= bytes) >= 0) return;
    this.limits.headroomBytes = Infinity;
    void this.applyLimits();
  }

  /** Frees the memory that no consumer needs any more, the ledgers that nobody does, and held producers. */
  release(): void {
    if (!this.isRunning) return;
    const { subscriptions, replication, replicas } = this.parts;
    this.scope.reader.releaseBelow(
      Math.min(subscriptions.lowestWanted, replication.firstUnsent, replicas.recentFrom),
    );
    void this.trimQuietly();
    if (this.limits.refusal) void this.applyLimits();
  }

  run(storageIsFull: boolean): void {
    const { writer, cursors, subscriptions, tier } = this.parts;
    const ageMs = writer.ledgerAgeMs;
    if (
      ageMs !== undefined &&
      (storageIsFull || writer.isWorthClosing || this.retention.isOpenLedgerDue(ageMs))
    )
      writer.closeLedger();
    cursors.maintain();
    tier.maintain();
    if (this.limits.areSet) void this.applyLimits();
    if (this.isHeld) return;
    // A deletion that is not saved at once is saved later, by itself.
    for (const expired of expiredSubscriptions(this.scope, subscriptions))
      subscriptions.unsubscribe(expired).catch(() => undefined);
    this.compactIfDue();
    if (this.isTrimDue || this.retention.dependsOnTime) this.release();
  }

  async applyLimits(): Promise<void> {
    if (!this.isRunning) return;
    this.limiting ??= new CoalescedTask(() => this.limits.apply().then(() => this.parts.reviewBarrier()));
    await this.limiting
      .run()
      .catch((err: unknown) => this.warn(err, 'TTL and backlog quotas could not be applied yet'));
  }

  /** For a client that is arriving. Limits can take a look at the table, whose store must not keep it out. */
  async applyLimitsBriefly(): Promise<void> {
    const applied = this.applyLimits();
    if (!this.parts.tier.hasTable) return applied;
    await new Promise<void>((resolve) => {
      const timeout = this.scope.context.clock.after(ARRIVAL_WAIT_MS_MAX, resolve);
      void applied.then(() => timeout.cancel()).then(resolve);
    });
  }

  trim(): Promise<void> {
    this.isTrimDue = this.isHeld;
    if (this.isTrimDue) return Promise.resolve();
    if (!this.trimming && this.scope.store.closed.length === 0) return Promise.resolve();
    this.trimming ??= new CoalescedTask(() => trim(this.scope, this.parts, this.retention));
    return this.trimming.run().catch((error: unknown) => {
      this.isTrimDue = true;
      throw error;
    });
  }

  async trimQuietly(): Promise<void> {
    await this.trim().catch((err: unknown) => {
      this.scope.context.logger.warn({ err }, 'acknowledged ledgers could not be deleted yet');
    });
  }

  start(): void {
    this.isRunning = true;
  }

  /** Says whether it had been started. */
  stop(): boolean {
    const wasRunning = this.isRunning;
    this.isRunning = false;
    return wasRunning;
  }

  private get isHeld(): boolean {
    return this.scope.context.isDeletionHeld?.() === true;
  }

  private compactIfDue(): void {
    const { policies, chain, context } = this.scope;
    const { compaction } = this.parts;
    const { bytes } = policies.compactionThreshold;
    if (bytes <= 0 || compaction.isRunning || context.clock.monotonic() < this.mayCompactAtMs) return;
    if (chain.bytesFrom(compaction.horizon) < bytes || compactsByUpsert(this.scope)) return;
    compaction.run().catch((err: unknown) => {
      this.mayCompactAtMs = context.clock.monotonic() + COMPACTION_RETRY_MS;
      this.warn(err, 'the topic could not be compacted');
    });
  }

  private warn(err: unknown, message: string): void {
    if (this.isRunning) this.scope.context.logger.warn({ err }, message);
  }
}
