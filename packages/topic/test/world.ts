import { Bookie } from '@geminga/bookie';
import { Ledgers, localBookies, startAuditor } from '@geminga/ledger';
import { EmbeddedStore } from '@geminga/metadata';
import {
  buildEntry,
  effectivePolicies,
  ENTRY,
  GemingaError,
  parseTopicName,
  type PolicyOverrides,
  splitEntry,
} from '@geminga/protocol';
import { ByteBudget, TurnQueue, silentLogger } from '@geminga/runtime';
import { ManualClock, SeededRandom, SimulatedDisk } from '@geminga/runtime/testing';
import protobuf from 'protobufjs/minimal.js';
import { Compactor, SharedCache, Topic, Totals } from '../src/index.ts';

export const UNLOADING = new GemingaError('Unavailable', 'unloading');
export const DUPLICATE = { ledgerId: -1, entryId: -1 };
export const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
export const turn = () => new Promise((resolve) => setImmediate(resolve));

/** Lets all work finish that waits only for the simulated disk. */
export async function settle() {
  for (let turns = 0; turns < 40; turns++) await turn();
}

export async function until(condition) {
  for (let turns = 0; !condition(); turns++) {
    if (turns > 100_000) throw new Error(`never became true: ${condition}`);
    await turn();
  }
}

/** An entry whose payload is a number, padded to `bytes`. */
export function entryOf(number, options: Record<string, unknown> = {}) {
  const { key = '', batchSize = 0, bytes = 0, producer = 'p', sequenceId = 0, publishTimeMs = 0 } = options;
  const { highestSequenceId, deliverAtMs, chunk } = options;
  const metadata = protobuf.Writer.create().uint32(10).string(producer);
  metadata.uint32(16).uint64(sequenceId).uint32(24).uint64(publishTimeMs);
  if (key) metadata.uint32(50).string(key);
  if (batchSize) metadata.uint32(88).uint32(batchSize);
  if (highestSequenceId) metadata.uint32(ENTRY.highestSequenceId).uint64(highestSequenceId);
  if (deliverAtMs) metadata.uint32(ENTRY.deliverAtTime).uint64(deliverAtMs);
  if (chunk) {
    const [uuid, index, count] = chunk;
    metadata.uint32(ENTRY.chunkUuid).string(uuid).uint32(ENTRY.chunkIndex).uint32(index);
    metadata.uint32(ENTRY.chunkCount).uint32(count);
  }
  // A batch needs room for its messages.
  return buildEntry(metadata.finish(), Buffer.from(String(number).padEnd(Math.max(bytes, 6 * batchSize))));
}

export const numberOf = ({ entry }) => Number(splitEntry(entry).payload.toString());

/** A topic's surroundings: the real ledger, bookie and metadata code on a simulated disk. */
export async function startWorld({
  disk = new SimulatedDisk(),
  ledgerBytesMax = 1 << 20,
  cacheBytes = 1 << 20,
  segmentBytes = 1 << 20,
  reserveBytes = 1 << 20,
  policies = {},
} = {}) {
  const clock = new ManualClock();
  const base = { disk, clock, logger: silentLogger, onFatal: () => undefined };
  const metadata = await EmbeddedStore.open({ ...base, directory: '/metadata' });
  const directories = { dataDirectory: '/data', journalDirectory: '/journal' };
  const bookie = await Bookie.open({ ...base, ...directories, segmentBytes, reserveBytes });
  const calls = { reads: 0, before: (() => undefined) as (method, request) => unknown };
  const watched = {
    status: () => bookie.status(),
    fence: (ledgerId) => bookie.fence(ledgerId),
    holdings: (ledgerIds) => bookie.holdings(ledgerIds),
    census: () => bookie.census(),
    deleteLedgers: (ledgerIds) => bookie.deleteLedgers(ledgerIds),
    async append(request) {
      await calls.before('append', request);
      return bookie.append(request);
    },
    async read(request) {
      calls.reads++;
      await calls.before('read', request);
      return bookie.read(request);
    },
  };
  const storage = {
    ...base,
    metadata,
    random: new SeededRandom(1),
    bookies: localBookies(new Map([['b', watched]])),
  };
  let producerCount = 0;
  const context = {
    ...base,
    metadata,
    ledgerBytesMax,
    ledgers: new Ledgers(storage),
    cache: new SharedCache({ tailBytesMax: cacheBytes, catchUpBytesMax: cacheBytes, readsMax: 2 }),
    compactor: new Compactor(),
    tables: { waiting: new Set() } as any,
    publishBudget: new ByteBudget(1 << 20),
    flushes: new TurnQueue(base.clock, 256),
    totals: new Totals(base.clock),
    policiesOf: () => effectivePolicies([policies]),
    quorumsOf: () => ({ ensemble: 1, write: 1, ack: 1 }),
    newProducerName: () => `producer-${producerCount++}`,
  };
  startAuditor({ ...storage, graceMs: 0, bytesPerSecondMax: Infinity });

  return {
    disk,
    clock,
    bookie,
    calls,
    storage,
    context,
    open: (name = 'orders') => Topic.open(parseTopicName(name), context, () => Promise.resolve([])),
    setPolicies(topic, changes: PolicyOverrides) {
      Object.assign(policies, changes);
      topic.policiesChanged();
    },
    /** Lets time pass, and has the topic do its upkeep, as the broker would. */
    async maintain(topic, afterMs = 0) {
      clock.advance(afterMs);
      topic.maintain(false);
      await settle();
    },
    /** Cuts the power, unless it has been cut already. */
    restart: () =>
      startWorld({ disk: disk.restart(), ledgerBytesMax, cacheBytes, segmentBytes, reserveBytes, policies }),
    /** The topic's record, with its links under `closed`. */
    async record(name = 'orders') {
      const parse = ({ value }) => JSON.parse(Buffer.from(value).toString());
      const { items } = await metadata.list(`/links/public/default/${name}/`);
      return { ...parse((await metadata.get(`/topics/public/default/${name}`))!), closed: items.map(parse) };
    },
    /** Lets time pass, and the work that it starts finish. */
    async pass(durationMs) {
      clock.advance(durationMs);
      await settle();
    },
  };
}

export async function openProducer(topic, name?, request = {}, listener = {}) {
  const ids: { ledgerId; entryId }[] = [];
  const state = { ids, sentCount: 0, closedWith: undefined };
  const producer = await topic.openProducer(
    { name, ...request },
    {
      ...listener,
      duplicated: () => ids.push(DUPLICATE),
      confirmed(ledgerId, first, count) {
        for (const entryId of range(first, first + count)) ids.push({ ledgerId, entryId });
      },
      closed: (reason) => (state.closedWith = reason),
    },
  );
  return Object.assign(state, {
    producer,
    /** Resolves when all are confirmed, or the producer has been ended. */
    send: async (entries) => {
      for (const entry of entries) producer.publish(entry);
      state.sentCount += entries.length;
      await until(() => ids.length === state.sentCount || state.closedWith);
    },
  });
}

export async function publish(topic, numbers, options?) {
  const { send, producer, ids } = await openProducer(topic);
  await send(
    numbers.map((number) => entryOf(number, typeof options === 'function' ? options(number) : options)),
  );
  await producer.close();
  return ids;
}

export async function subscribe(topic, { permits = 1e9, ...request }: Record<string, unknown> = {}) {
  const sink = {
    writable: true,
    received: [] as { entry; ledgerId; entryId; redeliveryCount; unacked }[],
    activity: [] as boolean[],
    closedWith: undefined,
    endCount: 0,
    reachedEnd: () => sink.endCount++,
    deliver: (delivery) => sink.received.push(delivery),
    activeChanged: (active) => sink.activity.push(active),
    closed: (reason) => (sink.closedWith = reason),
    /** The deliveries since the last call. */
    async take() {
      for (let before = -1; before < sink.received.length;) {
        before = sink.received.length;
        await settle();
      }
      return sink.received.splice(0);
    },
    takeNumbers: async () => (await sink.take()).map(numberOf),
  };
  const defaults = { subscription: 'sub', mode: 'shared', durable: true, start: 'earliest' };
  const consumer = await topic.openConsumer({ ...defaults, ...request }, sink);
  consumer.grant(permits);
  return Object.assign(sink, { consumer });
}

/** Everything that a reader finds from `start` on. */
export async function readAll(topic, start: unknown = 'earliest') {
  const reader = await subscribe(topic, { subscription: 'reader', mode: 'exclusive', durable: false, start });
  const numbers = await reader.takeNumbers();
  await reader.consumer.close();
  return numbers;
}
