import { localBookies } from '@geminga/ledger';
import { EmbeddedStore } from '@geminga/metadata';
import { ANONYMOUS, GemingaError, parseTopicName, splitEntry } from '@geminga/protocol';
import { Closer } from '@geminga/runtime';
import { ManualClock, SimulatedDisk } from '@geminga/runtime/testing';
import { Broker } from '../src/broker.ts';
import { namespaceRecords, topicSpecs } from '../src/cluster/records.ts';
import { brokerRecords, ownerRecords, parseBundleId } from '../src/ownership/records.ts';
import { assignBundle, releaseBundle, requestHandover, splitUnowned } from '../src/ownership/transfers.ts';
import { entryOf } from './pulsar-client.ts';
import { BROKER_DEFAULTS, openBookie, worldOn } from './test-broker.ts';

const ORDERS = parseTopicName('orders');
const turn = () => new Promise((resolve) => setImmediate(resolve));

let parts: Closer;
let clock: ManualClock;
let metadata;
let bookie;

async function until(condition, stepMs = 0) {
  for (let turns = 0; !(await condition()); turns++) {
    if (turns > 50_000) throw new Error(`never became true: ${condition}`);
    if (turns % 20 === 19) clock.advance(stepMs);
    await turn();
  }
}

/** `faults` stalls a broker's appends, fails its transactions, ends its lease, or keeps news from it. */
async function addBroker(id, overrides = {}) {
  const faults = {
    stall: undefined as Promise<void> | undefined,
    isDeaf: false,
    refuses: (() => false) as (key) => boolean,
    loseLease: (() => undefined) as (nothing?) => void,
  };
  const slowBookie = Object.assign(Object.create(bookie), {
    append: async (request) => {
      await faults.stall;
      return bookie.append(request);
    },
  });
  const store = Object.assign(Object.create(metadata), {
    transact: (conditions, operations) =>
      operations.some(({ key }) => faults.refuses(key))
        ? Promise.reject(new GemingaError('Timeout', 'etcd did not answer'))
        : metadata.transact(conditions, operations),
    grantLease: async () => ({
      ...(await metadata.grantLease()),
      lost: new Promise((resolve) => (faults.loseLease = resolve)),
    }),
    revokeLease: (leaseId) => metadata.revokeLease(leaseId),
    watch: (prefix, revision, watcher) =>
      metadata.watch(prefix, revision, { changed: (changes) => faults.isDeaf || watcher.changed(changes) }),
  });
  const bookies = localBookies(new Map([['only', slowBookie]]));
  const balancing = { autoBalance: false };
  const broker = await Broker.open({
    ...BROKER_DEFAULTS,
    clock,
    metadata: store,
    bookies,
    balancing,
    ...overrides,
  });
  parts.add({ close: () => broker.close().catch(() => undefined) });
  await broker.join(id, { pulsarUrl: id, grpcAddress: id, httpUrl: id });
  return Object.assign(broker, { faults });
}

/** Returns once the handover has been asked for. */
async function handOver(broker, handover) {
  const { bundleId } = await broker.lookup(ANONYMOUS, 'orders');
  const owner = (await ownerRecords.get(metadata, bundleId))!;
  expect(await requestHandover(metadata, bundleId, owner, handover)).toBe(true);
}

const owns = (broker) => broker.locator.find(ORDERS)?.local !== undefined;

async function produce(broker, topic = 'orders') {
  const seen = { ids: [] as any[], closedWith: undefined as any };
  const producer = await broker.openProducer(
    ANONYMOUS,
    topic,
    {},
    {
      confirmed(ledgerId, first, count) {
        for (let at = 0; at < count; at++) seen.ids.push({ ledgerId, entryId: first + at });
      },
      closed: (reason) => (seen.closedWith = reason),
    },
  );
  return Object.assign(seen, { publish: (text) => producer.publish(entryOf(text)) });
}

async function publish(broker, text) {
  const producer = await produce(broker);
  producer.publish(text);
  await until(() => producer.ids.length > 0 || producer.closedWith);
  return producer;
}

async function subscribe(broker) {
  const texts: string[] = [];
  const sink = {
    writable: true,
    deliver: ({ entry }) => texts.push(splitEntry(entry).payload.toString()),
    closed: () => undefined,
  };
  const request = { subscription: 's', mode: 'shared', durable: true, start: 'earliest' };
  const consumer = await broker.openConsumer(ANONYMOUS, 'orders', request, sink);
  consumer.grant(1000);
  return { consumer, texts };
}

async function expectBacklog(broker, expected) {
  const { texts } = await subscribe(broker);
  await until(() => texts.includes(expected.at(-1)));
  expect(texts).toEqual(expected);
}

beforeEach(async () => {
  parts = new Closer();
  clock = new ManualClock();
  metadata = parts.add(await EmbeddedStore.open({ ...worldOn(new SimulatedDisk()), directory: '/m' }));
  bookie = parts.add(await openBookie());
});
afterEach(() => parts.close());

/** The first has every bundle. */
async function twoBrokers(overrides = {}) {
  const a = await addBroker('a');
  await until(() => a.bundles?.size === 16);
  return [a, await addBroker('b', overrides)] as const;
}

test('a handover confirms what is in flight, saves the cursors, and makes lookups wait', async () => {
  const [a, b] = await twoBrokers();
  const { consumer } = await subscribe(a);
  consumer.ack((await publish(a, 'done')).ids[0]);
  const producer = await produce(a);
  let release!: () => void;
  a.faults.stall = new Promise((resolve) => (release = resolve));
  producer.publish('in flight');

  await handOver(a, { to: 'b' });
  await until(() => !owns(a));
  const lookup = a.lookup(ANONYMOUS, 'orders');
  release();
  expect(await lookup).toMatchObject({ brokerId: 'b' });
  expect(producer).toMatchObject({ ids: [{ entryId: 1 }], closedWith: { code: 'NotOwner' } });
  await expectBacklog(b, ['in flight']);
  await expect(produce(a)).rejects.toMatchObject({ code: 'NotOwner' });
});

test('ownership moves though a close stalls, and every request is answered', async () => {
  const [a, b] = await twoBrokers();
  const producer = await publish(a, 'first');
  let release!: () => void;
  a.faults.stall = new Promise((resolve) => (release = resolve));
  producer.publish('stalled');
  await turn();
  await handOver(a, { to: 'b' });
  await until(() => !owns(a));
  const lateProducer = produce(a).catch((error: unknown) => GemingaError.from(error).code);

  await until(() => owns(b), 100);
  expect(await lateProducer).toBe('NotOwner');
  expect(producer.closedWith).toMatchObject({ code: 'NotOwner' });
  await publish(b, 'second');
  release();
  await until(() => !a.publishBudget.exhausted);
  await expectBacklog(b, ['first', 'second']);
  expect(producer.ids).toHaveLength(1);
});

test('a topic that returns after a failed close starts from metadata', async () => {
  const [a, b] = await twoBrokers();
  await subscribe(a);
  const first = await publish(a, 'first');
  a.faults.refuses = (key) => key.startsWith('/topics/');
  await handOver(a, { to: 'b' });
  await until(() => owns(b));
  a.faults.refuses = () => false;

  const { consumer } = await subscribe(b);
  consumer.ack(first.ids[0]);
  await consumer.flushAcks();
  await until(async () => (await metadata.list('/links/')).items.length === 0);
  await publish(b, 'second');
  await handOver(b, { to: 'a' });
  await until(() => owns(a));
  await publish(a, 'third');
  await expectBacklog(a, ['second', 'third']);
});

test('an owner that has not heard that it is deposed can neither write nor take the topic back', async () => {
  const [a, b] = await twoBrokers();
  const stale = await publish(a, 'first');
  a.faults.isDeaf = true;
  await metadata.revokeLease((await brokerRecords.get(metadata, 'a'))!.leaseId);
  await until(() => owns(b));
  const current = await publish(b, 'second');

  stale.publish('too late');
  await until(() => stale.closedWith);
  expect(stale).toMatchObject({ ids: [{ entryId: 0 }], closedWith: { code: 'Fenced' } });
  await expect(produce(a)).rejects.toMatchObject({ code: 'Fenced' });
  current.publish('third');
  await expectBacklog(b, ['first', 'second', 'third']);
});

test("a peer that is known to be dead loses its lease at once, and its successor's is left alone", async () => {
  const alarms: (() => void)[] = [];
  const watchPeer = (_, onGone) => (alarms.push(onGone), { cancel: () => undefined });
  const [a, b] = await twoBrokers({ watchPeer });
  a.faults.isDeaf = true;
  alarms[0]!();
  await until(() => owns(b));

  await addBroker('a');
  await until(() => alarms.length === 2);
  alarms[0]!();
  await publish(b, 'time passes');
  expect(await brokerRecords.get(metadata, 'a')).toBeDefined();
});

test('a broker that restarts at the same address does not wait for its old lease', async () => {
  const before = await addBroker('a');
  await publish(before, 'first');
  before.faults.isDeaf = true;
  const after = await addBroker('a');
  await publish(after, 'second');
  await expectBacklog(after, ['first', 'second']);
});

test('a broker that stops hands every bundle over first', async () => {
  const [a, b] = await twoBrokers();
  const producer = await publish(a, 'first');
  producer.publish('second');
  await a.close();
  expect(producer.ids).toHaveLength(2);
  await until(() => b.bundles?.size === 16);
  await expectBacklog(b, ['first', 'second']);
});

test('a split changes the boundaries and the owners in one revision', async () => {
  const [a] = await twoBrokers();
  await publish(a, 'first');
  const { bundleId } = await a.lookup(ANONYMOUS, 'orders');
  const before = (await namespaceRecords.get(metadata, 'public/default'))!;
  await handOver(a, { to: 'a', splitAt: [parseBundleId(bundleId).range.from + 1] });
  await until(() => a.bundles?.size === 17);

  const after = (await namespaceRecords.get(metadata, 'public/default'))!;
  const owners = await ownerRecords.list(metadata);
  expect(after.value.boundaries).toHaveLength(18);
  expect([...owners.values()].filter(({ revision }) => revision === after.revision)).toHaveLength(2);
  expect(await assignBundle(metadata, bundleId, before, 'b', (await brokerRecords.get(metadata, 'b'))!)).toBe(
    false,
  );
  await expectBacklog(a, ['first']);
});

test('only declared partitions can be used, and not their topic as one', async () => {
  const a = await addBroker('a');
  await metadata.transact([], [topicSpecs.put('public/default/events', { partitions: 2, policies: {} })]);
  await produce(a, 'events-partition-1');
  await expect(produce(a, 'events-partition-2')).rejects.toThrow('events has 2 partitions');
  await expect(produce(a, 'other-partition-0')).rejects.toThrow('other has no partitions');
  await expect(produce(a, 'events')).rejects.toThrow('is partitioned');
  await expect(produce(a, 'no/such/topic')).rejects.toMatchObject({ code: 'NamespaceNotFound' });
  const topics = await a.listTopics(ANONYMOUS, 'public/default');
  expect(topics.map(({ local }) => local)).toEqual(['events-partition-0', 'events-partition-1']);
});

/** Holds the broker's appends until the function that it returns is called. */
function stall(broker) {
  let release!: () => void;
  broker.faults.stall = new Promise<void>((resolve) => (release = resolve));
  return () => {
    broker.faults.stall = undefined;
    release();
  };
}

function watched(promise) {
  const state = { outcome: undefined as unknown };
  promise.then(
    () => (state.outcome = 'done'),
    (error) => (state.outcome = error),
  );
  return state;
}

test('a broker that stops in the middle of a handover lets it confirm and save', async () => {
  const a = await addBroker('a');
  const { consumer } = await subscribe(a);
  const producer = await publish(a, 'done');
  const release = stall(a);
  producer.publish('in flight');
  await handOver(a, {});
  await until(() => !owns(a));
  consumer.ack(producer.ids[0]);

  const closing = a.close();
  for (let turns = 0; turns < 100; turns++) await turn();
  release();
  await closing;
  expect(producer.ids).toHaveLength(2);
  await expectBacklog(await addBroker('b'), ['in flight']);
});

test('the unload of one topic ends though its close stalls, and the topic is served again', async () => {
  const a = await addBroker('a');
  const producer = await publish(a, 'first');
  const release = stall(a);
  producer.publish('stalled');
  const { local } = await a.lookup(ANONYMOUS, 'orders');
  const unload = watched(local!.topics.unload(ORDERS, new GemingaError('NotOwner', 'unloading')));
  await until(() => unload.outcome, 100);
  expect([unload.outcome, producer.closedWith.code]).toEqual(['done', 'NotOwner']);

  a.faults.stall = undefined;
  await publish(a, 'second');
  release();
  await expectBacklog(a, ['first', 'second']);
});

test('a broker that cannot release its bundles stops all the same', async () => {
  const [a, b] = await twoBrokers();
  const producer = await publish(a, 'first');
  const { bundleId } = await a.lookup(ANONYMOUS, 'orders');
  const release = stall(a);
  producer.publish('second');
  const closing = watched(a.close());
  await until(() => !owns(a));
  a.faults.refuses = (key) => key === ownerRecords.prefix + bundleId;
  release();
  await until(() => closing.outcome, 100);
  expect(closing.outcome).toBe('done');
  await until(() => owns(b), 100);
});

describe('a stop that storage does not let finish', () => {
  async function stopWith(trouble) {
    const a = await addBroker('a');
    const { consumer } = await subscribe(a);
    const producer = await publish(a, 'first');
    trouble(a, { producer, consumer });
    const closing = watched(a.close());
    await until(() => closing.outcome, 100);
    return closing.outcome;
  }

  test('is clean if only the ledgers are left open', async () => {
    expect(await stopWith((a) => (a.faults.refuses = () => true))).toBe('done');
  });

  test('is clean if only a publish is left unconfirmed', async () => {
    expect(await stopWith((a, { producer }) => (stall(a), producer.publish('stalled')))).toBe('done');
  });

  test('fails if acknowledgements are left unsaved', async () => {
    const outcome = await stopWith((a, { producer, consumer }) => (stall(a), consumer.ack(producer.ids[0])));
    expect(outcome).toBeInstanceOf(GemingaError);
  });
});

test('of two live brokers with one address, the later keeps it', async () => {
  const [earlier, later] = [await addBroker('a', { metadata }), await addBroker('a', { metadata })];
  const { leaseId } = (await brokerRecords.get(metadata, 'a'))!;
  await until(() => clock.monotonic() > 2000, 100);
  expect(await brokerRecords.get(metadata, 'a')).toMatchObject({ leaseId });
  expect([earlier.isReady, later.isReady]).toEqual([false, true]);

  await later.close();
  await until(() => earlier.isReady, 100);
});

test('a broker that cannot renew its lease drops its topics, though it hears nothing more', async () => {
  const a = await addBroker('a');
  const producer = await publish(a, 'first');
  a.faults.isDeaf = true;
  a.faults.refuses = () => true;
  a.faults.loseLease();
  await until(() => producer.closedWith);
  expect(producer.closedWith).toMatchObject({ code: 'NotOwner' });
  expect(owns(a)).toBe(false);
});

describe('a change of ownership that was planned on old records', () => {
  async function observe() {
    const [a, b] = await twoBrokers();
    const { bundleId } = await a.lookup(ANONYMOUS, 'orders');
    const namespace = (await namespaceRecords.get(metadata, 'public/default'))!;
    const ownerNow = () => ownerRecords.get(metadata, bundleId);
    return { a, b, bundleId, namespace, ownerNow, owner: (await ownerNow())! };
  }

  test('does not take a bundle from its owner', async () => {
    const { bundleId, namespace, owner, ownerNow } = await observe();
    const b = (await brokerRecords.get(metadata, 'b'))!;
    expect(await assignBundle(metadata, bundleId, namespace, 'b', b)).toBe(false);
    expect(await ownerNow()).toEqual(owner);
  });

  test('does not cut a bundle under its owner', async () => {
    const { bundleId, namespace } = await observe();
    const cut = parseBundleId(bundleId).range.from + 1;
    expect(await splitUnowned(metadata, bundleId, namespace, [cut])).toBe(false);
    expect(await namespaceRecords.get(metadata, 'public/default')).toEqual(namespace);
  });

  test('does not release or hand over what the next owner has', async () => {
    const { a, b, bundleId, owner, ownerNow } = await observe();
    await handOver(a, { to: 'b' });
    await until(() => owns(b));
    const next = await ownerNow();
    expect(await releaseBundle(metadata, bundleId, owner)).toBe(false);
    expect(await requestHandover(metadata, bundleId, owner, {})).toBe(false);
    expect(await ownerNow()).toEqual(next);
  });
});
