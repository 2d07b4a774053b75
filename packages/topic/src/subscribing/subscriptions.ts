import { type BatchMask, checkName, GemingaError, quote } from '@geminga/protocol';
import type { Timer } from '@geminga/runtime';
import type { ConsumerRequest, ConsumerSink, Judge, StartPosition } from '../api.ts';
import { Cursor } from '../cursor/cursor.ts';
import type { CursorStore } from '../cursor/cursor-store.ts';
import { isSubscriptionCursor } from '../geo/cursor-names.ts';
import type { Replicas } from '../geo/subscriptions/replicas.ts';
import type { Block } from '../log/block.ts';
import { RateLimit } from '../rate-limit.ts';
import type { TopicScope } from '../scope.ts';
import { Meter } from '../stats.ts';
import { compactedViewOf } from '../tiering/upsert-view.ts';
import { addressesIn, isTime, locate, type Located, offsetAt } from './addresses.ts';
import { Admission, checkProperties } from './admission.ts';
import { dropBelow } from './backlog.ts';
import { type ConsumerHost, TopicConsumer } from './consumer.ts';
import { type Attendee, Subscription, type SubscriptionHome } from './subscription.ts';

/** How long a reader that has sought is waited for. */
const SEEK_PATIENCE_MS = 60_000;

type Wanted = Pick<
  ConsumerRequest,
  'subscription' | 'durable' | 'readCompacted' | 'properties' | 'replicated'
>;

/** A topic's subscriptions: it creates, finds, moves and deletes them, and has the durable ones saved. */
export class Subscriptions implements ConsumerHost, SubscriptionHome {
  /** What all of them have delivered. */
  readonly meter: Meter;
  readonly dispatchRate: RateLimit;
  private readonly byName = new Map<string, Subscription>();
  private readonly admission: Admission;
  private readonly awaitedAfterSeek = new Map<Subscription, Timer>();

  constructor(
    readonly scope: TopicScope,
    private readonly cursors: CursorStore,
    private readonly replicas: Replicas,
    /** A subscription, or its last consumer, has gone. */
    private readonly released: () => void,
  ) {
    this.meter = new Meter(scope.context.totals.delivered);
    this.dispatchRate = new RateLimit(scope.context.clock);
    this.admission = new Admission(scope, this.byName);
    for (const [name, cursor] of cursors.all())
      if (isSubscriptionCursor(name)) this.byName.set(name, new Subscription(name, true, cursor, this));
  }

  all(): Iterable<Subscription> {
    return this.byName.values();
  }

  get durable(): Subscription[] {
    return [...this.all()].filter(({ durable }) => durable);
  }

  get haveConsumers(): boolean {
    return [...this.all()].some(({ attendees }) => attendees.size > 0);
  }

  /** The lowest offset that a connected consumer may still be sent. */
  get lowestWanted(): number {
    let lowest = Infinity;
    for (const { attendees, cursor } of this.all())
      if (attendees.size > 0) lowest = Math.min(lowest, cursor.floor);
    return lowest;
  }

  get firstUnsent(): number {
    let lowest = Infinity;
    for (const { session } of this.all()) if (session) lowest = Math.min(lowest, session.firstUnsent);
    return lowest;
  }

  find(name: string): Subscription | undefined {
    return this.byName.get(name);
  }

  get(name: string): Subscription {
    this.scope.checkOpen();
    const subscription = this.byName.get(name);
    if (subscription) return subscription;
    throw new GemingaError(
      'SubscriptionNotFound',
      `${this.scope.name.full} has no subscription ${quote(name)}`,
    );
  }

  policiesChanged(): void {
    this.dispatchRate.configure(this.scope.policies.dispatchRate);
    this.admission.policiesChanged();
    for (const subscription of this.all()) subscription.policiesChanged();
  }

  /** Offers a block that was just confirmed to all, and says whether any has a consumer. */
  dispatch(block: Block): boolean {
    let isWatched = false;
    for (const subscription of this.all()) {
      subscription.dispatch(block);
      isWatched ||= subscription.attendees.size > 0;
    }
    return isWatched;
  }

  /** The same for a block that is not stored. What cannot be sent now is missed. */
  dispatchOnce(block: Block): void {
    for (const subscription of this.all()) {
      const sentBefore = subscription.session?.sentEntries ?? 0;
      subscription.dispatch(block);
      const sent = (subscription.session?.sentEntries ?? 0) - sentBefore;
      subscription.droppedEntries += dropBelow(subscription, block.endOffset) - sent;
    }
  }

  async ensureDurable(
    name: string,
    start: StartPosition,
    {
      properties,
      replicated,
      isAutomatic = false,
    }: Pick<Wanted, 'properties' | 'replicated'> & { isAutomatic?: boolean },
  ): Promise<void> {
    if (!this.scope.name.isPersistent) throw this.notPersistent('keeps no subscription without a consumer');
    if (properties) checkProperties(properties);
    const located = isTime(start) ? await locate(this.scope, start, undefined) : start;
    await this.flush(
      this.findOrCreate({ subscription: name, durable: true, properties, replicated }, located, isAutomatic),
    );
  }

  /** For a peer, and not yet durable. */
  createAtEarliest(name: string): Subscription {
    return this.findOrCreate({ subscription: name, durable: true }, 'earliest', false);
  }

  async setReplicated(subscription: Subscription, isReplicated: boolean): Promise<void> {
    this.admission.checkReplicable(subscription.durable);
    if (isReplicated) this.replicas.use(subscription);
    else this.replicas.remove(subscription);
    await this.flush(subscription);
  }

  async delete(name: string, force: boolean): Promise<void> {
    this.scope.checkOpen();
    const subscription = this.byName.get(name);
    if (!subscription) throw new GemingaError('NotFound', `subscription ${quote(name)} does not exist`);
    if (subscription.attendees.size > 0 && !force) {
      throw new GemingaError('NotAllowed', `subscription ${quote(name)} has connected consumers`);
    }
    await this.unsubscribe(subscription);
  }

  sampleRates(seconds: number): void {
    this.meter.sample(seconds);
    for (const { meter, attendees } of this.all()) {
      meter.sample(seconds);
      for (const attendee of attendees) attendee.meter.sample(seconds);
    }
  }

  async openConsumer(request: ConsumerRequest, sink: ConsumerSink): Promise<TopicConsumer> {
    const { scope, admission } = this;
    admission.checkRequest(request);
    const wanted = { ...request, durable: request.durable && scope.name.isPersistent };
    const { start, readCompacted = false } = request;
    const view = readCompacted ? compactedViewOf(scope) : undefined;
    const located = isTime(start) || view?.learn ? await locate(scope, start, view) : start;
    let subscription: Subscription;
    let asked: Attendee | undefined;
    // A subscription is durable before anyone is told that it exists. Meanwhile, it can be deleted again, or
    // taken by a consumer that has not been asked for a sign of life.
    do {
      asked = this.byName.get(request.subscription)?.rivalOf(request);
      await asked?.probe();
      admission.checkRoomForConsumer(request.subscription);
      subscription = this.findOrCreate(wanted, located, true);
      if (subscription.durable) await this.flush(subscription);
      scope.checkOpen();
    } while (
      this.byName.get(request.subscription) !== subscription ||
      (subscription.rivalOf(request) ?? asked) !== asked
    );

    admission.checkRoomForConsumer(request.subscription);
    this.stopAwaiting(subscription);
    if (subscription.replica) this.replicas.use(subscription);
    const joined = subscription;
    return joined.join(request, (session) => new TopicConsumer(request, sink, joined, session, this));
  }

  changed({ name, durable }: Subscription): void {
    if (durable) this.cursors.touch(name);
  }

  async flush({ durable }: Subscription): Promise<void> {
    if (durable) await this.cursors.flush();
  }

  left(subscription: Subscription): void {
    if (subscription.attendees.size > 0) return;
    if (!subscription.durable) this.byName.delete(subscription.name);
    this.released();
  }

  async unsubscribe(subscription: Subscription): Promise<void> {
    const { name, durable } = subscription;
    this.byName.delete(name);
    this.replicas.remove(subscription);
    subscription.dismiss(new GemingaError('NotAllowed', `subscription ${quote(name)} was deleted`));
    if (durable) this.cursors.delete(name);
    await this.flush(subscription);
    this.released();
  }

  async seek(
    subscription: Subscription,
    position: StartPosition,
    unacked: BatchMask | undefined,
  ): Promise<void> {
    const { scope } = this;
    if (!scope.name.isPersistent) throw this.notPersistent('has no messages to seek in');
    const { name, durable, session } = subscription;
    const view = session?.view && compactedViewOf(scope);
    const located = isTime(position) || view?.learn ? await locate(scope, position, view) : position;
    if (this.get(name) !== subscription)
      throw new GemingaError('Unavailable', `${quote(name)} was made anew`);

    const addresses = addressesIn(scope, view);
    const cursor = new Cursor();
    cursor.ack(0, offsetAt(located, addresses, scope.chain.end));
    const partlySkipped =
      typeof located === 'object' && 'entryId' in located ? addresses.offsetOf(located) : undefined;
    if (unacked && partlySkipped !== undefined) cursor.ackPart(partlySkipped, unacked);
    subscription.dismiss(new GemingaError('SubscriptionMoved', `subscription ${quote(name)} was moved`));
    subscription.restartWith(cursor);
    if (durable) this.cursors.replace(name, cursor);
    else this.awaitReturn(subscription);
    await this.flush(subscription);
    if (subscription.replica) this.replicas.announce(subscription.replica);
  }

  dismissAll(reason: GemingaError): void {
    for (const reader of this.awaitedAfterSeek.keys()) this.stopAwaiting(reader);
    for (const subscription of this.all()) subscription.dismiss(reason);
  }

  dismissSome(judge: Judge): void {
    for (const subscription of [...this.all()]) if (subscription.dismissSome(judge)) this.left(subscription);
  }

  private awaitReturn(reader: Subscription): void {
    this.stopAwaiting(reader);
    const giveUp = (): void => {
      this.stopAwaiting(reader);
      if (this.byName.get(reader.name) === reader) this.left(reader);
    };
    this.awaitedAfterSeek.set(reader, this.scope.context.clock.after(SEEK_PATIENCE_MS, giveUp));
  }

  private stopAwaiting(reader: Subscription): void {
    this.awaitedAfterSeek.get(reader)?.cancel();
    this.awaitedAfterSeek.delete(reader);
  }

  /** `start` applies only if the subscription is new. */
  private findOrCreate(wanted: Wanted, start: Located, isAutomatic: boolean): Subscription {
    const { subscription: name, durable, readCompacted = false, properties = {} } = wanted;
    const { scope } = this;
    scope.checkOpen();
    checkName('subscription', name);
    let subscription = this.byName.get(name);
    if (subscription && subscription.durable !== durable) {
      const kind = subscription.durable ? 'durable' : 'non-durable';
      throw new GemingaError('NotAllowed', `the name ${quote(name)} is taken by a ${kind} subscription`);
    }
    if (!subscription) {
      if (durable) this.admission.checkNewSubscription(name, isAutomatic);
      const cursor = new Cursor();
      const addresses = addressesIn(scope, readCompacted ? compactedViewOf(scope) : undefined);
      // It may be one that a restore has lost, whose consumer is coming back.
      const mayBeLost = durable && start === 'latest' && scope.context.isDeletionHeld?.();
      cursor.ack(0, mayBeLost ? 0 : offsetAt(start, addresses, scope.chain.end));
      if (durable) this.cursors.add(name, cursor);
      subscription = new Subscription(name, durable, cursor, this);
      subscription.placedAtMs = scope.context.clock.now();
      this.byName.set(name, subscription);
    }
    const isBare = Object.keys(subscription.cursor.details.properties).length === 0;
    if (isBare && Object.keys(properties).length > 0) subscription.describe({ properties });
    if (wanted.replicated) this.replicas.use(subscription);
    return subscription;
  }

  private notPersistent(consequence: string): GemingaError {
    return new GemingaError('NotAllowed', `${this.scope.name.full} is non-persistent, and ${consequence}`);
  }
}
