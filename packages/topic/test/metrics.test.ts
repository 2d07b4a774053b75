import { Histogram } from '@geminga/runtime';
import { SeededRandom } from '@geminga/runtime/testing';
import { Cursor } from '../src/cursor/cursor.ts';
import { SendTimes } from '../src/metrics/send-times.ts';
import { openInlet, startEast } from './geo-world.ts';
import { entryOf, openProducer, publish, range, settle, startWorld, subscribe, UNLOADING } from './world.ts';

const HOUR_MS = 3_600_000;
const seen = ({ count, sumMs }) => ({ count, sumMs });

function read(topic): any {
  const found: any = { subscriptions: {}, replicators: [] };
  const steps = topic.takeReadings({
    topic: (reading) => (found.topic = reading),
    subscription: (reading) => (found.subscriptions[reading.name] = reading),
    replicator: (reading) => found.replicators.push(reading),
  });
  return { ...found, stepCount: [...steps].length, topic: found.topic };
}

/** With every age read, as a scrape has it. */
async function readExactly(topic) {
  const found = read(topic);
  for (const reading of Object.values<any>(found.subscriptions)) await reading.estimate?.refine();
  return found;
}

async function start(options = {}) {
  const world = await startWorld(options);
  return { world, clock: world.clock, totals: world.context.totals, topic: await world.open() };
}

/** A reading of the clock is shared until the work at hand is done, as it is before any real wait. */
async function wait(clock, ms) {
  await Promise.resolve();
  clock.advance(ms);
}

describe('latency', () => {
  test('of a publish lasts from its arrival to its confirmation, and counts each entry', async () => {
    const { world, clock, totals, topic } = await start();
    world.calls.before = (method) => method === 'append' && clock.advance(40);
    await publish(topic, range(0, 3), { batchSize: 10 });
    expect(seen(totals.publishLatency)).toEqual({ count: 3, sumMs: 120 });
    expect(totals.published.traffic.messages).toBe(30);
  });

  test('of a publish includes its wait for the rate, which counts as throttling', async () => {
    const policies = { publishRate: { messagesPerSecond: 1, bytesPerSecond: -1 } };
    const { world, totals, topic } = await start({ policies });
    const { producer } = await openProducer(topic);
    for (const number of [0, 1]) producer.publish(entryOf(number));
    await settle();
    expect([read(topic).topic.isThrottled, totals.throttled.publish_rate]).toEqual([true, 1]);
    await world.pass(1000);
    expect(seen(totals.publishLatency)).toEqual({ count: 2, sumMs: 1000 });
    expect(read(topic).topic.isThrottled).toBe(false);
  });

  test('of a delivery lasts until the first sending, and of an acknowledgement from the last', async () => {
    const { clock, totals, topic } = await start();
    const sink = await subscribe(topic, { permits: 0 });
    const ids = await publish(topic, range(0, 3), { batchSize: 2 });
    clock.advance(700);
    sink.consumer.grant(100);
    await sink.take();
    clock.advance(50);
    sink.consumer.ack(ids[0]);
    sink.consumer.giveBack([ids[1]]);
    await sink.take();
    clock.advance(5);
    for (const id of ids) sink.consumer.ack(id);
    expect(seen(totals.deliveryLatency)).toEqual({ count: 3, sumMs: 2100 });
    expect(seen(totals.ackLatency)).toEqual({ count: 3, sumMs: 50 + 5 + 55 });
    expect([totals.redeliveredMessages, totals.delivered.traffic.messages]).toEqual([2, 8]);
  });

  test('what a consumer leaves behind is a redelivery to the next', async () => {
    const { totals, topic } = await start();
    await publish(topic, range(0, 2));
    const first = await subscribe(topic);
    await first.take();
    await first.consumer.close();
    await (await subscribe(topic)).take();
    expect([totals.deliveryLatency.count, read(topic).subscriptions.sub.meter.redeliveredMessages]).toEqual([
      2, 2,
    ]);
  });

  test('a cumulative acknowledgement times only what was sent and still unacknowledged', async () => {
    const { clock, totals, topic } = await start();
    const ids = await publish(topic, range(0, 6));
    const sink = await subscribe(topic, { mode: 'exclusive', permits: 3 });
    await sink.take();
    sink.consumer.ack(ids[1]);
    await wait(clock, 10);
    sink.consumer.ackThrough(ids[5]);
    expect(seen(totals.ackLatency)).toEqual({ count: 3, sumMs: 20 });
  });

  test('of a delivery counts from when it came due, or the subscription came to want it', async () => {
    const { world, clock, totals, topic } = await start();
    const sink = await subscribe(topic, { permits: 0 });
    await publish(topic, [0], { deliverAtMs: clock.now() + HOUR_MS });
    await world.pass(HOUR_MS + 100);
    sink.consumer.grant(1);
    await sink.take();
    await world.pass(HOUR_MS);
    await (await subscribe(topic, { subscription: 'late' })).take();
    expect(seen(totals.deliveryLatency)).toEqual({ count: 2, sumMs: 100 });
  });

  test.each([1, 2, 3])('times of sending stay within 5%%, in little memory, with seed %i', (seed) => {
    const [random, cursor] = [new SeededRandom(seed), new Cursor()];
    const times = new SendTimes(cursor);
    const sentAtMs: number[] = [];
    let nowMs = 0;
    for (const offset of range(0, 20_000)) {
      times.sent(
        offset,
        offset + 1,
        (sentAtMs[offset] = nowMs += random.next() < 0.5 ? 0 : 100 * random.next()),
      );
      if (random.next() < 0.5) cursor.ack(offset, offset + 1);
    }
    expect(times.size).toBeLessThan(500);
    const wrong = range(0, 20_000).filter((offset) => {
      if (offset % 7 > 0 || cursor.covers(offset, offset + 1)) return false;
      const latency = new Histogram([]);
      times.measure(offset, offset + 1, nowMs + 1, latency);
      const ratio = latency.sumMs / (nowMs + 1 - sentAtMs[offset]!);
      return latency.count !== 1 || ratio < 1 || ratio > 1.05;
    });
    expect(wrong.slice(0, 5)).toEqual([]);
  });
});

describe('a backlog', () => {
  test('has the size that the statistics give it', async () => {
    const { clock, topic } = await start({ ledgerBytesMax: 2000 });
    const sink = await subscribe(topic);
    await subscribe(topic, { subscription: 'reader', durable: false, mode: 'exclusive', permits: 5 });
    const later = (number) => (number % 3 === 0 ? { deliverAtMs: clock.now() + HOUR_MS } : {});
    const ids = await publish(topic, range(0, 300), later);
    await sink.take();
    for (const id of ids.filter((_, index) => index % 6 === 1)) sink.consumer.ack(id);
    const { subscriptions, topic: whole, stepCount } = read(topic);
    for (const { name, backlogEntries, backlogBytes, delayedEntries } of topic.stats().subscriptions)
      expect(subscriptions[name]).toMatchObject({ backlogEntries, backlogBytes, delayedEntries });
    expect(subscriptions.sub).toMatchObject({
      backlogEntries: 250,
      delayedEntries: 100,
      unackedMessages: 150,
    });
    expect(subscriptions.reader.unackedMessages).toBe(5);
    expect(whole).toMatchObject({ backlogEntries: 250, consumers: 2, subscriptions: 2 });
    // Its many stretches are not counted in one go.
    expect(stepCount).toBeGreaterThan(5);
  });

  test('has its true age just after a load, for one read', async () => {
    const { world, clock, topic } = await start();
    await topic.ensureSubscription('sub', 'earliest');
    await publish(topic, [0]);
    clock.advance(HOUR_MS / 2);
    await publish(topic, [1]);
    await topic.close(UNLOADING);
    clock.advance(24 * HOUR_MS);
    const loaded = await world.open();
    expect(read(loaded).topic.ageMs).toBe(24 * HOUR_MS);
    expect((await readExactly(loaded)).topic.ageMs).toBe(24.5 * HOUR_MS);
    const { reads } = world.calls;
    clock.advance(HOUR_MS);
    expect([(await readExactly(loaded)).topic.ageMs, world.calls.reads]).toEqual([25.5 * HOUR_MS, reads]);
  });

  test('keeps its estimate if the entry cannot be read', async () => {
    const { world, clock, topic } = await start();
    await topic.ensureSubscription('sub', 'earliest');
    await publish(topic, [0]);
    clock.advance(HOUR_MS);
    world.calls.before = () => Promise.reject(new Error('the disk is gone'));
    expect((await readExactly(topic)).subscriptions.sub.ageMs).toBe(HOUR_MS);
  });

  test('has no age while nothing is due, and then counts from when it came due', async () => {
    const { world, clock, topic } = await start();
    await topic.ensureSubscription('sub', 'earliest');
    await publish(topic, [0], { deliverAtMs: clock.now() + HOUR_MS });
    await world.pass(HOUR_MS - 1000);
    expect((await readExactly(topic)).subscriptions.sub).toMatchObject({ delayedEntries: 1, ageMs: 0 });
    await world.pass(3000);
    expect(read(topic).topic.ageMs).toBe(0);
    expect((await readExactly(topic)).subscriptions.sub).toMatchObject({ delayedEntries: 0, ageMs: 2000 });
  });

  test('does not get younger when an entry ahead of its oldest comes due', async () => {
    const { world, clock, topic } = await start();
    const sink = await subscribe(topic, { permits: 0 });
    await publish(topic, [0], { deliverAtMs: clock.now() + HOUR_MS });
    const [oldest] = await publish(topic, [1]);
    expect((await readExactly(topic)).topic.ageMs).toBe(0);
    await world.pass(HOUR_MS + 1000);
    expect((await readExactly(topic)).topic.ageMs).toBe(HOUR_MS + 1000);
    sink.consumer.ack(oldest);
    expect((await readExactly(topic)).topic.ageMs).toBe(1000);
  });

  test('has the age of where it was moved to, though a read of its old start ends later', async () => {
    const { world, clock, topic } = await start();
    const sink = await subscribe(topic, { permits: 0 });
    const [first] = await publish(topic, [0]);
    clock.advance(HOUR_MS);
    await publish(topic, [1]);
    sink.consumer.ack(first);
    await topic.close(UNLOADING);
    const loaded = await world.open();
    const { consumer } = await subscribe(loaded, { permits: 0 });
    let release;
    const released = new Promise((resolve) => (release = resolve));
    world.calls.before = (method) => method === 'read' && released;
    const refining = read(loaded).subscriptions.sub.estimate.refine();
    await consumer.seek('earliest');
    release();
    await refining;
    expect((await readExactly(loaded)).topic.ageMs).toBe(HOUR_MS);
  });
});

test('a dispatch rate counts once for each wait, and limits on unacknowledged messages show', async () => {
  const policies = {
    subscriptionDispatchRate: { messages: 2, bytes: -1, periodSeconds: 1 },
    maxUnackedMessagesPerConsumer: 4,
    maxUnackedMessagesPerSubscription: 4,
  };
  const { world, totals, topic } = await start({ policies });
  await publish(topic, range(0, 10));
  const sink = await subscribe(topic);
  await sink.take();
  sink.consumer.grant(1);
  expect(totals.throttled.dispatch_rate).toBe(1);
  expect(read(topic).subscriptions.sub).toMatchObject({ isBlocked: false, blockedConsumers: 0 });
  await world.pass(2000);
  expect(read(topic).subscriptions.sub).toMatchObject({ isBlocked: true, blockedConsumers: 1 });
});

test('a backlog quota counts the producers that it ends and refuses', async () => {
  const { world, totals, topic } = await start();
  await topic.ensureSubscription('sub', 'earliest');
  await (await openProducer(topic)).send([entryOf(0, { bytes: 100 })]);
  world.setPolicies(topic, { backlogQuota: { limitBytes: 10, action: 'producer_exception' } });
  await world.maintain(topic);
  await expect(openProducer(topic)).rejects.toMatchObject({ code: 'BacklogQuotaExceeded' });
  expect(read(topic).topic.isOverQuota).toBe(true);
  expect(totals.throttled).toMatchObject({ backlog_quota: 2, storage_quota: 0, connection_quota: 0 });
});

test("a replicator has a backlog and a delay, and a peer's messages count as published", async () => {
  const { world, topic } = await startEast();
  await publish(topic, range(0, 3));
  await world.pass(5000);
  expect(read(topic).replicators).toMatchObject([
    { cluster: 'west', backlogEntries: 3, delayMs: 5000, isConnected: false },
  ]);
  await openInlet(topic).send([1, 2]);
  expect(world.context.totals.published.traffic.messages).toBe(5);
});
