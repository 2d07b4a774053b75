import type { Finding, SubscriptionExplanation } from '@geminga/protocol/admin';
import type { DispatchFacts, NamedClient } from '@geminga/topic';
import { isWorking } from './consumers.ts';
import { finding, type Verdict } from './findings.ts';
import { client, list } from './words.ts';

/* A client has one queue for all partitions. While it works through one's messages, the others hear nothing of it. */

export const CONSUMERS_LISTED_MAX = 100;

export type Signs = Pick<SubscriptionExplanation, 'workingConsumers' | 'silentConsumers'>;

export function signsOfLife(dispatch: DispatchFacts | undefined, verdicts: readonly Verdict[]): Signs {
  const stuck = verdicts.filter(({ state }) => state === 'stuck');
  const silent = idsOf(stuck.flatMap((verdict) => verdict.silent ?? []));
  // Those without a name cannot be told apart.
  const isOnlySilence = stuck.every((verdict) => verdict.silent?.every(({ name }) => name));
  return {
    workingConsumers: idsOf(dispatch?.consumers.filter(isWorking) ?? []).slice(0, CONSUMERS_LISTED_MAX),
    silentConsumers: isOnlySilence && silent.length <= CONSUMERS_LISTED_MAX ? silent : [],
  };
}

export function busyElsewhere(ids: readonly string[]): Finding {
  return finding('busy_elsewhere', [
    `${list(ids)} ${ids.length === 1 ? 'is' : 'are'} acknowledging in other partitions.`,
    'A client has one queue for them all, so the partitions below are probably waiting for their turn.',
  ]);
}

/** Without the port, which is another at each broker. */
function idsOf(clients: readonly NamedClient[]): string[] {
  const named = clients.filter(({ name }) => name);
  return [
    ...new Set(named.map(({ name, address }) => client({ name, address: address?.replace(/:\d+$/, '') }))),
  ];
}
