import { GemingaError } from '@geminga/protocol';
import { SimulatedDisk } from '@geminga/runtime/testing';
import {
  entryOf,
  openProducer,
  publish,
  range,
  readAll,
  settle,
  startWorld,
  subscribe,
  UNLOADING,
} from './world.ts';

test('a small entry that a consumer holds on to keeps no larger buffer alive', async () => {
  const topic = await (await startWorld()).open();
  const member = await subscribe(topic);
  (await openProducer(topic)).producer.publish(entryOf(0));
  const [delivery] = await member.take();
  expect(delivery!.entry.buffer.byteLength).toBeLessThan(1000);
});

test('nothing is confirmed or delivered before the bookie has it', async () => {
  const world = await startWorld();
  const topic = await world.open();
  const member = await subscribe(topic);
  const { producer, ids } = await openProducer(topic);
  let release;
  world.calls.before = () => new Promise((resolve) => (release = resolve));
  producer.publish(entryOf(0));
  await settle();
  expect([ids, member.received]).toEqual([[], []]);

  release();
  expect(await member.take()).toMatchObject(ids);
  expect(ids).toHaveLength(1);
});

test('what several producers send in one turn is one append, and each hears its own ids', async () => {
  const world = await startWorld();
  const topic = await world.open();
  const [a, b] = [await openProducer(topic), await openProducer(topic)];
  const runSizes: number[] = [];
  world.calls.before = (_, { run }) => runSizes.push(run.count);
  await Promise.all([a.send([entryOf(0), entryOf(1)]), b.send([entryOf(2)]), a.send([entryOf(3)])]);
  expect(runSizes).toEqual([4]);
  expect([a, b].map(({ ids }) => ids.map(({ entryId }) => entryId))).toEqual([[0, 1, 3], [2]]);
});

test('an idle topic has no ledger and no timer', async () => {
  const world = await startWorld();
  const timersBefore = world.clock.pendingTimers;
  await openProducer(await world.open());
  expect(await world.record()).toMatchObject({ closed: [], openLedgerId: null, stateLedgerIds: [] });
  expect(world.clock.pendingTimers).toBe(timersBefore);
});

test('ledgers roll over, and keep exact counts through a crash', async () => {
  const world = await startWorld({ ledgerBytesMax: 1000 });
  const options = { batchSize: 3, bytes: 100 };
  await publish(await world.open(), range(0, 50), options);
  const next = await world.restart();
  expect(await readAll(await next.open())).toEqual(range(0, 50));

  const { closed } = await next.record();
  const total = (field) => closed.reduce((sum, link) => sum + link[field], 0);
  expect(closed.length).toBeGreaterThan(4);
  expect([total('messageCount'), total('byteCount')]).toEqual([150, 50 * entryOf(0, options).length]);
  expect(closed.at(-1)).toMatchObject({
    firstMessageIndex: 3 * closed.at(-1).firstOffset,
    lastTimeMs: world.clock.now(),
  });
});

test('a producer name is taken until its holder closes', async () => {
  const topic = await (await startWorld()).open();
  const { producer } = await openProducer(topic, 'billing');
  await expect(openProducer(topic, 'billing')).rejects.toMatchObject({ code: 'ProducerBusy' });
  await producer.close();
  expect((await openProducer(topic, 'billing')).producer.name).toBe('billing');
});

test('a failed write ends the producer, leaves no gap, and frees its budget', async () => {
  const world = await startWorld();
  const topic = await world.open();
  const first = await openProducer(topic);
  await first.send([entryOf(0)]);
  world.calls.before = (_, { run }) => {
    if (run.firstEntryId === 1) throw new GemingaError('Unavailable', 'lost');
  };
  // These make three runs, of which the bookie does store the last two.
  const sending = first.send(
    range(1, 4).map((number) => entryOf(number, { bytes: 400_000 + number * 130_000 })),
  );
  expect(world.context.publishBudget.exhausted).toBe(true);
  await sending;
  first.producer.publish(entryOf(4));
  expect(first).toMatchObject({ ids: [{ entryId: 0 }], closedWith: { code: 'Unavailable' } });
  await settle();
  expect(world.context.publishBudget.exhausted).toBe(false);

  world.calls.before = () => undefined;
  await publish(topic, [1, 2]);
  expect(await readAll(await (await world.restart()).open())).toEqual([0, 1, 2]);
});

test('closing confirms what is in flight, and only then ends the producer', async () => {
  const world = await startWorld({ ledgerBytesMax: 500 });
  const topic = await world.open();
  const sender = await openProducer(topic);
  for (const number of range(0, 100)) sender.producer.publish(entryOf(number));
  await topic.close(UNLOADING);
  expect([sender.ids.length, sender.closedWith]).toEqual([100, UNLOADING]);
  await expect(openProducer(topic)).rejects.toThrow('is being unloaded');
  expect((await world.record()).openLedgerId).toBeNull();
});

test('an owner that has been replaced confirms nothing more, and gives the topic up', async () => {
  const world = await startWorld();
  const old = await world.open();
  const [sender, member] = [await openProducer(old), await subscribe(old)];
  await sender.send([entryOf(0)]);

  const successor = await world.open();
  member.consumer.ack(sender.ids[0]);
  await Promise.all([
    expect(member.consumer.flushAcks()).rejects.toMatchObject({ code: 'Fenced' }),
    sender.send([entryOf(1)]),
  ]);
  await settle();
  expect(sender).toMatchObject({ ids: [{ entryId: 0 }], closedWith: { code: 'Fenced' } });
  expect(member.closedWith).toMatchObject({ code: 'Fenced' });
  await publish(successor, [2]);
  expect(await (await subscribe(successor)).takeNumbers()).toEqual([0, 2]);
});

test('an owner that was replaced while it had no ledger cannot start one', async () => {
  const world = await startWorld();
  const sender = await openProducer(await world.open());
  const successor = await world.open();
  await sender.send([entryOf(0)]);
  expect(sender).toMatchObject({ ids: [], closedWith: { code: 'Fenced' } });
  expect(await publish(successor, [1])).toHaveLength(1);
});

test('no record grows with the number of ledgers, and a long chain is trimmed in steps', async () => {
  const world = await startWorld({ ledgerBytesMax: 1 });
  const topic = await world.open();
  const ids = await publish(topic, range(0, 300));
  const { items } = await world.context.metadata.list('/');
  expect(Math.max(...items.map(({ value }) => value.length))).toBeLessThan(400);

  (await subscribe(topic, { mode: 'exclusive', permits: 0 })).consumer.ackThrough(ids.at(-1));
  await topic.close(UNLOADING);
  expect((await world.record()).closed).toEqual([]);
});

test('a full disk refuses producers but not acknowledgements, which let publishing resume', async () => {
  const disk = new SimulatedDisk({ capacityBytes: 4 << 20 });
  const world = await startWorld({ disk, segmentBytes: 128 << 10, ledgerBytesMax: 1 << 30 });
  const topic = await world.open();
  const sender = await openProducer(topic);
  while (!sender.closedWith) await sender.send([entryOf(sender.sentCount, { bytes: 20_000 })]);
  expect(sender.closedWith).toMatchObject({ code: 'StorageFull' });
  await expect(openProducer(topic)).rejects.toThrow('the disk is full');

  const member = await subscribe(topic, { mode: 'exclusive' });
  expect(await member.takeNumbers()).toEqual(range(0, sender.ids.length));
  member.consumer.ackThrough(sender.ids.at(-1));
  await member.consumer.flushAcks();
  for (let second = 0; second < 3; second++) await world.pass(1000);
  expect(await publish(topic, range(0, 50), { bytes: 20_000 })).toHaveLength(50);
});
