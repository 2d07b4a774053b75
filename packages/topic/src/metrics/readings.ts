import type { TopicName } from '@geminga/protocol';
import { isShared } from '../api.ts';
import type { ReplicationStats } from '../geo/api.ts';
import { endOffsetOf } from '../log/chain.ts';
import type { Parts } from '../parts.ts';
import { isAtLimit, type TopicScope } from '../scope.ts';
import type { Traffic } from '../stats.ts';
import type { Subscription } from '../subscribing/subscription.ts';
import { estimatedAgeMs, knownAgeMs, readAgeMs } from './backlog-age.ts';
import type { SeriesMeter } from './totals.ts';

/** This many ledgers, or stretches of a backlog, cost about what one subscription does. */
const STRETCHES_PER_STEP = 64;

/** Work that is to be done a little at a time. Between steps the topic may change, and even close. */
export type Steps<Result = void> = Generator<undefined, Result, undefined>;

export interface TopicReading {
  readonly topic: TopicName;
  readonly meter: SeriesMeter;
  readonly published: Traffic;
  readonly delivered: Traffic;
  readonly producers: number;
  readonly isThrottled: boolean;
  readonly isOverQuota: boolean;
  readonly copies: number;
  /** On bookies, of one copy. */
  storedBytes: number;
  offloadedBytes: number;
  consumers: number;
  subscriptions: number;
  /* Of its durable subscriptions: the entries of all, and the bytes and the age of the one furthest behind. */
  backlogEntries: number;
  backlogBytes: number;
  ageMs: number;
}

export interface SubscriptionReading {
  readonly topic: TopicName;
  readonly name: string;
  readonly durable: boolean;
  readonly meter: SeriesMeter;
  readonly delivered: Traffic;
  readonly consumers: number;
  unackedMessages: number;
  /** It is at its limit of those, and so many of its consumers are at theirs. */
  readonly isBlocked: boolean;
  blockedConsumers: number;
  backlogEntries: number;
  backlogBytes: number;
  delayedEntries: number;
  /** Of the first entry in the backlog that is due. */
  ageMs: number;
  /** Set while the age is an estimate. `refine` reads the entry, and corrects this reading and its topic's. */
  estimate: { readonly triedAtMs: number; refine(): Promise<void> } | undefined;
}

export interface ReplicatorReading extends Omit<ReplicationStats, 'isReceiving'> {
  readonly topic: TopicName;
}

export interface ReadingSink {
  subscription(reading: SubscriptionReading): void;
  replicator(reading: ReplicatorReading): void;
  topic(reading: TopicReading): void;
}

/** What a scrape wants of a topic. Unlike its statistics, this reads no ledger's holds and builds no lists. */
export function* takeReadings(
  { scope, producers, subscriptions, replication }: Parts,
  sink: ReadingSink,
): Steps {
  const { name: topic, chain, policies } = scope;
  const reading: TopicReading = {
    topic,
    meter: producers.meter,
    published: producers.meter.traffic,
    delivered: subscriptions.meter.traffic,
    producers: producers.all.size,
    isThrottled: producers.isPaced,
    isOverQuota: producers.barringQuota !== undefined,
    copies: policies.persistence.writeQuorum,
    storedBytes: 0,
    offloadedBytes: 0,
    consumers: 0,
    subscriptions: 0,
    backlogEntries: 0,
    backlogBytes: 0,
    ageMs: 0,
  };
  for (const { offloaded, byteCount } of chain.all) {
    if (offloaded) reading.offloadedBytes += byteCount;
    else reading.storedBytes += byteCount;
  }
  for (const subscription of subscriptions.all()) {
    const own = readConsumers(scope, subscription);
    if (subscription.cursor.floor < chain.end) yield* readBacklog(scope, subscription, own, reading);
    else subscription.dating = undefined;
    reading.subscriptions++;
    reading.consumers += own.consumers;
    sink.subscription(own);
    yield;
  }
  for (const { stats } of replication.replicators) {
    sink.replicator({ topic, ...stats });
    yield;
  }
  sink.topic(reading);
  yield;
}

function readConsumers(
  { name: topic, policies }: TopicScope,
  subscription: Subscription,
): SubscriptionReading {
  const { name, durable, meter, attendees, session } = subscription;
  const reading: SubscriptionReading = {
    topic,
    name,
    durable,
    meter,
    delivered: meter.traffic,
    consumers: attendees.size,
    unackedMessages: session?.heldMessages ?? 0,
    isBlocked: session?.isBlocked ?? false,
    blockedConsumers: 0,
    backlogEntries: 0,
    backlogBytes: 0,
    delayedEntries: 0,
    ageMs: 0,
    estimate: undefined,
  };
  if (!session) return reading;
  for (const { held } of attendees) {
    if (!isShared(session.mode)) reading.unackedMessages += held.entries;
    if (isAtLimit(held.messages, policies.maxUnackedMessagesPerConsumer)) reading.blockedConsumers++;
  }
  return reading;
}

function* readBacklog(
  scope: TopicScope,
  subscription: Subscription,
  reading: SubscriptionReading,
  whole: TopicReading,
): Steps {
  const { cursor, session } = subscription;
  // The two ordered modes deliver an entry whether it is due or not.
  const pending = !session || isShared(session.mode) ? scope.delays.pending : undefined;
  let isDated = false;
  let stretchCount = 0;
  for (const link of scope.chain.all) {
    const end = endOffsetOf(link);
    if (++stretchCount % STRETCHES_PER_STEP === 0) yield;
    let unacked = 0;
    for (let from = cursor.nextUnacked(link.firstOffset); from < end;) {
      const isDue = !pending?.has(from);
      const change = isDue ? pending?.nextPresent(from) : pending?.nextAbsent(from);
      const to = Math.min(end, cursor.nextAcked(from), change ?? end);
      unacked += to - from;
      if (!isDue) reading.delayedEntries += to - from;
      else if (!isDated) date(scope, subscription, oldestFrom(subscription, from), reading, whole);
      isDated ||= isDue;
      if (++stretchCount % STRETCHES_PER_STEP === 0) yield;
      from = cursor.nextUnacked(to);
    }
    reading.backlogEntries += unacked;
    if (unacked > 0) reading.backlogBytes += Math.round((link.byteCount * unacked) / link.entryCount);
  }
  if (!isDated) subscription.dating = undefined;
  if (!reading.durable) return;
  whole.backlogEntries += reading.backlogEntries;
  whole.backlogBytes = Math.max(whole.backlogBytes, reading.backlogBytes);
  whole.ageMs = Math.max(whole.ageMs, reading.ageMs);
}

/** An entry that has come due ahead of the one that was dated is the younger of the two. */
function oldestFrom({ cursor, dating }: Subscription, first: number): number {
  const dated = dating?.offset ?? first;
  return dated > first && !cursor.covers(dated, dated + 1) ? dated : first;
}

function date(
  scope: TopicScope,
  subscription: Subscription,
  offset: number,
  reading: SubscriptionReading,
  whole: TopicReading,
): void {
  const nowMs = scope.context.clock.now();
  const ageMs = knownAgeMs(scope, subscription, offset, nowMs);
  reading.ageMs = ageMs ?? estimatedAgeMs(scope, subscription, offset, nowMs);
  if (ageMs !== undefined) return;
  reading.estimate = {
    triedAtMs: subscription.dating?.triedAtMs ?? 0,
    async refine() {
      const estimateMs = reading.ageMs;
      reading.ageMs = (await readAgeMs(scope, subscription, offset)) ?? estimateMs;
      if (!reading.durable) return;
      // An estimate that was too high can be taken back only if no other subscription may have been close behind.
      whole.ageMs = whole.subscriptions === 1 ? reading.ageMs : Math.max(whole.ageMs, reading.ageMs);
    },
  };
}
