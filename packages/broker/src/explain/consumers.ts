import type { SubscriptionState } from '@geminga/protocol/admin';
import type { ConsumerFacts, DispatchFacts } from '@geminga/topic';
import { doubled, reachOf, setPolicy, whereSet } from './commands.ts';
import { finding, present, remedy, type Verdict } from './findings.ts';
import { giveUpEntry, reconnect, showEntry } from './message-remedies.ts';
import type { Setting } from './setting.ts';
import { capital, client, consumers, count, entries, entriesWait, idOf, number, span } from './words.ts';

/** What depends on an application is stuck once that has done nothing for this long. */
export const STUCK_AFTER_MS = 30_000;
/** One round of upkeep, which is as exactly as it is known. */
const LATELY_MS = 5000;

/** A subscription that has consumers. */
export interface Scene {
  readonly setting: Setting;
  readonly subscription: string;
  readonly dispatch: DispatchFacts;
}

export function isAcking({ hasAcked, noAckForMs }: DispatchFacts): boolean {
  return hasAcked && noAckForMs <= LATELY_MS;
}

/** Of a subscription or a consumer. It may be slow, but it is not stuck. */
export function isWorking({ hasAcked, noAckForMs }: DispatchFacts | ConsumerFacts): boolean {
  return hasAcked && noAckForMs < STUCK_AFTER_MS;
}

/** Why consumers take no more, if that leaves anything unsent. */
export function judgeConsumers(scene: Scene): Verdict[] {
  const inTheWay = consumersInTheWay(scene);
  const ifAny = (judge: typeof noPermits, isMeant: (consumer: ConsumerFacts) => boolean): Verdict | false => {
    const meant = inTheWay.filter(isMeant);
    return meant.length > 0 && judge(scene, meant);
  };
  return present([
    scene.dispatch.isBlocked && scene.dispatch.unsentEntries > 0 && subscriptionLimit(scene),
    ifAny(consumerLimit, ({ isBlocked }) => isBlocked),
    ifAny(fixedLimit, ({ isFull, isBlocked }) => isFull && !isBlocked),
    ifAny(noPermits, ({ hasPermits }) => !hasPermits),
    ifAny(backedUp, ({ isBackedUp }) => isBackedUp),
    awaitingAcks(scene),
    standby(scene),
  ]);
}

function consumersInTheWay({ setting, dispatch }: Scene): ConsumerFacts[] {
  const active = dispatch.consumers.filter(({ isActive }) => isActive);
  const unready = active.filter(
    (each) => !each.hasPermits || each.isBlocked || each.isBackedUp || each.isFull,
  );
  // A non-persistent topic has nothing unsent, since it drops that.
  if (dispatch.unsentEntries === 0 && setting.piece.isPersistent) return [];
  if (unready.length === active.length) return unready;
  // One that is ready takes what the others do not, unless it is bound to them.
  return unready.filter(({ queuedEntries }) => queuedEntries > 0);
}

function noPermits(scene: Scene, meant: readonly ConsumerFacts[]): Verdict {
  const state = stateOf(scene, meant);
  const sentences = [
    `${capital(consumers(meant, 'has', 'have'))} no permits: the application has not asked for more messages.`,
    ...circumstances(scene, meant),
  ];
  const remedies =
    state === 'moving' || meant.every(isWorking)
      ? [remedy(howToSpeedUp(scene.dispatch))]
      : [
          remedy('Only the application can fix this. Find out why it has stopped receiving, or restart it.'),
          reconnect(scene.setting),
        ];
  return { state, finding: finding('no_permits', sentences, remedies), silent: meant.filter(hasStopped) };
}

function backedUp(scene: Scene, meant: readonly ConsumerFacts[]): Verdict {
  const state = stateOf(scene, meant);
  const sentences = [
    `${capital(consumers(meant, 'is', 'are'))} not taking what is sent: the connection is backed up, or it serves several partitions and is out of permits.`,
    ...circumstances(scene, meant),
  ];
  const remedies = [
    remedy('Only the application can fix this. Look for a frozen process or a slow network, or restart it.'),
    state !== 'moving' && reconnect(scene.setting),
  ];
  return {
    state,
    finding: finding('connection_backed_up', sentences, remedies),
    silent: meant.filter(hasStopped),
  };
}

function consumerLimit(scene: Scene, meant: readonly ConsumerFacts[]): Verdict {
  const holders = `${capital(consumers(meant, 'is', 'are'))} at the limit`;
  return atLimit(scene, meant, 'maxUnackedMessagesPerConsumer', holders);
}

function subscriptionLimit(scene: Scene): Verdict {
  const meant = scene.dispatch.consumers
    .filter(({ heldEntries }) => heldEntries > 0)
    .sort((one, other) => other.heldEntries - one.heldEntries);
  const holders = `With what ${consumers(meant, 'holds', 'hold')}, the subscription is at its limit`;
  return atLimit(scene, meant, 'maxUnackedMessagesPerSubscription', holders);
}

function atLimit(
  scene: Scene,
  meant: readonly ConsumerFacts[],
  policy: 'maxUnackedMessagesPerConsumer' | 'maxUnackedMessagesPerSubscription',
  holders: string,
): Verdict {
  const { setting, dispatch } = scene;
  const isOwn = policy === 'maxUnackedMessagesPerConsumer';
  const limit = setting.policies[policy];
  // A batch goes out whole, and a limit can be lowered, so more than twice as many may be held.
  const held = isOwn
    ? meant.reduce((most, each) => Math.max(most, each.heldMessages), 0)
    : dispatch.heldMessages;
  const value = doubled(Math.max(limit, held));
  const sentences = [
    `${holders} of ${count(limit, 'unacknowledged message')}, by the policy ${policy}, ${whereSet(setting, policy)}.`,
    ...circumstances(scene, meant),
  ];
  const remedies = [
    remedy(
      `Have the application acknowledge what it holds. If it needs more at once, raise the limit to ${number(value)}${reachOf(setting, policy)}.`,
      setPolicy(setting, policy, { value }),
    ),
  ];
  const kind = isOwn ? 'consumer_unacked_limit' : 'subscription_unacked_limit';
  return { state: stateOf(scene, meant), finding: finding(kind, sentences, remedies) };
}

function fixedLimit(scene: Scene, meant: readonly ConsumerFacts[]): Verdict {
  const sentences = [
    `${capital(consumers(meant, 'holds', 'hold'))} as many unacknowledged entries as a Key_Shared consumer can. No policy changes that.`,
    ...circumstances(scene, meant),
  ];
  const remedies = [
    remedy('Only the application can fix this, by acknowledging them.'),
    reconnect(scene.setting),
  ];
  const found = finding('consumer_unacked_limit', sentences, remedies, { subject: 'key_shared' });
  return { state: stateOf(scene, meant), finding: found };
}

/** If nothing else is left to do, or else if an entry has been held for long. */
function awaitingAcks({ setting, subscription, dispatch }: Scene): Verdict | undefined {
  const heldForMs = ({ oldestHeld }: ConsumerFacts): number => oldestHeld?.heldForMs ?? 0;
  const holders = dispatch.consumers
    .filter(({ heldEntries }) => heldEntries > 0)
    .sort((one, other) => heldForMs(other) - heldForMs(one));
  const [slowest] = holders;
  if (!slowest) return undefined;
  const isOverdue = heldForMs(slowest) >= STUCK_AFTER_MS;
  if (dispatch.unsentEntries > 0 && !isOverdue) return undefined;

  const { oldestHeld: oldest } = slowest;
  const held = holders.reduce((sum, { heldEntries }) => sum + heldEntries, 0);
  const state = isAcking(dispatch) ? 'moving' : isOverdue && !isWorking(dispatch) ? 'stuck' : 'waiting';
  const sentences = [
    dispatch.unsentEntries === 0 && 'All that is due has been sent.',
    `${capital(consumers(holders, 'has', 'have'))} yet to acknowledge ${entries(held)}.`,
    oldest &&
      oldest.heldForMs >= 1000 &&
      `Entry ${idOf(oldest.id)} has been with ${holders.length > 1 ? client(slowest) : 'it'} for at least ${span(oldest.heldForMs)}.`,
    isOverdue &&
      slowest.heldMessages > slowest.heldEntries &&
      'Some clients acknowledge a batch only when all of it is done.',
  ];
  const remedies = [
    oldest &&
      showEntry(
        setting,
        'Only the application can acknowledge them. With an ack timeout, what it forgets would come again. See the oldest:',
        oldest.id,
      ),
    reconnect(setting),
    // One of many that are held up would make no difference.
    isOverdue && (held === 1 || state !== 'stuck') && giveUpEntry(setting, subscription, oldest),
  ];
  return {
    state,
    finding: finding('awaiting_acks', sentences, isWorking(dispatch) && !isOverdue ? [] : remedies),
    silent: holders.filter((each) => heldForMs(each) >= STUCK_AFTER_MS),
  };
}

function standby({ dispatch }: Scene): Verdict | undefined {
  const idle = dispatch.consumers.filter(({ isActive }) => !isActive);
  const active = dispatch.consumers.find(({ isActive }) => isActive);
  if (!active || idle.length === 0) return undefined;
  const text = `${capital(consumers(idle, 'stands by and gets', 'stand by and get'))} nothing while ${client(active)} is connected, as Failover has it.`;
  return { state: 'caught_up', finding: finding('standby', [text]) };
}

/** A busy consumer is out of permits, or at a limit, much of the time. Only how long that lasts tells it from a stuck one. */
function stateOf({ dispatch }: Scene, meant: readonly ConsumerFacts[]): SubscriptionState {
  const isStuck = dispatch.mode === 'key_shared' ? meant.some(hasStopped) : meant.every(hasStopped);
  if (isStuck) return 'stuck';
  return isAcking(dispatch) ? 'moving' : 'waiting';
}

/** One with a long queue asks for more only now and then, and is sent nothing in between. */
function hasStopped({ nothingSentForMs, noAckForMs }: ConsumerFacts): boolean {
  return Math.min(nothingSentForMs, noAckForMs) >= STUCK_AFTER_MS;
}

function circumstances({ dispatch }: Scene, meant: readonly ConsumerFacts[]): (string | false)[] {
  const quietMs = meant.reduce((ms, { nothingSentForMs }) => Math.min(ms, nothingSentForMs), Infinity);
  const queued = meant.reduce((sum, { queuedEntries }) => sum + queuedEntries, 0);
  const isOfAll = meant.length === dispatch.consumers.length || queued === 0;
  const them = meant.length === 1 ? 'it' : 'them';
  return [
    isOfAll
      ? dispatch.unsentEntries > 0 && `${entriesWait(dispatch.unsentEntries)}.`
      : `${entriesWait(queued)} for ${them}, and cannot go to another consumer.`,
    meant.every(isWorking)
      ? 'Acknowledgements are coming in, so this only sets the pace.'
      : quietMs >= LATELY_MS && `Nothing has been sent to ${them} for at least ${span(quietMs)}.`,
  ];
}

function howToSpeedUp({ mode }: DispatchFacts): string {
  const more = mode === 'shared' || mode === 'key_shared' ? 'consumers' : 'partitions';
  return `Only the application can go faster: with more ${more}, or less work for each message.`;
}
