import type { LedgerReader } from '@geminga/ledger';
import { GemingaError, type TopicName } from '@geminga/protocol';
import { Compaction } from './compaction/compaction.ts';
import type { TopicContext } from './context.ts';
import { CursorStore, type CursorStoreEvents, type RecoveredState } from './cursor/cursor-store.ts';
import { Delays } from './derived/delays.ts';
import { Digest } from './derived/digest.ts';
import { Replication } from './geo/replication.ts';
import { Replicas } from './geo/subscriptions/replicas.ts';
import type { Block } from './log/block.ts';
import { Chain } from './log/chain.ts';
import { LogReader } from './log/log-reader.ts';
import { recoverOpenLedger } from './log/log-recovery.ts';
import { LogSearch } from './log/log-search.ts';
import { type LogEvents, LogWriter } from './log/log-writer.ts';
import { PassingLog } from './log/passing-log.ts';
import type { OffsetSet } from './offset-set.ts';
import { DurableIntake } from './publishing/intake.ts';
import { Producers } from './publishing/producers.ts';
import { QuotaUse } from './quota/quota-use.ts';
import { consumerIdentity, producerIdentity } from './quota/seating.ts';
import type { TopicScope } from './scope.ts';
import { Subscriptions } from './subscribing/subscriptions.ts';
import { TableTier } from './tiering/table-tier.ts';
import { type Creation, type Link, TopicRecordStore } from './topic-record.ts';
import { Upkeep, type UpkeepParts } from './upkeep/upkeep.ts';

type Loaded = Pick<TopicScope, 'name' | 'context' | 'store' | 'chain' | 'reader'>;

/** Joins the parts of a loaded topic, carries events between them, and owns their lifetime. */
export class Parts implements LogEvents, CursorStoreEvents, UpkeepParts {
  readonly scope: TopicScope;
  readonly digest: Digest;
  readonly cursors: CursorStore;
  readonly writer: LogWriter;
  readonly replicas: Replicas;
  readonly replication: Replication;
  readonly durableIntake: DurableIntake;
  readonly producers: Producers;
  readonly subscriptions: Subscriptions;
  readonly tier: TableTier;
  readonly upkeep: Upkeep;
  closing: Promise<void> | undefined;
  private isTerminating: boolean;

  private constructor(
    loaded: Loaded,
    state: RecoveredState,
    readonly compaction: Compaction,
  ) {
    const { name, context, store, chain, reader } = loaded;
    const delays = new Delays(context.clock, this);
    const scope = (this.scope = {
      name,
      context,
      store,
      chain,
      reader,
      delays,
      search: new LogSearch(chain, reader),
      compacted: compaction,
      policies: context.policiesOf(name),
      quota: undefined,
      checkOpen: () => this.checkOpen(),
    });
    store.listener = this;
    this.isTerminating = store.record.terminated === true;
    this.digest = new Digest(context.clock, chain, delays, this);
    this.cursors = new CursorStore(context, state.log, state.cursors, this.digest, this);
    this.writer = new LogWriter(context, store, this);
    this.replicas = new Replicas(scope, this);
    this.replication = new Replication(scope, this);
    this.durableIntake = new DurableIntake(scope, this.writer, this.digest, this.replication);
    this.producers = new Producers(
      scope,
      name.isPersistent
        ? this.durableIntake
        : new PassingLog(context, store, (block, link) => this.passed(block, link)),
    );
    this.subscriptions = new Subscriptions(scope, this.cursors, this.replicas, () => this.upkeep.release());
    this.tier = new TableTier(scope);
    this.upkeep = new Upkeep(scope, this);
  }

  static async load(name: TopicName, context: TopicContext, creation: Creation | undefined): Promise<Parts> {
    const store = await TopicRecordStore.claim(context.metadata, name, creation);
    const [state] = await Promise.all([
      CursorStore.recover(context, store),
      recoverOpenLedger(context.ledgers, store),
    ]);
    const chain = new Chain(store.closed, store.record.lastClosed);
    const reader = new LogReader(context, chain, store);
    const compaction = await Compaction.open(context, store, { chain, reader }, () => parts.upkeep.release());
    const parts: Parts = new Parts({ name, context, store, chain, reader }, state, compaction);
    reader.audience = parts;
    try {
      parts.configure();
      await parts.digest.restore(state.digests, reader);
      parts.checkOpen();
      parts.replicas.restore();
    } catch (error) {
      parts.abort(GemingaError.from(error));
      throw error;
    }
    // Until now, a ledger that the replay still needed could have been trimmed.
    parts.upkeep.start();
    parts.policiesChanged();
    return parts;
  }

  get firstUnsent(): number {
    return Math.min(this.subscriptions.firstUnsent, this.replication.firstUnsent);
  }

  policiesChanged(): void {
    this.configure();
    this.replication.policiesChanged();
    this.tier.policiesChanged();
    this.upkeep.policiesChanged();
  }

  /** No entry is confirmed after the record says so. */
  async terminate(): Promise<void> {
    const { store } = this.scope;
    this.isTerminating = true;
    this.reviewBarrier();
    await this.writer.close();
    if (!store.record.terminated) await store.update({ terminated: true }, []);
    for (const subscription of this.subscriptions.all()) subscription.dispatch();
  }

  close(reason: GemingaError): Promise<void> {
    return (this.closing ??= this.shutDown(reason));
  }

  abort(reason: GemingaError): void {
    this.close(reason).catch(() => undefined);
    this.dismissClients(reason);
  }

  /* What the parts report. These are methods, since closures would cost each topic a kilobyte. */

  opened(ledger: LedgerReader): void {
    this.scope.reader.adopt(ledger);
  }

  confirmed(block: Block, link: Link): void {
    this.scope.chain.extend(link);
    this.digest.confirmed(block);
    const mayBeReported = this.replicas.confirmed(block);
    const isWatched = this.subscriptions.dispatch(block) || mayBeReported;
    if (this.replication.dispatch(block) || isWatched) this.scope.reader.keep(block);
    this.tier.announce();
    this.upkeep.published(block.run.bytes.length);
    this.scope.quota?.openLedgerIs(link);
  }

  failed(): void {
    this.digest.failed();
    this.replication.failed();
  }

  ledgerClosed(): void {
    this.upkeep.release();
  }

  saved(): void {
    this.upkeep.release();
  }

  saveDigest(): Promise<void> {
    return this.cursors.flush();
  }

  cameDue(offsets: OffsetSet): void {
    for (const { session } of this.subscriptions.all()) session?.cameDue(offsets);
  }

  recordChanged(): void {
    this.scope.quota?.recordChanged();
  }

  fenced(reason: GemingaError): void {
    if (this.closing) return;
    this.scope.context.logger.warn(
      { err: reason },
      'the topic is closing, and will be loaded again from metadata',
    );
    // Saving the cursors is expected to fail too, and reports that itself.
    this.close(reason).catch(() => undefined);
  }

  reviewBarrier(): void {
    const { producers, scope } = this;
    const storage = scope.quota?.terms.storage;
    producers.barrier = this.isTerminating
      ? new GemingaError('TopicTerminated', `${scope.name.full} is terminated, and takes no more messages`)
      : (storage?.refusal ?? this.upkeep.limits.refusal);
    if (!this.closing) producers.enforceBarrier();
    const refusalOfPeers =
      storage?.refusalOfPeers(scope.policies.replication.clusters.length) ??
      this.upkeep.limits.refusalOfPeers;
    this.replication.setBarrier(this.isTerminating ? producers.barrier : refusalOfPeers);
  }

  private configure(): void {
    const { scope } = this;
    scope.policies = scope.context.policiesOf(scope.name);
    const { deduplication, messageTtl, backlogAgeQuota } = scope.policies;
    this.digest.setDeduplication(deduplication && scope.name.isPersistent);
    scope.delays.graceMs =
      1000 * (messageTtl.seconds > 0 ? messageTtl.seconds : Math.max(0, backlogAgeQuota.limitSeconds));
    this.renewQuota();
    this.producers.policiesChanged();
    this.subscriptions.policiesChanged();
    this.reviewBarrier();
  }

  private renewQuota(): void {
    const { scope } = this;
    const terms = scope.context.quotaOf?.(scope.name);
    scope.quota = terms && new QuotaUse(scope, terms);
    const seating = scope.quota?.seating;
    if (!seating) return;
    for (const [name, producer] of this.producers.all) seating.adopt(producer, producerIdentity(name));
    for (const { attendees } of this.subscriptions.all())
      for (const attendee of attendees) seating.adopt(attendee, consumerIdentity(attendee.request));
  }

  private passed(block: Block, link: Link): void {
    this.scope.chain.extend(link);
    this.subscriptions.dispatchOnce(block);
    this.scope.chain.remove(new Set([link.ledgerId]));
  }

  private async shutDown(reason: GemingaError): Promise<void> {
    const { upkeep, scope } = this;
    const mayTrim = upkeep.stop();
    scope.delays.close();
    this.tier.close();
    this.replication.stop();
    // What is sent from now on would be acknowledged too late, and sent again by the next owner.
    for (const { durable, session } of this.subscriptions.all()) if (durable) session?.close();
    await Promise.all([this.producers.drain(reason), this.compaction.close()]);
    this.dismissClients(reason);
    // The topic may never be loaded again.
    if (mayTrim) await upkeep.trimQuietly();
    await this.cursors.close();
  }

  private dismissClients(reason: GemingaError): void {
    this.producers.abort(reason);
    this.replication.dismissInlets(reason);
    this.subscriptions.dismissAll(reason);
    this.scope.reader.releaseBelow(Infinity);
  }

  private checkOpen(): void {
    if (this.closing) throw new GemingaError('Unavailable', `${this.scope.name.full} is being unloaded`);
  }
}
