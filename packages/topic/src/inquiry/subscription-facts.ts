import { routingKeyOf } from '@geminga/protocol';
import { isShared } from '../api.ts';
import type { Cursor } from '../cursor/cursor.ts';
import { KeySharedDispatcher } from '../dispatch/key-shared-dispatcher.ts';
import type { KeyHolder, KeySurvey } from '../dispatch/key-survey.ts';
import { SharedDispatcher } from '../dispatch/shared-dispatcher.ts';
import type { TopicScope } from '../scope.ts';
import { backlogOf } from '../subscribing/backlog.ts';
import type { Session } from '../subscribing/session.ts';
import type { Attendee, Subscription } from '../subscribing/subscription.ts';
import type { ConsumerFacts, DispatchFacts, KeyHolderFacts, ReadFacts, SubscriptionFacts } from './facts.ts';
import { identityOf, ifQuick, unackedAt } from './look-ups.ts';
import type { Vigil } from './vigil.ts';

const KEY_HOLDERS_MAX = 3;

/** All but the keys themselves is taken in one step, so the figures agree. */
export async function subscriptionFacts(
  subscription: Subscription,
  scope: TopicScope,
  withKeys: boolean,
): Promise<SubscriptionFacts> {
  const { name, durable, cursor, session, vigil, droppedEntries } = subscription;
  const { backlogEntries } = backlogOf(cursor, scope.chain);
  const delayed = !session || isShared(session.mode) ? delayedOf(cursor, scope) : undefined;
  // What is left only in compacted form is no backlog, but is still to be sent.
  const unacked = session?.view ? cursor.countUnacked(0, scope.chain.end) : backlogEntries;
  const dueEntries = unacked - (delayed?.entries ?? 0);
  return {
    ...{ name, durable, backlogEntries, delayed },
    missedEntries: scope.name.isPersistent ? 0 : droppedEntries,
    mostRedelivered: mostRedeliveredOf(cursor, scope),
    dispatch:
      session &&
      vigil &&
      (await dispatchFacts({ subscription, session, vigil, scope, withKeys }, dueEntries)),
  };
}

interface Scene {
  readonly subscription: Subscription;
  readonly session: Session;
  readonly vigil: Vigil;
  readonly scope: TopicScope;
  readonly withKeys: boolean;
}

async function dispatchFacts(scene: Scene, dueEntries: number): Promise<DispatchFacts> {
  const { subscription, session, vigil, scope } = scene;
  const { mode, dispatcher, heldMessages, isBlocked, throttledBy } = session;
  const survey = dispatcher instanceof KeySharedDispatcher ? dispatcher.survey() : undefined;
  const consumers = [...subscription.attendees].map((attendee) => consumerFacts(scene, attendee, survey));
  const heldEntries = consumers.reduce((sum, consumer) => sum + consumer.heldEntries, 0);
  const holders = [...subscription.attendees]
    .flatMap((attendee) => {
      const holder = survey?.holders.get(attendee);
      return holder ? [{ attendee, holder }] : [];
    })
    .sort((one, other) => one.holder.sinceMs - other.holder.sinceMs);
  return {
    ...{ mode, consumers, heldMessages, isBlocked, throttledBy },
    ...vigil.lookAtAcks(scope.context.clock.monotonic()),
    unsentEntries: Math.max(0, dueEntries - heldEntries),
    read: readFacts(scene),
    keys: survey && {
      holderCount: holders.length,
      unownedEntries: survey.unownedEntries,
      uncovered: survey.uncovered,
      fullAtEntries: survey.fullAtEntries,
      holders: await Promise.all(
        holders.slice(0, KEY_HOLDERS_MAX).map(({ attendee, holder }) => holderFacts(scene, attendee, holder)),
      ),
    },
  };
}

function consumerFacts(scene: Scene, attendee: Attendee, survey: KeySurvey | undefined): ConsumerFacts {
  const { subscription, session, vigil, scope } = scene;
  const { permits, isActive, isBlocked, unackedEntries, unackedMessages } = attendee.describe();
  const { oldestHeldForMs, ...spans } = vigil.lookAt(attendee, scope.context.clock.monotonic());
  const oldest = unackedAt(scope.chain, subscription.cursor, attendee.held.oldest);
  const quietForMs = Math.min(spans.nothingSentForMs, spans.noAckForMs);
  const parked = session.dispatcher instanceof SharedDispatcher ? session.dispatcher.parkedFor(attendee) : 0;
  const { queuedEntries = parked, isFull = false } = survey?.members.get(attendee) ?? {};
  return {
    ...identityOf(attendee),
    ...{ isActive, isBlocked, isFull, queuedEntries },
    ...spans,
    hasPermits: permits > 0,
    isBackedUp: permits > 0 && !isBlocked && !attendee.ready,
    heldEntries: unackedEntries,
    heldMessages: unackedMessages,
    oldestHeld: oldest && { ...oldest, heldForMs: Math.max(oldestHeldForMs, quietForMs) },
  };
}

async function holderFacts(scene: Scene, attendee: Attendee, holder: KeyHolder): Promise<KeyHolderFacts> {
  const { subscription, scope, withKeys } = scene;
  const { keyCount, waitingEntries, sinceMs, heldEntries, isOfKey } = holder;
  const offset = attendee.held.find(isOfKey);
  const firstHeld = unackedAt(scope.chain, subscription.cursor, offset);
  const consumer = consumerFacts(scene, attendee, undefined);
  const found =
    withKeys && offset !== undefined ? await ifQuick(scope, scope.reader.probe(offset)) : undefined;
  const key = found && Uint8Array.from(routingKeyOf(found.entry));
  return { holder: consumer, keyCount, waitingEntries, sinceMs, heldEntries, firstHeld, key };
}

function readFacts({
  subscription: { cursor },
  session,
  scope: { chain, context },
}: Scene): ReadFacts | undefined {
  const { awaitedRead: read, horizon } = session;
  if (!read || cursor.covers(read.offset, read.offset + 1)) return undefined;
  const place = chain.linkHolding(read.offset)?.offloaded ? 'table' : 'bookies';
  return {
    entry: unackedAt(chain, cursor, read.offset),
    source: read.offset < horizon ? 'compacted' : place,
    waitedMs: context.clock.monotonic() - read.sinceMs,
    error: read.error,
  };
}

function delayedOf(cursor: Cursor, { delays }: TopicScope): SubscriptionFacts['delayed'] {
  let entries = 0;
  for (const [from, to] of delays.pending.ranges()) entries += cursor.countUnacked(from, to);
  if (entries === 0) return undefined;
  return { entries, nextDueMs: delays.nextDueMs((offset) => !cursor.covers(offset, offset + 1)) };
}

function mostRedeliveredOf(cursor: Cursor, { chain }: TopicScope): SubscriptionFacts['mostRedelivered'] {
  let most = { offset: Infinity, count: 0 };
  cursor.all().redeliveryCounts.forEach((count, offset) => {
    if (count > most.count || (count === most.count && offset < most.offset)) most = { offset, count };
  });
  const entry = unackedAt(chain, cursor, most.offset);
  return entry && { ...entry, count: most.count };
}
