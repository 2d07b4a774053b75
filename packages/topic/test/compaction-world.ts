import { ledgerRecords } from '@geminga/ledger';
import { parseTopicName } from '@geminga/protocol';
import { Compaction } from '../src/compaction/compaction.ts';
import { Compactor } from '../src/compaction/compactor.ts';
import { Chain } from '../src/log/chain.ts';
import { LogReader } from '../src/log/log-reader.ts';
import { TopicRecordStore } from '../src/topic-record.ts';
import { valuesOf } from './compaction-entries.ts';
import { openProducer, UNLOADING } from './world.ts';

/** Publishes through the topic, and unloads it again. */
export async function append(world, entries) {
  const topic = await world.open();
  const { send, ids } = await openProducer(topic);
  await send(entries);
  await topic.close(UNLOADING);
  return ids;
}

/** A topic's compaction by itself, with nothing to trim its ledgers or to start it. */
export async function load(world, compactor = new Compactor()) {
  const context = { ...world.context, compactor };
  const store = await TopicRecordStore.claim(context.metadata, parseTopicName('orders'), undefined);
  const chain = new Chain(store.closed, store.record.lastClosed);
  const horizons: number[] = [];
  const log = { chain, reader: new LogReader(context, chain, store) };
  const compaction = await Compaction.open(context, store, log, () => horizons.push(compaction.horizon));
  const trim = async (links) => {
    const trimmedLedgerIds = new Set<number>(links.map((link) => link.ledgerId));
    chain.remove(trimmedLedgerIds);
    const deletions = [...trimmedLedgerIds].map((ledgerId) => context.ledgers.deletion(ledgerId));
    await store.update({ trimmedLedgerIds }, deletions);
  };
  return { compaction, store, chain, horizons, trim };
}

export async function keptEntries(compaction) {
  const all: any[] = [];
  for (
    let some = await compaction.read(0);
    some.length > 0;
    some = await compaction.read(all.at(-1).offset + 1)
  ) {
    all.push(...some);
  }
  return all;
}

export async function keptValues(compaction) {
  return (await keptEntries(compaction))
    .flatMap(({ entry }) => valuesOf(entry))
    .filter((v) => v !== undefined);
}

/** The ledgers that exist and that the topic's record does not name. */
export async function leakedLedgers(world) {
  const { closed, stateLedgerIds, openLedgerId, compacted } = await world.record();
  const named = [
    ...closed.map((link) => link.ledgerId),
    ...stateLedgerIds,
    openLedgerId,
    compacted?.ledgerId,
  ];
  const stored = await ledgerRecords.list(world.context.metadata, '');
  return [...stored.keys()].map(Number).filter((ledgerId) => !named.includes(ledgerId));
}

/** Holds back the bookie's next call of that kind. */
export function hold(world, kind) {
  const gate = { isReached: false, release: () => undefined as unknown };
  world.calls.before = (method) => {
    if (method !== kind || gate.isReached) return undefined;
    gate.isReached = true;
    return new Promise((resolve) => (gate.release = () => resolve(undefined)));
  };
  return gate;
}
