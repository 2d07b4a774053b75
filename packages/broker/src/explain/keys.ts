import type { KeyFacts, KeyHolderFacts } from '@geminga/topic';
import { onTopic } from './commands.ts';
import { isWorking, type Scene, STUCK_AFTER_MS } from './consumers.ts';
import { finding, present, remedy, type Verdict } from './findings.ts';
import { giveUpEntry, reconnect, showEntry } from './message-remedies.ts';
import { client, count, entries, entriesWait, idOf, instant, key, list, span } from './words.ts';

const RANGES_NAMED_MAX = 8;

/** What only Key_Shared waits for. */
export function judgeKeys(scene: Scene): Verdict[] {
  const { keys } = scene.dispatch;
  if (!keys) return [];
  return present([keyHeld(scene, keys), uncovered(scene, keys), readAheadFull(scene, keys)]);
}

function keyHeld({ setting, subscription }: Scene, { holders, holderCount }: KeyFacts): Verdict | undefined {
  const stalled = holders.find((each) => isStalled(each, setting.nowMs));
  const first = stalled ?? holders[0];
  if (!first) return undefined;
  const others = holderCount - holders.length;
  const sentences = [
    ...holders.map((holder) => describeHolder(holder, setting.nowMs)),
    others > 0 && `So it is with ${count(others, 'more consumer')}.`,
    'To keep its order, a key passes to its new consumer only when the old one has acknowledged all of it.',
  ];
  if (!stalled && holders.every(({ holder }) => isWorking(holder))) {
    const pace = 'Acknowledgements are coming in, so that is a matter of time.';
    return { state: 'waiting', finding: finding('key_held', [...sentences, pace]) };
  }
  const advice = `Only the application can fix this: ${client(first.holder)} must acknowledge what it holds, give it back, or disconnect.`;
  const remedies = [
    first.firstHeld ? showEntry(setting, `${advice} See what it is:`, first.firstHeld.id) : remedy(advice),
    reconnect(setting),
    first.heldEntries === 1 && giveUpEntry(setting, subscription, first.firstHeld),
  ];
  return { state: stalled ? 'stuck' : 'waiting', finding: finding('key_held', sentences, remedies) };
}

/** A holder whose oldest entry keeps changing will come to the key. */
function isStalled({ sinceMs, holder }: KeyHolderFacts, nowMs: number): boolean {
  return Math.min(nowMs - sinceMs, holder.oldestHeld?.heldForMs ?? Infinity) >= STUCK_AFTER_MS;
}

function describeHolder(facts: KeyHolderFacts, nowMs: number): string {
  const { holder, keyCount, waitingEntries, sinceMs, firstHeld } = facts;
  const which = `${facts.key ? key(facts.key) : 'a key'}${firstHeld ? ` (entry ${idOf(firstHeld.id)})` : ''}`;
  const more = keyCount > 1 ? ` and ${count(keyCount - 1, 'more key')}` : '';
  const since = `since ${instant(sinceMs)}, ${span(nowMs - sinceMs)} ago`;
  return `Consumer ${client(holder)} holds ${which}${more}, which another consumer has been waiting for ${since}. ${entriesWait(waitingEntries)} behind it.`;
}

function uncovered({ setting }: Scene, keys: KeyFacts): Verdict | undefined {
  if (keys.uncovered.length === 0) return undefined;
  const ranges = keys.uncovered.map(({ from, to }) => `[${from}, ${to}]`);
  const isInTheWay = keys.unownedEntries > 0;
  const sentences = [
    `No sticky consumer covers the key hashes ${list(ranges, ranges.length, RANGES_NAMED_MAX)}.`,
    isInTheWay
      ? `${entriesWait(keys.unownedEntries)} for one that does.`
      : 'Messages with such keys would wait.',
  ];
  const advice =
    'Only the application can fix this: start a consumer with those ranges. See who is connected:';
  const stats = onTopic('stats', setting.piece, { output: 'json' });
  return {
    state: isInTheWay ? 'stuck' : 'caught_up',
    finding: finding('keys_uncovered', sentences, [remedy(advice, stats)]),
  };
}

function readAheadFull({ dispatch }: Scene, { fullAtEntries }: KeyFacts): Verdict | undefined {
  if (fullAtEntries === undefined || dispatch.unsentEntries <= fullAtEntries) return undefined;
  const text = `With ${entries(fullAtEntries)} waiting for their consumers, no more are read. So the other keys wait too, until the cause above is fixed.`;
  return { state: 'moving', finding: finding('read_ahead_full', [text]) };
}
