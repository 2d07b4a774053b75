import { ledgerKey, ledgerRecords } from '@geminga/ledger';
import { GemingaError, type TopicName } from '@geminga/protocol';
import type { Ledger, TopicStats } from '@geminga/protocol/admin';
import { type TopicStats as LoadedStats, topicRecords } from '@geminga/topic';
import { topicIdOf } from '../cluster/records.ts';
import type { OwnedBundle } from '../ownership/owned-bundle.ts';
import type { Handler } from './api.ts';
import { type AdminCall, ignoring, mapFew } from './call.ts';
import { countExisting, partitionsOf } from './partitions.ts';
import { sum, sumStats } from './stats-sum.ts';

export const getTopicStats: Handler<'getTopicStats'> = async (call, request) => {
  const topic = call.topic('inspect', request.topic);
  const partitions = await countExisting(call.metadata, topic);
  if (partitions === 0) return { stats: await statsOf(call, topic), partitions, perPartition: [] };
  const parts = await mapFew(partitionsOf(topic, partitions), (partition) => statsOf(call, partition));
  return { stats: sumStats(topic.full, parts), partitions, perPartition: request.perPartition ? parts : [] };
};

export const getTopicInternals: Handler<'getTopicInternals'> = async (call, request) => {
  const topic = call.topic('inspect', request.topic);
  if ((await countExisting(call.metadata, topic)) > 0) {
    throw new GemingaError('NotAllowed', `${topic.full} is partitioned: name one of its partitions`);
  }
  return call.atOwner(topic, 'getTopicInternals', {}, async (bundle, broker) => {
    const links = (await loadedStats(bundle, topic))?.ledgers ?? [];
    const record = (await topicRecords.get(call.metadata, topicIdOf(topic)))?.value;
    const counted = links.map(({ ledgerId, entryCount, messageCount, byteCount }) => ({
      ledgerId,
      entries: entryCount,
      messages: messageCount,
      bytes: byteCount,
    }));
    const cursors = (record?.stateLedgerIds ?? []).map((ledgerId) => ({ ledgerId }));
    const ledgers = await mapFew([...counted, ...cursors], (ledger) => describeLedger(call, ledger));
    return { topic: topic.full, broker, ledgers: ledgers.filter((ledger) => ledger !== undefined) };
  });
};

/** Of a partition or an unpartitioned topic, from its owner. One that was never used shows zeros. */
export async function statsOf(call: AdminCall, piece: TopicName): Promise<TopicStats> {
  const { stats } = await call.atOwner(piece, 'getTopicStats', {}, async (bundle, broker) => {
    const { ledgers = [], ...figures } = (await loadedStats(bundle, piece)) ?? {};
    const stored = { storedMessages: sum(ledgers, 'messageCount'), storedBytes: sum(ledgers, 'byteCount') };
    const own = { ...sumStats(piece.full, []), broker, ...figures, ...stored };
    return { stats: own, partitions: 0, perPartition: [] };
  });
  return stats;
}

async function loadedStats({ topics }: OwnedBundle, piece: TopicName): Promise<LoadedStats | undefined> {
  return (await topics.get(piece, false).catch(ignoring('TopicNotFound')))?.stats();
}

/** Undefined if it has been deleted meanwhile. */
async function describeLedger(
  call: AdminCall,
  known: Pick<Ledger, 'ledgerId' | 'entries' | 'messages' | 'bytes'>,
): Promise<Ledger | undefined> {
  const record = await ledgerRecords.get(call.metadata, ledgerKey(known.ledgerId));
  if (!record) return undefined;
  const { kind, state, quorums, fragments } = record.value;
  const bookies = call.broker.options.bookies.all();
  return {
    ...known,
    kind,
    state,
    ensemble: quorums.ensemble,
    writeQuorum: quorums.write,
    ackQuorum: quorums.ack,
    fragments: fragments.map(({ firstEntryId, bookies: ids }) => ({
      firstEntryId,
      bookies: ids.map((id) => ({ id, address: bookies.get(id)?.address ?? '' })),
    })),
  };
}
