import type { Finding, Remedy, SubscriptionExplanation } from '@geminga/protocol/admin';
import type { DispatchFacts, SubscriptionFacts } from '@geminga/topic';
import { command, onTopic } from './commands.ts';
import { isAcking, isWorking, judgeConsumers, type Scene, STUCK_AFTER_MS } from './consumers.ts';
import {
  discarding,
  finding,
  inOrderOf,
  present,
  remedy,
  STATES,
  SUBSCRIPTION_KINDS,
  type Verdict,
} from './findings.ts';
import { judgeKeys } from './keys.ts';
import { clearBacklog, giveUpEntry, peek, showEntry, unsubscribe } from './message-remedies.ts';
import { dispatchRateFinding } from './rates.ts';
import { signsOfLife } from './signs-of-life.ts';
import type { Setting } from './setting.ts';
import { capital, consumers, count, entries, entriesWait, idOf, instant, reason, span } from './words.ts';

const LOOP_REDELIVERIES_MIN = 3;
/** A read that takes longer is worth a word, though it has not failed. */
const SLOW_READ_MS = 5000;
const SOURCES = {
  bookies: 'the bookies',
  table: "the topic's table",
  compacted: "the topic's compacted form",
};

export function explainSubscription(
  setting: Setting,
  facts: SubscriptionFacts,
  isTerminated: boolean,
): SubscriptionExplanation {
  const { name, dispatch, backlogEntries } = facts;
  const verdicts = present([
    ...(dispatch ? judgeDispatch({ setting, subscription: name, dispatch }) : [noConsumer(setting, facts)]),
    redeliveryLoop(setting, facts),
    delayed(setting, facts),
    missed(setting, facts),
  ]);
  const hasWork = dispatch !== undefined && dispatch.unsentEntries > 0;
  if (verdicts.every(({ state }) => state === 'caught_up') || (hasWork && verdicts.every(isAside)))
    verdicts.push(hasWork ? moving(dispatch) : caughtUp(setting, facts, isTerminated));
  return {
    name,
    state: STATES.find((state) => verdicts.some((verdict) => verdict.state === state)) ?? 'caught_up',
    backlogEntries,
    ...signsOfLife(dispatch, verdicts),
    findings: withoutRepeats(verdicts.map((verdict) => verdict.finding).sort(inOrderOf(SUBSCRIPTION_KINDS))),
  };
}

/** A command is offered once, for the gravest of the findings that it would help with. */
function withoutRepeats(findings: readonly Finding[]): Finding[] {
  const offered = new Set<string>();
  const isNew = ({ command: line }: Remedy): boolean => line === undefined || !offered.has(line);
  return findings.map((each) => {
    const remedies = each.remedies.filter(isNew);
    for (const { command: line } of remedies) if (line !== undefined) offered.add(line);
    return { ...each, remedies };
  });
}

/** It is no reason why due entries are unsent. */
function isAside({ state, finding: { kind } }: Verdict): boolean {
  return state === 'caught_up' || kind === 'delayed';
}

function judgeDispatch(scene: Scene): (Verdict | undefined)[] {
  const { setting, dispatch } = scene;
  const isHeldUp = dispatch.unsentEntries > 0 || !setting.piece.isPersistent;
  const rates = isHeldUp ? dispatch.throttledBy.map((limit) => dispatchRateFinding(setting, limit)) : [];
  return [
    readFailing(scene),
    ...judgeKeys(scene),
    ...judgeConsumers(scene),
    ...rates.map((found) => ({ state: 'waiting', finding: found }) as const),
  ];
}

function noConsumer(setting: Setting, facts: SubscriptionFacts): Verdict | undefined {
  const { name: subscription, durable, backlogEntries } = facts;
  const dueEntries = backlogEntries - (facts.delayed?.entries ?? 0);
  if (backlogEntries === 0) return undefined;
  if (!durable) {
    const text =
      'This reader has moved its position, and has yet to reconnect. It is forgotten within a minute.';
    return { state: 'waiting', finding: finding('no_consumer', [text]) };
  }
  const flags = { 'subscription-name': subscription, 'subscription-type': 'shared', timeout: '2s' };
  const remedies = [
    peek(
      setting,
      'Start the application that consumes it, or find out why it cannot connect. See what waits:',
      subscription,
    ),
    discarding(
      'Print the backlog here instead. That acknowledges it, so the application will not get it.',
      command('consume', setting.piece.full, flags),
    ),
    unsubscribe(setting, subscription),
  ];
  const text = `No consumer is connected${dueEntries > 0 ? `, and ${entriesWait(dueEntries)} for one` : ''}.`;
  return { state: dueEntries > 0 ? 'stuck' : 'waiting', finding: finding('no_consumer', [text], remedies) };
}

function readFailing({ setting, subscription, dispatch: { read } }: Scene): Verdict | undefined {
  if (!read || (read.error === undefined && read.waitedMs < SLOW_READ_MS)) return undefined;
  const { entry, source, waitedMs, error } = read;
  const what = `${entry ? `entry ${idOf(entry.id)}` : 'the next entry'} from ${SOURCES[source]}`;
  const cause = error !== undefined && (setting.mayRead || source === 'bookies') ? `: ${reason(error)}` : '.';
  const sentences = [
    error === undefined
      ? `Reading ${what} has had no answer for ${span(waitedMs)}.`
      : `Reading ${what} has been failing for ${span(waitedMs)}${cause}`,
    'Nothing is skipped: delivery goes on once the read succeeds.',
  ];
  const remedies = [
    source === 'table'
      ? remedy(
          "Make the table's store reachable again. See where that is:",
          onTopic('offload-status', setting.piece),
        )
      : remedy('Bring back the bookies that are away. See which:', command('admin bookies list')),
    error !== undefined && giveUpEntry(setting, subscription, entry),
  ];
  const state = error !== undefined || waitedMs >= STUCK_AFTER_MS ? 'stuck' : 'waiting';
  return { state, finding: finding('read_failing', sentences, remedies) };
}

function redeliveryLoop(setting: Setting, facts: SubscriptionFacts): Verdict | undefined {
  const { name, dispatch, mostRedelivered: entry } = facts;
  if (!entry || entry.count < LOOP_REDELIVERIES_MIN) return undefined;
  const sentences = [
    `Entry ${idOf(entry.id)} has been redelivered ${count(entry.count, 'time')}, and is still not acknowledged.`,
    'Its consumers reject it, time out on it or crash on it.',
  ];
  const remedies = [
    showEntry(
      setting,
      'Only the application can fix this: have it handle the message, or send it to a dead-letter topic. See the message:',
      entry.id,
    ),
    giveUpEntry(setting, name, entry),
  ];
  const state = !dispatch || !isWorking(dispatch) ? 'stuck' : isAcking(dispatch) ? 'moving' : 'waiting';
  return { state, finding: finding('redelivery_loop', sentences, remedies) };
}

function delayed(setting: Setting, { name, delayed: due, dispatch }: SubscriptionFacts): Verdict | undefined {
  if (!due) return undefined;
  const sentences = [
    `${capital(count(due.entries, 'delayed message is', 'delayed messages are'))} not due yet.`,
    `The next is due in ${span(due.nextDueMs - setting.nowMs)}, at ${instant(due.nextDueMs)}.`,
  ];
  const isAllThatIsLeft = !dispatch || (dispatch.unsentEntries === 0 && dispatch.heldMessages === 0);
  const remedies = [
    peek(setting, 'Nothing is wrong: their producers chose the times. See the oldest of the backlog:', name),
    dispatch !== undefined && isAllThatIsLeft && clearBacklog(setting, name),
  ];
  return { state: isAllThatIsLeft ? 'waiting' : 'moving', finding: finding('delayed', sentences, remedies) };
}

function missed({ whole }: Setting, { missedEntries }: SubscriptionFacts): Verdict | undefined {
  if (missedEntries === 0) return undefined;
  const text = `It has missed ${entries(missedEntries)}. A non-persistent topic drops what cannot be sent at once.`;
  const advice = `Only the application can fix this: with a larger receiver queue, or by using ${whole.full.replace(/^non-/, '')}.`;
  return { state: 'caught_up', finding: finding('missed', [text], [remedy(advice)]) };
}

function moving(dispatch: DispatchFacts): Verdict {
  const active = dispatch.consumers.filter(({ isActive }) => isActive);
  const text = `Nothing is in the way. ${capital(consumers(active, 'is', 'are'))} being sent the remaining ${entries(dispatch.unsentEntries)}.`;
  return { state: 'moving', finding: finding('moving', [text]) };
}

function caughtUp({ piece }: Setting, { dispatch }: SubscriptionFacts, isTerminated: boolean): Verdict {
  const sentences = [
    piece.isPersistent ? 'It has acknowledged everything.' : 'It is sent messages as they come.',
    isTerminated && 'The topic is terminated, so no more will come.',
    !isTerminated && !dispatch && 'No consumer is connected, so new messages will wait.',
  ];
  return { state: 'caught_up', finding: finding(isTerminated ? 'ended' : 'caught_up', sentences) };
}
