import { hashKey } from '@geminga/protocol';
import { SeededRandom } from '@geminga/runtime/testing';
import {
  entryOf,
  numberOf,
  openProducer,
  publish,
  range,
  settle,
  startWorld,
  subscribe,
  turn,
  UNLOADING,
} from './world.ts';

const start = async (options?) => {
  const world = await startWorld(options);
  return { world, topic: await world.open() };
};

test('Shared uses a lower priority only while the higher ones have no permits', async () => {
  const { topic } = await start();
  const low = await subscribe(topic, { priority: 2 });
  const high = [await subscribe(topic, { permits: 2 }), await subscribe(topic, { permits: 1 })];
  await publish(topic, range(0, 5));
  high[1]!.consumer.grant(1);
  await publish(topic, [5]);
  const taken = await Promise.all([...high, low].map((sink) => sink.takeNumbers()));
  expect(taken).toEqual([
    [0, 2],
    [1, 5],
    [3, 4],
  ]);
});

describe('Shared deals a burst out evenly', () => {
  async function deal(count, policies = {}) {
    const { topic } = await start({ policies });
    const sinks = await Promise.all(range(0, 3).map(() => subscribe(topic)));
    await publish(topic, range(0, count));
    return Promise.all(sinks.map((sink) => sink.takeNumbers()));
  }

  test('in turns of 20 entries while there are enough', async () => {
    const dealt = await deal(68);
    expect(dealt.map(({ length }) => length)).toEqual([23, 23, 22]);
    expect(dealt[1]).toEqual([...range(20, 40), 61, 64, 67]);
  });

  test.each([
    { maxUnackedMessagesPerSubscription: 6 },
    { subscriptionDispatchRate: { messages: 6, bytes: -1, periodSeconds: 1 } },
    { dispatchRate: { messages: 6, bytes: -1, periodSeconds: 1 } },
  ])('even if only a little of it may go: %j', async (policies) => {
    expect((await deal(68, policies)).map(({ length }) => length)).toEqual([2, 2, 2]);
  });
});

test('in Failover, a higher priority takes over with all that is unacknowledged', async () => {
  const { topic } = await start();
  const low = await subscribe(topic, { mode: 'failover', priority: 1 });
  const ids = await publish(topic, range(0, 3));
  low.consumer.ack(ids[0]);
  const high = await subscribe(topic, { mode: 'failover' });
  expect(await high.takeNumbers()).toEqual([1, 2]);
  await high.consumer.close();
  expect([low.activity, await low.takeNumbers()]).toEqual([
    [true, false, true],
    [0, 1, 2, 1, 2],
  ]);
});

test('Failover deals partitions out by name, and again when a consumer leaves', async () => {
  const world = await startWorld();
  const topic = await world.open('orders-partition-4');
  const join = (consumerName) => subscribe(topic, { mode: 'failover', consumerName });
  const [c, a] = [await join('c'), await join('a')];
  await publish(topic, [0]);
  const b = await join('b');
  await c.consumer.close();
  expect([a, b, c].map(({ activity }) => activity)).toEqual([
    [true, false, true],
    [true, false],
    [true, false],
  ]);
  expect([await a.takeNumbers(), await b.takeNumbers()]).toEqual([[0, 0], [0]]);
});

describe('sticky ranges', () => {
  const sticky = (topic, ...keyRanges) => subscribe(topic, { mode: 'key_shared', keyRanges });
  const [LOW, HIGH] = [
    { from: 0, to: 29_999 },
    { from: 30_000, to: 65_535 },
  ];
  const isLow = (number) => hashKey(Buffer.from(`k${number}`)) % 65_536 <= LOW.to;

  test('each consumer gets its own keys, and the others wait for theirs', async () => {
    const { topic } = await start();
    const low = await sticky(topic, LOW);
    const ids = await publish(topic, range(0, 40), (number) => ({ key: `k${number}` }));
    expect(await low.takeNumbers()).toEqual(range(0, 40).filter(isLow));
    const [acked, ...rest] = range(0, 40).filter((number) => !isLow(number));
    low.consumer.ack(ids[acked!]);
    const high = await sticky(topic, HIGH);
    await low.consumer.close();
    expect(await high.takeNumbers()).toEqual(rest);
    expect(await (await sticky(topic, LOW)).takeNumbers()).toEqual(range(0, 40).filter(isLow));
  });

  test.each([
    [[], 'needs a hash range'],
    [[{ from: 40_000, to: 39_999 }], 'does not rise'],
    [[{ from: 65_000, to: 65_536 }], 'does not rise'],
    [[HIGH, { from: 40_000, to: 40_000 }], 'own hash ranges'],
    [[{ from: 29_999, to: 30_000 }], '[0, 29999] and [29999, 30000] overlap'],
    [undefined, 'with sticky ranges'],
  ])('%j is refused', async (keyRanges, reason) => {
    const { topic } = await start();
    await sticky(topic, LOW);
    await expect(subscribe(topic, { mode: 'key_shared', keyRanges })).rejects.toThrow(reason);
  });
});

/* Consumers behave as clients do: they refund a chunk's permit, and acknowledge a message only when it is whole. */
describe.each(['shared', 'key_shared'])('chunks on %s', (mode) => {
  test.each(range(0, 25))('every message is completed by one consumer (seed %i)', async (seed) => {
    const random = new SeededRandom(seed);
    const policies = {
      maxUnackedMessagesPerConsumer: random.pick([-1, 1]),
      maxUnackedMessagesPerSubscription: random.pick([-1, 2]),
    };
    const { topic } = await start({ cacheBytes: random.pick([100, 100_000]), policies });
    const { producer } = await openProducer(topic);
    const sending = range(0, 3).map((message) => ({ message, index: 0 }));
    let messageCount = sending.length;
    const done = new Set<number>();
    const members: Record<string, unknown>[] = [];
    const join = async () =>
      members.push({ sink: await subscribe(topic, { mode, permits: 1 }), next: new Map(), whole: [] });
    const sendChunk = (slot, isLastMessage) => {
      const { message, index } = slot;
      producer.publish(
        entryOf(10 * message + index, { key: `k${message % 2}`, chunk: [`m${message}`, index, 3] }),
      );
      if (++slot.index === 3 && !isLastMessage) Object.assign(slot, { message: messageCount++, index: 0 });
    };
    const work = ({ sink, next, whole }, finishes) => {
      while (sink.received.length > 0) {
        const delivery = sink.received.shift();
        const [message, index] = [Math.floor(numberOf(delivery) / 10), numberOf(delivery) % 10];
        expect({ message, index }).toEqual({ message, index: next.get(message) ?? 0 });
        next.set(message, (index + 1) % 3);
        if (index === 2) whole.push({ message, delivery });
        sink.consumer.grant(1);
      }
      for (const { message, delivery } of finishes ? whole.splice(0) : []) {
        if (random.chance(0.2)) sink.consumer.redeliver([delivery]);
        else sink.consumer.ack((done.add(message), delivery));
      }
    };

    for (let step = 0; step < 250; step++) {
      const roll = random.integer(0, 99);
      if (members.length === 0 || (roll < 5 && members.length < 4)) await join();
      else if (roll < 8)
        await members.splice(random.integer(0, members.length - 1), 1)[0]!.sink.consumer.close();
      else if (roll < 50) sendChunk(random.pick(sending), false);
      else work(random.pick(members), random.chance(0.5));
      if (random.chance(0.5)) await turn();
    }
    for (const slot of sending) while (slot.index < 3) sendChunk(slot, true);
    await join();
    for (let rounds = 0; done.size < messageCount && rounds < 3000; rounds++) {
      for (const member of members) work(member, true);
      await turn();
    }
    expect([done.size, topic.stats().subscriptions[0]!.backlogEntries]).toEqual([messageCount, 0]);
  });
});

test('in a run of acknowledgements, a last chunk stands for its message', async () => {
  const { topic } = await start();
  const sink = await subscribe(topic);
  await publish(topic, range(0, 4), (number) => (number < 3 ? { chunk: ['m', number, 3] } : {}));
  const [, , lastChunk] = await sink.take();
  sink.consumer.ackRuns([{ ...lastChunk, count: 2 }]);
  expect(topic.stats().subscriptions[0]!.backlogEntries).toBe(0);
});

test('a run of ids that are too large to count acknowledges nothing', async () => {
  const { topic } = await start();
  const sink = await subscribe(topic);
  const [first] = await publish(topic, [0]);
  sink.consumer.ackRuns([{ ...first, entryId: 2 ** 63, count: 2 }]);
  expect(topic.stats().subscriptions[0]!.backlogEntries).toBe(1);
});

test('a message that kills each consumer is counted, by policy, and the count survives a power cut', async () => {
  let { world, topic } = await start();
  await publish(topic, [0]);
  const receiveAnd = async (leave) => {
    const sink = await subscribe(topic);
    const [{ redeliveryCount }] = await sink.take();
    await leave(sink.consumer);
    return redeliveryCount;
  };
  const vanish = (consumer) => consumer.close(true);
  const counts = [await receiveAnd(vanish)];
  world.setPolicies(topic, { redeliveryCountOnDisconnect: true });
  counts.push(
    await receiveAnd((consumer) => consumer.close()),
    await receiveAnd(vanish),
    await receiveAnd(vanish),
  );
  world = await world.restart();
  topic = await world.open();
  counts.push(await receiveAnd(vanish), await receiveAnd(vanish));
  expect(counts).toEqual([0, 0, 0, 1, 2, 3]);
});

describe('seeking', () => {
  test('a durable subscription goes back and forth, keeps its properties, and stays there', async () => {
    const { world, topic } = await start();
    const ids = await publish(topic, range(0, 6));
    const [one, other] = [await subscribe(topic, { properties: { team: 'pay' } }), await subscribe(topic)];
    one.consumer.redeliverAll();
    for (const id of ids) one.consumer.ack(id);
    await one.consumer.seek(ids[2]);
    expect([one.closedWith.code, other.closedWith.code]).toEqual(['SubscriptionMoved', 'SubscriptionMoved']);
    other.consumer.ack(ids[3]);

    const reloaded = await (await world.restart()).open();
    const sink = await subscribe(reloaded);
    expect((await sink.take()).map((each) => [numberOf(each), each.redeliveryCount])).toEqual(
      range(2, 6).map((n) => [n, 0]),
    );
    expect(sink.consumer.stats().subscription.properties).toEqual({ team: 'pay' });
    await reloaded.subscription('sub').seek('latest');
    const last = await subscribe(reloaded);
    expect(await last.take()).toEqual([]);
    expect([one, sink, last].map(({ consumer }) => consumer.seekCount)).toEqual([0, 1, 2]);
  });

  test('a time is found by publish times, across ledgers and past a wild clock', async () => {
    const { world, topic } = await start({ ledgerBytesMax: 200 });
    const times: number[] = [];
    for (const number of range(0, 40)) {
      times.push(world.clock.now() - 700);
      await publish(topic, [number], { publishTimeMs: number === 20 ? 1 : times[number] });
      world.clock.advance(number === 20 || number === 19 ? 200_000 : 500);
    }
    const firstFrom = async (timeMs) => {
      const reader = await subscribe(topic, {
        durable: false,
        mode: 'exclusive',
        start: { timeMs },
        permits: 1,
      });
      const [number] = await reader.takeNumbers();
      await reader.consumer.close();
      return number;
    };
    for (const number of [0, 1, 7, 19, 21, 33, 39]) expect(await firstFrom(times[number])).toBe(number);
    expect([await firstFrom(0), await firstFrom(times[7]! + 1), await firstFrom(times[39]! + 1)]).toEqual([
      0,
      8,
      undefined,
    ]);
    expect(numberOf(await topic.entry(await topic.idAt(times[12])))).toBe(12);
  });
});

test('an administrator peeks, skips and expires among what is unacknowledged', async () => {
  const { world, topic } = await start({ ledgerBytesMax: 100 });
  const sink = await subscribe(topic, { permits: 4 });
  const ids = await publish(topic, range(0, 10));
  await world.pass(10_000);
  await publish(topic, [10, 11]);
  for (const number of [0, 2, 5]) sink.consumer.ack(ids[number]);
  const control = topic.subscription('sub');
  const peek = (...positions) =>
    Promise.all(positions.map(async (at) => ((entry) => entry && numberOf(entry))(await control.peek(at))));
  expect(await peek(1, 2, 4, 9, 10)).toEqual([1, 3, 6, 11, undefined]);
  expect([await control.skip(2), ...(await peek(1))]).toEqual([2, 4]);
  expect([await control.expire(ids[6]!), ...(await peek(1))]).toEqual([2, 7]);
  expect([await control.expire({ ageSeconds: 5 }), ...(await peek(1))]).toEqual([3, 10]);
  expect(numberOf(await topic.examine('latest', 2))).toBe(10);
  expect(await control.skip(Infinity)).toBe(2);
  await settle();
  expect(await (await subscribe(await (await world.restart()).open())).take()).toEqual([]);
  expect(() => topic.subscription('other')).toThrow('has no subscription "other"');
});

test('a topic that closes no longer waits for a reader that has sought', async () => {
  const world = await startWorld();
  const topic = await world.open();
  const timersBefore = world.clock.pendingTimers;
  await (await subscribe(topic, { mode: 'exclusive', durable: false })).consumer.seek('earliest');
  await topic.close(UNLOADING);
  expect(world.clock.pendingTimers).toBe(timersBefore);
});
