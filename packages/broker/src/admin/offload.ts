import { upsertPlaceOf } from '@geminga/lakehouse';
import { GemingaError, lakehouseSettingsOf, partitionOf, topicIdOf, type TopicName } from '@geminga/protocol';
import type { OffloadStatus, PartitionLag } from '@geminga/protocol/admin';
import { fitsPolicy } from '../offload/places.ts';
import { isGivenUp, resolvedPlace, type TableRecord, tableRecords } from '../offload/records.ts';
import { wholeOf } from '../offload/tables.ts';
import { NO_OFFLOADER, troubleOf } from '../offload/trouble.ts';
import { checkDeletionIsFree } from '../restore/hold.ts';
import type { Handler } from './api.ts';
import { type AdminCall, mapFew } from './call.ts';
import { storedPieces } from './partitions.ts';
import { sum } from './stats-sum.ts';
import { checkIsPiece, loadIfStored, onTopic, persistentTopic } from './stored-topics.ts';

const EMPTY_LOG = {
  firstOffset: 0,
  end: 0,
  ledgerId: 0,
  firstEntryId: 0,
  count: 0,
  bytes: Buffer.alloc(0),
  tableId: '',
};

export const offloadTopic: Handler<'offloadTopic'> = async (call, request) => {
  const topic = persistentTopic(call, 'administer', request.topic);
  const pieces = await storedPieces(call.metadata, topic);
  checkDeletionIsFree(call.broker.view);
  if (!isOn(call, topic))
    throw new GemingaError(
      'NotAllowed',
      `${topic.full} has no lakehouse policy: give it one with set-lakehouse`,
    );
  await mapFew(pieces, (piece) =>
    onTopic(call, piece, 'offloadTopic', {}, async (loaded) => {
      await loaded.offloadNow();
      return {};
    }),
  );
};

export const getOffloadStatus: Handler<'getOffloadStatus'> = async (call, request) => {
  const topic = persistentTopic(call, 'read', request.topic);
  const pieces = await storedPieces(call.metadata, topic);
  const answers = await mapFew(pieces, (piece) =>
    onTopic(call, piece, 'getOffloadStatus', {}, async (loaded) => {
      const lag = { ...(await loaded.offloadLag()), partition: partitionOf(piece)?.index ?? 0 };
      return statusOf(call, piece, undefined, [lag]);
    }),
  );
  // A topic gets its table in the background, and one whose partitions have never been used gets none.
  if (isOn(call, topic)) await call.broker.tables.bind(topic);
  const record = await tableRecords.get(call.metadata, topicIdOf(wholeOf(topic)));
  const lags = answers
    .flatMap(({ partitions }) => partitions)
    .sort((one, other) => one.partition - other.partition);
  const isShown = record && !isGivenUp(record.value, call.broker.view.policyOf('lakehouse', topic));
  return statusOf(call, topic, isShown ? record.value : undefined, lags);
};

export const readLog: Handler<'readLog'> = async (call, request) => {
  const topic = persistentTopic(call, 'read', request.topic);
  if (!call.broker.locator.find(topic)?.local?.topics.peek(topic)) await checkIsPiece(call, topic);
  return call.atOwner(topic, 'readLog', request, async (bundle) => {
    return (await loadIfStored(bundle, topic))?.readLog(request.offset ?? 0) ?? EMPTY_LOG;
  });
};

function isOn({ broker }: AdminCall, topic: TopicName): boolean {
  return broker.view.policyOf('lakehouse', topic).format !== 'none';
}

function statusOf(
  call: AdminCall,
  topic: TopicName,
  record: TableRecord | undefined,
  lags: readonly PartitionLag[],
): OffloadStatus {
  const { view, tables } = call.broker;
  const { tiering } = tables;
  const policy = view.policyOf('lakehouse', topic);
  const table = record && resolvedPlace(record.place, tiering.dataDirectory);
  const isUpsertOn = lakehouseSettingsOf(policy).upsert;
  const { isUnattended, failure } = troubleOf(view, tiering, policy, record);
  const error = isUnattended ? NO_OFFLOADER : failure?.message;
  const partitions = lags.map((lag) =>
    isUpsertOn ? { ...lag, upsertPosition: record?.upserted?.[lag.partition] ?? 0 } : lag,
  );
  const lagEntries = sum(partitions, 'entries');
  const isBehind =
    lagEntries > 0 || partitions.some(({ position, upsertPosition = position }) => upsertPosition < position);
  const state = error !== undefined ? 'failing' : isBehind ? 'lagging' : 'caught_up';
  return {
    topic: topic.full,
    state: isOn(call, topic) ? state : 'off',
    table,
    upsertLocation: table && (isUpsertOn || record.upserted) ? upsertPlaceOf(table).location : undefined,
    isElsewhere: record !== undefined && !fitsPolicy(record.place, policy, tiering),
    committer: record?.committer?.id,
    committedAtMs: record?.committedAtMs,
    error,
    failures: failure?.count ?? 0,
    lagEntries,
    lagBytes: sum(partitions, 'bytes'),
    lagMs: partitions.reduce((most, { ageMs }) => Math.max(most, ageMs), 0),
    partitions,
  };
}
