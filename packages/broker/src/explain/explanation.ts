import type { GemingaError, TopicName } from '@geminga/protocol';
import type { Finding, SubscriptionExplanation, TopicExplanation } from '@geminga/protocol/admin';
import type { TopicFacts } from '@geminga/topic';
import { command } from './commands.ts';
import { finding, remedy, STATES } from './findings.ts';
import { explainPublishing } from './publishing.ts';
import type { Setting } from './setting.ts';
import { explainHolders, explainStorage } from './storage.ts';
import { explainSubscription } from './subscriptions.ts';
import { reason } from './words.ts';

export const SUBSCRIPTIONS_MAX = 100;
export const FINDINGS_MAX = 50;

/** Of one partition or unpartitioned topic. */
export function explanationOf(
  setting: Setting,
  facts: TopicFacts,
  isOfOneSubscription: boolean,
): TopicExplanation {
  const subscriptions = facts.subscriptions
    .map((each) => explainSubscription(setting, each, facts.publishing.isTerminated))
    .sort(worstFirst);
  const storage = (isOfOneSubscription ? explainHolders : explainStorage)(setting, facts.storage);
  return {
    ...nothingToExplain(setting.piece),
    subscriptions: subscriptions.slice(0, SUBSCRIPTIONS_MAX),
    omittedSubscriptions: Math.max(0, subscriptions.length - SUBSCRIPTIONS_MAX),
    storage: storage.slice(0, FINDINGS_MAX),
    storedBytes: facts.storage.bytesOnBookies,
    publishing: explainPublishing(setting, facts.publishing),
  };
}

export function nothingToExplain({ full }: TopicName): TopicExplanation {
  const lists = { subscriptions: [], storage: [], publishing: [], unanswered: [] };
  return { topic: full, ...lists, partitions: 0, storedBytes: 0, omittedSubscriptions: 0 };
}

export function notServed({ code, message }: GemingaError, awaitsRestore: boolean): Finding {
  const remedies = awaitsRestore
    ? [
        remedy('See what the restore has lost.', command('admin restore status')),
        remedy('Serve the topics again.', command('admin restore accept')),
      ]
    : [
        remedy(
          'If it is only moving, ask again. Otherwise see whether a broker is away:',
          command('admin brokers list'),
        ),
        remedy(
          'A topic cannot be loaded without its bookies. See whether any is away:',
          command('admin bookies list'),
        ),
      ];
  return finding('not_served', [`Its broker gave no account of it: ${reason(message)}`], remedies, {
    subject: code,
  });
}

export type Summary = Pick<SubscriptionExplanation, 'name' | 'state' | 'backlogEntries'>;

export function worstFirst(one: Summary, other: Summary): number {
  return (
    STATES.indexOf(one.state) - STATES.indexOf(other.state) ||
    other.backlogEntries - one.backlogEntries ||
    Number(one.name > other.name) - Number(one.name < other.name)
  );
}
