import { SeededRandom } from '@geminga/runtime/testing';
import { KeySharedDispatcher } from '../src/dispatch/key-shared-dispatcher.ts';
import { OffsetMap } from '../src/dispatch/offset-map.ts';
import { SlotTable } from '../src/dispatch/slot-table.ts';
import { entryOf, numberOf, publish, range, settle, startWorld, subscribe } from './world.ts';

const KEY_SHARED = { mode: 'key_shared' };
const keyed = (keyCount) => (number) => ({ key: `key-${number % keyCount}` });
const ascending = (numbers) => numbers.toSorted((a, b) => a - b);

async function anyReceived(members) {
  await settle();
  return members.some(({ received }) => received.length > 0);
}

test('consumers that restart in turn, one of them slow to give permits, never freeze the backlog', async () => {
  const topic = await (await startWorld()).open();
  const members = await Promise.all(range(0, 12).map(() => subscribe(topic, { ...KEY_SHARED, permits: 5 })));
  const done: number[] = [];
  const work = (member) => {
    for (const delivery of member.received.splice(0)) {
      done.push(numberOf(delivery));
      member.consumer.ack(delivery);
      member.consumer.grant(1);
    }
  };

  for (const round of range(0, 12)) {
    await publish(topic, range(round * 100, round * 100 + 100), keyed(40));
    await members[round]!.consumer.close();
    members[round] = await subscribe(topic, { ...KEY_SHARED, permits: 0 });
    await settle();
    members.forEach(work);
    members[round].consumer.grant(5);
  }
  while (await anyReceived(members)) members.forEach(work);
  expect(ascending(done)).toEqual(range(0, 1200));
});

test('a newcomer gets its share at once, and waits only for keys that another still holds', async () => {
  const topic = await (await startWorld()).open();
  const old = await subscribe(topic, KEY_SHARED);
  await publish(topic, range(0, 20), keyed(1000));
  const held = await old.take();
  const newcomer = await subscribe(topic, KEY_SHARED);

  await publish(topic, range(20, 120), keyed(1000));
  const [toOld, toNew] = [await old.takeNumbers(), await newcomer.takeNumbers()];
  expect(ascending([...toOld, ...toNew])).toEqual(range(20, 120));
  expect(toNew.length).toBeGreaterThan(30);

  await publish(topic, range(1000, 1020), keyed(1000));
  const stayed = await old.takeNumbers();
  expect(await newcomer.takeNumbers()).toEqual([]);
  for (const delivery of held) old.consumer.ack(delivery);
  const moved = await newcomer.takeNumbers();
  expect(moved.length).toBeGreaterThan(0);
  expect(ascending([...stayed, ...moved])).toEqual(range(1000, 1020));
});

test("when a consumer leaves holding messages, they come before their keys' newer ones", async () => {
  const topic = await (await startWorld()).open();
  const members = await Promise.all(range(0, 3).map(() => subscribe(topic, { ...KEY_SHARED, permits: 10 })));
  await publish(topic, range(0, 300), keyed(15));
  await settle();
  expect(members[1]!.received).toHaveLength(10);
  await members[1]!.consumer.close();
  members[1] = await subscribe(topic, { ...KEY_SHARED, permits: 0 });

  const byKey = range(0, 15).map((): number[] => []);
  for (const member of members) member.consumer.grant(1000);
  while (await anyReceived(members)) {
    for (const member of members) {
      for (const delivery of member.received.splice(0)) {
        byKey[numberOf(delivery) % 15]!.push(numberOf(delivery));
        member.consumer.ack(delivery);
      }
    }
  }
  expect(byKey).toEqual(range(0, 15).map((key) => range(0, 20).map((n) => n * 15 + key)));
});

test('redeliveries for a consumer that cannot take them cause no reads until it can', async () => {
  const world = await startWorld({ cacheBytes: 1 });
  const topic = await world.open();
  const stuck = await subscribe(topic, { ...KEY_SHARED, permits: 0 });
  const eager = await subscribe(topic, KEY_SHARED);
  await publish(topic, range(0, 200), keyed(50));
  const eagerCount = (await eager.take()).length;
  stuck.consumer.grant(200 - eagerCount);
  const given = await stuck.takeNumbers();
  stuck.consumer.redeliverAll();
  await settle();

  const readsBefore = world.calls.reads;
  for (let round = 0; round < 5; round++) {
    eager.consumer.grant(1);
    await world.pass(1000);
  }
  expect(world.calls.reads).toBe(readsBefore);

  stuck.consumer.grant(1000);
  expect(await stuck.takeNumbers()).toEqual(given);
  expect(world.calls.reads).toBeGreaterThan(readsBefore);
});

describe('on an endless backlog of one key', () => {
  function start(ready) {
    let furthest = -1;
    const sent: number[] = [];
    let next = 0;
    const backlog = {
      peek: () => backlog.entryAt(next),
      take: () => next++,
      entryAt(offset) {
        furthest = Math.max(furthest, offset);
        return {
          offset,
          ledgerId: 0,
          entryId: offset,
          messageCount: 1,
          entry: entryOf(offset, { key: 'k' }),
        };
      },
    };
    const dispatcher = new KeySharedDispatcher(
      backlog,
      false,
      { now: () => 0 },
      { waitingMax: 100, heldMax: 10 },
    );
    for (const isReady of ready) {
      dispatcher.join({ ready: isReady, send: ({ offset }) => sent.push(offset), activeChanged: () => 0 });
    }
    dispatcher.dispatch();
    return { dispatcher, sent, furthest: () => furthest };
  }

  test('a consumer holds a bounded number, and gets more as it acknowledges', () => {
    const { dispatcher, sent } = start([true]);
    expect(sent).toEqual(range(0, 10));
    dispatcher.settle(3, 4);
    dispatcher.dispatch();
    expect(sent).toEqual(range(0, 11));
  });

  test('reading ahead for an idle consumer is bounded', () => {
    expect(start([true, true]).furthest()).toBe(109);
  });
});

test('keys are divided evenly, and a join or a departure moves only one share', () => {
  const table = new SlotTable<string>();
  const owners = () => range(0, 65536).map((hash) => table.ownerOf(hash));
  for (const member of 'abcd') table.add(member);
  const before = owners();
  table.add('e');
  const joined = owners();
  expect(new Set(joined.filter((owner, hash) => owner !== before[hash]))).toEqual(new Set('e'));
  table.remove('b');
  const left = owners();
  expect(new Set(joined.filter((owner, hash) => owner !== left[hash]))).toEqual(new Set('b'));
  for (const member of 'acde') expect(left.filter((owner) => owner === member)).toHaveLength(65536 / 4);
});

test.each([0, 2 ** 32 - 100, 2 ** 52])('an offset map behaves as a plain map (from %i)', (base) => {
  const random = new SeededRandom(1);
  const [map, model] = [new OffsetMap(), new Map()];
  for (const step of range(0, 1500)) {
    const offset = base + random.integer(0, 200);
    const isSet = random.chance(step < 300 ? 0.7 : 0.05);
    for (const each of [map, model]) {
      if (isSet) each.set(offset, step);
      else each.delete(offset);
    }
    if (step % 20 !== 0) continue;
    const to = offset + random.pick([5, 70, 10_000]);
    const expected = ascending([...model.keys()].filter((key) => key >= offset && key < to));
    expect(ascending(map.offsetsIn(offset, to)).map((key) => [key, map.get(key)])).toEqual(
      expected.map((key) => [key, model.get(key)]),
    );
  }
});

test('dropping a backlog costs what has been read of it, not its length', () => {
  const backlog = { peek: () => undefined, take: () => undefined, entryAt: () => undefined };
  expect(() => new KeySharedDispatcher(backlog, false, { now: () => 0 }).settle(0, 2 ** 50)).not.toThrow();
});
