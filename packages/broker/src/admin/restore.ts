import {
  RESTORE_ID,
  RestoredLedgers,
  type RestoreRecord,
  restoreRecords,
  restoreStateOf,
} from '@geminga/ledger';
import { TRANSACTION_OPERATIONS_MAX } from '@geminga/metadata';
import { GemingaError, parseTopicId, partitionOf } from '@geminga/protocol';
import type { RestoreLoss, UnknownLedger } from '@geminga/protocol/admin';
import { adoptLedgers as adopt, cluesOf, lossRecords, NO_LOSSES, topicCreation } from '@geminga/topic';
import { creationConditions } from '../cluster/catalog.ts';
import { acceptRestore as accept } from '../restore/acceptance.ts';
import { awaitingAcceptance } from '../restore/hold.ts';
import type { Handler } from './api.ts';
import { type AdminCall, mapFew } from './call.ts';
import { persistentTopic } from './stored-topics.ts';

const ITEMS_SHOWN_MAX = 1000;

export const getRestore: Handler<'getRestore'> = async (call, { afterLedgerId = 0 }) => {
  call.cluster('inspect');
  const { metadata, bookies } = call.broker.options;
  const record = (await restoreRecords.get(metadata, RESTORE_ID))?.value;
  const nothing = { awayBookies: [], losses: [], lossCount: 0, unknownLedgers: [], unknownLedgerCount: 0 };
  if (!record) return { state: 'none', reason: '', ...nothing };
  const state = restoreStateOf(record);
  const ledgers = await RestoredLedgers.open(metadata, bookies);
  const losses = await (state === 'found' ? foreseenLosses(ledgers) : recordedLosses(call));
  const unknown = await ledgers.unknown(state === 'found' ? Infinity : record.ledgerIdFloor);
  const shown = unknown.filter((ledgerId) => ledgerId > afterLedgerId).slice(0, ITEMS_SHOWN_MAX);
  return {
    state,
    reason: record.reason ?? 'an operator has said so',
    awayBookies: ledgers.awayBookies.map((id) => ({ id, address: bookies.all().get(id)?.address ?? '' })),
    losses: losses.slice(0, ITEMS_SHOWN_MAX),
    lossCount: losses.length,
    unknownLedgers: await mapFew(shown, (ledgerId) => describe(ledgers, ledgerId)),
    unknownLedgerCount: unknown.length,
  };
};

export const acceptRestore: Handler<'acceptRestore'> = async (call, { force = false }) => {
  call.cluster('administer');
  await accept(call.broker, force);
  await untilHeard(call, 'found');
};

export const finishRestore: Handler<'finishRestore'> = async (call) => {
  call.cluster('administer');
  const { metadata } = call;
  const { record, revision } = await acceptedRestore(call);
  const { applied } = await metadata.transact(
    [restoreRecords.at(RESTORE_ID, revision)],
    [restoreRecords.put(RESTORE_ID, { ...record, state: 'finished' })],
  );
  if (!applied) throw new GemingaError('Unavailable', 'the state of the restore has just changed');
  for (;;) {
    const { items } = await metadata.list(lossRecords.prefix, { limit: TRANSACTION_OPERATIONS_MAX });
    if (items.length === 0) return untilHeard(call, 'accepted');
    await metadata.transact(
      [],
      items.map(({ key }) => ({ kind: 'delete', key })),
    );
  }
};

export const adoptLedgers: Handler<'adoptLedgers'> = async (call, { topic: text, ledgerIds }) => {
  call.cluster('administer');
  const topic = persistentTopic(call, 'administer', text);
  if (partitionOf(topic)) throw new GemingaError('NotAllowed', 'ledgers cannot be given to a partition');
  await acceptedRestore(call);
  await call.atOwner(topic, 'adoptLedgers', { ledgerIds }, async ({ topics }) => {
    const { ledgers, chosen } = await chooseUnknown(call, ledgerIds);
    const found = await mapFew(chosen, (ledgerId) => ledgers.inspect(ledgerId));
    const other = found.find((ledger) => !cluesOf(ledger));
    if (other) throw new GemingaError('InvalidArgument', `ledger ${other.ledgerId} holds no messages`);
    await topics.unload(
      topic,
      new GemingaError('Unavailable', `${topic.full} is being given ledgers`),
      async () => {
        const { conditions, operations } = topicCreation(topic);
        await call.metadata.transact(
          [...(await creationConditions(call.metadata, topic)), ...conditions],
          operations,
        );
        await adopt(topic, call.broker.topicContext, found);
      },
    );
    return {};
  });
};

export const deleteUnknownLedgers: Handler<'deleteUnknownLedgers'> = async (call, request) => {
  call.cluster('administer');
  const { ledgerIds = [], all = false } = request;
  if (all && ledgerIds.length > 0)
    throw new GemingaError('InvalidArgument', 'name ledgers or ask for all, not both');
  const { ledgers, chosen } = await chooseUnknown(call, all ? undefined : ledgerIds);
  await ledgers.delete(chosen);
  return { count: chosen.length };
};

async function acceptedRestore({
  metadata,
}: AdminCall): Promise<{ record: RestoreRecord; revision: number }> {
  const stored = await restoreRecords.get(metadata, RESTORE_ID);
  if (!stored) throw new GemingaError('NotAllowed', 'no restore from a backup has been found');
  if (restoreStateOf(stored.value) === 'found')
    throw new GemingaError('NotAllowed', awaitingAcceptance().message);
  return { record: stored.value, revision: stored.revision };
}

/** Undefined chooses all. */
async function chooseUnknown(
  call: AdminCall,
  ledgerIds: readonly number[] | undefined,
): Promise<{ ledgers: RestoredLedgers; chosen: readonly number[] }> {
  const { record } = await acceptedRestore(call);
  if (ledgerIds?.length === 0) throw new GemingaError('InvalidArgument', 'name at least one ledger');
  const ledgers = await RestoredLedgers.open(call.metadata, call.broker.options.bookies);
  const unknown = new Set(await ledgers.unknown(record.ledgerIdFloor ?? 0));
  const other = ledgerIds?.find((ledgerId) => !unknown.has(ledgerId));
  if (other !== undefined)
    throw new GemingaError('NotFound', `ledger ${other} is not among those that the metadata does not know`);
  return { ledgers, chosen: [...new Set(ledgerIds ?? unknown)] };
}

/** So that the caller's next request to this broker finds the change. */
async function untilHeard({ broker: { view }, clock }: AdminCall, before: string): Promise<void> {
  await view.restoreChanged.until(() => view.restoreState !== before || undefined, clock, 5000);
}

async function describe(ledgers: RestoredLedgers, ledgerId: number): Promise<UnknownLedger> {
  // One that cannot be read is listed all the same.
  const ledger = await ledgers.inspect(ledgerId).catch(() => undefined);
  const clues = ledger && cluesOf(ledger);
  return {
    ledgerId,
    entries: ledger?.entryCount ?? 0,
    messages: clues?.messageCount ?? 0,
    bytes: clues?.byteCount ?? 0,
    lastStoredAtMs: clues?.lastTimeMs ?? 0,
    lastProducer: clues?.lastProducerName ?? '',
  };
}

async function foreseenLosses(ledgers: RestoredLedgers): Promise<RestoreLoss[]> {
  const losses = new Map<string, RestoreLoss>();
  for await (const { ledger } of ledgers.gone()) {
    const { topic, kind, state, lastEntryId } = ledger;
    const loss = losses.get(topic) ?? { topic, ...NO_LOSSES };
    const entries = loss.entries + (state === 'closed' ? lastEntryId + 1 : 0);
    losses.set(
      topic,
      kind === 'state' ? { ...loss, subscriptions: true } : { ...loss, ledgers: loss.ledgers + 1, entries },
    );
  }
  return [...losses.values()];
}

async function recordedLosses({ metadata }: AdminCall): Promise<RestoreLoss[]> {
  const records = await lossRecords.list(metadata);
  return [...records].map(([id, { value }]) => ({ topic: parseTopicId(id).full, ...value }));
}
