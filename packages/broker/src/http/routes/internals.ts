import { parseTopicName } from '@geminga/protocol';
import type { Ledger, MessagePosition, TopicInternals } from '@geminga/protocol/admin';
import { mapFew } from '../../admin/call.ts';
import { sum } from '../../admin/stats-sum.ts';
import { partitionsOf } from '../../cluster/catalog.ts';
import { idText } from '../message-ids.ts';
import { type Call, type Route, route, TOPIC, topicOf } from '../route.ts';
import { metadataJson } from './stats.ts';

/* A topic's ledgers and cursors in Pulsar's shapes. `heldBy` is ours. */

const PARTITIONS_AT_ONCE = 16;
const NO_LEDGER = { ledgerId: -1, entries: -1, size: -1, offloaded: false };
const NO_POSITION = { ledgerId: -1, entryId: -1 };

type Shape = (internals: TopicInternals) => object;

export const internalsRoutes: Route[] = [
  route(
    'GET',
    `${TOPIC}/internalStats`,
    (call) => ofPiece(call, topicOf(call), (each) => statsJson(each, call.query.flag('metadata'))),
    { query: ['metadata'] },
  ),
  route('GET', `${TOPIC}/partitioned-internalStats`, async (call) => {
    const { topic, partitions } = await call.admin.getTopic(call.principal, { topic: topicOf(call) });
    const metadata = metadataJson(topic, partitions);
    return { metadata, partitions: await ofPartitions(call, partitions, (each) => statsJson(each, false)) };
  }),
  route('GET', `${TOPIC}/internal-info`, async (call) => {
    const { topic, partitions } = await call.admin.getTopic(call.principal, { topic: topicOf(call) });
    if (partitions === 0) return ofPiece(call, topic, infoJson);
    return { partitions: await ofPartitions(call, partitions, infoJson) };
  }),
];

async function ofPiece({ admin, principal }: Call, topic: string, shape: Shape): Promise<object> {
  return shape(await admin.getTopicInternals(principal, { topic }));
}

async function ofPartitions(call: Call, count: number, shape: Shape): Promise<object> {
  const entries = await mapFew(
    partitionsOf(parseTopicName(topicOf(call)), count),
    async ({ full }) => [full, await ofPiece(call, full, shape)] as const,
    PARTITIONS_AT_ONCE,
  );
  return Object.fromEntries(entries);
}

function statsJson(topic: TopicInternals, withMetadata: boolean): object {
  const data = ledgersOf(topic, 'data');
  const [compacted] = ledgersOf(topic, 'compacted');
  const ledgers = data.map((ledger) => ledgerJson(ledger, withMetadata));
  const open = data.at(-1)?.state === 'open' ? ledgers.at(-1) : undefined;
  const cursors = topic.cursors.map(({ subscription, ackedThrough, ackedRanges, consumers }) => {
    const cursor = {
      markDeletePosition: idText(ackedThrough),
      totalNonContiguousDeletedMessagesRange: ackedRanges,
      cursorLedger: cursorLedgerOf(topic),
      active: consumers > 0,
      properties: {},
    };
    return [subscription, cursor] as const;
  });
  return {
    entriesAddedCounter: topic.entriesAdded,
    numberOfEntries: sum(ledgers, 'entries'),
    totalSize: sum(ledgers, 'size'),
    currentLedgerEntries: open?.entries ?? 0,
    currentLedgerSize: open?.size ?? 0,
    lastConfirmedEntry: idText(lastEntryOf(topic)),
    state: topic.terminated ? 'Terminated' : open ? 'LedgerOpened' : 'ClosedLedger',
    ledgers,
    cursors: Object.fromEntries(cursors),
    schemaLedgers: [],
    compactedLedger: compacted ? ledgerJson(compacted, withMetadata) : NO_LEDGER,
  };
}

function ledgerJson(
  ledger: Ledger,
  withMetadata: boolean,
): { entries: number; size: number; [field: string]: unknown } {
  const {
    ledgerId,
    entries = 0,
    bytes = 0,
    heldBy,
    state,
    ensemble,
    writeQuorum,
    ackQuorum,
    fragments,
  } = ledger;
  const metadata = withMetadata
    ? JSON.stringify({ state, ensemble, writeQuorum, ackQuorum, fragments })
    : undefined;
  return { ledgerId, entries, size: bytes, offloaded: state === 'offloaded', metadata, heldBy };
}

function infoJson(topic: TopicInternals): object {
  const cursors = topic.cursors
    .filter(({ durable }) => durable)
    .map(({ subscription, ackedThrough = NO_POSITION }) => {
      return [subscription, { cursorsLedgerId: cursorLedgerOf(topic), markDelete: ackedThrough }] as const;
    });
  return {
    ledgers: ledgersOf(topic, 'data').map(({ ledgerId, entries, bytes, lastTimeMs, state }) => ({
      ledgerId,
      entries,
      size: bytes,
      timestamp: lastTimeMs,
      isOffloaded: state === 'offloaded',
    })),
    terminatedPosition: topic.terminated ? (lastEntryOf(topic) ?? NO_POSITION) : undefined,
    cursors: Object.fromEntries(cursors),
  };
}

function ledgersOf({ ledgers }: TopicInternals, kind: Ledger['kind']): Ledger[] {
  return ledgers.filter((ledger) => ledger.kind === kind);
}

/** All of a topic's cursors share one. */
function cursorLedgerOf(topic: TopicInternals): number {
  return ledgersOf(topic, 'state').at(-1)?.ledgerId ?? -1;
}

function lastEntryOf(topic: TopicInternals): MessagePosition | undefined {
  const last = ledgersOf(topic, 'data').findLast(({ entries }) => entries);
  return last?.entries ? { ledgerId: last.ledgerId, entryId: last.entries - 1 } : undefined;
}
