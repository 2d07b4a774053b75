import type { Finding } from '@geminga/protocol/admin';
import type { HolderFacts, StorageFacts } from '@geminga/topic';
import { heldByReplicator, heldBySubscription } from './backlog-holders.ts';
import { command, onTopic, setOwnPolicy, whereSet } from './commands.ts';
import { discarding, finding, largestFirst, present, remedy } from './findings.ts';
import type { Setting } from './setting.ts';
import { heldAsCopy, heldByOffload, heldInTable, limitsOf, truncate } from './table-holders.ts';
import { reason, size } from './words.ts';

export function explainHolders(setting: Setting, facts: StorageFacts): Finding[] {
  return present(facts.holders.map((holder) => heldBy(setting, facts, holder)));
}

export function explainStorage(setting: Setting, facts: StorageFacts): Finding[] {
  const { isDeletionHeld, releasedBytes, compaction } = facts;
  return present([
    ...explainHolders(setting, facts),
    isDeletionHeld && heldByRestore(releasedBytes),
    !isDeletionHeld && releasedBytes > 0 && released(setting, releasedBytes),
    compaction.ledger && compacted(compaction.ledger.bytes),
  ]).sort(largestFirst);
}

function heldBy(setting: Setting, facts: StorageFacts, holder: HolderFacts): Finding | undefined {
  const { bytes } = holder;
  switch (holder.kind) {
    case 'subscription':
      return holder.backlog && heldBySubscription(setting, holder, holder.backlog);
    case 'replication': {
      const stats = facts.replication.find(({ cluster }) => cluster === holder.name);
      return stats && heldByReplicator(setting, bytes, stats);
    }
    case 'offload':
      return heldByOffload(setting, bytes);
    case 'table_copy':
      return heldAsCopy(setting, bytes);
    case 'table':
      return heldInTable(setting, bytes);
    case 'retention':
      return heldByRetention(setting, facts, holder);
    case 'no_subscription':
      return heldForFirstSubscription(setting, bytes);
    case 'compaction':
      return heldByCompaction(setting, facts, bytes);
    case 'open':
      return heldOpen(setting, facts, bytes);
  }
}

function heldByRetention(
  setting: Setting,
  { hasDurableSubscription }: StorageFacts,
  { bytes, oldestLedgerBytes }: HolderFacts,
): Finding {
  const { timeSeconds, sizeBytes } = setting.policies.retention;
  const sentences = [
    `Retention holds ${size(bytes)} that no subscription needs.`,
    `The policy, ${whereSet(setting, 'retention')}, keeps that ${limitsOf(timeSeconds, sizeBytes)}.`,
    sizeBytes > 0 && bytes > sizeBytes && 'A ledger goes only once newer ones fill that size.',
  ];
  const half = Math.ceil(Math.min(bytes, sizeBytes > 0 ? sizeBytes : bytes) / 2);
  // Any larger size frees nothing, and no size frees the only ledger.
  const kept = Math.min(half, bytes - oldestLedgerBytes);
  const remedies = [
    kept > 0 &&
      discarding(
        `Keep only about ${size(kept)} of each partition, on this topic alone. Older messages can then not be read again.`,
        setOwnPolicy(setting, 'retention', { time: timeSeconds, size: kept }),
      ),
    // Without a subscription, having no retention would keep everything.
    hasDurableSubscription
      ? discarding(
          'Keep nothing that is acknowledged, on this topic alone.',
          onTopic('set-retention', setting.whole, { time: 0, size: 0 }),
        )
      : truncate(setting),
  ];
  return finding('retention', sentences, remedies, { bytes });
}

function heldForFirstSubscription(setting: Setting, bytes: number): Finding {
  const sentences = [
    `The topic has no durable subscription, and keeps ${size(bytes)} for its first one.`,
    'Until there is one, nothing counts as acknowledged.',
  ];
  const { messageTtl, retention } = setting.policies;
  const remedies = [
    remedy(
      "Subscribe from the earliest message, with your application's name for the subscription, and consume.",
      onTopic('create-subscription', setting.piece, { subscription: 'first', messageId: 'earliest' }),
    ),
    messageTtl.seconds <= 0 &&
      retention.timeSeconds === 0 &&
      discarding(
        'Let its messages expire after a day, whether or not anybody has consumed them.',
        onTopic('set-message-ttl', setting.whole, { ttl: '1d' }),
      ),
    truncate(setting),
  ];
  return finding('no_subscription', sentences, remedies, { bytes });
}

function heldByCompaction({ piece }: Setting, { compaction }: StorageFacts, bytes: number): Finding {
  const isRunning = compaction.state === 'running';
  const sentences = [
    `Compaction holds ${size(bytes)} that it has yet to compact.`,
    isRunning && 'It is running now.',
    compaction.error !== undefined && `Its last run failed: ${reason(compaction.error)}`,
  ];
  const advice = isRunning
    ? remedy('Wait for it.', onTopic('compaction-status', piece, { 'wait-complete': true }))
    : remedy("Compact it now. Each key's latest message is kept.", onTopic('compact', piece));
  return finding('compaction', sentences, [advice], { bytes });
}

function compacted(bytes: number): Finding {
  const text = `The compacted form takes ${size(bytes)}, for each key's latest message.`;
  const advice =
    'Only the application can shrink it, by publishing an empty message for each key that it is done with.';
  return finding('compacted', [text], [remedy(advice)], { bytes });
}

function heldOpen({ piece }: Setting, { isDeletionHeld }: StorageFacts, bytes: number): Finding {
  const sentences = [
    `The open ledger has ${size(bytes)} that nothing needs.`,
    'It is deleted once it is closed, which happens by itself when it is full or an hour old.',
  ];
  const trim = remedy('Close and delete it now.', onTopic('trim-topic', piece));
  return finding('open_ledger', sentences, [!isDeletionHeld && trim], { bytes });
}

function released({ piece }: Setting, bytes: number): Finding {
  const text = `Nothing holds ${size(bytes)}, which is about to be deleted.`;
  return finding('released', [text], [remedy('Delete it now.', onTopic('trim-topic', piece))], { bytes });
}

function heldByRestore(bytes: number): Finding {
  const sentences = [
    'The cluster was restored from a backup, and nothing is deleted or offloaded until an operator says so.',
    bytes > 0 && `That alone holds ${size(bytes)}.`,
  ];
  const remedies = [
    remedy(
      'First see what the restore has lost, and recreate the subscriptions that are missing.',
      command('admin restore status'),
    ),
    discarding('Let policies delete again, in the whole cluster.', command('admin restore finish')),
  ];
  return finding('restore', sentences, remedies, { bytes });
}
