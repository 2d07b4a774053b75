import { quote } from '@geminga/protocol';
import type { Finding } from '@geminga/protocol/admin';
import type { Breach, PublishingFacts } from '@geminga/topic';
import { describeScope } from '../quotas/records.ts';
import {
  command,
  doubled,
  flagsOf,
  onTopic,
  reachOf,
  setOwnPolicy,
  setPolicy,
  setQuota,
  whereSet,
} from './commands.ts';
import { finding, present, remedy } from './findings.ts';
import { clearBacklog } from './message-remedies.ts';
import { publishRateFinding } from './rates.ts';
import type { Setting } from './setting.ts';
import { client, count, number, period, reason, size, span } from './words.ts';

const BREACHES_MAX = 10;
const MiB = 1024 * 1024;

export function explainPublishing(setting: Setting, facts: PublishingFacts): Finding[] {
  // Nothing else matters then.
  if (facts.isTerminated) return [terminated(setting)];
  const breaches = facts.breaches?.toSorted((one, other) => other.amount - one.amount).slice(0, BREACHES_MAX);
  return present([
    bookies(setting, facts),
    storageQuota(setting),
    ...(breaches?.map((breach) => backlogQuota(setting, breach, breaches)) ?? [unmeasured(setting, facts)]),
    exclusiveProducer(setting, facts),
    producerLimit(setting, facts),
    ...facts.throttledBy.map((limit) => publishRateFinding(setting, limit)),
  ]);
}

function terminated({ whole, partitions }: Setting): Finding {
  const next = `${whole.full}-next`;
  const create =
    partitions > 0
      ? command('admin topics create-partitioned-topic', next, { partitions })
      : command('admin topics create', next);
  return finding(
    'terminated',
    ['The topic is terminated, and refuses all producers. That cannot be undone.'],
    [remedy('Create another topic, and point the applications at it.', create)],
  );
}

function bookies(setting: Setting, { bookiesRefusal: refusal }: PublishingFacts): Finding | undefined {
  if (!refusal) return undefined;
  const { writableBookies: writable, policies } = setting;
  const refused = `Producers are refused: ${reason(refusal.message)}`;
  const listBookies = command('admin bookies list');
  if (refusal.code === 'StorageFull') {
    const advice = `Free what holds the storage of this and other topics, or add bookies. It takes ${policies.persistence.ackQuorum} with room. See their disks:`;
    return finding('bookies_full', [refused], [remedy(advice, listBookies)]);
  }
  const sentences = [
    refused,
    `The ack quorum of ${policies.persistence.ackQuorum} is that of the policy persistence, ${whereSet(setting, 'persistence')}.`,
  ];
  const quorums = { ensemble: writable, writeQuorum: writable, ackQuorum: writable };
  const remedies = [
    remedy('Bring back the bookies that are away, or add some. See which there are:', listBookies),
    writable > 0 &&
      writable < policies.persistence.ackQuorum &&
      remedy(
        `Or accept only ${count(writable, 'copy', 'copies')} of each new message, on this topic alone. Fewer failed disks then lose it.`,
        setOwnPolicy(setting, 'persistence', flagsOf(quorums)),
      ),
  ];
  return finding('too_few_bookies', sentences, remedies);
}

function storageQuota({ storageQuota: quota }: Setting): Finding | undefined {
  if (!quota) return undefined;
  const { scope, limitBytes, usedBytes } = quota;
  const raised = roomFor(Math.max(limitBytes, usedBytes));
  const text = `Producers are refused, since ${describeScope(scope)} has used up its storage quota of ${size(limitBytes)}. All its topics count.`;
  const advice = `Free what holds their storage, or raise the quota to ${size(raised)}.${scope.includes('/') ? '' : ' Only a superuser can raise it.'}`;
  const raise = setQuota(scope, { 'storage-bytes': raised });
  return finding('storage_quota', [text], [remedy(advice, raise)], { subject: scope });
}

function backlogQuota(setting: Setting, { owner, policy, amount }: Breach, all: readonly Breach[]): Finding {
  const { backlogQuota: bySize, backlogAgeQuota: byAge } = setting.policies;
  const isSize = policy === 'backlogQuota';
  const { action } = isSize ? bySize : byAge;
  // Enough for every backlog, or the producers would still be kept out.
  const most = Math.max(...all.filter((each) => each.policy === policy).map((each) => each.amount));
  const raised = isSize ? roomFor(most) : 3600 * Math.max(1, Math.ceil(doubled(most) / 3600));
  const whose = `${owner.kind === 'subscription' ? 'of subscription' : 'for cluster'} ${quote(owner.name)}`;
  const excess = isSize
    ? `has ${size(amount)}, and may have ${size(bySize.limitBytes)}`
    : `is ${span(amount * 1000)} old, and may be ${period(byAge.limitSeconds)} old`;
  const sentences = [
    `Producers are ${action === 'producer_exception' ? 'refused' : 'made to wait'}.`,
    `The backlog ${whose} ${excess}, by the policy ${policy}, ${whereSet(setting, policy)}.`,
  ];
  const remedies = [
    remedy(
      `Get that backlog moving. Meanwhile, raise the quota to ${isSize ? size(raised) : period(raised)}${reachOf(setting, policy)}.`,
      setPolicy(setting, policy, flagsOf({ [isSize ? 'limitBytes' : 'limitSeconds']: raised, action })),
    ),
    owner.kind === 'subscription' && clearBacklog(setting, owner.name),
  ];
  const figures = { subject: owner.name, bytes: isSize ? amount : undefined };
  return finding(isSize ? 'backlog_quota' : 'backlog_age_quota', sentences, remedies, figures);
}

function unmeasured({ whole }: Setting, { backlogRefusal: refusal }: PublishingFacts): Finding | undefined {
  if (!refusal) return undefined;
  const advice = 'Get that backlog moving, or raise its quota. See the quotas:';
  const show = onTopic('get-backlog-quotas', whole, { applied: true });
  return finding(
    'backlog_quota',
    [`Producers are kept out: ${reason(refusal.message)}`],
    [remedy(advice, show)],
  );
}

function exclusiveProducer({ piece }: Setting, facts: PublishingFacts): Finding | undefined {
  const { exclusiveProducer: holder, waitingProducers: waiting } = facts;
  if (!holder && waiting === 0) return undefined;
  const sentences = [
    holder
      ? `Producer ${client(holder)} has exclusive access, so no other is let in.`
      : 'No new producer is let in.',
    waiting > 0 && `${count(waiting, 'producer waits', 'producers wait')} for exclusive access.`,
  ];
  const advice = 'Only the applications can change that, by closing their producers. See who is connected:';
  return finding('exclusive_producer', sentences, [remedy(advice, onTopic('stats', piece))]);
}

function producerLimit(setting: Setting, { producerCount }: PublishingFacts): Finding | undefined {
  const limit = setting.policies.maxProducers;
  if (limit <= 0 || producerCount < limit) return undefined;
  const value = doubled(producerCount);
  const text = `No further producer is let in. The topic has ${number(producerCount)}, and may have ${number(limit)}, by the policy maxProducers, ${whereSet(setting, 'maxProducers')}.`;
  const advice = `Raise the limit to ${number(value)}${reachOf(setting, 'maxProducers')}.`;
  return finding('producer_limit', [text], [remedy(advice, setPolicy(setting, 'maxProducers', { value }))]);
}

/** Twice as much, in whole mebibytes. */
function roomFor(bytes: number): number {
  return MiB * Math.max(1, Math.ceil(doubled(bytes) / MiB));
}
