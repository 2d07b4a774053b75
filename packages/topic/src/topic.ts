import { GemingaError, type OriginLog, type Principal, type TopicName } from '@geminga/protocol';
import type { Consumer, ConsumerRequest, ConsumerSink, EntryId, LastMessage, PeekedEntry } from './api.ts';
import type {
  Judge,
  Producer,
  ProducerListener,
  ProducerRequest,
  StartPosition,
  SubscriptionControl,
} from './api.ts';
import type { TopicContext } from './context.ts';
import { Cursor } from './cursor/cursor.ts';
import type { Inlet, InletListener } from './geo/api.ts';
import { type ReadingSink, type Steps, takeReadings } from './metrics/readings.ts';
import { LogBrowser } from './log/browsing.ts';
import type { Inquiry, TopicFacts } from './inquiry/facts.ts';
import { inquire } from './inquiry/inquire.ts';
import { Parts } from './parts.ts';
import { consumerIdentity, producerIdentity, type Seated } from './quota/seating.ts';
import { compactsByUpsert } from './scope.ts';
import type { TopicStats, Traffic } from './stats.ts';
import { offsetInBacklog, statsOf } from './subscribing/backlog.ts';
import { controlOf, peeked } from './subscribing/control.ts';
import type { LogPage, OffloadLag } from './tiering/api.ts';
import { readPage } from './tiering/pages.ts';
import { compactedViewOf } from './tiering/upsert-view.ts';
import type { Creation } from './topic-record.ts';
import { isInactive } from './upkeep/inactivity.ts';

/** One loaded topic, as the broker sees it. */
export class Topic {
  private sampledAtMs: number;
  private usedAtMs: number;
  private hadClients = false;

  private constructor(
    readonly name: TopicName,
    private readonly context: TopicContext,
    private readonly parts: Parts,
  ) {
    this.sampledAtMs = this.usedAtMs = context.clock.monotonic();
  }

  /** Loads a topic from metadata, fencing whoever had it before. Without `creation`, it must exist. */
  static async open(name: TopicName, context: TopicContext, creation: Creation | undefined): Promise<Topic> {
    return new Topic(name, context, await Parts.load(name, context, creation));
  }

  /** Set once the topic starts to close, which it also does by itself when another owner has taken over. */
  get closing(): Promise<void> | undefined {
    return this.parts.closing;
  }

  get hasClients(): boolean {
    const { producers, subscriptions } = this.parts;
    return producers.all.size > 0 || subscriptions.haveConsumers;
  }

  /** It has had no client since the `maintain` before the last, so its rates are zero. */
  get isResting(): boolean {
    return this.usedAtMs < this.sampledAtMs && !this.hadClients;
  }

  get hasUnsavedAcks(): boolean {
    return this.parts.cursors.hasUnsavedAcks;
  }

  /** The policy on inactive topics says to delete it. */
  get isInactive(): boolean {
    const { scope, subscriptions, tier, replication } = this.parts;
    if (!scope.policies.inactiveTopics.delete || this.hasClients || this.hadClients) return false;
    // Its peers would only create it again.
    if (replication.replicators.length > 0) return false;
    // Its table would go with it.
    if (tier.hasHistory) return false;
    return isInactive(scope, subscriptions.durable, this.context.clock.monotonic() - this.usedAtMs);
  }

  get traffic(): { readonly published: Traffic; readonly delivered: Traffic } {
    return {
      published: this.parts.producers.meter.traffic,
      delivered: this.parts.subscriptions.meter.traffic,
    };
  }

  stats(): TopicStats {
    const { scope, producers, subscriptions, upkeep, digest, durableIntake, compaction } = this.parts;
    return {
      ...this.traffic,
      ledgers: upkeep.retention.explain(),
      producers: [...producers.all.values()].map(({ stats }) => stats),
      waitingProducers: producers.line.length,
      producerEpoch: producers.epoch,
      subscriptions: [...subscriptions.all()].map((subscription) => statsOf(subscription, scope)),
      replication: this.parts.replication.stats,
      isTerminated: scope.store.record.terminated === true,
      isDeduplicating: digest.isDeduplicating,
      duplicates: durableIntake.duplicateCount,
      delayedEntries: scope.delays.pending.size,
      isOverQuota: upkeep.limits.refusal !== undefined,
      isInactive: this.isInactive,
      compaction: compaction.stats,
    };
  }

  takeReadings(sink: ReadingSink): Steps {
    return takeReadings(this.parts, sink);
  }

  /** What stands in the way of its subscriptions, of freeing its storage, and of its producers. */
  inquire(inquiry: Inquiry): Promise<TopicFacts> {
    return inquire(this.parts, inquiry);
  }

  policiesChanged(): void {
    if (!this.closing) this.parts.policiesChanged();
  }

  /** Its table's committer has recorded some progress. */
  tableChanged(): void {
    if (!this.closing) this.parts.upkeep.release();
  }

  /** Has all that it holds now committed without waiting for the interval. */
  async offloadNow(): Promise<void> {
    this.checkPersistent('offloaded');
    const { tier, writer } = this.parts;
    await tier.hurry();
    // Only a closed ledger can leave the bookies.
    if (tier.isOpenLedgerUnwanted) await writer.rollOver();
  }

  offloadLag(): Promise<OffloadLag> {
    return this.parts.tier.lag();
  }

  /** About a megabyte of one ledger, from the first entry that is held at or after `offset`. */
  async readLog(offset: number): Promise<LogPage> {
    const { scope } = this.parts;
    scope.checkOpen();
    return readPage(scope, offset);
  }

  async openProducer(request: ProducerRequest, listener: ProducerListener): Promise<Producer> {
    const { producers, subscriptions, upkeep } = this.parts;
    this.noteArrival();
    if (request.initialSubscription !== undefined)
      await subscriptions.ensureDurable(request.initialSubscription, 'earliest', { isAutomatic: true });
    if (upkeep.limits.mayRefuse) await upkeep.applyLimitsBriefly();
    const name = request.name ?? this.context.newProducerName();
    return this.seated(producerIdentity(name), () => producers.open({ ...request, name }, listener));
  }

  async openConsumer(request: ConsumerRequest, sink: ConsumerSink): Promise<Consumer> {
    const { scope, subscriptions, upkeep } = this.parts;
    this.noteArrival();
    // Or a consumer that comes back after a long time would first be sent what has expired.
    if (scope.policies.messageTtl.seconds > 0) await upkeep.applyLimitsBriefly();
    return this.seated(consumerIdentity(request), () => subscriptions.openConsumer(request, sink));
  }

  /** Takes the entries of one log of another cluster, which the topic's policy must list. */
  openInlet(log: OriginLog, principal: Principal, listener: InletListener): Inlet {
    this.noteArrival();
    return this.parts.replication.openInlet(log, principal, listener);
  }

  dismissClients(judge: Judge): void {
    if (this.closing) return;
    this.parts.producers.dismissSome(judge);
    this.parts.subscriptions.dismissSome(judge);
    this.parts.replication.dismissSome(judge);
  }

  /** One that exists already stays where it is. */
  ensureSubscription(
    name: string,
    start: StartPosition,
    properties?: Readonly<Record<string, string>>,
    replicated = false,
  ): Promise<void> {
    return this.parts.subscriptions.ensureDurable(name, start, { properties, replicated });
  }

  /** Its consumers prevent it, unless `force` ends them. */
  deleteSubscription(name: string, force: boolean): Promise<void> {
    return this.parts.subscriptions.delete(name, force);
  }

  subscription(name: string): SubscriptionControl {
    return controlOf(this.parts.subscriptions, name);
  }

  /** With `readCompacted`, the last that a new consumer of the compacted topic would get. */
  async lastMessage(readCompacted = false): Promise<LastMessage | undefined> {
    const { scope } = this.parts;
    const view = readCompacted ? compactedViewOf(scope) : undefined;
    return view && view.horizon >= scope.chain.end ? view.lastMessage() : scope.reader.lastMessage();
  }

  entry(id: EntryId): Promise<PeekedEntry | undefined> {
    return this.entryAt(this.parts.scope.chain.offsetOf(id));
  }

  /** The entry at `position` among those that are held, counting from 1 at either end. */
  examine(from: 'earliest' | 'latest', position: number): Promise<PeekedEntry | undefined> {
    const { chain } = this.parts.scope;
    const count = chain.all.reduce((sum, { entryCount }) => sum + entryCount, 0);
    const fromFirst = from === 'earliest' ? position : count + 1 - position;
    return this.entryAt(fromFirst < 1 ? undefined : offsetInBacklog(new Cursor(), chain, fromFirst));
  }

  browse(): LogBrowser {
    return new LogBrowser(this.parts.scope);
  }

  /** The first entry that was published at or after the time. */
  async idAt(timeMs: number): Promise<EntryId | undefined> {
    const { chain, search } = this.parts.scope;
    const offset = chain.nextHeld(await search.firstPublishedFrom(timeMs));
    return offset < chain.end ? chain.idBefore(offset + 1) : undefined;
  }

  /** Takes no more messages, for good. Returns the id of its last entry, even if that has been trimmed. */
  async terminate(): Promise<EntryId | undefined> {
    this.checkPersistent('terminated');
    await this.parts.terminate();
    const { chain, store } = this.parts.scope;
    const { ledgerId, entryCount } = store.record.lastClosed;
    return entryCount > 0 ? { ledgerId, entryId: entryCount - 1 } : chain.idBefore(chain.end);
  }

  async compact(): Promise<void> {
    this.checkCompactable();
    await this.parts.compaction.run();
  }

  checkCompactable(): void {
    const { scope } = this.parts;
    this.checkPersistent('compacted');
    if (compactsByUpsert(scope))
      throw new GemingaError(
        'NotAllowed',
        `${scope.name.full} needs no compaction: its upsert table serves compacted reads`,
      );
  }

  /** What it holds can then be trimmed. The next entry opens another. */
  closeLedger(): void {
    if (!this.closing) this.parts.writer.closeLedger();
  }

  /** Closes the open ledger, applies TTL and quotas, and deletes the ledgers that can go. */
  async trimNow(): Promise<void> {
    const { scope, writer, upkeep } = this.parts;
    scope.checkOpen();
    await writer.rollOver();
    await upkeep.applyLimits();
    scope.checkOpen();
    await upkeep.trim();
  }

  /** The same, but only subscriptions, peers and compaction can hold on to what it has now. */
  truncate(): Promise<void> {
    this.parts.upkeep.retention.waivedBelow = this.parts.scope.chain.end;
    return this.trimNow();
  }

  /** The broker calls this now and then, so that an idle topic needs no timer of its own. */
  maintain(storageIsFull: boolean): void {
    const { producers, subscriptions, replication, digest, upkeep } = this.parts;
    const nowMs = this.context.clock.monotonic();
    // A topic that has only just loaded would show its first few messages as a torrent.
    const seconds = Math.max(1, (nowMs - this.sampledAtMs) / 1000);
    this.sampledAtMs = nowMs;
    producers.meter.sample(seconds);
    for (const { meter } of producers.all.values()) meter.sample(seconds);
    subscriptions.sampleRates(seconds);
    for (const { vigil } of subscriptions.all()) vigil?.look(nowMs);
    const isReplicating = replication.maintain(seconds);
    if (this.closing) return;
    // A client that has left since the last call may have done so only now.
    const { hasClients } = this;
    if (hasClients || this.hadClients || isReplicating) this.usedAtMs = nowMs;
    this.hadClients = hasClients;
    digest.maintain((name) => producers.all.has(name));
    this.parts.replicas.maintain();
    upkeep.run(storageIsFull);
  }

  /** Confirms what is in flight, ends all producers and consumers with `reason`, and saves the cursors. */
  close(reason: GemingaError): Promise<void> {
    return this.parts.close(reason);
  }

  /** Closes, but ends all producers and consumers at once, so that they can go to the next owner. */
  abort(reason: GemingaError): void {
    this.parts.abort(reason);
  }

  private async seated<Client extends Seated>(
    identity: string | undefined,
    open: () => Promise<Client>,
  ): Promise<Client> {
    const { scope, producers } = this.parts;
    try {
      const client = await (scope.quota?.seating?.admit(identity, open) ?? open());
      // The quota may have come meanwhile.
      scope.quota?.seating?.adopt(client, identity);
      return client;
    } catch (error) {
      const isUnseated = GemingaError.from(error).code === 'QuotaExceeded' && error !== producers.barrier;
      if (isUnseated) this.context.totals.throttled.connection_quota++;
      throw error;
    }
  }

  private noteArrival(): void {
    // Its last sample may be minutes old, and the next would spread this client's traffic over all that time.
    if (this.isResting) this.sampledAtMs = this.context.clock.monotonic();
    this.hadClients = true;
  }

  private async entryAt(offset: number | undefined): Promise<PeekedEntry | undefined> {
    const found = offset === undefined ? undefined : await this.parts.scope.reader.probe(offset);
    return found && peeked(found);
  }

  private checkPersistent(participle: string): void {
    this.parts.scope.checkOpen();
    if (!this.name.isPersistent)
      throw new GemingaError(
        'NotAllowed',
        `${this.name.full} is non-persistent, and cannot be ${participle}`,
      );
  }
}
