import { quote } from '@geminga/protocol';
import type { Finding } from '@geminga/protocol/admin';
import type { BacklogFacts, HolderFacts, OldestFacts, ReplicationStats } from '@geminga/topic';
import { command, onTopic, setOwnPolicy } from './commands.ts';
import { STUCK_AFTER_MS } from './consumers.ts';
import { discarding, finding, remedy } from './findings.ts';
import { clearBacklog, giveUpEntry, showEntry, unsubscribe } from './message-remedies.ts';
import type { Setting } from './setting.ts';
import { client, entries, idOf, number, reason, size, span } from './words.ts';

/* Storage that is held by what a subscription or another cluster has yet to get. */

/** With less than this part of the held entries unacknowledged, it is a few stragglers that hold them. */
const STRAGGLERS_PART = 0.1;

export function heldBySubscription(setting: Setting, holder: HolderFacts, backlog: BacklogFacts): Finding {
  const { name: subscription = '', bytes } = holder;
  const { durable, hasConsumers, oldest } = backlog;
  const figures = { subject: subscription, bytes };
  const holds = `${durable ? 'Subscription' : 'Reader'} ${quote(subscription)} holds ${size(bytes)}`;
  if (!oldest) {
    const text = `${holds}, until the other clusters have been told that it has acknowledged that.`;
    const stop = onTopic('set-replicated-subscription-status', setting.piece, {
      subscription,
      disable: true,
    });
    const advice =
      'Get replication going again. Or stop sharing its position, so that a failover would repeat messages:';
    return finding('subscription', [text], [remedy(advice, stop)], figures);
  }
  if (hasConsumers && !holder.hasClosedLedger && oldest.storedForMs < STUCK_AFTER_MS)
    return finding(
      'subscription',
      [`${holds} in the open ledger, for recent messages that it has yet to acknowledge.`],
      [],
      figures,
    );
  if (durable && oldest.isOvertaken && backlog.entries <= Math.max(1, STRAGGLERS_PART * holder.entries))
    return heldByStraggler(setting, holder, backlog.entries, oldest);

  const sentences = [
    `${holds}, with ${entries(backlog.entries)} unacknowledged.`,
    `The oldest, ${idOf(oldest.id)}, was stored ${span(oldest.storedForMs)} ago.`,
    !hasConsumers && 'It has no consumer.',
  ];
  const explain = command('explain', setting.whole.full, { subscription });
  const remedies = [
    remedy(
      `Have its application catch up${durable ? '' : ', or close the reader'}. See what keeps it:`,
      explain,
    ),
    durable && clearBacklog(setting, subscription),
    durable && !hasConsumers && unsubscribe(setting, subscription),
  ];
  return finding('subscription', sentences, remedies, figures);
}

function heldByStraggler(
  setting: Setting,
  holder: HolderFacts,
  unacked: number,
  oldest: OldestFacts,
): Finding {
  const { name: subscription = '', bytes } = holder;
  const { id, storedForMs, isDelayed } = oldest;
  const which =
    unacked === 1
      ? `one unacknowledged entry, ${idOf(id)}, which`
      : `only ${number(unacked)} unacknowledged entries. The oldest, ${idOf(id)},`;
  const sentences = [
    `Subscription ${quote(subscription)} holds ${size(bytes)} by ${which} was stored ${span(storedForMs)} ago.`,
    isDelayed && 'It is delayed, and not due yet.',
    oldest.holder && `Consumer ${client(oldest.holder)} has it.`,
    'A ledger is deleted only when all of it is acknowledged.',
  ];
  const advice = isDelayed ? 'Wait until it is due.' : 'Have the application acknowledge it.';
  const remedies = [
    showEntry(setting, `${advice} See what it is:`, id),
    giveUpEntry(setting, subscription, { id, isOldest: true }),
  ];
  return finding('unacked_message', sentences, remedies, { subject: subscription, bytes });
}

export function heldByReplicator(setting: Setting, bytes: number, stats: ReplicationStats): Finding {
  const { cluster, backlogEntries, delayMs, isConnected, error } = stats;
  const sentences = [
    `Replication to cluster ${quote(cluster)} holds ${size(bytes)}, with ${entries(backlogEntries)} still to be sent.`,
    delayMs >= 1000 && `It is ${span(delayMs)} behind.`,
    error === undefined
      ? isConnected
        ? 'It is sending.'
        : 'It is connecting.'
      : `It fails: ${reason(error)}`,
  ];
  const isTroubled = error !== undefined || !isConnected || delayMs >= STUCK_AFTER_MS;
  const clusters = setting.policies.replication.clusters.filter((other) => other !== cluster).join(',');
  const remedies = [
    remedy(
      'It catches up by itself once that cluster takes the messages. Check its address and credentials:',
      command('admin clusters get', cluster),
    ),
    discarding(
      'Stop replicating this topic to it. It never gets what it lacks.',
      setOwnPolicy(setting, 'replication', { clusters }),
    ),
  ];
  return finding('replication', sentences, isTroubled ? remedies : [], { subject: cluster, bytes });
}
