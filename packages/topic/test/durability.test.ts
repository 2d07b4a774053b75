import { GemingaError, maskWithout } from '@geminga/protocol';
import { SimulatedDisk } from '@geminga/runtime/testing';
import {
  entryOf,
  numberOf,
  openProducer,
  publish,
  range,
  readAll,
  settle,
  startWorld,
  subscribe,
  UNLOADING,
} from './world.ts';

const backlogAfterRestart = async (world) =>
  (await subscribe(await (await world.restart()).open())).takeNumbers();

describe('acknowledgements', () => {
  test('of every second message in 100,000 leave exactly the other 50,000', async () => {
    const world = await startWorld();
    const topic = await world.open();
    const member = await subscribe(topic, { permits: 0 });
    const ids = await publish(topic, range(0, 100_000));
    for (let number = 0; number < ids.length; number += 2) member.consumer.ack(ids[number]);
    await topic.close(UNLOADING);
    expect(await backlogAfterRestart(world)).toEqual(range(0, 50_000).map((half) => half * 2 + 1));
  });

  test.each([
    ['a receipt', (_, { consumer }) => consumer.flushAcks()],
    ['a clean close', (_, { consumer }) => consumer.close()],
    ['a second', (world) => world.pass(1000)],
  ])('survive a power cut after %s', async (_, wait) => {
    const world = await startWorld();
    const topic = await world.open();
    const member = await subscribe(topic);
    const ids = await publish(topic, range(0, 4), { batchSize: 9 });
    member.consumer.ack(ids[2]);
    member.consumer.ack(ids[1], maskWithout(3, 3, 9));
    await wait(world, member);
    expect(await (await subscribe(await (await world.restart()).open())).take()).toMatchObject([
      { ...ids[0], unacked: undefined },
      { ...ids[1], unacked: maskWithout(3, 3, 9) },
      { ...ids[3], unacked: undefined },
    ]);
  });

  test('that could not be saved get no receipt, and are saved when the bookie is back', async () => {
    const world = await startWorld();
    const topic = await world.open();
    const member = await subscribe(topic);
    const ids = await publish(topic, range(0, 3));
    world.calls.before = () => Promise.reject(new GemingaError('Unavailable', 'away'));
    member.consumer.ack(ids[1]);
    for (let attempt = 0; attempt < 4; attempt++)
      await expect(member.consumer.flushAcks()).rejects.toThrow('away');
    expect((await world.record()).stateLedgerIds).toHaveLength(2);

    world.calls.before = () => undefined;
    await world.pass(1000);
    expect(await backlogAfterRestart(world)).toEqual([0, 2]);
  });

  test('are checkpointed, so that a reload replays a bounded amount', async () => {
    const world = await startWorld();
    const topic = await world.open();
    const member = await subscribe(topic, { permits: 0 });
    const ids = await publish(topic, range(0, 6000));
    const { stateLedgerIds: before } = await world.record();
    for (const id of ids.slice(1, -1)) {
      member.consumer.ack(id);
      await member.consumer.flushAcks();
    }
    const { stateLedgerIds: after } = await world.record();
    expect([after.length, after[0] > before[0]]).toEqual([1, true]);
    expect(await backlogAfterRestart(world)).toEqual([0, 5999]);
  });

  test('whose checkpoint was cut short fall back on the one before it', async () => {
    const first = await startWorld();
    const topic = await first.open();
    const member = await subscribe(topic, { permits: 0 });
    const ids = await publish(topic, range(0, 160), { batchSize: 8 });
    // Each of these masks has 16 KiB, so the state needs several entries.
    for (const id of ids.slice(1)) member.consumer.ack(id, maskWithout(0, 0, 1 << 17));
    await member.consumer.close();

    const second = await first.restart();
    const again = await subscribe(await second.open(), { permits: 0 });
    second.calls.before = (method, { run }) =>
      method === 'append' && run.firstEntryId === 1 && new Promise(() => 0);
    again.consumer.ack(ids[0]);
    await second.pass(1000);
    expect((await second.record()).stateLedgerIds).toHaveLength(2);

    const deliveries = await (await subscribe(await (await second.restart()).open())).take();
    expect(deliveries.map(({ unacked }) => unacked?.[0])).toEqual([
      undefined,
      ...range(1, 160).map(() => 0xfe),
    ]);
  });
});

describe('trimming', () => {
  async function start() {
    const world = await startWorld({ ledgerBytesMax: 1 });
    const topic = await world.open();
    return { world, topic, ids: await publish(topic, range(0, 6)) };
  }

  test('takes the ledgers that every subscription has finished, also from the middle', async () => {
    const { world, topic, ids } = await start();
    const [a, b] = [await subscribe(topic), await subscribe(topic, { subscription: 'other' })];
    for (const number of [0, 2, 3, 4, 5]) a.consumer.ack(ids[number]);
    for (const number of [1, 2, 3, 5]) b.consumer.ack(ids[number]);
    await world.pass(1000);

    expect(await readAll(topic)).toEqual([0, 1, 4, 5]);
    expect(await readAll(topic, ids[2])).toEqual([4, 5]);
    const request = {
      ledgerId: ids[2]!.ledgerId,
      firstEntryId: 0,
      lastEntryId: 0,
      bytesMax: 1,
      fence: false,
    };
    expect(await world.bookie.read(request)).toBe('absent');

    await b.consumer.unsubscribe();
    await settle();
    expect(await readAll(topic)).toEqual([1, 5]);
    expect(await backlogAfterRestart(world)).toEqual([1]);
  });

  test('closes the ledger of a topic that has gone quiet, and ids still rise afterwards', async () => {
    const { world, topic, ids } = await start();
    (await subscribe(topic, { mode: 'exclusive' })).consumer.ackThrough(ids[5]);
    await world.pass(3_600_000);
    topic.maintain(false);
    await settle();
    expect(await world.record()).toMatchObject({ closed: [], openLedgerId: null });

    const reloaded = await (await world.restart()).open();
    const [next] = await publish(reloaded, [6]);
    expect(next!.ledgerId).toBeGreaterThan(ids[5]!.ledgerId);
    expect(await (await subscribe(reloaded)).takeNumbers()).toEqual([6]);
  });

  test('keeps everything while there is no subscription, and what a connected reader has yet to read', async () => {
    const { world, topic, ids } = await start();
    topic.maintain(false);
    await settle();
    const reader = await subscribe(topic, { subscription: 'r', durable: false, start: ids[2], permits: 0 });
    expect(await readAll(topic)).toEqual(range(0, 6));

    await subscribe(topic, { start: 'latest' });
    await world.pass(1000);
    reader.consumer.grant(10);
    expect(await reader.takeNumbers()).toEqual([2, 3, 4, 5]);
    expect(await readAll(topic)).toEqual([2, 3, 4, 5]);
  });

  test('waits for the acknowledgements to be durable, and yields to a subscription made meanwhile', async () => {
    const { world, topic, ids } = await start();
    const member = await subscribe(topic, { mode: 'exclusive' });
    await settle();
    let release;
    const gate = new Promise((resolve) => (release = resolve));
    world.calls.before = (_, { kind }) => kind === 'state' && gate;
    member.consumer.ackThrough(ids[5]);
    // Closing a ledger starts a trim.
    await publish(topic, [6]);
    await settle();
    expect((await world.record()).closed).toHaveLength(6);

    const joining = subscribe(topic, { subscription: 'newcomer' });
    await settle();
    release();
    expect(await (await joining).takeNumbers()).toEqual(range(0, 7));
  });
});

describe('a power cut at any point', () => {
  /** Publishes, acknowledges with receipts, rolls, trims and reloads, noting each promise that it was made. */
  async function work(disk, promised) {
    const world = await startWorld({ disk, ledgerBytesMax: 150, segmentBytes: 16 << 10 });
    for (let round = 0; round < 2; round++) {
      const topic = await world.open();
      const member = await subscribe(topic);
      promised.subscribed = true;
      const sender = await openProducer(topic);
      for (let step = 0; step < 4; step++) {
        const numbers = range(promised.sentCount, (promised.sentCount += 3));
        const confirmedBefore = sender.ids.length;
        await sender.send(numbers.map((number) => entryOf(number)));
        promised.confirmed.push(...numbers.slice(0, sender.ids.length - confirmedBefore));
        if (sender.closedWith) return;

        const acked = member.received.splice(0).filter((delivery) => numberOf(delivery) % 11 !== 0);
        for (const delivery of acked) member.consumer.ack(delivery);
        promised.maybeAcked.push(...acked.map(numberOf));
        await member.consumer.flushAcks();
        promised.acked.push(...acked.map(numberOf));
      }
      await topic.close(UNLOADING);
    }
  }
  const nothingYet = () => ({ sentCount: 0, subscribed: false, confirmed: [], acked: [], maybeAcked: [] });

  test.each([1, 2])('loses no message, undoes no receipt and leaks no ledger (seed %i)', async (seed) => {
    const whole = new SimulatedDisk({ seed });
    await work(whole, nothingYet());
    expect(whole.counts.operations).toBeGreaterThan(60);

    for (let point = 1; point <= whole.counts.operations; point++) {
      const disk = new SimulatedDisk({ seed: seed * 1000 + point });
      const promised = nothingYet();
      disk.cutPowerAt(point);
      await work(disk, promised).catch((error: unknown) => {
        if (!disk.crashed) throw error;
      });

      const world = await startWorld({ disk: disk.restart() });
      // A subscription that was lost would start again at the end, and miss its backlog.
      const start = promised.subscribed ? 'latest' : 'earliest';
      const backlog = await (await subscribe(await world.open(), { start })).takeNumbers();
      const { confirmed, maybeAcked, acked } = promised;
      const { closed, stateLedgerIds } = await world.record();
      expect({
        point,
        lost: confirmed.filter((number) => !maybeAcked.includes(number) && !backlog.includes(number)),
        undone: acked.filter((number) => backlog.includes(number)),
        backlog,
        ledgerCount: (await world.context.metadata.list('/ledgers/')).items.length,
      }).toEqual({
        point,
        lost: [],
        undone: [],
        backlog: [...new Set(backlog)].sort((a, b) => a - b),
        ledgerCount: closed.length + stateLedgerIds.length,
      });
    }
  });
});
