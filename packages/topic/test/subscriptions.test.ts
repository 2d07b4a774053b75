import { GemingaError, maskWithout } from '@geminga/protocol';
import { publish, range, readAll, settle, startWorld, subscribe } from './world.ts';

test('a new subscription starts where it asks, and an old one where it was', async () => {
  const topic = await (await startWorld()).open();
  await publish(topic, [0, 1]);
  const early = await subscribe(topic, { subscription: 'early' });
  const late = await subscribe(topic, { subscription: 'late', start: 'latest' });
  await publish(topic, [2]);
  expect(await early.takeNumbers()).toEqual([0, 1, 2]);
  await late.consumer.close();
  expect(await (await subscribe(topic, { subscription: 'late' })).takeNumbers()).toEqual([2]);
});

test('a reader starts at an id, across ledgers, and leaves nothing behind', async () => {
  const world = await startWorld({ ledgerBytesMax: 200 });
  const topic = await world.open();
  const ids = await publish(topic, range(0, 30));
  expect(new Set(ids.map(({ ledgerId }) => ledgerId)).size).toBeGreaterThan(2);
  for (const start of [0, 13, 29]) expect(await readAll(topic, ids[start])).toEqual(range(start, 30));
  expect(await readAll(topic, { ledgerId: -1, entryId: -1 })).toEqual(range(0, 30));
  expect(await readAll(topic, { ledgerId: 2 ** 63, entryId: 2 ** 63 })).toEqual([]);
  expect((await world.record()).stateLedgerIds).toEqual([]);
});

test('a subscription takes one exclusive consumer, and one mode at a time', async () => {
  const topic = await (await startWorld()).open();
  const first = await subscribe(topic, { mode: 'exclusive' });
  await expect(subscribe(topic, { mode: 'exclusive' })).rejects.toMatchObject({ code: 'ConsumerBusy' });
  await first.consumer.close();
  await subscribe(topic, { mode: 'shared' });
  await expect(subscribe(topic, { mode: 'failover' })).rejects.toThrow('in shared mode');
  await expect(subscribe(topic, { durable: false })).rejects.toThrow('taken by a durable subscription');
});

test('failover passes to the next in line, from the first unacknowledged message', async () => {
  const topic = await (await startWorld()).open();
  const active = await subscribe(topic, { mode: 'failover' });
  const standby = await subscribe(topic, { mode: 'failover' });
  const ids = await publish(topic, range(0, 5));
  expect(await active.takeNumbers()).toEqual(range(0, 5));
  active.consumer.ackThrough(ids[1]);
  await active.consumer.close();
  expect(await standby.takeNumbers()).toEqual([2, 3, 4]);
  expect([active.activity, standby.activity]).toEqual([[true], [false, true]]);
});

test('shared consumers take turns, and may not acknowledge cumulatively', async () => {
  const topic = await (await startWorld()).open();
  const [a, b] = [await subscribe(topic), await subscribe(topic)];
  const ids = await publish(topic, range(0, 6));
  expect([await a.takeNumbers(), await b.takeNumbers()]).toEqual([
    [0, 2, 4],
    [1, 3, 5],
  ]);
  expect(() => a.consumer.ackThrough(ids[4])).toThrow('no cumulative acknowledgement');
});

test('permits count messages, a batch goes out whole, and acknowledged parts are free', async () => {
  const topic = await (await startWorld()).open();
  const ids = await publish(topic, range(0, 3), { batchSize: 10 });
  const member = await subscribe(topic, { permits: 1 });
  expect(await member.takeNumbers()).toEqual([0]);
  member.consumer.grant(9);
  expect(await member.takeNumbers()).toEqual([]);

  member.consumer.ack(ids[0], maskWithout(0, 7, 10));
  member.consumer.redeliver([ids[0]]);
  member.consumer.grant(3);
  expect(await member.take()).toMatchObject([
    { ...ids[0], unacked: maskWithout(0, 7, 10), redeliveryCount: 1 },
    { ...ids[1], unacked: undefined, redeliveryCount: 0 },
  ]);
});

test('a batch that was acknowledged with too large a size costs no extra permits, and is not stranded', async () => {
  const topic = await (await startWorld()).open();
  const ids = await publish(topic, range(0, 2), { batchSize: 3 });
  const member = await subscribe(topic, { permits: 0 });
  member.consumer.ack(ids[0], maskWithout(0, 1, 100));
  member.consumer.ack(ids[1], maskWithout(0, 2, 100));
  member.consumer.grant(2);
  expect((await member.take()).map(({ unacked }) => unacked)).toEqual([Uint8Array.of(0b100), undefined]);
});

test('an id that the topic does not hold acknowledges nothing, not even later', async () => {
  const topic = await (await startWorld()).open();
  const member = await subscribe(topic, { mode: 'exclusive', permits: 0 });
  const [{ ledgerId }] = (await publish(topic, [0])) as [{ ledgerId; entryId }];
  member.consumer.ack({ ledgerId, entryId: 1 });
  member.consumer.ackThrough({ ledgerId, entryId: 5 });
  member.consumer.ackThrough({ ledgerId: ledgerId + 1, entryId: 0 });
  await publish(topic, [1]);
  member.consumer.grant(10);
  expect(await member.takeNumbers()).toEqual([0, 1]);
});

test("a cumulative ack counts even if it names a trimmed entry, or the place before a ledger's first", async () => {
  const world = await startWorld({ ledgerBytesMax: 1 });
  const topic = await world.open();
  const ids = await publish(topic, range(0, 5));
  const member = await subscribe(topic, { mode: 'exclusive', permits: 0 });
  member.consumer.ack(ids[1]);
  await world.pass(1000);
  member.consumer.ackThrough(ids[1]);
  await world.pass(1000);
  expect(await readAll(topic)).toEqual([2, 3, 4]);

  member.consumer.ackThrough({ ...ids[3], entryId: -1 });
  member.consumer.grant(10);
  expect(await member.takeNumbers()).toEqual([3, 4]);
});

test('a reader that seeks is ended, and finds its new place if it comes back in time', async () => {
  const world = await startWorld();
  const topic = await world.open();
  const ids = await publish(topic, range(0, 4), { batchSize: 3 });
  const read = () => subscribe(topic, { durable: false, start: 'latest' });
  const first = await read();
  first.consumer.seek(ids[2], maskWithout(0, 0, 3));
  expect(first.closedWith).toMatchObject({ retryable: true });
  const second = await read();
  expect(await second.take()).toMatchObject([{ ...ids[2], unacked: maskWithout(0, 0, 3) }, ids[3]]);

  second.consumer.seek(ids[0]);
  await world.pass(60_000);
  expect(await (await read()).take()).toEqual([]);
});

test('many subscriptions that catch up together do not evict what the others are reading', async () => {
  const world = await startWorld({ cacheBytes: 2 << 20 });
  const members: Awaited<ReturnType<typeof subscribe>>[] = [];
  for (const index of range(0, 12)) {
    const topic = await world.open(`topic-${index}`);
    await publish(topic, range(0, 900), { bytes: 1000 });
    members.push(await subscribe(topic, { permits: 0 }));
  }
  for (let round = 0; round < 40; round++) {
    for (const { consumer } of members) consumer.grant(2);
    await settle();
  }
  expect(members.map(({ received }) => received.length)).toEqual(members.map(() => 80));
  expect(world.calls.reads).toBeLessThan(12 * 6);
});

test('unsubscribing needs the other consumers gone, or force, and is durable', async () => {
  const world = await startWorld();
  const topic = await world.open();
  const [a, b] = [await subscribe(topic), await subscribe(topic)];
  await publish(topic, [0]);
  await expect(a.consumer.unsubscribe()).rejects.toMatchObject({ code: 'ConsumerBusy' });
  await a.consumer.unsubscribe(true);
  expect([a.closedWith, b.closedWith]).toMatchObject([undefined, { code: 'NotAllowed' }]);
  await expect(b.consumer.flushAcks()).rejects.toThrow('was deleted');

  const reloaded = await (await world.restart()).open();
  expect(await (await subscribe(reloaded, { start: 'latest' })).takeNumbers()).toEqual([]);
});

test('the last message is found in an earlier ledger, with its batch size', async () => {
  const world = await startWorld();
  const topic = await world.open();
  expect(await topic.lastMessage()).toBeUndefined();
  const [plain] = await publish(topic, [0]);
  expect(await topic.lastMessage()).toEqual({ ...plain, batchSize: undefined });
  const [batch] = await publish(topic, [1], { batchSize: 1 });
  expect(await (await (await world.restart()).open()).lastMessage()).toEqual({ ...batch, batchSize: 1 });
});

test('a tailing consumer is served from memory, even while another drains a backlog', async () => {
  const world = await startWorld({ cacheBytes: 2 << 20 });
  const [cold, hot] = [await world.open('cold'), await world.open('hot')];
  await publish(cold, range(0, 100), { bytes: 100_000 });
  const tailing = await subscribe(hot, { permits: 0 });
  await publish(hot, range(0, 10));
  expect(await readAll(cold)).toEqual(range(0, 100));

  const readsBefore = world.calls.reads;
  tailing.consumer.grant(10);
  expect(await tailing.takeNumbers()).toEqual(range(0, 10));
  expect(world.calls.reads).toBe(readsBefore);
});

test('a crowded cache lets go of what was sent, and keeps what any subscription has yet to get', async () => {
  const world = await startWorld({ cacheBytes: 16 << 20 });
  const topic = await world.open();
  const prompt = await subscribe(topic);
  const slow = await subscribe(topic, { subscription: 'slow', permits: 5 });
  for (const number of range(0, 12)) await publish(topic, [number], { bytes: 900_000 });
  expect(await prompt.takeNumbers()).toEqual(range(0, 12));
  expect(world.context.cache.tail.size).toBe(7);

  slow.consumer.grant(7);
  expect([await slow.takeNumbers(), world.calls.reads]).toEqual([range(0, 12), 0]);
  expect(await readAll(topic)).toEqual(range(0, 12));
});

test('the cache empties once traffic has stopped, and the bookies then serve', async () => {
  const world = await startWorld();
  const topic = await world.open();
  const member = await subscribe(topic, { permits: 0 });
  await publish(topic, [0]);
  await publish(topic, [1]);
  const { cache } = world.context;
  cache.sweep();
  expect(cache.tail.size).toBe(2);
  cache.sweep();
  expect(cache.tail.size).toBe(0);
  member.consumer.grant(2);
  expect(await member.takeNumbers()).toEqual([0, 1]);
});

test('an entry that cannot be read is waited for, never skipped', async () => {
  const world = await startWorld();
  const topic = await world.open();
  await publish(topic, range(0, 3));
  world.calls.before = (method) => {
    if (method === 'read') throw new GemingaError('DataDamaged', 'unreadable');
  };
  const member = await subscribe(topic);
  await publish(topic, [3]);
  await settle();
  expect(member.received).toEqual([]);

  world.calls.before = () => undefined;
  await world.pass(1000);
  expect(await member.takeNumbers()).toEqual(range(0, 4));
});
